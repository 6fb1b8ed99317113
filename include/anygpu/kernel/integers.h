/* Integer intrinsics: bit counts, permutations, wide and narrow products, dot products. */
#ifndef ANYGPU_KERNEL_INTEGERS_H
#define ANYGPU_KERNEL_INTEGERS_H

#include "rounding.h"
#include "vector_types.h"

ANYGPU_INLINE int __popc(unsigned x) {
    return __builtin_popcount(x);
}
ANYGPU_INLINE int __popcll(unsigned long long x) {
    return __builtin_popcountll(x);
}
ANYGPU_INLINE int __clz(int x) {
    return x ? __builtin_clz(static_cast<unsigned>(x)) : 32;
}
ANYGPU_INLINE int __clzll(long long x) {
    return x ? __builtin_clzll(static_cast<unsigned long long>(x)) : 64;
}
ANYGPU_INLINE int __ffs(int x) {
    return __builtin_ffs(x);
}
ANYGPU_INLINE int __ffsll(long long x) {
    return __builtin_ffsll(x);
}

ANYGPU_INLINE unsigned long long __brevll(unsigned long long x) {
    x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
    x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
    x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(x);
}
ANYGPU_INLINE unsigned __brev(unsigned x) {
    return static_cast<unsigned>(__brevll(x) >> 32);
}

/* The position of the offset-th set bit counting from `base`, downwards if negative; all ones if there is
 * none. */
static inline unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0) return base < 32 && (mask >> base & 1) ? base : ~0U;
    const int step = offset > 0 ? 1 : -1;
    for (unsigned position = base; position < 32; position += static_cast<unsigned>(step)) {
        if (mask >> position & 1) offset -= step;
        if (offset == 0) return position;
    }
    return ~0U;
}

ANYGPU_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const unsigned long long bytes = static_cast<unsigned long long>(high) << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= static_cast<unsigned>(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}
ANYGPU_INLINE unsigned short __nv_bswap16(unsigned short x) {
    return __builtin_bswap16(x);
}
ANYGPU_INLINE unsigned __nv_bswap32(unsigned x) {
    return __builtin_bswap32(x);
}
ANYGPU_INLINE unsigned long long __nv_bswap64(unsigned long long x) {
    return __builtin_bswap64(x);
}

ANYGPU_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>(
        (static_cast<unsigned long long>(high) << 32 | low) << (shift < 32 ? shift : 32) >> 32);
}
ANYGPU_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>((static_cast<unsigned long long>(high) << 32 | low) >>
                                 (shift < 32 ? shift : 32));
}
ANYGPU_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift & 31);
}
ANYGPU_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift & 31);
}

ANYGPU_INLINE int __mulhi(int x, int y) {
    return static_cast<int>(static_cast<long long>(x) * y >> 32);
}
ANYGPU_INLINE unsigned __umulhi(unsigned x, unsigned y) {
    return static_cast<unsigned>(static_cast<unsigned long long>(x) * y >> 32);
}
ANYGPU_INLINE long long __mul64hi(long long x, long long y) {
    return static_cast<long long>(static_cast<__int128_t>(x) * y >> 64);
}
ANYGPU_INLINE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return static_cast<unsigned long long>(static_cast<__uint128_t>(x) * y >> 64);
}
ANYGPU_INLINE unsigned __umul24(unsigned x, unsigned y) {
    return (x & 0xffffff) * (y & 0xffffff);
}
ANYGPU_INLINE int __mul24(int x, int y) {
    const long long low_x = ((x & 0xffffff) ^ 0x800000) - 0x800000,
                    low_y = ((y & 0xffffff) ^ 0x800000) - 0x800000;
    return static_cast<int>(low_x * low_y);
}

ANYGPU_INLINE int __hadd(int x, int y) {
    return static_cast<int>((0LL + x + y) >> 1);
}
ANYGPU_INLINE int __rhadd(int x, int y) {
    return static_cast<int>((1LL + x + y) >> 1);
}
ANYGPU_INLINE unsigned __uhadd(unsigned x, unsigned y) {
    return static_cast<unsigned>((0ULL + x + y) >> 1);
}
ANYGPU_INLINE unsigned __urhadd(unsigned x, unsigned y) {
    return static_cast<unsigned>((1ULL + x + y) >> 1);
}
ANYGPU_INLINE unsigned __sad(int x, int y, unsigned sum) {
    return sum + static_cast<unsigned>(__builtin_llabs(0LL + x - y));
}
ANYGPU_INLINE unsigned __usad(unsigned x, unsigned y, unsigned sum) {
    return sum + (x > y ? x - y : y - x);
}

/* Dot products of packed bytes and shorts. The sums wrap. */
#define ANYGPU_DOT_PRODUCTS(Word, Bytes, Shorts)                                                             \
    ANYGPU_INLINE Word __dp4a(Bytes a, Bytes b, Word sum) {                                                  \
        return static_cast<Word>(0LL + sum + (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w));               \
    }                                                                                                        \
    ANYGPU_INLINE Word __dp2a_lo(Shorts a, Bytes b, Word sum) {                                              \
        return static_cast<Word>(0LL + sum + (a.x * b.x + a.y * b.y));                                       \
    }                                                                                                        \
    ANYGPU_INLINE Word __dp2a_hi(Shorts a, Bytes b, Word sum) {                                              \
        return static_cast<Word>(0LL + sum + (a.x * b.z + a.y * b.w));                                       \
    }                                                                                                        \
    ANYGPU_PACKED_DOT_PRODUCT(__dp4a, Word, Bytes, Bytes)                                                    \
    ANYGPU_PACKED_DOT_PRODUCT(__dp2a_lo, Word, Shorts, Bytes)                                                \
    ANYGPU_PACKED_DOT_PRODUCT(__dp2a_hi, Word, Shorts, Bytes)
#define ANYGPU_PACKED_DOT_PRODUCT(name, Word, Left, Right)                                                   \
    ANYGPU_INLINE Word name(Word a, Word b, Word sum) {                                                      \
        return name(anygpu::bit_cast<Left>(a), anygpu::bit_cast<Right>(b), sum);                             \
    }
ANYGPU_DOT_PRODUCTS(int, char4, short2)
ANYGPU_DOT_PRODUCTS(unsigned, uchar4, ushort2)
#undef ANYGPU_PACKED_DOT_PRODUCT
#undef ANYGPU_DOT_PRODUCTS

#endif
