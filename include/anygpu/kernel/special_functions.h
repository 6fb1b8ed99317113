/* Those of CUDA's maths functions that take more than a line to build from the C library's. */
#ifndef ANYGPU_KERNEL_SPECIAL_FUNCTIONS_H
#define ANYGPU_KERNEL_SPECIAL_FUNCTIONS_H

#include <math.h>

namespace anygpu {

/* sin(pi * x). The reduction is exact, so whole and half numbers give exact results. */
static inline double sine_of_half_turns(double x) {
    const double turn = remainder(x, 2.0);
    if (turn == trunc(turn)) return copysign(0.0, x);
    return sin(M_PI * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}

/* exp(x * x) * erfc(x) */
static inline double scaled_erfc(double x) {
    if (x < -27) return HUGE_VAL;
    if (x < 25) {
        const double square = x * x;
        return exp(square) * (1 + fma(x, x, -square)) * erfc(x);
    }
    /* erfc is about to underflow, and by now its asymptotic series gives every digit. */
    double sum = 1;
    for (int odd = 15; odd > 0; odd -= 2)
        sum = 1 - odd / (2 * x * x) * sum;
    return M_2_SQRTPI / 2 * sum / x;
}

/* For |y| <= 1/2, by Newton's method. */
static inline double central_inverse_erf(double y) {
    if (y == 0) return y;
    double x = y / M_2_SQRTPI;
    for (int step = 0; step < 4; step++)
        x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    return x;
}

/* For y <= 1/2, by Newton's method on log(erfc(x)), which is concave and does not underflow. */
static inline double tail_inverse_erfc(double y) {
    if (y == 0) return HUGE_VAL;
    const double target = log(y);
    double x = sqrt(-target);
    for (int step = 0; step < 6; step++) {
        const double scaled = scaled_erfc(x);
        x += (log(scaled) - x * x - target) * scaled / M_2_SQRTPI;
    }
    return x;
}

static inline double inverse_erf(double y) {
    return fabs(y) <= 0.5 ? central_inverse_erf(y) : copysign(tail_inverse_erfc(1 - fabs(y)), y);
}

static inline double inverse_erfc(double y) {
    return y < 0.5 ? tail_inverse_erfc(y) : inverse_erf(1 - y);
}

/* I0 or I1 by the power series, whose terms all have one sign. */
static inline double modified_bessel(int order, double x) {
    double term = order == 0 ? 1 : x / 2, sum = term;
    if (isnan(x)) return x;
    for (double k = 1; fabs(term) > fabs(sum) * 0x1p-60; k++) {
        term *= x * x / (4 * k * (k + order));
        sum += term;
    }
    return sum;
}

} // namespace anygpu

#endif
