/* A change to these operands changes every digest in exact.txt. */
#include "t/conformance/language/operands.h"

enum { EDGES = 32, RANDOM = -1 };

struct format {
    int exponent_bits, fraction_bits;
};

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 32;
}

/* The run of zeros at the end makes exact results and ties common. */
static uint64_t random_bits(uint64_t *state, int width) {
    uint64_t bits = next_random(state) << 32;
    bits = (bits | next_random(state)) >> (64 - width);
    uint64_t zeros = next_random(state) % (2 * (uint64_t)width);
    return zeros < (uint64_t)width ? bits >> zeros << zeros : bits;
}

static uint64_t make_integer(uint64_t *state, int edge) {
    static const uint64_t edges[EDGES / 2] = {
        0,      1,         8,          31,         32,         0x7f,       0x7fff,    0xffff,
        0x0801, 0x1000001, 0x7fff8000, 0x7f80ff01, 0x7fffffff, 0xffffffff, INT64_MAX, 0x20000000000001};
    if (edge != RANDOM) return edge % 2 ? ~edges[edge / 2] : edges[edge / 2];
    uint64_t bits = random_bits(state, 1 + (int)(next_random(state) % 64));
    return next_random(state) % 2 ? -bits : bits;
}

static uint64_t make_real(uint64_t *state, int edge, struct format format) {
    const int bias = (1 << (format.exponent_bits - 1)) - 1;
    const uint64_t half = UINT64_C(1) << (format.fraction_bits - 1), full = 2 * half - 1;
    const struct real {
        int exponent;
        uint64_t fraction;
    } edges[EDGES / 2] = {{-bias, 0}, {-bias, 1},   {-bias, full}, {1 - bias, 0},       {-1, 0}, {0, 0},
                          {0, 1},     {0, half},    {1, half / 2}, {15, full},          {31, 0}, {32, 0},
                          {63, 0},    {bias, full}, {bias + 1, 0}, {bias + 1, half | 1}};
    struct real real;
    if (edge == RANDOM) {
        /* Near 1, within the range of a half, within that of the integers, or anywhere. */
        const int spreads[] = {3, 26, 66, bias};
        int spread = spreads[next_random(state) % 4];
        if (spread > bias) spread = bias;
        real.exponent = (int)(next_random(state) % (uint64_t)(2 * spread + 1)) - spread;
        real.fraction = random_bits(state, format.fraction_bits);
    } else {
        real = edges[edge / 2];
    }
    uint64_t sign = (edge == RANDOM ? next_random(state) : (uint64_t)edge) % 2;
    const int biased = (real.exponent > bias ? bias + 1 : real.exponent) + bias;
    return (sign << format.exponent_bits | (uint64_t)biased) << format.fraction_bits | real.fraction;
}

static uint32_t make_pair(uint64_t *state, int edge, struct format format) {
    uint64_t low = make_real(state, edge, format);
    return (uint32_t)(make_real(state, RANDOM, format) << 16 | low);
}

void make_operands(struct operands samples[SAMPLES]) {
    uint64_t state = 1;
    for (int i = 0; i < SAMPLES; i++) {
        const int edges[3] = {i % EDGES, i / EDGES, (i + 5 * (i / EDGES)) % EDGES};
        for (int n = 0; n < 3; n++) {
            int edge = i < EDGES * EDGES ? edges[n] : RANDOM;
            samples[i].integers[n] = make_integer(&state, edge);
            samples[i].doubles[n] = make_real(&state, edge, (struct format){11, 52});
            samples[i].floats[n] = (uint32_t)make_real(&state, edge, (struct format){8, 23});
            samples[i].halves[n] = make_pair(&state, edge, (struct format){5, 10});
            samples[i].bfloats[n] = make_pair(&state, edge, (struct format){8, 7});
        }
    }
}
