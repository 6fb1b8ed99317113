/* The atomic functions and the fences. */
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "t/conformance/language/expect.h"

/* Each returns the old value, so every line also checks what the one before it stored. */
#define SEQUENCES(scope)                                                                                     \
    template <class Word> __device__ static bool order_and_bits##scope(Word *word) {                         \
        const Word top = static_cast<Word>(-1), first = top < 1 ? top : 12;                                  \
        *word = 12;                                                                                          \
        return atomicAnd##scope(word, Word{10}) == 12 && atomicOr##scope(word, Word{5}) == 8 &&              \
               atomicXor##scope(word, Word{1}) == 13 && atomicMin##scope(word, top) == 12 &&                 \
               atomicMax##scope(word, Word{20}) == first && *word == 20;                                     \
    }                                                                                                        \
    template <class Word> __device__ static bool exchanges##scope(Word *word) {                              \
        *word = 1;                                                                                           \
        return atomicAdd##scope(word, Word{2}) == 1 && atomicExch##scope(word, Word{7}) == 3 &&              \
               atomicCAS##scope(word, Word{6}, Word{8}) == 7 &&                                              \
               atomicCAS##scope(word, Word{7}, Word{9}) == 7 && *word == 9;                                  \
    }                                                                                                        \
    __device__ static bool counts##scope(unsigned *word) {                                                   \
        *word = 3;                                                                                           \
        return atomicSub##scope(word, 2U) == 3 && atomicInc##scope(word, 2U) == 1 &&                         \
               atomicInc##scope(word, 2U) == 2 && atomicDec##scope(word, 5U) == 0 &&                         \
               atomicDec##scope(word, 5U) == 5 && atomicDec##scope(word, 2U) == 4 && *word == 2;             \
    }                                                                                                        \
    __device__ static bool reals##scope(float *single, double *twice) {                                      \
        *single = 1;                                                                                         \
        *twice = 0.1;                                                                                        \
        return atomicAdd##scope(single, 0.5F) == 1 && atomicExch##scope(single, 4.0F) == 1.5F &&             \
               *single == 4 && atomicAdd##scope(twice, 0.2) == 0.1 && *twice == 0.1 + 0.2;                   \
    }
SEQUENCES()
SEQUENCES(_block)
SEQUENCES(_system)

struct cells {
    float4 four;
    float2 two;
    long long signed64;
    unsigned long long unsigned64;
    double real64;
    int signed32;
    unsigned unsigned32;
    float real32;
    half2 halves;
    __nv_bfloat162 bfloats;
    unsigned short unsigned16[2];
};
static_assert(sizeof(cells) <= 256, "the host gives 256 bytes");

__device__ __noinline__ static void each_atomic(outcomes *seen, cells *at) {
    EXPECT(order_and_bits(&at->signed32) && order_and_bits(&at->unsigned32));
    EXPECT(order_and_bits(&at->signed64) && order_and_bits(&at->unsigned64));
    EXPECT(exchanges(&at->signed32) && exchanges(&at->unsigned32) && exchanges(&at->unsigned64));
    EXPECT(counts(&at->unsigned32));
    EXPECT(reals(&at->real32, &at->real64));
    EXPECT(order_and_bits_block(&at->signed32) && exchanges_block(&at->unsigned64));
    EXPECT(counts_block(&at->unsigned32) && reals_block(&at->real32, &at->real64));
    EXPECT(order_and_bits_system(&at->signed64) && exchanges_system(&at->signed32));
    EXPECT(counts_system(&at->unsigned32) && reals_system(&at->real32, &at->real64));

    const unsigned short one = 1, two = 2;
    at->unsigned16[0] = at->unsigned16[1] = one;
    EXPECT(atomicCAS(&at->unsigned16[1], one, two) == 1 && at->unsigned16[0] == 1 && at->unsigned16[1] == 2);
}

/* One thread. */
__global__ void atomic_results(outcomes *seen, cells *global) {
    __shared__ __align__(16) char shared[sizeof(cells)];
    each_atomic(seen, global);
    each_atomic(seen, reinterpret_cast<cells *>(shared));
}
ANYGPU_EXPORT(atomic_results);

/* 4 blocks of 64 threads, on zeros. The last block to finish looks at the sums, which the fence has
 * published. */
__global__ void atomic_contention(outcomes *seen, cells *sums) {
    const int self = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&sums->signed32, self);
    atomicMin(&sums->signed64, -1LL * self);
    atomicAdd(&sums->unsigned64, 1ULL << 32);
    atomicAdd(&sums->real32, 0.25F);
    atomicAdd(&sums->real64, 0.5);
    atomicAdd(&sums->halves, __floats2half2_rn(1, 2));
    atomicAdd(&sums->bfloats, __floats2bfloat162_rn(1, -1));
#if __CUDA_ARCH__ >= 900
    atomicAdd(&sums->two, make_float2(1, 2));
    atomicAdd(&sums->four, make_float4(1, 2, 3, 4));
#endif
    __threadfence();
    __syncthreads();
    if (threadIdx.x != 0 || atomicInc(&sums->unsigned32, gridDim.x) != gridDim.x - 1) return;
    __threadfence();

    EXPECT(sums->signed32 == 255 * 128 && sums->signed64 == -255 && sums->unsigned64 == 1ULL << 40);
    EXPECT(sums->real32 == 64 && sums->real64 == 128);
    EXPECT(__low2float(sums->halves) == 256 && __high2float(sums->halves) == 512);
    EXPECT(__low2float(sums->bfloats) == 256 && __high2float(sums->bfloats) == -256);
#if __CUDA_ARCH__ >= 900
    EXPECT(sums->two.x == 256 && sums->two.y == 512 && sums->four.x == 256 && sums->four.w == 1024);
#endif
    EXPECT(float(atomicAdd(&sums->halves.y, half(1))) == 512 && float(sums->halves.y) == 513);
    EXPECT(float(atomicAdd(&sums->bfloats.x, __nv_bfloat16(2))) == 256 && float(sums->bfloats.x) == 258);
}
ANYGPU_EXPORT(atomic_contention);

/* Whoever takes the last ticket sees what all the others wrote before they took theirs. */
template <class Fence>
__device__ static bool hand_over(int *values, unsigned *tickets, int self, int count, Fence fence) {
    values[self] = self + 1;
    fence();
    if (atomicAdd(tickets, 1U) != count - 1U) return true;
    fence();
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum == count * (count + 1) / 2;
}

/* 4 blocks of 64 threads, on 256 bytes of zeros. */
__global__ void fences(outcomes *seen, int *memory) {
    __shared__ int values[64];
    __shared__ unsigned tickets;
    if (threadIdx.x == 0) tickets = 0;
    __syncthreads();
    EXPECT(hand_over(values, &tickets, threadIdx.x, 64, [] { __threadfence_block(); }));
    if (threadIdx.x != 0) return;
    auto *counters = reinterpret_cast<unsigned *>(memory);
    EXPECT(hand_over(memory + 8, counters, blockIdx.x, 4, [] { __threadfence(); }));
    EXPECT(hand_over(memory + 16, counters + 1, blockIdx.x, 4, [] { __threadfence_system(); }));
}
ANYGPU_EXPORT(fences);
