/* Evaluates exact_table.h, one sample a thread. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "t/conformance/language/operands.h"

template <class To, class From> __device__ static To as(From from) {
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <class Value> __device__ static uint64_t bits(Value value) {
    uint64_t word = 0;
    memcpy(&word, &value, sizeof value);
    return word;
}

/* Which NaN a float or double operation gives is left to the processor. */
__device__ static uint64_t bits(double value) {
    return isnan(value) ? UINT64_MAX : as<uint64_t>(value);
}
__device__ static uint64_t bits(float value) {
    return isnan(value) ? UINT32_MAX : as<uint32_t>(value);
}
__device__ static uint64_t bits(float2 value) {
    return bits(value.y) << 32 | bits(value.x);
}

__device__ static unsigned sample() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <class Small, class Function> __device__ static uint64_t each_pattern(Function function) {
    uint64_t digest = 0;
    for (unsigned pattern = sample(); pattern < 0x10000; pattern += SAMPLES)
        digest = digest * 0x100000001b3 + bits(function(as<Small>(static_cast<uint16_t>(pattern))));
    return digest;
}

template <class Small, class Function> __device__ static uint64_t each_tie(Function function) {
    return each_pattern<Small>([=](Small low) {
        const Small high = as<Small>(static_cast<uint16_t>(as<uint16_t>(low) + 1));
        const double middle = (double{float(low)} + float(high)) / 2;
        if (!isfinite(middle)) return uint64_t{0};
        const unsigned tie = __float_as_uint(static_cast<float>(middle));
        return bits(function(__uint_as_float(tie - 1))) << 32 | bits(function(__uint_as_float(tie))) << 16 |
               bits(function(__uint_as_float(tie + 1)));
    });
}

__device__ static uint64_t with_flags(unsigned value, const bool flags[2]) {
    return uint64_t{value} << 2 | flags[0] << 1 | flags[1];
}

__global__ void exact(const operands *samples, uint64_t *results) {
    const operands in = samples[sample()];
    const unsigned long long ul = in.integers[0], um = in.integers[1];
    const long long l = as<long long>(ul), m = as<long long>(um);
    const unsigned u = as<unsigned>(ul), v = as<unsigned>(um), w = as<unsigned>(in.integers[2]);
    const int i = as<int>(u), j = as<int>(v), k = as<int>(w);
    const float x = as<float>(in.floats[0]), y = as<float>(in.floats[1]), z = as<float>(in.floats[2]);
    const double dx = as<double>(in.doubles[0]), dy = as<double>(in.doubles[1]),
                 dz = as<double>(in.doubles[2]);
    const half2 ha2 = as<half2>(in.halves[0]), hb2 = as<half2>(in.halves[1]), hc2 = as<half2>(in.halves[2]);
    const half ha = ha2.x, hb = hb2.x, hc = hc2.x;
    const __nv_bfloat162 ba2 = as<__nv_bfloat162>(in.bfloats[0]), bb2 = as<__nv_bfloat162>(in.bfloats[1]),
                         bc2 = as<__nv_bfloat162>(in.bfloats[2]);
    const __nv_bfloat16 ba = ba2.x, bb = bb2.x, bc = bc2.x;
    bool flags[2] = {};

    size_t at = sample();
#define EXACT(...)                                                                                           \
    results[at] = bits(__VA_ARGS__);                                                                         \
    at += SAMPLES;
#include "t/conformance/language/exact_table.h"
}
ANYGPU_EXPORT(exact);
