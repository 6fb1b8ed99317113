/* The SIMD intrinsics, which treat a word as two shorts (__vadd2) or four bytes (__vadd4). */
#ifndef ANYGPU_KERNEL_PACKED_INTEGERS_H
#define ANYGPU_KERNEL_PACKED_INTEGERS_H

#include "inline.h"

namespace anygpu {

/* Each operation has a signed and an unsigned form, which differ in how lanes are read and where they
 * saturate. */
enum class lane_operation {
    add,
    subtract,
    saturating_add,
    saturating_subtract,
    average,
    half_sum,
    distance,
    saturating_distance,
    minimum,
    maximum,
    equal,
    unequal,
    less,
    less_or_equal,
    greater,
    greater_or_equal
};

ANYGPU_INLINE int read_lane(unsigned word, int shift, int width, bool is_signed) {
    const int sign = is_signed ? 1 << (width - 1) : 0;
    return (static_cast<int>(word >> shift & ((1U << width) - 1)) ^ sign) - sign;
}

ANYGPU_INLINE int combine_lanes(lane_operation operation, int a, int b, int low, int high) {
    const auto saturate = [=](int value) { return value < low ? low : value > high ? high : value; };
    switch (operation) {
    case lane_operation::add: return a + b;
    case lane_operation::subtract: return a - b;
    case lane_operation::saturating_add: return saturate(a + b);
    case lane_operation::saturating_subtract: return saturate(a - b);
    case lane_operation::average: return (a + b + (a + b >= 0)) >> 1; /* a tie goes away from zero */
    case lane_operation::half_sum: return (a + b) >> 1;
    case lane_operation::distance: return __builtin_abs(a - b);
    case lane_operation::saturating_distance: return saturate(__builtin_abs(a - b));
    case lane_operation::minimum: return a < b ? a : b;
    case lane_operation::maximum: return a > b ? a : b;
    case lane_operation::equal: return -(a == b);
    case lane_operation::unequal: return -(a != b);
    case lane_operation::less: return -(a < b);
    case lane_operation::less_or_equal: return -(a <= b);
    case lane_operation::greater: return -(a > b);
    case lane_operation::greater_or_equal: return -(a >= b);
    }
    __builtin_unreachable();
}

static inline unsigned each_lane(lane_operation operation, int width, bool is_signed, unsigned a,
                                 unsigned b) {
    const int mask = (1 << width) - 1, low = is_signed ? -(1 << (width - 1)) : 0;
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += width) {
        const int lane = combine_lanes(operation, read_lane(a, shift, width, is_signed),
                                       read_lane(b, shift, width, is_signed), low, low + mask);
        result |= static_cast<unsigned>(lane & mask) << shift;
    }
    return result;
}

ANYGPU_INLINE unsigned sum_of_lanes(unsigned word, int width) {
    unsigned sum = 0;
    for (int shift = 0; shift < 32; shift += width)
        sum += word >> shift & ((1U << width) - 1);
    return sum;
}

} // namespace anygpu

#define ANYGPU_LANES(name, lanes, is_signed, operation)                                                      \
    ANYGPU_INLINE unsigned __v##name##lanes(unsigned a, unsigned b) {                                        \
        return anygpu::each_lane(anygpu::lane_operation::operation, 32 / (lanes), is_signed, a, b);          \
    }
/* __vcmp* fills a lane with ones where the relation holds; __vset* puts a 1 there. */
#define ANYGPU_LANE_RELATION(name, lanes, is_signed, operation)                                              \
    ANYGPU_LANES(cmp##name, lanes, is_signed, operation)                                                     \
    ANYGPU_INLINE unsigned __vset##name##lanes(unsigned a, unsigned b) {                                     \
        return __vcmp##name##lanes(a, b) & ((lanes) == 2 ? 0x00010001 : 0x01010101);                         \
    }
#define ANYGPU_LANES_OF_SIGN(sign, lanes, is_signed)                                                         \
    ANYGPU_LANES(add##sign##s, lanes, is_signed, saturating_add)                                             \
    ANYGPU_LANES(sub##sign##s, lanes, is_signed, saturating_subtract)                                        \
    ANYGPU_LANES(avg##sign, lanes, is_signed, average)                                                       \
    ANYGPU_LANES(absdiff##sign, lanes, is_signed, distance)                                                  \
    ANYGPU_LANES(min##sign, lanes, is_signed, minimum)                                                       \
    ANYGPU_LANES(max##sign, lanes, is_signed, maximum)                                                       \
    ANYGPU_LANE_RELATION(lt##sign, lanes, is_signed, less)                                                   \
    ANYGPU_LANE_RELATION(le##sign, lanes, is_signed, less_or_equal)                                          \
    ANYGPU_LANE_RELATION(gt##sign, lanes, is_signed, greater)                                                \
    ANYGPU_LANE_RELATION(ge##sign, lanes, is_signed, greater_or_equal)                                       \
    ANYGPU_INLINE unsigned __vsad##sign##lanes(unsigned a, unsigned b) {                                     \
        return anygpu::sum_of_lanes(__vabsdiff##sign##lanes(a, b), 32 / (lanes));                            \
    }
#define ANYGPU_LANE_FUNCTIONS(lanes)                                                                         \
    ANYGPU_LANES_OF_SIGN(s, lanes, true)                                                                     \
    ANYGPU_LANES_OF_SIGN(u, lanes, false)                                                                    \
    ANYGPU_LANES(add, lanes, false, add)                                                                     \
    ANYGPU_LANES(sub, lanes, false, subtract)                                                                \
    ANYGPU_LANES(haddu, lanes, false, half_sum)                                                              \
    ANYGPU_LANE_RELATION(eq, lanes, false, equal)                                                            \
    ANYGPU_LANE_RELATION(ne, lanes, false, unequal)                                                          \
    ANYGPU_INLINE unsigned __vneg##lanes(unsigned a) {                                                       \
        return __vsub##lanes(0, a);                                                                          \
    }                                                                                                        \
    ANYGPU_INLINE unsigned __vnegss##lanes(unsigned a) {                                                     \
        return __vsubss##lanes(0, a);                                                                        \
    }                                                                                                        \
    ANYGPU_INLINE unsigned __vabs##lanes(unsigned a) {                                                       \
        return __vabsdiffs##lanes(a, 0);                                                                     \
    }                                                                                                        \
    ANYGPU_INLINE unsigned __vabsss##lanes(unsigned a) {                                                     \
        return anygpu::each_lane(anygpu::lane_operation::saturating_distance, 32 / (lanes), true, a, 0);     \
    }
ANYGPU_LANE_FUNCTIONS(2)
ANYGPU_LANE_FUNCTIONS(4)
#undef ANYGPU_LANE_FUNCTIONS
#undef ANYGPU_LANES_OF_SIGN
#undef ANYGPU_LANE_RELATION
#undef ANYGPU_LANES

#endif
