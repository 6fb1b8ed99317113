/* Barriers within a block. A thread that has returned is not waited for. */
#ifndef ANYGPU_KERNEL_BARRIER_H
#define ANYGPU_KERNEL_BARRIER_H

#include <anygpu/kernel/thread.h>

namespace anygpu {

/* Returns the number of votes. */
ANYGPU_PRIMITIVE unsigned vote_in_block(bool vote, site where) {
    anygpu_work *work = calling_from(ANYGPU_CALLER);
    unsigned tally = work->table->barrier(work, thread_rank(), vote, where);
    resumed();
    return tally;
}

ANYGPU_WRAPPER void sync_block(site where = here()) {
#ifdef ANYGPU_SWITCHES_INLINE
    anygpu_fiber *self = direct_fiber;
    if (__builtin_expect(self != nullptr, 1)) {
        switch_to(self, self->next);
        return;
    }
#endif
    vote_in_block(false, where);
}

/* Waits for the `count` threads from rank `first` on. */
ANYGPU_PRIMITIVE void partial_barrier(unsigned first, unsigned count) {
    anygpu_work *work = calling_from(ANYGPU_CALLER);
    work->table->partial_barrier(work, thread_rank(), first, count);
    resumed();
}

} // namespace anygpu

ANYGPU_WRAPPER void __syncthreads(anygpu::site where = anygpu::here()) {
    anygpu::sync_block(where);
}

ANYGPU_WRAPPER int __syncthreads_count(int predicate, anygpu::site where = anygpu::here()) {
    return static_cast<int>(anygpu::vote_in_block(predicate != 0, where));
}

ANYGPU_WRAPPER int __syncthreads_or(int predicate, anygpu::site where = anygpu::here()) {
    return __syncthreads_count(predicate, where) != 0;
}

ANYGPU_WRAPPER int __syncthreads_and(int predicate, anygpu::site where = anygpu::here()) {
    return __syncthreads_count(!predicate, where) == 0;
}

#ifdef ANYGPU_CHECKED_BUILD
/* The counter tells two barriers on one line apart. */
#define __syncthreads() __syncthreads(::anygpu::site{__FILE__, __LINE__ + (uintptr_t{__COUNTER__ + 1} << 24)})
#endif

#endif
