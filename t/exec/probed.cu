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

/* Two blocks. They wait for each other by a word that is 0, so both are running when they store. */
__global__ void race(int *out) {
    atomicAdd(&out[63], 1);
    while (atomicAdd(&out[63], 0) < 2)
        continue;
    for (int i = 0; i < 60; i++)
        out[i] = blockIdx.x; /* race */
}
ANYGPU_EXPORT(race);
