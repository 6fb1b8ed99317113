/* The five workloads, as one would write them for a GPU. opencl.c has the same in OpenCL C. */
#define WORKLOAD(name) __global__ void name(int n, const float *a, const float *b, float *out)

WORKLOAD(saxpy) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] += 2.0f * a[i];
}
ANYGPU_EXPORT(saxpy);

WORKLOAD(stencil) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = a[i - n] + a[i - 1] + a[i + 1] + a[i + n] - 4.0f * a[i];
}
ANYGPU_EXPORT(stencil);

WORKLOAD(shared_sum) {
    __shared__ float sums[256];
    int self = threadIdx.x, i = blockIdx.x * blockDim.x + self;
    sums[self] = i < n ? a[i] : 0.0f;
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (self < step) sums[self] += sums[self + step];
        __syncthreads();
    }
    if (self == 0) out[blockIdx.x] = sums[0];
}
ANYGPU_EXPORT(shared_sum);

WORKLOAD(shuffle_sum) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = i < n ? a[i] : 0.0f;
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(0xffffffffu, sum, step);
    if (threadIdx.x % 32 == 0) out[i / 32] = sum;
}
ANYGPU_EXPORT(shuffle_sum);

WORKLOAD(product) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float sum = 0.0f;
    for (int tile = 0; tile < n; tile += 16) {
        left[y][x] = a[row * n + tile + x];
        right[y][x] = b[(tile + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * n + column] = sum;
}
ANYGPU_EXPORT(product);

__global__ void nothing() {}
ANYGPU_EXPORT(nothing);
