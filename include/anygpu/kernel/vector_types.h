/* The vector types (float4, uchar3, ...) with CUDA's sizes and alignments, and their make_ functions. */
#ifndef ANYGPU_KERNEL_VECTOR_TYPES_H
#define ANYGPU_KERNEL_VECTOR_TYPES_H

#include "execution.h" /* uint3 */

#define ANYGPU_VECTOR4(name, Element, alignment)                                                             \
    struct alignas(alignment) name {                                                                         \
        Element x, y, z, w;                                                                                  \
    };                                                                                                       \
    constexpr name make_##name(Element x, Element y, Element z, Element w) {                                 \
        return {x, y, z, w};                                                                                 \
    }
#define ANYGPU_VECTORS_BUT_3(name, Element)                                                                  \
    struct name##1 {                                                                                         \
        Element x;                                                                                           \
    };                                                                                                       \
    struct alignas(2 * sizeof(Element)) name##2 {                                                            \
        Element x, y;                                                                                        \
    };                                                                                                       \
    constexpr name##1 make_##name##1(Element x) {                                                            \
        return {x};                                                                                          \
    }                                                                                                        \
    constexpr name##2 make_##name##2(Element x, Element y) {                                                 \
        return {x, y};                                                                                       \
    }                                                                                                        \
    constexpr name##3 make_##name##3(Element x, Element y, Element z) {                                      \
        return {x, y, z};                                                                                    \
    }                                                                                                        \
    ANYGPU_VECTOR4(name##4, Element, sizeof(Element) < 4 ? 4 * sizeof(Element) : 16)
#define ANYGPU_VECTORS(name, Element)                                                                        \
    struct name##3 {                                                                                         \
        Element x, y, z;                                                                                     \
    };                                                                                                       \
    ANYGPU_VECTORS_BUT_3(name, Element)
#define ANYGPU_WIDE_VECTORS(name, Element)                                                                   \
    ANYGPU_VECTORS(name, Element)                                                                            \
    ANYGPU_VECTOR4(name##4_16a, Element, 16)                                                                 \
    ANYGPU_VECTOR4(name##4_32a, Element, 32)

ANYGPU_VECTORS(char, signed char)
ANYGPU_VECTORS(uchar, unsigned char)
ANYGPU_VECTORS(short, short)
ANYGPU_VECTORS(ushort, unsigned short)
ANYGPU_VECTORS(int, int)
ANYGPU_VECTORS_BUT_3(uint, unsigned)
ANYGPU_VECTORS(float, float)
ANYGPU_WIDE_VECTORS(long, long)
ANYGPU_WIDE_VECTORS(ulong, unsigned long)
ANYGPU_WIDE_VECTORS(longlong, long long)
ANYGPU_WIDE_VECTORS(ulonglong, unsigned long long)
ANYGPU_WIDE_VECTORS(double, double)

#undef ANYGPU_WIDE_VECTORS
#undef ANYGPU_VECTORS
#undef ANYGPU_VECTORS_BUT_3
#undef ANYGPU_VECTOR4

#endif
