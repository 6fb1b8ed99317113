/* Arithmetic with a stated rounding: __fadd_rn, __dmul_rz, __fmaf_ru, __fsqrt_rd and the rest.
 * The directed forms work in integers: the CPU's own rounding mode is slow to change, and Valgrind ignores
 * it. */
#ifndef ANYGPU_KERNEL_ROUNDED_ARITHMETIC_H
#define ANYGPU_KERNEL_ROUNDED_ARITHMETIC_H

#include "rounding.h"

namespace anygpu {

/* Keeps the compiler from merging the operation with another. */
template <class Real> ANYGPU_INLINE Real unfused(Real value) {
    __asm__("" : "+g"(value));
    return value;
}

/* significand * 2^exponent. Its last bit is set if it stands for a value that has more. */
struct wide_real {
    bool negative;
    __uint128_t significand;
    int exponent;
};

static inline wide_real with_width(wide_real x, int width) {
    const auto high = static_cast<unsigned long long>(x.significand >> 64);
    const int excess = (high ? 128 - __builtin_clzll(high)
                             : 64 - __builtin_clzll(static_cast<unsigned long long>(x.significand))) -
                       width;
    if (excess <= 0) return {x.negative, x.significand << -excess, x.exponent + excess};
    return {x.negative, x.significand >> excess | (x.significand << (128 - excess) != 0),
            x.exponent + excess};
}

/* For a finite number other than zero. */
static inline wide_real unpack(double x) {
    const auto bits = bit_cast<unsigned long long>(x), fraction = bits & ((1ULL << 52) - 1);
    const int biased = static_cast<int>(bits >> 52 & 0x7ff);
    return with_width({x < 0, biased ? fraction | 1ULL << 52 : fraction, (biased ? biased : 1) - 1075}, 53);
}

template <class Real> static inline Real pack(wide_real x, rounding mode) {
    x = with_width(x, 64);
    const auto bits = encode(sizeof(Real) == 4 ? binary32 : binary64, x.negative,
                             static_cast<unsigned long long>(x.significand), x.exponent, mode);
    if constexpr (sizeof(Real) == 4)
        return bit_cast<Real>(static_cast<unsigned>(bits));
    else
        return bit_cast<Real>(bits);
}

static inline bool is_ordinary(double x) {
    return x != 0 && __builtin_isfinite(x);
}

static inline wide_real exact_product(double x, double y) {
    const wide_real a = unpack(x), b = unpack(y);
    return {a.negative != b.negative, a.significand * b.significand, a.exponent + b.exponent};
}

template <class Real> static inline Real directed_product(Real x, Real y, rounding mode) {
    return is_ordinary(x) && is_ordinary(y) ? pack<Real>(exact_product(x, y), mode) : x * y;
}

template <class Real> static inline Real directed_fma(Real x, Real y, Real z, rounding mode) {
    /* Opposite values, zeros too, cancel to -0 when rounding down. */
    const bool cancels_down = mode == rounding::rd;
    if (!is_ordinary(x) || !is_ordinary(y)) return cancels_down ? -unfused(-x * y - z) : x * y + z;
    if (z == 0) return directed_product(x, y, mode);
    if (!__builtin_isfinite(z)) return z;

    const wide_real a = with_width(exact_product(x, y), 126), b = with_width(unpack(z), 126);
    const bool a_leads = a.exponent != b.exponent ? a.exponent > b.exponent : a.significand > b.significand;
    wide_real sum = a_leads ? a : b;
    const wide_real lesser = a_leads ? b : a;
    const int gap = sum.exponent - lesser.exponent;
    const __uint128_t aligned = gap < 126 ? with_width(lesser, 126 - gap).significand : 1;
    sum.significand += a.negative == b.negative ? aligned : -aligned;
    if (sum.significand == 0) return cancels_down ? -Real{0} : Real{0};
    return pack<Real>(sum, mode);
}

template <class Real> static inline Real directed_quotient(Real x, Real y, rounding mode) {
    if (!is_ordinary(x) || !is_ordinary(y)) return x / y;
    const wide_real a = with_width(unpack(x), 120), b = unpack(y);
    const __uint128_t quotient = a.significand / b.significand | (a.significand % b.significand != 0);
    return pack<Real>({a.negative != b.negative, quotient, a.exponent - b.exponent}, mode);
}

template <class Real> static inline Real directed_root(Real x, rounding mode) {
    if (!is_ordinary(x) || x < 0) return static_cast<Real>(__builtin_sqrt(x));
    wide_real square = with_width(unpack(x), 120);
    if (square.exponent % 2 != 0) square = with_width(square, 121);
    /* One step of Newton's method from a double's digits overshoots by one at most. */
    __uint128_t root =
        static_cast<unsigned long long>(__builtin_sqrt(static_cast<double>(square.significand)));
    root = (root + square.significand / root) / 2;
    if (root * root > square.significand) root--;
    return pack<Real>({false, root | (root * root != square.significand), square.exponent / 2}, mode);
}

} // namespace anygpu

#define ANYGPU_ROUNDED(mode, name, Real, parameters, nearest, directed, ...)                                 \
    ANYGPU_INLINE Real name##_##mode parameters {                                                            \
        if constexpr (anygpu::rounding::mode == anygpu::rounding::rn)                                        \
            return anygpu::unfused(nearest);                                                                 \
        else                                                                                                 \
            return anygpu::directed_##directed<Real>(__VA_ARGS__, anygpu::rounding::mode);                   \
    }
#define ANYGPU_ROUNDED_FAMILY(mode, prefix, suffix, Real)                                                    \
    ANYGPU_ROUNDED(mode, prefix##add, Real, (Real x, Real y), anygpu::unfused(x) + anygpu::unfused(y), fma,  \
                   x, 1, y)                                                                                  \
    ANYGPU_ROUNDED(mode, prefix##sub, Real, (Real x, Real y), anygpu::unfused(x) - anygpu::unfused(y), fma,  \
                   x, 1, -y)                                                                                 \
    ANYGPU_ROUNDED(mode, prefix##mul, Real, (Real x, Real y), (x * y), product, x, y)                        \
    ANYGPU_ROUNDED(mode, prefix##div, Real, (Real x, Real y), x / y, quotient, x, y)                         \
    ANYGPU_ROUNDED(mode, prefix##rcp, Real, (Real x), 1 / x, quotient, 1, x)                                 \
    ANYGPU_ROUNDED(mode, prefix##sqrt, Real, (Real x), __builtin_sqrt##suffix(x), root, x)                   \
    ANYGPU_ROUNDED(mode, __fma##suffix, Real, (Real x, Real y, Real z), __builtin_fma##suffix(x, y, z), fma, \
                   x, y, z)
ANYGPU_EACH_ROUNDING(ANYGPU_ROUNDED_FAMILY, __f, f, float)
ANYGPU_EACH_ROUNDING(ANYGPU_ROUNDED_FAMILY, __d, , double)
ANYGPU_EACH_ROUNDING(ANYGPU_ROUNDED, __fmaf_ieee, float, (float x, float y, float z), __builtin_fmaf(x, y, z),
                     fma, x, y, z)
#undef ANYGPU_ROUNDED_FAMILY
#undef ANYGPU_ROUNDED

ANYGPU_INLINE float __frsqrt_rn(float x) {
    return static_cast<float>(1 / __builtin_sqrt(static_cast<double>(x)));
}

#endif
