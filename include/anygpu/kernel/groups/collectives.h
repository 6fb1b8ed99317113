/* reduce and the scans. Within a warp they combine in the GPU's order, which decides how floats round. */
#ifndef ANYGPU_KERNEL_GROUPS_COLLECTIVES_H
#define ANYGPU_KERNEL_GROUPS_COLLECTIVES_H

#include "tile.h"

namespace cooperative_groups {

#define ANYGPU_OPERATION(name, expression)                                                                   \
    template <class Value> struct name {                                                                     \
        ANYGPU_MEMBER Value operator()(Value a, Value b) const { return expression; }                        \
    };
ANYGPU_OPERATION(plus, a + b)
ANYGPU_OPERATION(less, b < a ? b : a)
ANYGPU_OPERATION(greater, a < b ? b : a)
ANYGPU_OPERATION(bit_and, (a & b))
ANYGPU_OPERATION(bit_or, a | b)
ANYGPU_OPERATION(bit_xor, a ^ b)
#undef ANYGPU_OPERATION

} // namespace cooperative_groups

namespace anygpu {

template <class Group, class Value, class Operation>
ANYGPU_INLINE Value scan(const Group &group, Value value, Operation &operation) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        const Value earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = operation(value, earlier);
    }
    return value;
}

template <unsigned Size, class Value, class Operation>
ANYGPU_INLINE Value butterfly(Value value, Operation &operation) {
    for (unsigned distance = Size / 2; distance > 0; distance /= 2)
        value = operation(value, narrow_tile<Size>().shfl_xor(value, distance));
    return value;
}

template <class Group> constexpr bool spans_warps = Group::size() > 32;
template <> inline constexpr bool spans_warps<cooperative_groups::coalesced_group> = false;

} // namespace anygpu

namespace cooperative_groups {

template <class Group, class Value, class Operation>
ANYGPU_INLINE Value reduce(const Group &group, Value value, Operation &&operation) {
    if constexpr (anygpu::spans_warps<Group>)
        return group.across_warps(anygpu::butterfly<32>(value, operation), 0, 0, Group::size() / 32,
                                  operation);
    else if constexpr (!std::is_same_v<Group, coalesced_group>)
        return anygpu::butterfly<Group::size()>(value, operation);
    else if (group.size() == 32)
        return anygpu::butterfly<32>(value, operation);
    else
        return group.shfl(anygpu::scan(group, value, operation), group.size() - 1);
}

template <class Group, class Value, class Operation = plus<Value>>
ANYGPU_INLINE Value inclusive_scan(const Group &group, Value value, Operation &&operation = {}) {
    if constexpr (anygpu::spans_warps<Group>) {
        const Value in_warp = anygpu::scan(anygpu::narrow_tile<32>(), value, operation);
        const Value before = group.across_warps(in_warp, 31, 0, group.thread_rank() / 32, operation);
        return group.thread_rank() < 32 ? in_warp : operation(before, in_warp);
    } else {
        return anygpu::scan(group, value, operation);
    }
}

/* The first thread gets Value{}, whatever the operation. */
template <class Group, class Value, class Operation = plus<Value>>
ANYGPU_INLINE Value exclusive_scan(const Group &group, Value value, Operation &&operation = {}) {
    Value result = inclusive_scan(group, value, operation);
    if constexpr (anygpu::spans_warps<Group>) {
        const unsigned warp = group.thread_rank() / 32;
        const Value last_of_previous =
            group.across_warps(result, 31, warp == 0 ? 0 : warp - 1, warp, operation);
        result = anygpu::narrow_tile<32>().shfl_up(result, 1);
        if (anygpu::lane() == 0) result = last_of_previous;
    } else {
        result = group.shfl_up(result, 1);
    }
    return group.thread_rank() == 0 ? Value{} : result;
}

} // namespace cooperative_groups

#endif
