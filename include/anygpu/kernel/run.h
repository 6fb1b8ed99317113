/* A kernel's entry: anygpu::run<Kernel>, for the struct that anygpu-cc wraps round its body.
 *
 * A block starts as a plain loop over its threads, with the kernel inlined so that it can be vectorised. If a
 * thread has to wait, the library gives the remaining threads a stack each, and the loop ends with that one.
 */
#ifndef ANYGPU_KERNEL_RUN_H
#define ANYGPU_KERNEL_RUN_H

#include <anygpu/kernel/arguments.h>
#include <anygpu/kernel/warp.h>

#if defined(__OPTIMIZE__) && !defined(ANYGPU_CHECKED_BUILD) && !defined(ANYGPU_HOST_BUILD)
#define ANYGPU_INLINES_KERNELS 1
#define ANYGPU_INLINES_CALLEES __attribute__((noinline, flatten))
#else
#define ANYGPU_INLINES_CALLEES __attribute__((noinline))
#endif

/* The vector loop is for CPUs with wide vectors; others take the threads one by one. */
#if defined(__x86_64__) && !defined(__AVX2__)
#define ANYGPU_WIDE_TARGET __attribute__((target("avx2")))
#define ANYGPU_WIDE_FLAGS ANYGPU_WORK_WIDE_VECTORS
#else
#define ANYGPU_WIDE_TARGET
#define ANYGPU_WIDE_FLAGS 0u
#endif

namespace anygpu {

constexpr unsigned max_block_width = 1024, vector_blocks = 1u << 20;

ANYGPU_HELPER void describe_to_hooks(anygpu_work *work) {
    anygpu__thread_v2_0.work = work;
#ifdef ANYGPU_CHECKED_BUILD
    anygpu__thread_v2_0.shortcuts = work->shortcuts;
    anygpu__thread_v2_0.thread_index = &threadIdx;
    anygpu__thread_v2_0.has_fibers = reinterpret_cast<unsigned char *>(&has_fibers);
#endif
}

ANYGPU_HELPER void enter_block(anygpu_work *work) {
    current_work = work;
    shared_shift = work->shared_shift;
    direct_fiber = nullptr;
    has_fibers = false;
    blockIdx = uint3{work->block_index.x, work->block_index.y, work->block_index.z};
    blockDim = dim3(work->block_dim.x, work->block_dim.y, work->block_dim.z);
    gridDim = dim3(work->grid_dim.x, work->grid_dim.y, work->grid_dim.z);
    describe_to_hooks(work);
}

#ifdef ANYGPU_SWITCHES_CHECKED
/* Ends the current thread, and returns as a thread of a later block. False if the library must end it. */
ANYGPU_HELPER bool retire() {
    anygpu_work *work = current_work;
    const anygpu_fiber *self = work->fiber;
    if (!work->retires_directly || !(self->warp->awaited & self->other_lanes)) return false;
    self->warp->live &= self->other_lanes;
    self->warp->awaited &= self->other_lanes;
    switch_to_next(work);
    return true;
}
#endif

/* The current thread has returned. False if this stack has no other to run. */
ANYGPU_HELPER bool next_thread() {
#ifdef ANYGPU_SWITCHES_FAST
    /* To return here, and to start again in the next block, is one switch. */
    if (anygpu_fiber *self = direct_fiber; __builtin_expect(self != nullptr, 1)) {
        self->warp->live &= self->other_lanes;
        switch_to(self, arrive_in_warp(self));
        return true;
    }
#elif defined(ANYGPU_SWITCHES_CHECKED)
    if (has_fibers) return retire();
#endif
    if (has_fibers) return false;
    current_work->rank++;
    if (++threadIdx.x < blockDim.x) return true;
    threadIdx.x = 0;
    if (++threadIdx.y < blockDim.y) return true;
    threadIdx.y = 0;
    return ++threadIdx.z < blockDim.z;
}

template <class Kernel> struct runner {
    static constexpr auto body = Kernel::anygpu__body();
    using caller = decltype(caller_for(body));
    static constexpr auto &layout = parameter_layout<typename caller::function>;

    /* A private copy, which the compiler knows that no store changes. */
    struct arguments {
        static constexpr size_t size = layout.size;
        __attribute__((aligned(layout.alignment))) char bytes[size + 1];

        ANYGPU_HELPER explicit arguments(const anygpu_work *work) {
            if (size) __builtin_memcpy(bytes, work->arguments, size);
        }
    };

    /* Runs the current thread, and then each that this stack is given. The kernel is called from one place,
     * so all threads have the same return addresses. Where it is inlined, threads can start and end by turns
     * without upsetting the CPU's prediction of returns. */
    static ANYGPU_INLINES_CALLEES ANYGPU_UNWATCHED void threads(anygpu_work *work) {
        do {
            char *bytes = static_cast<char *>(const_cast<void *>(work->arguments));
#ifdef ANYGPU_INLINES_KERNELS
            constexpr auto kernel = body;
#else
            auto kernel = body;
            __asm__("" : "+r"(kernel)); /* so that it keeps its own instrumentation */
#endif
            caller::call(kernel, bytes);
        } while (next_thread());
    }

#ifdef ANYGPU_INLINES_KERNELS
    static ANYGPU_INLINES_CALLEES ANYGPU_WIDE_TARGET void vector_loop(anygpu_work *work) {
        arguments copy(work);
        enter_block(work);
        /* The remainders change no value. They and the signed counter show the compiler that the usual global
         * index, of whichever type, does not wrap round, and is not 0: a stencil's `x > 0` would otherwise
         * keep the loop from being vectorised. */
        blockDim.x = (blockDim.x - 1) % max_block_width + 1;
        blockIdx.x = (blockIdx.x - 1) % vector_blocks + 1;
        const anygpu_xyz size = {blockDim.x, blockDim.y, blockDim.z};
        const unsigned first = blockIdx.x * size.x;
        for (unsigned z = 0; z < size.z; z++)
            for (unsigned y = 0; y < size.y; y++) {
                int global = static_cast<int>(first);
                /* No pragma may declare these iterations independent. They all use one copy of the kernel's
                 * local arrays, which the lanes of a vector would then share. */
                for (unsigned x = 0; x < size.x; x++, global++) {
                    threadIdx = uint3{static_cast<unsigned>(global) - first, y, z};
                    caller::call(body, copy.bytes);
                    if (has_fibers) return;
                }
            }
        threadIdx = uint3{}; /* or the loop would have to track the last value */
    }
#endif

    static ANYGPU_HELPER void run(anygpu_work *work) {
#ifdef ANYGPU_INLINES_KERNELS
        if constexpr (!Kernel::anygpu__waits())
            if (work->step == ANYGPU_STEP_LOOP && (work->flags & ANYGPU_WIDE_FLAGS) == ANYGPU_WIDE_FLAGS &&
                work->block_index.x - 1 < vector_blocks)
                return vector_loop(work);
#endif
        if (work->step == ANYGPU_STEP_THREAD) {
            resumed();
        } else {
            enter_block(work);
            threadIdx = uint3{};
            work->rank = 0;
        }
        /* A thread that is resumed by a direct switch does not pass resumed(), so this is set for all. */
        if (work->step == ANYGPU_STEP_BLOCK)
            has_fibers = true;
        else
            threads(work);
    }
};

template <class Kernel> ANYGPU_UNWATCHED void run(anygpu_work *work) {
    runner<Kernel>::run(work);
}

} // namespace anygpu

#endif
