/* The kernels that tools.sh runs under each tool. It finds lines by the words in their comments. */

__global__ void reverse(int *out, int reach) {
    __shared__ int slots[64];
    int own[4] = {0, 1, 2, 3};
    int self = threadIdx.x;
    slots[self] = self;           /* before */
    __syncthreads();              /* barrier */
    out[self] = slots[63 - self]; /* after */
    if (self == 5) {
        out[self] += own[reach]; /* once */
    }
}
ANYGPU_EXPORT(reverse);

__global__ void store_at(int *out, int index) {
    __syncthreads();
    out[index] = 1; /* store */
}
ANYGPU_EXPORT(store_at);

/* Its store follows the host's, but relaxed atomics give no order. */
__global__ void race(int *out, int *turn) {
    while (atomicAdd(turn, 0) != 1)
        continue;
    out[0] = 2; /* race */
    atomicExch(turn, 2);
}
ANYGPU_EXPORT(race);
