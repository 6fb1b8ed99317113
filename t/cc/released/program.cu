// The source of the recorded objects of anygpu-nvcc, which rely on CUDA's runtime for the mock too.
#include <stdio.h>

__constant__ int factor;
__device__ int sum;
__managed__ int blocks;

template <int Threads> __global__ void add_up(const int *values) {
    __shared__ int own[Threads];
    own[threadIdx.x] = factor * values[threadIdx.x];
    __syncthreads();
    atomicAdd(&sum, own[Threads - 1 - threadIdx.x]);
    if (threadIdx.x == 0) atomicAdd(&blocks, 1);
}

int main(int argc, char **) {
    int three = 3, total = 0, *values;
    cudaStream_t stream;
    cudaMallocManaged(&values, sizeof(int[64]));
    for (int i = 0; i < 64; i++)
        values[i] = i;
    cudaMemcpyToSymbol(factor, &three, sizeof three);
    cudaStreamCreate(&stream);
    add_up<64><<<2, 64, 0, stream>>>(values);
    if (argc > 1) values[0] = 1; // a mistake, since the kernel may be running
    cudaMemcpyFromSymbol(&total, sum, sizeof total);
    cudaDeviceSynchronize();
    printf("%d from %d blocks: %s\n", total, blocks, cudaGetErrorName(cudaGetLastError()));
}
