/* Launches of the kernels that plain nvcc compiled. */
#ifndef BENCH_CUDA_PLAIN_H
#define BENCH_CUDA_PLAIN_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

void plain_saxpy(cudaStream_t stream, int n, float a, const float *x, float *y);
void plain_add_product(cudaStream_t stream, int n, const float *a, const float *b, float *c);

#ifdef __cplusplus
}
#endif

#endif
