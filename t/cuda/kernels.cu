/* Compiled by anygpu-cc for the tests on a real GPU, and by plain nvcc into each format of image. */
#include <anygpu/kernel/export.h>

extern "C" __global__ void add(int *value, int amount) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *value += amount;
}
ANYGPU_EXPORT(add);

__global__ void nothing() {}
ANYGPU_EXPORT(nothing);

__global__ void __launch_bounds__(128) bounded() {}
ANYGPU_EXPORT(bounded);

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(2, 1, 1) paired() {}
#else
__global__ void paired() {}
#endif
ANYGPU_EXPORT(paired);
