/* A kernel with one of everything that anygpu-cc has to place. Tests find its lines by their comments. */
#include <anygpu/kernel/export.h>

#ifndef STEP
#define STEP 10
#endif

__constant__ int base = 100;

template <int Threads> __global__ void __launch_bounds__(Threads) rotate(int *out, int past) {
    __shared__ int fixed[4];
    extern __shared__ int dynamic[];
    int local[4] = {1, 2, 3, 4};
    int next = (threadIdx.x + 1) % 4;
    fixed[threadIdx.x] = STEP * threadIdx.x; /* first */
    dynamic[threadIdx.x] = local[threadIdx.x + past];
    __syncthreads();
    if (past < 0) {
        out[0] = -1; /* never */
        return;
    }
    out[threadIdx.x] = base + fixed[next] + dynamic[next]; /* last */
}
ANYGPU_EXPORT_AS(probe, rotate<64>);
