/* Warp functions. Each is one collective of the lanes in a mask, to which every lane contributes a word.
 * Lanes that have returned are not waited for, and their words read as 0. */
#ifndef ANYGPU_KERNEL_WARP_H
#define ANYGPU_KERNEL_WARP_H

#include <anygpu/kernel/checked_switch.h>

#ifdef __clang__
#define ANYGPU_CONVERGENT __attribute__((convergent, nomerge))
#else
#define ANYGPU_CONVERGENT
#endif

#ifdef ANYGPU_CHECKED_BUILD
extern "C" uint64_t anygpu__hook_active_lanes(uint64_t place) ANYGPU_CONVERGENT;
#endif

namespace anygpu {

/* A set of lanes, as the object format has it. CUDA's own functions take and give 32 bits. */
using lane_mask = uint64_t;
constexpr lane_mask all_lanes = ANYGPU_ALL_LANES;

struct collective_result {
    const uint64_t *values;
    lane_mask members;
    unsigned lane;
};

#ifdef ANYGPU_SWITCHES_FAST
/* Marks this lane as arrived, and gives the thread that runs next. */
ANYGPU_HELPER anygpu_fiber *arrive_in_warp(anygpu_fiber *self) {
    anygpu_warp *warp = self->warp;
    warp->awaited &= self->other_lanes;
    if (__builtin_expect(warp->awaited != 0, 1)) return self->next;
    return current_work->table->warp_complete(current_work, self);
}
#elif defined(ANYGPU_SWITCHES_CHECKED)
ANYGPU_HELPER bool may_meet_directly(lane_mask mask) {
    const anygpu_work *work = peek(current_work);
    if (__builtin_expect(mask != all_lanes || !peek(work->meets_directly), 0)) return false;
    const anygpu_fiber *self = peek(work->fiber);
    return __builtin_expect((peek(peek(self->warp)->awaited) & peek(self->other_lanes)) != 0, 1);
}

/* The fiber's `lane` has 16 bits, and peek() reads only 64. */
ANYGPU_HELPER unsigned lane_of(const anygpu_fiber *self) {
    return static_cast<unsigned>(__builtin_ctzll(~peek(self->other_lanes)));
}

/* Returns this lane's fiber once the whole warp has arrived. */
ANYGPU_HELPER const anygpu_fiber *meet_directly(uint64_t value) {
    anygpu_work *work = peek(current_work);
    const anygpu_fiber *self = peek(work->fiber);
    anygpu_warp *warp = peek(self->warp);
    uint64_t *input = peek(warp->inputs) + lane_of(self);
    poke(warp->awaited, peek(warp->awaited) & peek(self->other_lanes));
    poke(*input, value);
    return switch_to_next(work);
}
#endif

ANYGPU_HELPER collective_result collective(const void *code, lane_mask mask, uint64_t value,
                                           anygpu_meet_kind kind = ANYGPU_MEET_EXCHANGE) {
#ifdef ANYGPU_SWITCHES_FAST
    anygpu_fiber *self = direct_fiber;
    if (__builtin_expect(self != nullptr && mask == all_lanes, 1)) {
        self->warp->inputs[self->lane] = value;
        self = switch_to(self, arrive_in_warp(self));
        return collective_result{self->warp->results, self->warp->members, self->lane};
    }
#elif defined(ANYGPU_SWITCHES_CHECKED)
    if (may_meet_directly(mask)) {
        const anygpu_fiber *self = meet_directly(value);
        return collective_result{self->warp->results, self->warp->members, self->lane};
    }
#endif
    anygpu_work *work = calling_from(code);
    anygpu_collective_result result = work->table->collective(work, thread_rank(), mask, value, kind);
    resumed();
    return collective_result{result.values, result.members, lane()};
}

ANYGPU_PRIMITIVE void sync_lanes(lane_mask mask) {
    collective(ANYGPU_CALLER, mask, 0, ANYGPU_MEET_SYNC);
}

enum class source { index, up, down, butterfly };

/* A warp is cut into segments of `width` lanes. A lane whose source is out of reach keeps its own value. */
template <source Source> ANYGPU_HELPER unsigned source_lane(unsigned self, unsigned operand, unsigned width) {
    unsigned first = self & ~(width - 1) % ANYGPU_WARP_LANES;
    unsigned last = first | (width - 1) % ANYGPU_WARP_LANES;
    operand %= ANYGPU_WARP_LANES;
    switch (Source) {
    case source::index: return first | (operand & (width - 1));
    case source::up: return self >= first + operand ? self - operand : self;
    case source::down: return self + operand <= last ? self + operand : self;
    default: return (self ^ operand) <= last ? self ^ operand : self;
    }
}

/* Whether the checker is told of a shuffle from a lane that takes no part. Groups and CUB allow that, since
 * they choose the mask themselves and cannot know which lanes a partial warp has. */
enum class absent_lanes { reported, allowed };

ANYGPU_PRIMITIVE void report_absent_lane(lane_mask mask, unsigned from) {
    calling_from(ANYGPU_CALLER)->table->absent_lane(current_work, thread_rank(), mask, from);
}

template <source Source, absent_lanes Absent>
ANYGPU_PRIMITIVE uint64_t shuffle_in_primitive(lane_mask mask, uint64_t value, unsigned operand,
                                               unsigned width) {
    collective_result result = collective(ANYGPU_CALLER, mask, value);
    const unsigned from = source_lane<Source>(result.lane, operand, width);
#ifdef ANYGPU_CHECKED_BUILD
    if (Absent == absent_lanes::reported && !(result.members >> from & 1))
        calling_from(ANYGPU_CALLER)->table->absent_lane(current_work, thread_rank(), mask, from);
#endif
    return result.values[from];
}

/* A shuffle is the commonest collective, so the checked build spares most lanes the call of a primitive. */
template <source Source, absent_lanes Absent>
ANYGPU_HELPER uint64_t shuffle_word(lane_mask mask, uint64_t value, unsigned operand, unsigned width) {
#ifdef ANYGPU_SWITCHES_CHECKED
    if (may_meet_directly(mask)) {
        const anygpu_fiber *self = meet_directly(value);
        const anygpu_warp *warp = peek(self->warp);
        const unsigned from = source_lane<Source>(lane_of(self), operand, width);
        if (Absent == absent_lanes::reported && __builtin_expect(!(peek(warp->members) >> from & 1), 0))
            report_absent_lane(mask, from);
        return peek(peek(warp->results)[from]);
    }
#endif
    return shuffle_in_primitive<Source, Absent>(mask, value, operand, width);
}

template <source Source, absent_lanes Absent = absent_lanes::reported, class T>
ANYGPU_WRAPPER T shuffle_from(lane_mask mask, T value, unsigned n, int width) {
    char *bytes = reinterpret_cast<char *>(&value);
    for (size_t done = 0; done < sizeof(T); done += sizeof(uint64_t)) {
        size_t size = sizeof(T) - done < sizeof(uint64_t) ? sizeof(T) - done : sizeof(uint64_t);
        uint64_t word = 0;
        __builtin_memcpy(&word, bytes + done, size);
        word = shuffle_word<Source, Absent>(mask, word, n, static_cast<unsigned>(width));
        __builtin_memcpy(bytes + done, &word, size);
    }
    return value;
}

/* For any trivially copyable type. */
template <class T> ANYGPU_WRAPPER T shuffle(lane_mask mask, T value, int from, int width = warpSize) {
    return shuffle_from<source::index>(mask, value, static_cast<unsigned>(from), width);
}
template <class T>
ANYGPU_WRAPPER T shuffle_up(lane_mask mask, T value, unsigned delta, int width = warpSize) {
    return shuffle_from<source::up>(mask, value, delta, width);
}
template <class T>
ANYGPU_WRAPPER T shuffle_down(lane_mask mask, T value, unsigned delta, int width = warpSize) {
    return shuffle_from<source::down>(mask, value, delta, width);
}
template <class T> ANYGPU_WRAPPER T shuffle_xor(lane_mask mask, T value, int bits, int width = warpSize) {
    return shuffle_from<source::butterfly>(mask, value, static_cast<unsigned>(bits), width);
}

/* The shuffle of groups and CUB. */
template <source Source, class T>
ANYGPU_WRAPPER T group_shuffle(lane_mask mask, T value, unsigned operand, int width = warpSize) {
    return shuffle_from<Source, absent_lanes::allowed>(mask, value, operand, width);
}

struct matches {
    lane_mask equal, members;
};

/* The members that contributed `wanted`. */
ANYGPU_HELPER lane_mask lanes_with(const collective_result &result, uint64_t wanted) {
    lane_mask equal = 0;
    for (unsigned i = 0; i < ANYGPU_WARP_LANES; i++)
        equal |= static_cast<lane_mask>(result.values[i] == wanted) << i;
    return equal & result.members;
}

/* Where all members get one answer, the lowest works it out and leaves it in its own word for the others. */
ANYGPU_HELPER uint64_t *common_answer(const collective_result &result) {
    return const_cast<uint64_t *>(&result.values[__builtin_ctzll(result.members)]);
}

ANYGPU_PRIMITIVE lane_mask ballot(lane_mask mask, bool predicate) {
    collective_result result = collective(ANYGPU_CALLER, mask, predicate);
    uint64_t *answer = common_answer(result);
    if (answer == &result.values[result.lane]) *answer = lanes_with(result, 1);
    return *answer;
}

ANYGPU_PRIMITIVE matches match(lane_mask mask, uint64_t value) {
    collective_result result = collective(ANYGPU_CALLER, mask, value);
    return matches{lanes_with(result, value), result.members};
}

template <class T> ANYGPU_WRAPPER matches match_bits(lane_mask mask, T value) {
    uint64_t word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    return match(mask, word);
}

enum class fold { add, min, max, bit_and, bit_or, bit_xor };

template <fold Fold> ANYGPU_HELPER int64_t combine(int64_t a, int64_t b) {
    switch (Fold) {
    case fold::add: return a + b;
    case fold::min: return b < a ? b : a;
    case fold::max: return b > a ? b : a;
    case fold::bit_and: return a & b;
    case fold::bit_or: return a | b;
    default: return a ^ b;
    }
}

/* Both 32-bit types keep their order, and cannot overflow, as 64-bit signed numbers. */
template <fold Fold> ANYGPU_PRIMITIVE int64_t reduce_lanes(lane_mask mask, int64_t value) {
    collective_result result = collective(ANYGPU_CALLER, mask, static_cast<uint64_t>(value));
    uint64_t *answer = common_answer(result);
    if (answer != &result.values[result.lane]) return static_cast<int64_t>(*answer);
    for (lane_mask rest = result.members & (result.members - 1); rest; rest &= rest - 1)
        value = combine<Fold>(value, static_cast<int64_t>(result.values[__builtin_ctzll(rest)]));
    *answer = static_cast<uint64_t>(value);
    return value;
}

/* The lanes that come to this call by the same path. Only the checked build has one copy of each call, so a
 * kernel that asks runs as that build even with checks off. */
ANYGPU_WRAPPER lane_mask active_lanes(site where = here()) {
#ifdef ANYGPU_CHECKED_BUILD
    /* Lanes at the lowest line go on first, so that they can catch up with the rest. */
    return anygpu__hook_active_lanes(
        uint64_t{where.line} << 40 ^
        static_cast<uint32_t>(reinterpret_cast<uintptr_t>(__builtin_return_address(0))));
#else
    return collective(nullptr, 0, where.line, ANYGPU_MEET_ACTIVE).members;
#endif
}

} // namespace anygpu

