#include <anygpu/kernel/multicast.h>

/* Each kernel works on three elements: by sum, minimum and maximum, or by sum alone where that is all. */

template <class T> __global__ void combine_integers(T *team, T value) {
    anygpu_multicast_reduce_sum(team, value);
    anygpu_multicast_reduce_min(team + 1, value);
    anygpu_multicast_reduce_max(team + 2, value);
    anygpu_multicast_fence();
}

template <class T> __global__ void gather_integers(T *out, const T *team) {
    anygpu_multicast_fence();
    out[0] = anygpu_multicast_load_sum(team);
    out[1] = anygpu_multicast_load_min(team + 1);
    out[2] = anygpu_multicast_load_max(team + 2);
}

template <class T> __global__ void combine_reals(T *team, T value) {
    anygpu_multicast_reduce_sum(team + threadIdx.x, value);
    anygpu_multicast_fence();
}

template <class T> __global__ void gather_reals(T *out, const T *team) {
    anygpu_multicast_fence();
    out[threadIdx.x] = anygpu_multicast_load_sum(team + threadIdx.x);
}

template <class T> __global__ void broadcast(T *team, T value) {
    anygpu_multicast_store(team + threadIdx.x, value);
    anygpu_multicast_fence();
}

#define EXPORT(name, Type, family)                                                                           \
    ANYGPU_EXPORT_AS(combine_##name, combine_##family<Type>);                                                \
    ANYGPU_EXPORT_AS(gather_##name, gather_##family<Type>);                                                  \
    ANYGPU_EXPORT_AS(broadcast_##name, broadcast<Type>)

EXPORT(i32, int, integers);
EXPORT(u32, unsigned, integers);
EXPORT(i64, long long, integers);
EXPORT(u64, unsigned long long, integers);
EXPORT(f32, float, reals);
EXPORT(f64, double, reals);

__global__ void bitwise(unsigned *out, unsigned *team, unsigned value) {
    anygpu_multicast_reduce_and(team, value);
    anygpu_multicast_reduce_or(team + 1, value);
    anygpu_multicast_reduce_xor(team + 2, value);
    anygpu_multicast_fence();
    out[0] = anygpu_multicast_load_and(team);
    out[1] = anygpu_multicast_load_or(team + 1);
    out[2] = anygpu_multicast_load_xor(team + 2);
}
ANYGPU_EXPORT(bitwise);
