/* For kernels: a wait with a bound, so that a failing test cannot hang a GPU. */
#ifndef T_CONFORMANCE_PATIENCE_H
#define T_CONFORMANCE_PATIENCE_H

/* Whether the flag was raised within some seconds. If so, what was written before it can be read. */
static __device__ bool is_raised_in_time(const volatile int *flag) {
    const long long patience_in_cycles = 10000000000;
    long long start = clock64();
    while (!*flag)
        if (clock64() - start > patience_in_cycles) return false;
    __threadfence_system();
    return true;
}

#endif
