/* The operands on which the exact functions are compared: the same on every machine. */
#ifndef T_CONFORMANCE_LANGUAGE_OPERANDS_H
#define T_CONFORMANCE_LANGUAGE_OPERANDS_H

#include <stdint.h>

/* Every pair of awkward values comes first, and random ones follow. */
enum { SAMPLES = 2048 };

/* Three bit patterns of each kind. The 16-bit formats come in pairs. */
struct operands {
    uint64_t integers[3];
    uint64_t doubles[3];
    uint32_t floats[3];
    uint32_t halves[3];
    uint32_t bfloats[3];
};

void make_operands(struct operands samples[SAMPLES]);

#endif
