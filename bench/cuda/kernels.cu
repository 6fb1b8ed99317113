/* Compiled twice: by anygpu-cc, and by plain nvcc as part of plain.cu. */
#include <anygpu/kernel/export.h>

__global__ void count(unsigned *counter, unsigned step) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *counter += step;
}
ANYGPU_EXPORT(count);

__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
ANYGPU_EXPORT(saxpy);

/* Adds the product of two square matrices to a third, in blocks of 16 by 16 threads. */
__global__ void add_product(int n, const float *a, const float *b, float *c) {
    constexpr int tile = 16;
    __shared__ float left[tile][tile], right[tile][tile];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < tile; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] += sum;
}
ANYGPU_EXPORT(add_product);
