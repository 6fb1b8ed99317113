/* Barriers within a block. A thread that has returned is not waited for. */
#ifndef ANYGPU_KERNEL_BARRIER_H
#define ANYGPU_KERNEL_BARRIER_H

#include <anygpu/kernel/checked_switch.h>

namespace anygpu {

/* Returns the number of votes. */
ANYGPU_PRIMITIVE unsigned vote_in_block(bool vote, site where) {
    anygpu_work *work = calling_from(ANYGPU_CALLER);
    unsigned tally = work->table->barrier(work, thread_rank(), vote, where);
    resumed();
    return tally;
}

/* Waits at the barrier without a call of the table, if that is allowed. */
ANYGPU_HELPER bool wait_directly(__attribute__((unused)) const char *file,
                                 __attribute__((unused)) uintptr_t line) {
#ifdef ANYGPU_SWITCHES_FAST
    if (anygpu_fiber *self = direct_fiber; __builtin_expect(self != nullptr, 1)) {
        switch_to(self, self->next);
        return true;
    }
#elif defined(ANYGPU_SWITCHES_CHECKED)
    if (anygpu_work *work = peek(current_work);
        __builtin_expect(peek(work->barrier_site.line) == line && peek(work->barrier_site.file) == file, 1)) {
        switch_to_next(work);
        return true;
    }
#endif
    return false;
}

ANYGPU_WRAPPER void sync_block(site where = here()) {
    if (!wait_directly(where.file, where.line)) vote_in_block(false, where);
}

/* Waits for the `count` threads from rank `first` on. */
ANYGPU_PRIMITIVE void partial_barrier(unsigned first, unsigned count) {
    anygpu_work *work = calling_from(ANYGPU_CALLER);
    work->table->partial_barrier(work, thread_rank(), first, count);
    resumed();
}

/* anygpu_table describes these two. */
ANYGPU_PRIMITIVE unsigned named_barrier(unsigned id, unsigned count, bool waits = true, bool vote = false) {
    anygpu_work *work = calling_from(ANYGPU_CALLER);
    unsigned tally = work->table->named_barrier(work, thread_rank(), id, count, waits, vote);
    resumed();
    return tally;
}

ANYGPU_PRIMITIVE uint64_t mbarrier(void *address, anygpu_mbarrier_operation operation, unsigned operand) {
    anygpu_work *work = calling_from(ANYGPU_CALLER);
    uint64_t result = work->table->mbarrier(work, thread_rank(), address, operation, operand);
    resumed();
    return result;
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

ANYGPU_WRAPPER void __barrier_sync(unsigned id) {
    anygpu::named_barrier(id, 0);
}

ANYGPU_WRAPPER void __barrier_sync_count(unsigned id, unsigned count) {
    anygpu::named_barrier(id, count);
}

#ifdef ANYGPU_CHECKED_BUILD
/* The counter tells two barriers on one line apart. */
#define __syncthreads() __syncthreads(::anygpu::site{__FILE__, __LINE__ + (uintptr_t{__COUNTER__ + 1} << 24)})
#endif

#endif
