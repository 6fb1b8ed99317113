/* The kernels of kernels.cu. */
#ifndef T_STRAIN_KERNELS_H
#define T_STRAIN_KERNELS_H

#include <anygpu.h>

ANYGPU_IMPORT(nothing);       /* () */
ANYGPU_IMPORT(bump);          /* (int *counter): each thread adds 1, atomically */
ANYGPU_IMPORT(reverse);       /* (int *values): within each block; wants an int of shared memory a thread */
ANYGPU_IMPORT(rotate_blocks); /* (int *values): cooperative; block i takes the value of block i + 1 */
ANYGPU_IMPORT(recurse);       /* (int *out, int depth, int barrier): *out = 1 + ... + depth */
ANYGPU_IMPORT(leap);          /* (int *out, int index): has 400,000 bytes of locals */

ANYGPU_IMPORT_VARIABLE(launches); /* an int: FIRST_LAUNCH, plus 1 for each launch of `reverse` */
enum { FIRST_LAUNCH = 100 };

static const anygpu_launch_config single = {.grid = {.x = 1}, .block = {.x = 1}};

#endif
