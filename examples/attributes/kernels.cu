#include <cooperative_groups.h>

namespace cg = cooperative_groups;

/* Each block takes the values that the next block of its cluster holds in shared memory. */
__global__ void rotate_in_cluster(int *x) {
    extern __shared__ int values[];
    cg::cluster_group cluster = cg::this_cluster();
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

    values[threadIdx.x] = x[i];
    cluster.sync();
    x[i] = cluster.map_shared_rank(values, (cluster.block_rank() + 1) % cluster.num_blocks())[threadIdx.x];
    cluster.sync(); /* no block may end while another still reads its shared memory */
}
ANYGPU_EXPORT(rotate_in_cluster);

/* Reverses the whole array in place, which takes a barrier across all blocks. */
__global__ void reverse_in_grid(int *x) {
    cg::grid_group grid = cg::this_grid();
    int value = x[grid.thread_rank()];
    grid.sync();
    x[grid.num_threads() - 1 - grid.thread_rank()] = value;
}
ANYGPU_EXPORT(reverse_in_grid);

__global__ void produce(int *x) {
    cudaTriggerProgrammaticLaunchCompletion(); /* the consumer may start from here on */
    x[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}
ANYGPU_EXPORT(produce);

__global__ void consume(int *x) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    int square = i * i;              /* work that overlaps the producer */
    cudaGridDependencySynchronize(); /* without this line the mock reports a race */
    x[i] += square;
}
ANYGPU_EXPORT(consume);
