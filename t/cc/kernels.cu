#define FILE_NUMBER 1
#include "names.h"

ANYGPU_EXPORT_AS(first, same<int>);

/* Ways to name a kernel. */

static __global__ void internal(int *out) {
    *out = 1;
}
ANYGPU_EXPORT(internal);

namespace {
__global__ void anonymous(int *out) {
    *out = 2;
}
ANYGPU_EXPORT(anonymous);
} // namespace

namespace outer {
__global__ void nested(int *out) {
    *out = 3;
}
} // namespace outer
ANYGPU_EXPORT_AS(nested, outer::nested);

extern "C" __global__ void unmangled(int *out) {
    *out = 4;
}
ANYGPU_EXPORT(unmangled);
ANYGPU_EXPORT_AS(second_name, unmangled);

__global__ void overloaded(float *out) {
    *out = 0;
}
__global__ void overloaded(int *out) {
    *out = 5;
}
ANYGPU_EXPORT_AS(overloaded, static_cast<void (*)(int *)>(overloaded));

/* Parameters. */

struct alignas(16) Wide {
    int values[4];
};
enum Mode { SEVEN = 7 };

__global__ void mixed(char a, double b, bool c, const __grid_constant__ Wide d, short e, Mode f,
                      int *__restrict__ out) {
    *out = a + (int)b + c + d.values[3] + e + f;
}
ANYGPU_EXPORT(mixed);

/* Shared memory. */

__device__ int reversed(int value) {
    __shared__ int scratch[64];
    scratch[threadIdx.x] = value;
    __syncthreads();
    return scratch[blockDim.x - 1 - threadIdx.x];
}

template <int Count> __global__ void __launch_bounds__(Count * 2, 1) tiled(int *out) {
    __shared__ alignas(16) int tile[Count];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = reversed(tile[(threadIdx.x + 1) % blockDim.x]);
}
ANYGPU_EXPORT_AS(tiled_32, tiled<32>);
ANYGPU_EXPORT_AS(tiled_64, tiled<64>);

__global__ void aliases(int *out) {
    extern __shared__ int words[];
    extern __shared__ __align__(16) unsigned char bytes[];
    words[threadIdx.x] = 0x01010101 * (threadIdx.x + 1);
    __syncthreads();
    out[threadIdx.x] = bytes[4 * (1 - threadIdx.x)];
}
ANYGPU_EXPORT(aliases);

/* Notes on a template that do not depend on its parameters. */
template <class T> __global__ __launch_bounds__(96) __cluster_dims__(2, 3) void noted(T *out) {
    *out = __CUDA_ARCH__;
}
ANYGPU_EXPORT_AS(noted, noted<int>);

__global__ void __launch_bounds__(128) empty() {}
ANYGPU_EXPORT(empty);

/* C++ that calls into a library which a C program does not link. */

struct Shape {
    __device__ virtual ~Shape() {}
    __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
    __device__ int corners() const override { return 4; }
};

__global__ void virtual_call(int *out, int which) {
    Shape circle;
    Square square;
    const Shape *shape = which ? &square : &circle;
    *out = shape->corners();
}
ANYGPU_EXPORT(virtual_call);

/* Variables. */

__device__ int total;
__constant__ const int primes[3] = {2, 3, 5};
__device__ int *where = &total;
namespace outer {
__constant__ int factor = 3;
}
ANYGPU_EXPORT_VARIABLE(total);
ANYGPU_EXPORT_VARIABLE(primes);
ANYGPU_EXPORT_VARIABLE_AS(factor, outer::factor);

__global__ void accumulate(int index) {
    *where += outer::factor * primes[index];
}
ANYGPU_EXPORT(accumulate);

__global__ void count_launches(int *out) {
    static int launches = 10;
    *out = ++launches;
}
ANYGPU_EXPORT(count_launches);