ANYGPU_WRAPPER void __syncwarp(unsigned mask = anygpu::all_lanes) {
    anygpu::sync_lanes(mask);
}

ANYGPU_WRAPPER unsigned __activemask(anygpu::site where = anygpu::here()) {
    return static_cast<unsigned>(anygpu::active_lanes(where));
}

ANYGPU_WRAPPER unsigned __ballot_sync(unsigned mask, int predicate) {
    return static_cast<unsigned>(anygpu::ballot(mask, predicate != 0));
}

ANYGPU_WRAPPER int __any_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}

ANYGPU_WRAPPER int __all_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, !predicate) == 0;
}

ANYGPU_WRAPPER int __uni_sync(unsigned mask, int predicate) {
    anygpu::matches found = anygpu::match_bits(mask, predicate != 0);
    return found.equal == found.members;
}

#define ANYGPU_WARP_FUNCTIONS(T)                                                                             \
    ANYGPU_WRAPPER T __shfl_sync(unsigned mask, T value, int from, int width = warpSize) {                   \
        return anygpu::shuffle(mask, value, from, width);                                                    \
    }                                                                                                        \
    ANYGPU_WRAPPER T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {          \
        return anygpu::shuffle_up(mask, value, delta, width);                                                \
    }                                                                                                        \
    ANYGPU_WRAPPER T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {        \
        return anygpu::shuffle_down(mask, value, delta, width);                                              \
    }                                                                                                        \
    ANYGPU_WRAPPER T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {               \
        return anygpu::shuffle_xor(mask, value, bits, width);                                                \
    }                                                                                                        \
    ANYGPU_WRAPPER unsigned __match_any_sync(unsigned mask, T value) {                                       \
        return static_cast<unsigned>(anygpu::match_bits(mask, value).equal);                                 \
    }                                                                                                        \
    ANYGPU_WRAPPER unsigned __match_all_sync(unsigned mask, T value, int *all_equal) {                       \
        anygpu::matches found = anygpu::match_bits(mask, value);                                             \
        *all_equal = found.equal == found.members;                                                           \
        return found.equal == found.members ? static_cast<unsigned>(found.members) : 0;                      \
    }

