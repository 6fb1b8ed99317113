/* One Jacobi step for the rows from `first_row` on, `row_step` apart: a row for each blockIdx.y. */
__global__ void relax(int width, int first_row, int row_step, const double *old, double *next) {
    int column = 1 + blockIdx.x * blockDim.x + threadIdx.x;
    int i = (first_row + blockIdx.y * row_step) * width + column;
    if (column < width - 1) next[i] = 0.25 * (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]);
}
ANYGPU_EXPORT(relax);
