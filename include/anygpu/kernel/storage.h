/* Where a running kernel finds its variables. anygpu-cc rewrites their uses into calls of these functions. */
#ifndef ANYGPU_KERNEL_STORAGE_H
#define ANYGPU_KERNEL_STORAGE_H

#include <anygpu/kernel/checked_switch.h>

/* The place of every `extern __shared__` array. */
extern "C" char anygpu__dynamic_shared[] __attribute__((visibility("hidden")));

/* The present address of the __managed__ variable that has this place in the object, or else `place`. */
extern "C" void *anygpu__find_managed(const volatile void *place) __attribute__((visibility("hidden")));

namespace anygpu {

/* What decltype gives for a variable that has become a reference. */
template <class Type> using declared_as = Type;

/* The checker need not hear of loads of the thread's own state. */
#ifdef ANYGPU_SWITCHES_CHECKED
#define ANYGPU_OWN(variable) peek(variable)
#else
#define ANYGPU_OWN(variable) (variable)
#endif

/* The running block's copy of what has this place in the object. That is never a constant, but constexpr
 * functions may ask. */
template <class Type> ANYGPU_WRAPPER constexpr Type &in_block(Type &place) {
    return *reinterpret_cast<Type *>(reinterpret_cast<uintptr_t>(__builtin_addressof(place)) +
                                     ANYGPU_OWN(shared_shift));
}

/* The place of one __shared__ variable of a function. Its bytes are never touched. */
template <class Tag, size_t Size, size_t Alignment> alignas(Alignment) char shared_storage[Size];

/* The tag is a struct that is particular to the variable, and has the alignment that was asked for. */
template <class Tag, class Type> ANYGPU_WRAPPER Type &shared() {
    constexpr size_t alignment = alignof(Tag) > alignof(Type) ? alignof(Tag) : alignof(Type);
    return *reinterpret_cast<Type *>(
        reinterpret_cast<uintptr_t>(shared_storage < Tag, sizeof(Type) ? sizeof(Type) : 1, alignment >) +
        ANYGPU_OWN(shared_shift));
}

template <class Type> ANYGPU_WRAPPER Type &dynamic_shared() {
    return *reinterpret_cast<Type *>(reinterpret_cast<uintptr_t>(anygpu__dynamic_shared) +
                                     ANYGPU_OWN(shared_shift));
}

/* The answer does not change during a launch. Saying so lets the compiler take the call out of the loop over
 * a block's threads. */
static __attribute__((const, noinline, unused)) ANYGPU_UNWATCHED uintptr_t
window_shift(const anygpu_work *work, uintptr_t place) {
    for (const anygpu_window_shift &window : work->windows)
        if (place - window.begin < window.size) return window.shift;
    return 0;
}

/* The running device's copy of a __device__ or __constant__ variable. Anything else is returned as it is. */
template <class Type> ANYGPU_WRAPPER Type &on_device(Type &place) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(__builtin_addressof(place));
    return *reinterpret_cast<Type *>(address + window_shift(ANYGPU_OWN(current_work), address));
}

/* For host code: a __managed__ variable, wherever it is now. Anything else is returned as it is. */
template <class Type> ANYGPU_WRAPPER Type &managed(Type &place) {
#ifdef ANYGPU_WHOLE_PROGRAM
    return place; /* only CUDA's driver moves one */
#else
    return *static_cast<Type *>(anygpu__find_managed(__builtin_addressof(place)));
#endif
}

} // namespace anygpu

#endif