ANYGPU_WARP_FUNCTIONS(int)
ANYGPU_WARP_FUNCTIONS(unsigned)
ANYGPU_WARP_FUNCTIONS(long)
ANYGPU_WARP_FUNCTIONS(unsigned long)
ANYGPU_WARP_FUNCTIONS(long long)
ANYGPU_WARP_FUNCTIONS(unsigned long long)
ANYGPU_WARP_FUNCTIONS(float)
ANYGPU_WARP_FUNCTIONS(double)
#undef ANYGPU_WARP_FUNCTIONS

#define ANYGPU_WARP_REDUCTION(T, name, operation)                                                            \
    ANYGPU_WRAPPER T name(unsigned mask, T value) {                                                          \
        return static_cast<T>(anygpu::reduce_lanes<anygpu::fold::operation>(mask, value));                   \
    }

ANYGPU_WARP_REDUCTION(int, __reduce_add_sync, add)
ANYGPU_WARP_REDUCTION(int, __reduce_min_sync, min)
ANYGPU_WARP_REDUCTION(int, __reduce_max_sync, max)
ANYGPU_WARP_REDUCTION(unsigned, __reduce_add_sync, add)
ANYGPU_WARP_REDUCTION(unsigned, __reduce_min_sync, min)
ANYGPU_WARP_REDUCTION(unsigned, __reduce_max_sync, max)
ANYGPU_WARP_REDUCTION(unsigned, __reduce_and_sync, bit_and)
ANYGPU_WARP_REDUCTION(unsigned, __reduce_or_sync, bit_or)
ANYGPU_WARP_REDUCTION(unsigned, __reduce_xor_sync, bit_xor)
#undef ANYGPU_WARP_REDUCTION

#endif
