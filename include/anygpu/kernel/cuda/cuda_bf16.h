/* bfloat16 for the CPU builds. */
#ifndef ANYGPU_KERNEL_CUDA_CUDA_BF16_H
#define ANYGPU_KERNEL_CUDA_CUDA_BF16_H

#include "cuda_fp16.h"

#define ANYGPU_ONE __nv_bfloat16
#define ANYGPU_PAIR __nv_bfloat162
#define ANYGPU_ONE_RAW __nv_bfloat16_raw
#define ANYGPU_PAIR_RAW __nv_bfloat162_raw
#define ANYGPU_FORMAT anygpu::bfloat16_format
#define ANYGPU_NAME(before, after) before##bfloat16##after
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define ANYGPU_IMPLICIT 0
#else
#define ANYGPU_IMPLICIT 1
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define ANYGPU_OPERATORS 0
#else
#define ANYGPU_OPERATORS 1
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define ANYGPU_PAIR_OPERATORS 0
#else
#define ANYGPU_PAIR_OPERATORS 1
#endif

#include "../float16_types.h"

ANYGPU_INLINE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) {
    return {a, a};
}

#include "../float16_arithmetic.h"

#ifndef CUDA_NO_BFLOAT16
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
