/* Sets element (row, column) of a column-major matrix to row + column + *offset. */
__global__ void make_matrix(int n, const int *offset, float *matrix) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n * n) matrix[i] = i % n + i / n + *offset;
}
ANYGPU_EXPORT(make_matrix);

__global__ void add_trace(int n, const float *matrix, double *sum) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(sum, (double)matrix[i * n + i]);
}
ANYGPU_EXPORT(add_trace);
