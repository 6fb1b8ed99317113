#include "bench/cuda/plain.h"

#include "bench/cuda/kernels.cu"

void plain_saxpy(cudaStream_t stream, int n, float a, const float *x, float *y) {
    saxpy<<<n / 256, 256, 0, stream>>>(n, a, x, y);
}

void plain_add_product(cudaStream_t stream, int n, const float *a, const float *b, float *c) {
    add_product<<<dim3(n / 16, n / 16), dim3(16, 16), 0, stream>>>(n, a, b, c);
}
