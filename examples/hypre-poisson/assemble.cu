// Fills hypre's IJ arrays for -laplace(u) = f on the unit square, with u = 0 on its edge.
// The unknowns are the n by n interior points, numbered line by line. One thread makes one row.

// How many entries the rows before this one have: five each, less the neighbours that are on the edge.
__device__ int entries_before(int row, int n) {
    int west = (row + n - 1) / n, east = row / n, south = min(row, n), north = max(row - n * (n - 1), 0);
    return 5 * row - west - east - south - north;
}

__global__ void assemble(int n, int first_row, int row_count, int *rows, int *entry_counts, int *columns,
                         double *values, double *right_side) {
    int local = blockIdx.x * blockDim.x + threadIdx.x;
    if (local >= row_count) return;
    int row = first_row + local, i = row % n, j = row / n;
    int start = entries_before(row, n) - entries_before(first_row, n), end = start;

    auto add = [&](int column, double value) {
        columns[end] = column;
        values[end++] = value;
    };
    add(row, 4);
    if (i > 0) add(row - 1, -1);
    if (i < n - 1) add(row + 1, -1);
    if (j > 0) add(row - n, -1);
    if (j < n - 1) add(row + n, -1);

    double h = 1.0 / (n + 1);
    rows[local] = row;
    entry_counts[local] = end - start;
    right_side[local] = h * h * 2 * M_PI * M_PI * sinpi((i + 1) * h) * sinpi((j + 1) * h);
}
ANYGPU_EXPORT(assemble);
