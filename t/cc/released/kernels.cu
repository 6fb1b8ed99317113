/* The source of the recorded objects. Between them, these kernels use each way to reach the library. */
#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#include <mma.h>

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

/* ---- From 0.2.0 on. Each has one block of 64 threads. ---- */

/* Gives each thread the word of the mirrored one, by way of the heap and an asynchronous copy. */
__global__ void reverse(int *x) {
    __shared__ int staged[64];
    __pipeline_memcpy_async(&staged[threadIdx.x], &x[threadIdx.x], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    int *held = (int *)malloc(sizeof *held);
    if (!held) return;
    *held = staged[63 - threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = *held;
    free(held);
}
ANYGPU_EXPORT(reverse);

/* The first warp hands its words to the second, which has waited for a named barrier and an mbarrier. */
__global__ void pass_to_second_warp(int *x) {
    __shared__ unsigned long long arrivals;
    unsigned address = (unsigned)__cvta_generic_to_shared(&arrivals), has_completed = 0;
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"(address) : "memory");
    asm volatile("bar.sync 1, 64;" ::: "memory");
    if (threadIdx.x < 32) {
        x[threadIdx.x + 32] = x[threadIdx.x];
        asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address) : "memory");
        return;
    }
    for (int tries = 0; tries < 1000000 && !has_completed; tries++)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                     : "=r"(has_completed)
                     : "r"(address)
                     : "memory");
    x[threadIdx.x]++;
}
ANYGPU_EXPORT(pass_to_second_warp);

/* Each of the 256 results is 16 * 2 * 3 + 1. */
__global__ void multiply(float *product) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> twos;
    fragment<matrix_b, 16, 16, 16, half, col_major> threes;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(twos, __float2half(2));
    fill_fragment(threes, __float2half(3));
    fill_fragment(sums, 1);
    mma_sync(sums, twos, threes, sums);
    if (threadIdx.x < 32) store_matrix_sync(product, sums, 16, mem_row_major);
}
ANYGPU_EXPORT(multiply);
