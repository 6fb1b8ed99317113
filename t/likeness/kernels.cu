#include <cooperative_groups.h>

/* Each word gets a new value that depends on the old one and on who wrote it. No launch makes this race, a
 * dependent one included. */
static __device__ void stir_words(unsigned *x, unsigned words, unsigned salt) {
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    unsigned i = thread * gridDim.x * gridDim.y * gridDim.z + block;
    if (i < words)
        x[i] = 31 * x[i] + salt + 7 * block + 1000 * cooperative_groups::this_cluster().block_rank();
}

/* The bounds keep registers from limiting occupancy, which the mock cannot know. */
__global__ void __launch_bounds__(1024, 2) stir(unsigned *x, unsigned words, unsigned salt) {
    stir_words(x, words, salt);
}
ANYGPU_EXPORT(stir);

__global__ void __launch_bounds__(128, 16) stir_bounded(unsigned *x, unsigned words, unsigned salt) {
    __shared__ unsigned salts[256];
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    salts[thread] = salt + thread;
    __syncthreads();
    stir_words(x, words, salts[thread / 2]);
}
ANYGPU_EXPORT(stir_bounded);

__global__ void __launch_bounds__(1024, 2) __cluster_dims__(2, 1, 1)
    stir_in_pairs(unsigned *x, unsigned words, unsigned salt) {
    stir_words(x, words, salt);
}
ANYGPU_EXPORT(stir_in_pairs);

__global__ void mix_word(unsigned *to, const unsigned *from, unsigned salt) {
    *to = 31 * *from + salt;
}
ANYGPU_EXPORT(mix_word);
