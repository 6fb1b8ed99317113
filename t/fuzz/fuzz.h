/* What the libFuzzer targets share. Each target is a file NAME.c, with its first inputs in seeds/NAME. */
#ifndef T_FUZZ_FUZZ_H
#define T_FUZZ_FUZZ_H

#include <anygpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define DEMAND(condition)                                                                                    \
    do {                                                                                                     \
        if (condition) break;                                                                                \
        fprintf(stderr, "%s:%d: not so: %s (%s)\n", __FILE__, __LINE__, #condition, anygpu_error_detail());  \
        abort();                                                                                             \
    } while (0)

#define MUST(call) DEMAND((call) == ANYGPU_OK)

/* The last failure names this function, and gives a cause. */
#define EXPLAINED(function)                                                                                  \
    DEMAND(strncmp(anygpu_error_detail(), #function ": ", strlen(#function ": ")) == 0 &&                    \
           anygpu_error_detail()[strlen(#function ": ")] != '\0')

#endif
