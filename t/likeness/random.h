/* Seeded choices that are the same on every machine. Make one a statement: C leaves the order of two open. */
#ifndef T_LIKENESS_RANDOM_H
#define T_LIKENESS_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* SplitMix64. */
static inline uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline int below(uint64_t *state, size_t limit) {
    return (int)(next_random(state) % limit);
}

static inline bool one_in(uint64_t *state, size_t odds) {
    return below(state, odds) == 0;
}

#define ONE_OF(state, Type, ...)                                                                             \
    ((const Type[]){__VA_ARGS__}[below(state, sizeof((const Type[]){__VA_ARGS__}) / sizeof(Type))])

#endif
