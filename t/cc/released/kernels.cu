/* The source of the recorded objects. Between them, these kernels use each way to reach the library. */
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__constant__ int step = 3;
__device__ int total;
ANYGPU_EXPORT_VARIABLE(total);

__global__ void plain(int *x, char add, double scale) {
    x[blockIdx.x * blockDim.x + threadIdx.x] = (int)(scale * threadIdx.x) + add + blockIdx.x;
}
ANYGPU_EXPORT(plain);

/* Adds step * (0 + 1 + ... + 63) to `total`, from each block of 64 threads. */
__global__ void __launch_bounds__(64) sum(int *votes) {
    __shared__ int first;
    extern __shared__ int second[];
    int value = step * threadIdx.x;
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(~0u, value, distance);
    if (threadIdx.x % 32 == 0) *(threadIdx.x == 0 ? &first : second) = value;
    int count = __syncthreads_count(threadIdx.x % 4 == 0);
    if (threadIdx.x < 4) count += __popc(__ballot_sync(0xf, threadIdx.x != 0));
    if (threadIdx.x != 0) return;
    atomicAdd(&total, first + second[0]);
    votes[blockIdx.x] = count;
}
ANYGPU_EXPORT(sum);

__global__ void __cluster_dims__(2) swap_in_cluster(int *x) {
    __shared__ int own;
    cg::cluster_group cluster = cg::this_cluster();
    own = x[blockIdx.x];
    cluster.sync();
    x[blockIdx.x] = *cluster.map_shared_rank(&own, 1 - cluster.block_rank());
    cluster.sync();
}
ANYGPU_EXPORT(swap_in_cluster);

/* Cooperative. The first block waits for the second, for a bounded time, and then takes its value. */
__global__ void hand_over(int *x, volatile int *flag) {
    if (blockIdx.x == 1) {
        x[1] = 77;
        __threadfence();
        *flag = 1;
    } else {
        for (int tries = 0; tries < 1000000 && !*flag; tries++)
            __nanosleep(1000);
        __threadfence();
        x[0] = x[1];
    }
    cg::this_grid().sync();
    if (blockIdx.x == 1) x[1] = x[0] + 1;
}
ANYGPU_EXPORT(hand_over);

__global__ void copy(char *to, const char *from, size_t size) {
    memcpy(to, from, size);
}
ANYGPU_EXPORT(copy);

__global__ void broadcast(int *team, int value) {
    anygpu_multicast_store(team, value);
}
ANYGPU_EXPORT(broadcast);

__global__ void racy(int *x) {
    __shared__ int values[64];
    values[threadIdx.x] = threadIdx.x;
    if (threadIdx.x == 63) *x = values[0];
}
ANYGPU_EXPORT(racy);

__global__ void stop(int really) {
    if (really) __trap();
}
ANYGPU_EXPORT(stop);
