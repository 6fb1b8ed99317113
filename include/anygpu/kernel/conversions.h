/* Conversion intrinsics: between integers and floating point with a stated rounding, and of bit patterns. */
#ifndef ANYGPU_KERNEL_CONVERSIONS_H
#define ANYGPU_KERNEL_CONVERSIONS_H

#include "rounding.h"

#define ANYGPU_REINTERPRET(name, To, From)                                                                   \
    ANYGPU_INLINE To name(From value) {                                                                      \
        return anygpu::bit_cast<To>(value);                                                                  \
    }
ANYGPU_REINTERPRET(__int_as_float, float, int)
ANYGPU_REINTERPRET(__uint_as_float, float, unsigned)
ANYGPU_REINTERPRET(__float_as_int, int, float)
ANYGPU_REINTERPRET(__float_as_uint, unsigned, float)
ANYGPU_REINTERPRET(__longlong_as_double, double, long long)
ANYGPU_REINTERPRET(__double_as_longlong, long long, double)
#undef ANYGPU_REINTERPRET

ANYGPU_INLINE int __double2hiint(double value) {
    return static_cast<int>(__double_as_longlong(value) >> 32);
}
ANYGPU_INLINE int __double2loint(double value) {
    return static_cast<int>(__double_as_longlong(value));
}
ANYGPU_INLINE double __hiloint2double(int high, int low) {
    return anygpu::bit_cast<double>(static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}

/* __float2int_rn, __double2ull_rz and so on. */
#define ANYGPU_TO_INTEGER(mode, name, Integer)                                                               \
    ANYGPU_INLINE Integer __float2##name##_##mode(float value) {                                             \
        return anygpu::to_integer<Integer>(value, anygpu::rounding::mode);                                   \
    }                                                                                                        \
    ANYGPU_INLINE Integer __double2##name##_##mode(double value) {                                           \
        return anygpu::to_integer<Integer>(value, anygpu::rounding::mode);                                   \
    }
ANYGPU_EACH_ROUNDING(ANYGPU_TO_INTEGER, int, int)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_INTEGER, uint, unsigned)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_INTEGER, ll, long long)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_INTEGER, ull, unsigned long long)
#undef ANYGPU_TO_INTEGER

/* __int2float_rn, __ull2double_rd and so on. A cast already rounds to nearest. */
#define ANYGPU_TO_REAL(mode, name, From, Wide, Real, Bits, format)                                           \
    ANYGPU_INLINE Real __##name##2##Real##_##mode(From value) {                                              \
        using namespace anygpu;                                                                              \
        if (rounding::mode == rounding::rn) return static_cast<Real>(value);                                 \
        return bit_cast<Real>(                                                                               \
            static_cast<Bits>(round_to(format, static_cast<Wide>(value), rounding::mode)));                  \
    }
ANYGPU_EACH_ROUNDING(ANYGPU_TO_REAL, int, int, long long, float, unsigned, binary32)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_REAL, uint, unsigned, long long, float, unsigned, binary32)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_REAL, ll, long long, long long, float, unsigned, binary32)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_REAL, ull, unsigned long long, unsigned long long, float, unsigned, binary32)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_REAL, double, double, double, float, unsigned, binary32)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_REAL, ll, long long, long long, double, unsigned long long, binary64)
ANYGPU_EACH_ROUNDING(ANYGPU_TO_REAL, ull, unsigned long long, unsigned long long, double, unsigned long long,
                     binary64)
#undef ANYGPU_TO_REAL

ANYGPU_INLINE double __int2double_rn(int value) {
    return value;
}
ANYGPU_INLINE double __uint2double_rn(unsigned value) {
    return value;
}

#endif
