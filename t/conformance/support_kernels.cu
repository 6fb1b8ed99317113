#include "t/conformance/patience.h"

static __device__ unsigned thread_number() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void nothing() {}
ANYGPU_EXPORT(nothing);

__global__ void store(int *x, int value) {
    x[thread_number()] = value;
}
ANYGPU_EXPORT(store);

__global__ void add(int *x, int value) {
    x[thread_number()] += value;
}
ANYGPU_EXPORT(add);

__global__ void append(int *x, int digit) {
    x[thread_number()] = 10 * x[thread_number()] + digit;
}
ANYGPU_EXPORT(append);

__global__ void sum_of(int *to, const int *a, const int *b) {
    to[thread_number()] = a[thread_number()] + b[thread_number()];
}
ANYGPU_EXPORT(sum_of);

__global__ void post(int *data, int value, volatile int *flag) {
    *data = value;
    __threadfence_system();
    *flag = 1;
}
ANYGPU_EXPORT(post);

__global__ void await_flag(int *to, const volatile int *data, const volatile int *flag) {
    *to = is_raised_in_time(flag) ? *data : -1;
}
ANYGPU_EXPORT(await_flag);

/* kernels.cu has a different kernel of this name. */
static __global__ void file_local(int *x) {
    *x = 1;
}
ANYGPU_EXPORT_AS(file_local_in_support, file_local);
