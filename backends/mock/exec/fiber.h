/* Fibers: the kernel threads of one block, which take turns on one worker thread.
 *
 * The worker's own stack is one more fiber, WORKER_FIBER. It links the threads that can run into a list
 * that ends with itself, and switches to the first. Each thread runs until it waits or returns, and then
 * switches to the next. */
#ifndef ANYGPU_MOCK_EXEC_FIBER_H
#define ANYGPU_MOCK_EXEC_FIBER_H

#include "backends/mock/exec/stack.h"

#include <anygpu/kernel/switch.h>

#if !defined(ANYGPU_HAS_SWITCH) || defined(ANYGPU_PORTABLE_FIBERS)
#define USES_UCONTEXT 1
#include <ucontext.h>
#endif

#define WORKER_FIBER ANYGPU_EXEC_MAX_THREADS
_Static_assert(sizeof(struct anygpu_fiber) <= 64, "a switch touches one cache line of each fiber");

/* What is kept of a suspended fiber besides struct anygpu_fiber. */
struct saved_fiber {
    const char *lowest_frame; /* at its last switch, under AddressSanitizer */
    bool waits_in_table;      /* and not in the kernel's own code */
#ifdef USES_UCONTEXT
    ucontext_t context;
#endif
};

/* Only one worker thread uses each. Of the arrays, only the entries in use take memory. */
struct fiber_set {
    struct anygpu_work work; /* what the kernel sees; first, so that its address is the set's */
    anygpu_abi_entry entry;
    /* Told that a thread has returned from the kernel. Gives the fiber that runs next. */
    struct anygpu_fiber *(*retire)(struct anygpu_work *work, struct anygpu_fiber *self);
    /* False while the block runs as a plain loop on thread 0's stack. Once a block of a launch needs fibers,
     * this worker's later blocks start with them. */
    bool has_fibers;
    bool has_plain_switch;
    bool may_switch_directly;        /* the kernel's own code may switch, without calling the library */
    volatile bool in_kernel;         /* the signal handler reads it */
    struct anygpu_fiber *loop_fiber; /* the thread that was running when the loop had to wait */
    void (*pending_call)(void *);    /* for the worker's own stack to run */
    void *pending_data;

    /* For AddressSanitizer. The bounds are those of the worker's own stack. */
    void *fake_stack;
    const void *worker_stack_base;
    size_t worker_stack_size;

    _Alignas(64) struct anygpu_fiber by_rank[WORKER_FIBER + 1];
    struct saved_fiber saved[WORKER_FIBER + 1];
    struct stack_set stacks;
};

/* NULL unless this is a worker thread. The initial-exec model would be faster, but it makes all of the
 * library's thread-local data static, and dlopen() fails once other libraries have used up the room for that.
 */
extern _Thread_local struct fiber_set *anygpu__exec_current_fibers;

/* A thread that has returned stays suspended in functions with this mark, and is reset without leaving them.
 * So they must hold nothing that a sanitizer expects back. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define UNINSTRUMENTED __attribute__((disable_sanitizer_instrumentation, no_sanitize("address")))
#else
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread")))
#endif

/* False if a sanitizer must hear of each switch, or if this machine has no switch that kernels can inline. */
bool anygpu__exec_fibers_have_plain_switch(void);
/* The thread will next start at the kernel's entry. */
void anygpu__exec_fiber_reset(struct fiber_set *set, uint32_t rank);
/* The loop ran on thread 0's stack and has got to thread `rank`, so those two swap stacks. */
void anygpu__exec_fiber_inherit_loop(struct fiber_set *set, uint32_t rank);
/* From a thread: runs `next`, and returns when this thread's turn comes again. */
void anygpu__exec_fiber_switch(struct fiber_set *set, struct anygpu_fiber *self, struct anygpu_fiber *next);

/* From a thread of a block that has fibers: ends it without unwinding its stack. */
_Noreturn void anygpu__exec_fiber_exit(struct fiber_set *set, struct anygpu_fiber *self);

/* Tells the kernel which thread is running. */
static inline UNINSTRUMENTED void publish_thread(struct fiber_set *set, struct anygpu_fiber *self) {
    set->work.fiber = self;
    set->work.rank = self->rank;
    if (set->may_switch_directly) set->work.direct = self;
    if (set->work.observer) set->work.quiet_begin = (uintptr_t)set->stacks.by_rank[self->rank].base;
}

/* The same as anygpu__exec_fiber_switch, for a block that has fibers, and without a call where it can be. */
static inline __attribute__((always_inline)) void
switch_thread(struct fiber_set *set, struct anygpu_fiber *self, struct anygpu_fiber *next) {
    set->saved[self->rank].waits_in_table = true;
#ifndef USES_UCONTEXT
    if (__builtin_expect(set->has_plain_switch, 1))
        publish_thread(set, self = anygpu_switch(self, next));
    else
#endif
        anygpu__exec_fiber_switch(set, self, next);
    set->saved[self->rank].waits_in_table = false;
}

/* On the worker's own stack: runs a list of fibers, and returns at its end. */
void anygpu__exec_fibers_run(struct fiber_set *set, struct anygpu_fiber *first);
/* On the worker's own stack, after a fault has jumped there: forgets every thread's frames. */
void anygpu__exec_fibers_abandon(struct fiber_set *set);

#endif
