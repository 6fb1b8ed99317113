/* A kernel's entry: anygpu::run<&kernel>.
 *
 * A block starts as a plain loop over its threads, with the kernel inlined so that it can be vectorised. If a
 * thread has to wait, the library gives the remaining threads a stack each, and the loop ends with that one.
 */
#ifndef ANYGPU_KERNEL_RUN_H
#define ANYGPU_KERNEL_RUN_H

#include <anygpu/kernel/thread.h>
#include <anygpu/kernel/warp.h>

#include <utility>

#if defined(__OPTIMIZE__) && !defined(ANYGPU_CHECKED_BUILD) && !defined(ANYGPU_HOST_BUILD)
#define ANYGPU_INLINES_KERNELS 1
#endif

/* The inlined loop is for CPUs with wide vectors; others call the kernel for each thread. */
#if defined(__x86_64__) && !defined(__AVX2__)
#define ANYGPU_WIDE_TARGET __attribute__((target("avx2")))
#define ANYGPU_WIDE_FLAGS ANYGPU_WORK_WIDE_VECTORS
#else
#define ANYGPU_WIDE_TARGET
#define ANYGPU_WIDE_FLAGS 0u
#endif

/* Threads that do not wait for each other may run in any interleaving. */
#ifdef __clang__
#define ANYGPU_INDEPENDENT
#else
#define ANYGPU_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace anygpu {

/* Where each parameter lies in the argument buffer. */
template <class... Parameters> struct argument_layout {
    size_t offsets[sizeof...(Parameters) + 1] = {};
    size_t size = 0, alignment = 1;

    constexpr argument_layout() {
        [[maybe_unused]] size_t i = 0;
        ((offsets[i++] = place(sizeof(Parameters), alignof(Parameters))), ...);
    }
    constexpr size_t place(size_t bytes, size_t align) {
        alignment = align > alignment ? align : alignment;
        size = (size + align - 1) / align * align + bytes;
        return size - bytes;
    }
};

ANYGPU_HELPER void describe_to_hooks([[maybe_unused]] anygpu_work *work) {
#ifdef ANYGPU_CHECKED_BUILD
    const void *indices[] = {&threadIdx, &blockIdx, &blockDim, &gridDim};
    uintptr_t low = UINTPTR_MAX, high = 0;
    for (const void *index : indices) {
        uintptr_t address = reinterpret_cast<uintptr_t>(index);
        low = address < low ? address : low;
        high = address > high ? address : high;
    }
    anygpu__hook_state = {work, low, high + sizeof(uint3) - low, &threadIdx, &has_fibers};
#endif
}

ANYGPU_HELPER void enter_block(anygpu_work *work) {
    current_work = work;
    direct_fiber = nullptr;
    has_fibers = false;
    blockIdx = uint3{work->block_index.x, work->block_index.y, work->block_index.z};
    blockDim = dim3(work->block_dim.x, work->block_dim.y, work->block_dim.z);
    gridDim = dim3(work->grid_dim.x, work->grid_dim.y, work->grid_dim.z);
    describe_to_hooks(work);
}

template <auto Kernel, class Sequence, class... Parameters> struct runner;

template <auto Kernel, size_t... I, class... Parameters>
struct runner<Kernel, std::index_sequence<I...>, Parameters...> {
    static constexpr argument_layout<Parameters...> layout{};
    template <size_t Index> static constexpr size_t offset = layout.offsets[Index];

    /* A private copy, which the compiler knows that no store changes. */
    struct arguments {
        static constexpr size_t size = layout.size;
        __attribute__((aligned(layout.alignment))) char bytes[size + 1];

        ANYGPU_HELPER explicit arguments(const anygpu_work *work) {
            if (size) __builtin_memcpy(bytes, work->arguments, size);
        }
        ANYGPU_HELPER void pass_to(void (*kernel)(Parameters...)) {
            kernel(*reinterpret_cast<Parameters *>(bytes + offset<I>)...);
        }
    };

    /* The one call of the kernel as a function, so that all threads have the same return addresses. */
    static __attribute__((noinline)) ANYGPU_UNWATCHED void call(const anygpu_work *work) {
        void (*kernel)(Parameters...) = Kernel;
        __asm__("" : "+r"(kernel)); /* not inlined a second time */
        arguments(work).pass_to(kernel);
        __asm__ volatile(""); /* nor a tail call */
    }

    static ANYGPU_HELPER void plain_loop(anygpu_work *work) {
        const anygpu_xyz size = work->block_dim;
        unsigned rank = 0;
        for (unsigned z = 0; z < size.z; z++)
            for (unsigned y = 0; y < size.y; y++)
                for (unsigned x = 0; x < size.x; x++) {
                    threadIdx = uint3{x, y, z};
                    work->rank = rank++;
                    call(work);
                    if (has_fibers) return;
                }
    }

#ifdef ANYGPU_INLINES_KERNELS
    static __attribute__((noinline, flatten)) ANYGPU_WIDE_TARGET void inlined_loop(anygpu_work *work) {
        arguments copy(work);
        enter_block(work);
        const anygpu_xyz size = work->block_dim;
        for (unsigned z = 0; z < size.z; z++)
            for (unsigned y = 0; y < size.y; y++) {
                ANYGPU_INDEPENDENT
                for (unsigned x = 0; x < size.x; x++) {
                    threadIdx = uint3{x, y, z};
                    Kernel(*reinterpret_cast<Parameters *>(copy.bytes + offset<I>)...);
                    if (has_fibers) return;
                }
            }
    }
#endif

    static ANYGPU_HELPER void thread(anygpu_work *work) {
        resumed();
        call(work);
#ifdef ANYGPU_SWITCHES_INLINE
        /* To return here, and to start again in the next block, is then one switch. */
        for (anygpu_fiber *self = direct_fiber; self; self = direct_fiber) {
            self->warp->live &= ~(1u << self->lane);
            switch_to(self, arrive_in_warp(self));
            call(work);
        }
#endif
    }

    static ANYGPU_HELPER void run(anygpu_work *work) {
        if (work->step == ANYGPU_STEP_THREAD) return thread(work);
#ifdef ANYGPU_INLINES_KERNELS
        if (work->step == ANYGPU_STEP_LOOP && (work->flags & ANYGPU_WIDE_FLAGS) == ANYGPU_WIDE_FLAGS)
            return inlined_loop(work);
#endif
        enter_block(work);
        if (work->step == ANYGPU_STEP_LOOP) plain_loop(work);
    }
};

template <auto Kernel, class... Parameters>
runner<Kernel, std::index_sequence_for<Parameters...>, Parameters...> runner_for(void (*)(Parameters...));

template <auto Kernel> ANYGPU_UNWATCHED void run(anygpu_work *work) {
    decltype(runner_for<Kernel>(Kernel))::run(work);
}

} // namespace anygpu

#endif
