/* Times anygpu and a peer in turn on a real GPU, and prints one row of the table for each comparison. */
#ifndef BENCH_CUDA_COMPARE_H
#define BENCH_CUDA_COMPARE_H

#include "examples/check.h"
#include "t/cuda/bare.h"

#include <anygpu/cuda.h>

/* Both sides of a comparison use these, with the device's context current. */
extern struct bench {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_stream stream;
    CUstream native_stream;
    uint64_t capabilities;
} bench;

/* Does one round of work, checks its result, and returns the nanoseconds that one operation took. */
typedef double side_fn(void);

struct comparison {
    const char *name, *peer_name;
    side_fn *ours, *peer;
    int rounds;
    /* The target is one of these. */
    double most_ratio;    /* of our time to the peer's */
    double least_speedup; /* the inverse */
};

void compare(const struct comparison *comparison);

double now_ns(void);

/* Ends the benchmark unless a result is right. */
#define verify(condition) ((condition) ? (void)0 : wrong_result(#condition, __FILE__, __LINE__))
void wrong_result(const char *condition, const char *file, int line) __attribute__((noreturn));

/* The groups of rows. */
void compare_calls(void);
void compare_kernels(void);
void compare_pointers(void);
void compare_pinned_pool(void);
void compare_managed_pool(void);

#endif
