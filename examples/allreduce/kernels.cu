#include <anygpu/kernel/multicast.h>

__global__ void contribute(int n, int member, int *replica) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) replica[i] = (member + 1) * i;
    anygpu_multicast_fence();
}
ANYGPU_EXPORT(contribute);

/* Sums this member's share of the elements over all replicas, and stores each sum in all of them. */
__global__ void reduce_share(int n, int member, int members, int *team) {
    int i = (blockIdx.x * blockDim.x + threadIdx.x) * members + member;
    if (i < n) anygpu_multicast_store(&team[i], anygpu_multicast_load_sum(&team[i]));
    anygpu_multicast_fence();
}
ANYGPU_EXPORT(reduce_share);
