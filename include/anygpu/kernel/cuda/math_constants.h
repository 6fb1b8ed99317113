/* CUDA's names for common constants, for the CPU builds. */
#ifndef ANYGPU_KERNEL_CUDA_MATH_CONSTANTS_H
#define ANYGPU_KERNEL_CUDA_MATH_CONSTANTS_H

#include <float.h>
#include <math.h>

#define CUDART_ZERO 0.0
#define CUDART_NEG_ZERO (-0.0)
#define CUDART_ONE 1.0
#define CUDART_INF HUGE_VAL
#define CUDART_PI M_PI
#define CUDART_PIO2 M_PI_2
#define CUDART_PIO4 M_PI_4
#define CUDART_3PIO4 (3 * M_PI_4)
#define CUDART_2_OVER_PI M_2_PI
#define CUDART_THIRD (1.0 / 3)
#define CUDART_SQRT_TWO M_SQRT2
#define CUDART_SQRT_HALF M_SQRT1_2
#define CUDART_L2E M_LOG2E
#define CUDART_L2T 3.32192809488736234787
#define CUDART_LG2 0.301029995663981195214
#define CUDART_LGE M_LOG10E
#define CUDART_LN2 M_LN2
#define CUDART_LNT M_LN10
#define CUDART_NAN __builtin_nan("")
#define CUDART_MIN_DENORM DBL_TRUE_MIN
#define CUDART_SQRT_2OPI 0.797884560802865355880
#define CUDART_SQRT_2PI 2.50662827463100050242

#define CUDART_ZERO_F static_cast<float>(CUDART_ZERO)
#define CUDART_NEG_ZERO_F static_cast<float>(CUDART_NEG_ZERO)
#define CUDART_ONE_F static_cast<float>(CUDART_ONE)
#define CUDART_INF_F static_cast<float>(CUDART_INF)
#define CUDART_PI_F static_cast<float>(CUDART_PI)
#define CUDART_PIO2_F static_cast<float>(CUDART_PIO2)
#define CUDART_PIO4_F static_cast<float>(CUDART_PIO4)
#define CUDART_3PIO4_F static_cast<float>(CUDART_3PIO4)
#define CUDART_2_OVER_PI_F static_cast<float>(CUDART_2_OVER_PI)
#define CUDART_THIRD_F static_cast<float>(CUDART_THIRD)
#define CUDART_SQRT_TWO_F static_cast<float>(CUDART_SQRT_TWO)
#define CUDART_SQRT_HALF_F static_cast<float>(CUDART_SQRT_HALF)
#define CUDART_L2E_F static_cast<float>(CUDART_L2E)
#define CUDART_L2T_F static_cast<float>(CUDART_L2T)
#define CUDART_LG2_F static_cast<float>(CUDART_LG2)
#define CUDART_LGE_F static_cast<float>(CUDART_LGE)
#define CUDART_LN2_F static_cast<float>(CUDART_LN2)
#define CUDART_LNT_F static_cast<float>(CUDART_LNT)
#define CUDART_NAN_F __int_as_float(0x7fffffff)
#define CUDART_MIN_DENORM_F FLT_TRUE_MIN
#define CUDART_SQRT_2_OVER_PI_F static_cast<float>(CUDART_SQRT_2OPI)
#define CUDART_MAX_NORMAL_F FLT_MAX
#define CUDART_NORM_HUGE_F FLT_MAX

#endif
