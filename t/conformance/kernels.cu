#include "t/conformance/kernels.h"

#include <assert.h>

/* Each thread stores its six indices as decimal digits. */
__global__ void indices(int *x) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    x[block * blockDim.x * blockDim.y * blockDim.z + thread] = blockIdx.z * 100000 + blockIdx.y * 10000 +
                                                               blockIdx.x * 1000 + threadIdx.z * 100 +
                                                               threadIdx.y * 10 + threadIdx.x;
}
ANYGPU_EXPORT(indices);

__global__ void mixed_arguments(double *out, char c, double d, short s, padded p, float f, long long l) {
    out[0] = c;
    out[1] = d;
    out[2] = s;
    out[3] = p.tag + p.value;
    out[4] = f;
    out[5] = l;
}
ANYGPU_EXPORT(mixed_arguments);

__global__ void large_argument(int *out, bulky b) {
    *out = b.words[0] + b.words[BULKY_WORDS - 1];
}
ANYGPU_EXPORT(large_argument);

template <class T, int Factor> __global__ void scale(T *x, T offset) {
    *x = *x * Factor + offset;
}
ANYGPU_EXPORT_AS(triple_int, scale<int, 3>);
ANYGPU_EXPORT_AS(double_float, scale<float, 2>);

/* support_kernels.cu has a different kernel of this name. */
static __global__ void file_local(int *x) {
    *x = 2;
}
ANYGPU_EXPORT_AS(file_local_in_kernels, file_local);

/* Two threads swap values through the two ends of dynamic shared memory. */
__global__ void swap_at_ends(int *x, unsigned bytes) {
    extern __shared__ unsigned char dynamic[];
    dynamic[threadIdx.x * (bytes - 1)] = 10 + threadIdx.x;
    __syncthreads();
    x[threadIdx.x] = dynamic[(1 - threadIdx.x) * (bytes - 1)];
}
ANYGPU_EXPORT(swap_at_ends);

__global__ void both_kinds_of_shared(int *x) {
    __shared__ int fixed[STATIC_WORDS];
    extern __shared__ int sized_at_launch[];
    fixed[threadIdx.x] = threadIdx.x;
    sized_at_launch[threadIdx.x] = 1000 * blockIdx.x;
    __syncthreads();
    unsigned mirror = blockDim.x - 1 - threadIdx.x;
    x[blockIdx.x * blockDim.x + threadIdx.x] = fixed[mirror] + sized_at_launch[mirror];
}
ANYGPU_EXPORT(both_kinds_of_shared);

__global__ void __launch_bounds__(128) bounded() {}
ANYGPU_EXPORT(bounded);

__global__ void shuffles(int (*x)[32]) {
    const unsigned all = ~0U;
    int lane = threadIdx.x;
    x[0][lane] = __shfl_down_sync(all, lane, 4);
    x[1][lane] = __shfl_up_sync(all, lane, 4);
    x[2][lane] = __shfl_sync(all, lane, 35);
    x[3][lane] = __shfl_down_sync(all, lane, 2, 8);
    x[4][lane] = __shfl_xor_sync(all, lane, 8, 8);
}
ANYGPU_EXPORT(shuffles);

__device__ int total = 100;
ANYGPU_EXPORT_VARIABLE(total);
__constant__ int weights[3];
ANYGPU_EXPORT_VARIABLE(weights);

__global__ void add_weight(int index) {
    total += weights[index];
}
ANYGPU_EXPORT(add_weight);

__global__ void load_quad(int4 *x) {
    x[1] = x[0];
}
ANYGPU_EXPORT(load_quad);

__global__ void insist(int condition) {
    assert(condition);
}
ANYGPU_EXPORT(insist);

__global__ void give_up() {
    __trap();
}
ANYGPU_EXPORT(give_up);
