/* The expressions that must give the same bits on every backend. The includer defines EXACT(expression).
 *
 *   int i, j, k           unsigned u, v, w        long long l, m    unsigned long long ul, um
 *   float x, y, z         double dx, dy, dz
 *   half ha, hb, hc       half2 ha2, hb2, hc2     __nv_bfloat16 ba, bb, bc, and their pairs ba2, bb2, bc2 */

/* clang-format off */
#define ROUNDINGS(name, operands) \
    EXACT(name##_rn operands) EXACT(name##_rz operands) EXACT(name##_ru operands) EXACT(name##_rd operands)

/* Integers */
EXACT(__popc(u)) EXACT(__popcll(ul)) EXACT(__clz(i)) EXACT(__clzll(l)) EXACT(__ffs(i)) EXACT(__ffsll(l))
EXACT(__brev(u)) EXACT(__brevll(ul)) EXACT(__fns(u, v % 32, k % 32)) EXACT(__byte_perm(u, v, w))
EXACT(__funnelshift_l(u, v, w)) EXACT(__funnelshift_lc(u, v, w))
EXACT(__funnelshift_r(u, v, w)) EXACT(__funnelshift_rc(u, v, w))
EXACT(__mulhi(i, j)) EXACT(__umulhi(u, v)) EXACT(__mul64hi(l, m)) EXACT(__umul64hi(ul, um))
EXACT(__mul24(i, j)) EXACT(__umul24(u, v)) EXACT(__sad(i, j, w)) EXACT(__usad(u, v, w))
EXACT(__hadd(i, j)) EXACT(__rhadd(i, j)) EXACT(__uhadd(u, v)) EXACT(__urhadd(u, v))
EXACT(__dp4a(i, j, k)) EXACT(__dp2a_lo(i, j, k)) EXACT(__dp2a_hi(i, j, k))
EXACT(__dp4a(u, v, w)) EXACT(__dp2a_lo(u, v, w)) EXACT(__dp2a_hi(u, v, w))

/* min and max */
#define EXTREMES(operands) EXACT(min operands) EXACT(max operands)
EXTREMES((i, j)) EXTREMES((u, v)) EXTREMES((i, v)) EXTREMES((u, j)) EXTREMES((l, m)) EXTREMES((l, um))
EXTREMES((x, y)) EXTREMES((dx, dy)) EXTREMES((x, dy))
EXACT(umin(u, v)) EXACT(umax(u, v)) EXACT(llmin(l, m)) EXACT(llmax(l, m)) EXACT(ullmin(ul, um)) EXACT(ullmax(ul, um))
EXACT(fminf(x, y)) EXACT(fmaxf(x, y)) EXACT(fmin(dx, dy)) EXACT(fmax(dx, dy))

/* Packed integers */
#define PACKED(name) EXACT(__v##name##2(u, v)) EXACT(__v##name##4(u, v))
#define PACKED_UNARY(name) EXACT(__v##name##2(u)) EXACT(__v##name##4(u))
#define PACKED_SIGNS(name) PACKED(name##s) PACKED(name##u)
#define PACKED_ORDER(name) PACKED_SIGNS(cmp##name) PACKED_SIGNS(set##name)
PACKED(add) PACKED(addss) PACKED(addus) PACKED(sub) PACKED(subss) PACKED(subus) PACKED(haddu)
PACKED(cmpeq) PACKED(cmpne) PACKED(seteq) PACKED(setne)
PACKED_SIGNS(avg) PACKED_SIGNS(absdiff) PACKED_SIGNS(sad) PACKED_SIGNS(min) PACKED_SIGNS(max)
PACKED_ORDER(lt) PACKED_ORDER(le) PACKED_ORDER(gt) PACKED_ORDER(ge)
PACKED_UNARY(neg) PACKED_UNARY(negss) PACKED_UNARY(abs) PACKED_UNARY(absss)

/* Dynamic programming */
#define OF_THREE(name) \
    EXACT(name##_s32(i, j, k)) EXACT(name##_u32(u, v, w)) EXACT(name##_s32_relu(i, j, k)) \
    EXACT(name##_s16x2(u, v, w)) EXACT(name##_u16x2(u, v, w)) EXACT(name##_s16x2_relu(u, v, w))
#define OF_TWO(name) \
    EXACT(__vi##name##_s32_relu(i, j)) EXACT(__vi##name##_s16x2_relu(u, v)) \
    EXACT(with_flags(__vib##name##_s32(i, j, flags), flags)) \
    EXACT(with_flags(__vib##name##_u32(u, v, flags), flags)) \
    EXACT(with_flags(__vib##name##_s16x2(u, v, flags, flags + 1), flags)) \
    EXACT(with_flags(__vib##name##_u16x2(u, v, flags, flags + 1), flags))
OF_THREE(__vimin3) OF_THREE(__vimax3) OF_THREE(__viaddmin) OF_THREE(__viaddmax) OF_TWO(min) OF_TWO(max)

/* Conversions */
EXACT(__float_as_int(x)) EXACT(__float_as_uint(x)) EXACT(__int_as_float(i)) EXACT(__uint_as_float(u))
EXACT(__double_as_longlong(dx)) EXACT(__longlong_as_double(l))
EXACT(__double2hiint(dx)) EXACT(__double2loint(dx)) EXACT(__hiloint2double(i, j))
#define TO_INTEGERS(from, operand) \
    ROUNDINGS(from##2int, operand) ROUNDINGS(from##2uint, operand) \
    ROUNDINGS(from##2ll, operand) ROUNDINGS(from##2ull, operand)
#define FROM_INTEGERS(to) \
    ROUNDINGS(__int2##to, (i)) ROUNDINGS(__uint2##to, (u)) ROUNDINGS(__ll2##to, (l)) ROUNDINGS(__ull2##to, (ul))
TO_INTEGERS(__float, (x)) TO_INTEGERS(__double, (dx)) FROM_INTEGERS(float)
ROUNDINGS(__double2float, (dx)) ROUNDINGS(__ll2double, (l)) ROUNDINGS(__ull2double, (ul))
EXACT(__int2double_rn(i)) EXACT(__uint2double_rn(u))

/* Arithmetic with a stated rounding, and the maths functions that have one right answer */
#define ROUNDED(prefix, a, b) \
    ROUNDINGS(prefix##add, (a, b)) ROUNDINGS(prefix##sub, (a, b)) ROUNDINGS(prefix##mul, (a, b)) \
    ROUNDINGS(prefix##div, (a, b)) ROUNDINGS(prefix##rcp, (a)) ROUNDINGS(prefix##sqrt, (a))
ROUNDED(__f, x, y) ROUNDED(__d, dx, dy)
ROUNDINGS(__fmaf, (x, y, z)) ROUNDINGS(__fmaf_ieee, (x, y, z))
EXACT(__fma_rz(dx, dy, dz)) EXACT(__fma_ru(dx, dy, dz)) EXACT(__fma_rd(dx, dy, dz))
/* Adding zero hides the sign of a zero, which Valgrind's fma instruction gets wrong. */
EXACT(__fma_rn(dx, dy, dz) + 0.0) EXACT(fma(dx, dy, dz) + 0.0)
EXACT(__fadd_rn(__fmul_rn(x, y), z)) EXACT(__frsqrt_rn(x)) EXACT(__saturatef(x))
#define UNARY(name) EXACT(name##f(x)) EXACT(name(dx))
#define BINARY(name) EXACT(name##f(x, y)) EXACT(name(dx, dy))
UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint) UNARY(sqrt) UNARY(logb)
BINARY(fmod) BINARY(remainder) BINARY(copysign) BINARY(nextafter) BINARY(fdim)
EXACT(x / y) EXACT(abs(x)) EXACT(abs(dx)) EXACT(fmaf(x, y, z))
EXACT(ldexpf(x, j % 300)) EXACT(scalbn(dx, j % 2200))
EXACT(!!isnan(x)) EXACT(!!isinf(dx)) EXACT(!!isfinite(x)) EXACT(!!signbit(dx))

/* half and bfloat16. each_pattern goes through all 65536 values, and each_tie through the floats around the
 * middle of every gap between two. */
#define CONVERSIONS(type, Type, a, a2, b2) \
    EXACT(each_pattern<Type>([](Type each) { return __float_as_uint(__##type##2float(each)); })) \
    EXACT(each_tie<Type>([](float each) { return __float2##type(each); })) \
    EXACT(__float2##type(x)) EXACT(__double2##type(dx)) ROUNDINGS(__float2##type, (x)) \
    TO_INTEGERS(__##type, (a)) ROUNDINGS(__##type##2short, (a)) ROUNDINGS(__##type##2ushort, (a)) \
    EXACT(__##type##2char_rz(a)) EXACT(__##type##2uchar_rz(a)) \
    FROM_INTEGERS(type) ROUNDINGS(__short2##type, ((short)i)) ROUNDINGS(__ushort2##type, ((unsigned short)u)) \
    EXACT(__##type##_as_short(a)) EXACT(__ushort_as_##type((unsigned short)u)) \
    EXACT(Type(x)) EXACT(Type(dx)) EXACT(Type(i)) EXACT(Type(ul)) \
    EXACT(float(a)) EXACT(int(a)) EXACT(unsigned(a)) EXACT(short(a)) EXACT(bool(a)) \
    EXACT(__floats2##type##2_rn(x, y)) EXACT(__float2##type##2_rn(x)) EXACT(__float22##type##2_rn(make_float2(x, y))) \
    EXACT(__##type##22float2(a2)) EXACT(__low2float(a2)) EXACT(__high2float(a2)) \
    EXACT(__low2##type(a2)) EXACT(__high2##type(a2)) EXACT(__low2##type##2(a2)) EXACT(__high2##type##2(a2)) \
    EXACT(__lows2##type##2(a2, b2)) EXACT(__highs2##type##2(a2, b2)) EXACT(__lowhigh2highlow(a2)) \
    EXACT(__halves2##type##2(a, b2.y)) EXACT(__##type##2##type##2(a))
CONVERSIONS(half, half, ha, ha2, hb2)
CONVERSIONS(bfloat16, __nv_bfloat16, ba, ba2, bb2)

#define BOTH(name, suffix, a, b) EXACT(name##suffix(a, b)) EXACT(name##2##suffix(a##2, b##2))
#define FUSED(suffix, a, b, c) EXACT(__hfma##suffix(a, b, c)) EXACT(__hfma2##suffix(a##2, b##2, c##2))
#define BASIC(name, a, b) BOTH(name, , a, b) EXACT(name##_rn(a, b)) EXACT(name##_sat(a, b))
#define RELATION(name, a, b) \
    BOTH(__h##name, , a, b) EXACT(__h##name##u(a, b)) EXACT(__h##name##2_mask(a##2, b##2)) EXACT(__hb##name##u2(a##2, b##2))
#define ARITHMETIC(a, b, c) \
    BASIC(__hadd, a, b) BASIC(__hsub, a, b) BASIC(__hmul, a, b) FUSED(, a, b, c) FUSED(_sat, a, b, c) FUSED(_relu, a, b, c) \
    BOTH(__hmin, , a, b) BOTH(__hmax, , a, b) BOTH(__hmin, _nan, a, b) BOTH(__hmax, _nan, a, b) \
    EXACT(__hdiv(a, b)) EXACT(__h2div(a##2, b##2)) EXACT(__hcmadd(a##2, b##2, c##2)) \
    EXACT(__hneg(a)) EXACT(__hneg2(a##2)) EXACT(__habs(a)) EXACT(__habs2(a##2)) \
    EXACT(__hisnan(a)) EXACT(__hisnan2(a##2)) EXACT(__hisinf(a)) \
    EXACT(htrunc(a)) EXACT(hceil(a)) EXACT(hfloor(a)) EXACT(hrint(a)) EXACT(h2rint(a##2)) \
    RELATION(eq, a, b) RELATION(ne, a, b) RELATION(lt, a, b) RELATION(le, a, b) RELATION(gt, a, b) RELATION(ge, a, b) \
    EXACT(a + b) EXACT(a##2 - b##2) EXACT(a##2 * b##2) EXACT(a / b) EXACT(-a) \
    EXACT(a < b) EXACT(a != b) EXACT(a##2 >= b##2) EXACT(a##2 == b##2) EXACT(a##2 != b##2)
ARITHMETIC(ha, hb, hc)
ARITHMETIC(ba, bb, bc)
    
/* The 8-bit types. CUDA makes some of these in software, with NaNs that are not the hardware's. */
#define FLOAT8(kind, KIND) \
    EXACT(__nv_fp8_##kind(x)) EXACT(__nv_fp8_##kind(isnan(dx) ? 0 : dx)) EXACT(__nv_fp8_##kind(i)) EXACT(__nv_fp8_##kind(ba)) \
    EXACT(each_pattern<half>([](half each) { return __nv_fp8_##kind(each); })) \
    EXACT(__nv_cvt_float_to_fp8(isnan(x) ? 0 : x, __NV_NOSAT, KIND)) EXACT(__nv_cvt_halfraw2_to_fp8x2(ha2, __NV_SATFINITE, KIND)) \
    EXACT(__nv_cvt_fp8x2_to_halfraw2((unsigned short)(sample() * 33), KIND)) \
    EXACT(float(as<__nv_fp8_##kind>(sample()))) EXACT(int(as<__nv_fp8_##kind>(sample()))) \
    EXACT(__nv_fp8x2_##kind(make_float2(x, y))) EXACT(float2(as<__nv_fp8x2_##kind>(u))) \
    EXACT(__nv_fp8x4_##kind(ha2, hb2)) EXACT(__nv_fp8x4_##kind(make_float4(x, y, z, 1))) EXACT(float4(as<__nv_fp8x4_##kind>(u)).z)
FLOAT8(e4m3, __NV_E4M3)
FLOAT8(e5m2, __NV_E5M2)
