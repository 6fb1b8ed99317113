/* The DPX intrinsics, which fuse the sums and extremes of dynamic programming: __vimax3_s32, __viaddmin_u16x2
 * and the rest. A name with `relu` raises a negative result to 0. */
#ifndef ANYGPU_KERNEL_DYNAMIC_PROGRAMMING_H
#define ANYGPU_KERNEL_DYNAMIC_PROGRAMMING_H

#include "min_max.h"
#include "packed_integers.h"

namespace anygpu {

template <class Word> ANYGPU_INLINE Word wrapping_sum(Word a, Word b) {
    return static_cast<Word>(static_cast<unsigned>(a) + static_cast<unsigned>(b));
}

} // namespace anygpu

#define ANYGPU_OF_THREE(name, type, Word, choose, add)                                                       \
    ANYGPU_INLINE Word __vi##name##3_##type(Word a, Word b, Word c) {                                        \
        return choose(choose(a, b), c);                                                                      \
    }                                                                                                        \
    ANYGPU_INLINE Word __viadd##name##_##type(Word a, Word b, Word c) {                                      \
        return choose(add(a, b), c);                                                                         \
    }
#define ANYGPU_RECTIFIED(name, type, Word, choose, greater)                                                  \
    ANYGPU_INLINE Word __vi##name##_##type##_relu(Word a, Word b) {                                          \
        return greater(choose(a, b), 0);                                                                     \
    }                                                                                                        \
    ANYGPU_INLINE Word __vi##name##3_##type##_relu(Word a, Word b, Word c) {                                 \
        return greater(__vi##name##3_##type(a, b, c), 0);                                                    \
    }                                                                                                        \
    ANYGPU_INLINE Word __viadd##name##_##type##_relu(Word a, Word b, Word c) {                               \
        return greater(__viadd##name##_##type(a, b, c), 0);                                                  \
    }

/* __vib* also says whether the result is the first operand. */
#define ANYGPU_OF_WORDS(name, sign, Word)                                                                    \
    ANYGPU_OF_THREE(name, sign##32, Word, name, anygpu::wrapping_sum)                                        \
    ANYGPU_INLINE Word __vib##name##_##sign##32(Word a, Word b, bool *is_first) {                            \
        *is_first = name(a, b) == a;                                                                         \
        return name(a, b);                                                                                   \
    }
#define ANYGPU_OF_SHORTS(name, sign)                                                                         \
    ANYGPU_OF_THREE(name, sign##16x2, unsigned, __v##name##sign##2, __vadd2)                                 \
    ANYGPU_INLINE unsigned __vib##name##_##sign##16x2(unsigned a, unsigned b, bool *high_is_first,           \
                                                      bool *low_is_first) {                                  \
        const unsigned result = __v##name##sign##2(a, b);                                                    \
        *high_is_first = (result ^ a) >> 16 == 0;                                                            \
        *low_is_first = (result ^ a) << 16 == 0;                                                             \
        return result;                                                                                       \
    }
#define ANYGPU_EXTREME(name)                                                                                 \
    ANYGPU_OF_WORDS(name, s, int)                                                                            \
    ANYGPU_OF_WORDS(name, u, unsigned)                                                                       \
    ANYGPU_OF_SHORTS(name, s)                                                                                \
    ANYGPU_OF_SHORTS(name, u)                                                                                \
    ANYGPU_RECTIFIED(name, s32, int, name, max)                                                              \
    ANYGPU_RECTIFIED(name, s16x2, unsigned, __v##name##s2, __vmaxs2)
ANYGPU_EXTREME(min)
ANYGPU_EXTREME(max)

#undef ANYGPU_EXTREME
#undef ANYGPU_OF_SHORTS
#undef ANYGPU_OF_WORDS
#undef ANYGPU_RECTIFIED
#undef ANYGPU_OF_THREE

#endif
