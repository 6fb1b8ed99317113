/* The operators that kernels hand to CUB, under their names in CUDA 12 and in CUDA 13. */
#ifndef ANYGPU_KERNEL_CUB_OPERATORS_H
#define ANYGPU_KERNEL_CUB_OPERATORS_H

#include "../language.h"

#define ANYGPU_OPERATOR(name, expression)                                                                    \
    template <class = void> struct name {                                                                    \
        template <class A, class B> ANYGPU_MEMBER constexpr auto operator()(const A &a, const B &b) const {  \
            return expression;                                                                               \
        }                                                                                                    \
    };

namespace cuda {
ANYGPU_OPERATOR(maximum, a < b ? b : a)
ANYGPU_OPERATOR(minimum, b < a ? b : a)
namespace std {
ANYGPU_OPERATOR(plus, a + b)
}
} // namespace cuda

#undef ANYGPU_OPERATOR

namespace cub {

using Sum = cuda::std::plus<>;
using Max = cuda::maximum<>;
using Min = cuda::minimum<>;

template <class KeyType, class ValueType> struct KeyValuePair {
    using Key = KeyType;
    using Value = ValueType;
    Key key;
    Value value;

    KeyValuePair() = default;
    ANYGPU_MEMBER KeyValuePair(const Key &its_key, const Value &its_value) : key(its_key), value(its_value) {}
};

/* Of two equal values, the one with the lower key wins. */
struct ArgMax {
    template <class Pair> ANYGPU_MEMBER Pair operator()(const Pair &a, const Pair &b) const {
        return (a.value == b.value ? b.key < a.key : b.value > a.value) ? b : a;
    }
};
struct ArgMin {
    template <class Pair> ANYGPU_MEMBER Pair operator()(const Pair &a, const Pair &b) const {
        return (a.value == b.value ? b.key < a.key : b.value < a.value) ? b : a;
    }
};

} // namespace cub

#endif
