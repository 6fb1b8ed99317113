/* The functions that may differ in their last digits. The includer defines
 *
 *   NEAR(Type, expression, reference, low, high, ulps, floor)
 *
 * `expression` is of x and y, of that type and from low to high. `reference` is of the same two as doubles,
 * and runs on the host. They must agree to `ulps` units in the last place of the result, or of `floor` if
 * that is larger: some functions are not relatively accurate near their zeros. */

/* clang-format off */
#define OVERLOADS(name, operands, reference, low, high, ulps, floor) \
    NEAR(float, name##f operands, reference, low, high, ulps, floor) \
    NEAR(float, name operands, reference, low, high, ulps, floor) \
    NEAR(double, name operands, reference, low, high, ulps, floor)
#define PLAIN(name, low, high) OVERLOADS(name, (x), name(x), low, high, 4, 0)
#define SPECIAL(name, reference, low, high, floor) OVERLOADS(name, (x), reference, low, high, 16, floor)

/* The C library */
PLAIN(sin, -100, 100) PLAIN(cos, -100, 100) PLAIN(tan, -100, 100)
PLAIN(asin, -1, 1) PLAIN(acos, -1, 1) PLAIN(atan, -20, 20)
PLAIN(sinh, -20, 20) PLAIN(cosh, -20, 20) PLAIN(tanh, -5, 5)
PLAIN(asinh, -50, 50) PLAIN(acosh, 1, 50) PLAIN(atanh, -0.99, 0.99)
PLAIN(exp, -60, 60) PLAIN(exp2, -100, 100) PLAIN(exp10, -30, 30) PLAIN(expm1, -2, 2)
PLAIN(log, 0.01, 100) PLAIN(log2, 0.01, 100) PLAIN(log10, 0.01, 100) PLAIN(log1p, -0.9, 2)
PLAIN(cbrt, -100, 100) PLAIN(erf, -4, 4)
OVERLOADS(pow, (x, y), pow(x, y), 0.1, 12, 4, 0)
OVERLOADS(atan2, (x, y), atan2(x, y), -5, 5, 4, 0)
OVERLOADS(hypot, (x, y), hypot(x, y), -50, 50, 4, 0)
SPECIAL(erfc, erfc(x), -3, 8, 0) SPECIAL(tgamma, tgamma(x), 0.1, 25, 0) SPECIAL(lgamma, lgamma(x), 0.1, 50, 1)
SPECIAL(j0, j0(x), -7, 7, 1) SPECIAL(j1, j1(x), -7, 7, 1) SPECIAL(y0, y0(x), 0.1, 7, 1) SPECIAL(y1, y1(x), 0.1, 7, 1)

/* CUDA's additions */
OVERLOADS(rsqrt, (x), 1 / sqrt(x), 0.01, 100, 4, 0)
OVERLOADS(rcbrt, (x), 1 / cbrt(x), 0.01, 100, 4, 0)
OVERLOADS(sinpi, (x), sin(M_PI * remainder(x, 2)), -100, 100, 4, 1)
OVERLOADS(cospi, (x), cos(M_PI * remainder(x, 2)), -100, 100, 4, 1)
#define LENGTH(name, operands, reference) \
    NEAR(float, name##f operands, reference, 0.1, 50, 4, 0) NEAR(double, name operands, reference, 0.1, 50, 4, 0)
LENGTH(rhypot, (x, y), 1 / hypot(x, y))
LENGTH(norm3d, (x, y, 2), sqrt(x * x + y * y + 4)) LENGTH(rnorm3d, (x, y, 2), 1 / sqrt(x * x + y * y + 4))
LENGTH(norm4d, (x, y, 3, 4), sqrt(x * x + y * y + 25)) LENGTH(rnorm4d, (x, y, 3, 4), 1 / sqrt(x * x + y * y + 25))
SPECIAL(erfinv, solve(erf, x), -0.9, 0.9, 0) SPECIAL(erfcinv, solve(erfc, x), 0, 1.9, 1)
SPECIAL(normcdf, normal(x), -2, 5, 0) SPECIAL(normcdfinv, solve(normal, x), 0, 0.9, 1)
SPECIAL(erfcx, exp(x * x) * (1 + fma(x, x, -(x * x))) * erfc(x), -5, 26, 0)
SPECIAL(cyl_bessel_i0, modified_bessel(0, x), -4, 4, 1) SPECIAL(cyl_bessel_i1, modified_bessel(1, x), -4, 4, 1)

/* Results behind a pointer: `real`, `other` and `whole` are there to take them. */
#define STORED(Type, f) \
    NEAR(Type, (sincos##f(x, &real, &other), real - 2 * other), sin(x) - 2 * cos(x), -9, 9, 8, 1) \
    NEAR(Type, (sincospi##f(x, &real, &other), real - 2 * other), sin(M_PI * x) - 2 * cos(M_PI * x), -1, 1, 8, 1) \
    NEAR(Type, (other = modf##f(x, &real), real - other), 2 * trunc(x) - x, -9, 9, 1, 1) \
    NEAR(Type, (real = frexp##f(x, &whole), real * whole), ldexp(x, -ilogb(x) - 1) * (ilogb(x) + 1), 1, 99, 1, 0) \
    NEAR(Type, (real = remquo##f(x, Type(2), &whole), real + whole), x - rint(x / 2), -14, 14, 1, 1)
STORED(float, f) STORED(double, )

/* The fast intrinsics */
#define FAST(expression, reference, low, high) NEAR(float, expression, reference, low, high, 16, 1)
FAST(__sinf(x), sin(x), -3.14, 3.14) FAST(__cosf(x), cos(x), -3.14, 3.14) FAST(__tanf(x), tan(x), -1, 1)
FAST((__sincosf(x, &real, &other), real - other), sin(x) - cos(x), -3.14, 3.14)
FAST(__expf(x), exp(x), -8, 8) FAST(__exp10f(x), exp10(x), -3, 3) FAST(__powf(x, y), pow(x, y), 0.5, 3)
FAST(__logf(x), log(x), 0.01, 100) FAST(__log2f(x), log2(x), 0.01, 100) FAST(__log10f(x), log10(x), 0.01, 100)
FAST(__fdividef(x, y), x / y, 0.1, 50) FAST(fdividef(x, y), x / y, 0.1, 50)

/* half and bfloat16 */
#define SMALL(name, reference, low, high) \
    NEAR(half, h##name(x), reference, low, high, 1, 0) NEAR(__nv_bfloat16, h##name(x), reference, low, high, 1, 0)
SMALL(sqrt, sqrt(x), 0.01, 99) SMALL(rsqrt, 1 / sqrt(x), 0.01, 99) SMALL(rcp, 1 / x, 0.01, 99)
SMALL(log, log(x), 0.01, 99) SMALL(log2, log2(x), 0.01, 99) SMALL(log10, log10(x), 0.01, 99)
SMALL(exp, exp(x), -9, 9) SMALL(exp2, exp2(x), -9, 9) SMALL(exp10, exp10(x), -4, 4)
SMALL(sin, sin(x), 0.1, 3) SMALL(cos, cos(x), -1.5, 1.5)
NEAR(half, h2exp(half2(x, y)).y, exp(y), -9, 9, 1, 0)
NEAR(__nv_bfloat16, h2sqrt(__nv_bfloat162(x, y)).x, sqrt(x), 0.01, 99, 1, 0)
    /* clang-format on */
