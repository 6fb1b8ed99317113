/* Arithmetic with a stated rounding: __fadd_rn, __dmul_rz, __fmaf_ru, __fsqrt_rd and the rest. */
#ifndef ANYGPU_KERNEL_ROUNDED_ARITHMETIC_H
#define ANYGPU_KERNEL_ROUNDED_ARITHMETIC_H

#include <fenv.h>

#include "rounding.h"

namespace anygpu {

/* Sets the CPU's rounding direction while it lives. Operands and result go through pin(), so that the
 * compiler can neither move the operation out of that time nor fuse it with another. */
class rounding_scope {
  public:
    ANYGPU_MEMBER explicit rounding_scope(rounding mode) : directed(mode != rounding::rn) {
        if (directed)
            fesetround(mode == rounding::rz ? FE_TOWARDZERO : mode == rounding::ru ? FE_UPWARD : FE_DOWNWARD);
    }
    ANYGPU_MEMBER ~rounding_scope() {
        if (directed) fesetround(FE_TONEAREST);
    }
    template <class Real> ANYGPU_MEMBER Real pin(Real value) const {
        if (directed)
            __asm__ volatile("" : "+g"(value) : : "memory");
        else
            __asm__("" : "+g"(value));
        return value;
    }

  private:
    bool directed;
};

} // namespace anygpu

#define ANYGPU_ROUNDED(mode, name, Real, parameters, expression)                                             \
    ANYGPU_INLINE Real name##_##mode parameters {                                                            \
        const anygpu::rounding_scope scope(anygpu::rounding::mode);                                          \
        return scope.pin(expression);                                                                        \
    }
#define ANYGPU_ROUNDED_FAMILY(mode, prefix, suffix, Real)                                                    \
    ANYGPU_ROUNDED(mode, prefix##add, Real, (Real x, Real y), scope.pin(x) + scope.pin(y))                   \
    ANYGPU_ROUNDED(mode, prefix##sub, Real, (Real x, Real y), scope.pin(x) - scope.pin(y))                   \
    ANYGPU_ROUNDED(mode, prefix##mul, Real, (Real x, Real y), scope.pin(x) * y)                              \
    ANYGPU_ROUNDED(mode, prefix##div, Real, (Real x, Real y), scope.pin(x) / y)                              \
    ANYGPU_ROUNDED(mode, prefix##rcp, Real, (Real x), 1 / scope.pin(x))                                      \
    ANYGPU_ROUNDED(mode, prefix##sqrt, Real, (Real x), __builtin_sqrt##suffix(scope.pin(x)))                 \
    ANYGPU_ROUNDED(mode, __fma##suffix, Real, (Real x, Real y, Real z),                                      \
                   __builtin_fma##suffix(scope.pin(x), y, z))
ANYGPU_EACH_ROUNDING(ANYGPU_ROUNDED_FAMILY, __f, f, float)
ANYGPU_EACH_ROUNDING(ANYGPU_ROUNDED_FAMILY, __d, , double)
ANYGPU_EACH_ROUNDING(ANYGPU_ROUNDED, __fmaf_ieee, float, (float x, float y, float z),
                     __builtin_fmaf(scope.pin(x), y, z))
#undef ANYGPU_ROUNDED_FAMILY
#undef ANYGPU_ROUNDED

ANYGPU_INLINE float __frsqrt_rn(float x) {
    return static_cast<float>(1 / __builtin_sqrt(static_cast<double>(x)));
}

#endif
