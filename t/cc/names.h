/* Two files include this with different values of FILE_NUMBER, so every name here has two meanings. */
__device__ int counter = FILE_NUMBER * 1000;
static __constant__ int offsets[2] = {FILE_NUMBER, FILE_NUMBER * 10};

__device__ int helper() {
    return FILE_NUMBER;
}

template <class T> __noinline__ __device__ T scaled(T value) {
    return value * FILE_NUMBER;
}

template <class T> __global__ void same(T *out) {
    __shared__ T fixed[2];
    extern __shared__ int dynamic[];
    fixed[threadIdx.x] = scaled<T>(100);
    dynamic[threadIdx.x] = offsets[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = counter + fixed[1 - threadIdx.x] + dynamic[1 - threadIdx.x] + helper();
}
