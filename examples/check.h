/* How the examples deal with an error. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <anygpu.h>
#include <stdio.h>
#include <stdlib.h>

/* The exit status of an example that the device cannot run. */
enum { EXIT_UNSUPPORTED = 77 };

static inline void check(anygpu_status status) {
    if (status == ANYGPU_OK) return;
    fprintf(stderr, "%s: %s\n", anygpu_status_name(status), anygpu_error_detail());
    exit(status == ANYGPU_ERROR_UNSUPPORTED ? EXIT_UNSUPPORTED : EXIT_FAILURE);
}

#endif
