/* A thread's indices, and what the other execution headers share. */
#ifndef ANYGPU_KERNEL_THREAD_H
#define ANYGPU_KERNEL_THREAD_H

#include <anygpu/kernel/switch.h>
#include <anygpu/kernel/thread_state.h>

#define ANYGPU_UNWATCHED __attribute__((no_sanitize("thread", "alignment")))
/* A thin wrapper, which debuggers and reports attribute to its caller. */
#define ANYGPU_WRAPPER inline __attribute__((always_inline, artificial))

/* anygpu-cc moves these into the thread state. In the host build no kernel runs, and none is ever set. */
#ifdef ANYGPU_HOST_BUILD
#define ANYGPU_THREAD_LOCAL static __attribute__((unused))
#else
#define ANYGPU_THREAD_LOCAL static __thread __attribute__((unused))
#endif

/* A primitive touches the library's memory. In the checked build it is a function of its own, whose accesses
 * are not reported and whose return address is the user's line. A function marked ANYGPU_HELPER is inlined
 * into a primitive. */
#ifdef ANYGPU_CHECKED_BUILD
#define ANYGPU_PRIMITIVE inline __attribute__((noinline)) ANYGPU_UNWATCHED
#define ANYGPU_CALLER __builtin_return_address(0)
#define ANYGPU_INDEX ANYGPU_THREAD_LOCAL __attribute__((used))
#else
#define ANYGPU_PRIMITIVE inline __attribute__((always_inline))
#define ANYGPU_CALLER nullptr
/* While their addresses stay unknown, the compiler keeps them in registers and can vectorise the block. */
#define ANYGPU_INDEX ANYGPU_THREAD_LOCAL
#endif
#define ANYGPU_HELPER inline __attribute__((always_inline)) ANYGPU_UNWATCHED

/* Unoptimised code waits by a call, as that lets a debugger step over a barrier and stay in its thread. */
#if defined(ANYGPU_HAS_SWITCH) && defined(__OPTIMIZE__) && !defined(ANYGPU_CHECKED_BUILD)
#define ANYGPU_SWITCHES_FAST 1
#elif defined(ANYGPU_HAS_SWITCH) && defined(__OPTIMIZE__)
#define ANYGPU_SWITCHES_CHECKED 1
#endif

struct uint3 {
    unsigned x, y, z;
};

struct dim3 {
    unsigned x, y, z;
    ANYGPU_WRAPPER constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
        : x(width), y(height), z(depth) {}
    ANYGPU_WRAPPER constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    ANYGPU_WRAPPER constexpr operator uint3() const { return uint3{x, y, z}; }
};

ANYGPU_INDEX uint3 threadIdx;
ANYGPU_INDEX uint3 blockIdx;
ANYGPU_INDEX dim3 blockDim(0, 0, 0);
ANYGPU_INDEX dim3 gridDim(0, 0, 0);
static constexpr int warpSize = ANYGPU_WARP_LANES;

namespace anygpu {

ANYGPU_THREAD_LOCAL anygpu_work *current_work;
ANYGPU_THREAD_LOCAL uintptr_t shared_shift;
/* The running thread, if it may switch to the next by itself. */
ANYGPU_THREAD_LOCAL anygpu_fiber *direct_fiber;
/* Tells the block's loop that fibers have taken over the remaining threads. */
ANYGPU_THREAD_LOCAL bool has_fibers;

#if defined(ANYGPU_CHECKED_BUILD) && defined(__OPTIMIZE__)
/* Compilers put no hook before the load of a constant, and a thread never sees its indices change. So
 * anygpu-cc makes these four stand for the indices, and turns the user's `threadIdx.x` into
 * `as_constant(threadIdx).x`. Any other variable of that name passes through as it is. */
#define ANYGPU_CONSTANT_INDEX(name)                                                                          \
    extern const __thread unsigned constant_##name[3] __asm__("anygpu__constant_" #name)                     \
        __attribute__((visibility("hidden")))
ANYGPU_CONSTANT_INDEX(threadIdx);
ANYGPU_CONSTANT_INDEX(blockIdx);
ANYGPU_CONSTANT_INDEX(blockDim);
ANYGPU_CONSTANT_INDEX(gridDim);
#undef ANYGPU_CONSTANT_INDEX

template <class T> ANYGPU_WRAPPER constexpr T &&as_constant(T &&other) {
    return static_cast<T &&>(other);
}
ANYGPU_WRAPPER uint3 &as_constant(uint3 &index) {
    const void *constant = &index == &threadIdx ? constant_threadIdx : constant_blockIdx;
    return &index == &threadIdx || &index == &blockIdx ? *static_cast<uint3 *>(const_cast<void *>(constant))
                                                       : index;
}
ANYGPU_WRAPPER dim3 &as_constant(dim3 &size) {
    const void *constant = &size == &blockDim ? constant_blockDim : constant_gridDim;
    return &size == &blockDim || &size == &gridDim ? *static_cast<dim3 *>(const_cast<void *>(constant))
                                                   : size;
}
#endif

using site = anygpu_site;

/* As a default argument, the place of the call. */
#ifdef ANYGPU_CHECKED_BUILD
ANYGPU_WRAPPER site here(const char *file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
    return site{file, line};
}
#else
ANYGPU_WRAPPER site here() {
    return site{nullptr, 0};
}
#endif

ANYGPU_HELPER unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

ANYGPU_HELPER unsigned lane() {
    return thread_rank() % ANYGPU_WARP_LANES;
}

ANYGPU_HELPER void become(const anygpu_fiber *self) {
    threadIdx = uint3{self->index.x, self->index.y, self->index.z};
}

/* Starts a call of the table. */
ANYGPU_HELPER anygpu_work *calling_from(const void *code) {
    if (code) current_work->code = code;
    return current_work;
}

/* Ends a call during which other threads may have run. */
ANYGPU_HELPER void resumed() {
    const anygpu_work *work = current_work;
    direct_fiber = work->direct;
    if (!work->fiber) return;
    become(work->fiber);
    has_fibers = true;
}

#ifdef ANYGPU_SWITCHES_FAST
ANYGPU_HELPER anygpu_fiber *switch_to(anygpu_fiber *self, anygpu_fiber *next) {
    self = anygpu_switch(self, next);
    become(self);
    direct_fiber = self;
    return self;
}
#endif

} // namespace anygpu

#endif
