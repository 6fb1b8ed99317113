__global__ void sum_of_squares(int n, const int *x, unsigned long long *total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(total, (unsigned long long)x[i] * x[i]);
}
ANYGPU_EXPORT(sum_of_squares);
