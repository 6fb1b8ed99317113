#include <cooperative_groups.h>

__global__ void nothing() {}
ANYGPU_EXPORT(nothing);

/* Launches with no order between them may share a counter. */
__global__ void bump(int *counter) {
    atomicAdd(counter, 1);
}
ANYGPU_EXPORT(bump);

__device__ int launches = 100;
ANYGPU_EXPORT_VARIABLE(launches);

/* Needs all that a launch can need: a stack for each thread, both kinds of shared memory, and a variable. */
__global__ void reverse(int *values) {
    __shared__ int first;
    extern __shared__ int rest[];
    int *own = &values[blockIdx.x * blockDim.x + threadIdx.x];
    *(threadIdx.x == 0 ? &first : &rest[threadIdx.x]) = *own;
    __syncthreads();
    unsigned mirror = blockDim.x - 1 - threadIdx.x;
    *own = mirror == 0 ? first : rest[mirror];
    if (own == values) atomicAdd(&launches, 1);
}
ANYGPU_EXPORT(reverse);

/* Its blocks are resident together, which takes the mock an OS thread for each. */
__global__ void rotate_blocks(int *values) {
    int next = values[(blockIdx.x + 1) % gridDim.x];
    cooperative_groups::this_grid().sync();
    values[blockIdx.x] = next;
}
ANYGPU_EXPORT(rotate_blocks);

static __device__ __noinline__ int descend(int depth) {
    volatile int frame[256];
    frame[depth % 256] = depth;
    return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 256];
}

/* The last thread uses `depth` KiB of stack, perhaps after a barrier has given it a stack of its own. */
__global__ void recurse(int *out, int depth, int barrier) {
    if (barrier) __syncthreads();
    if (threadIdx.x == blockDim.x - 1) *out = descend(depth);
}
ANYGPU_EXPORT(recurse);

/* One frame that is larger than the stack and its guard, with only its far end touched. */
__global__ void leap(int *out, int index) {
    volatile int frame[100000];
    __syncthreads();
    frame[index] = 1;
    if (threadIdx.x == 1) *out = frame[index];
}
ANYGPU_EXPORT(leap);
