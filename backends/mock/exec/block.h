/* The state of the thread block that a worker thread is running. No other thread changes it, so it has no
 * lock.
 *
 * Whenever control is back on the worker's own stack, no kernel thread can run, and the masks of each warp
 * say why:
 *
 *   not in `live`         it has returned
 *   not in `awaited`      it waits for the whole warp
 *   in one of `parked`    it waits for that
 *   otherwise             it is at the block's barrier */
#ifndef ANYGPU_MOCK_EXEC_BLOCK_H
#define ANYGPU_MOCK_EXEC_BLOCK_H

#include "backends/mock/exec/fiber.h"
#include "backends/mock/exec/shared.h"
#include "backends/mock/exec/spin.h"

#include <setjmp.h>

#define MAX_WARPS (ANYGPU_EXEC_MAX_THREADS / ANYGPU_WARP_LANES)
#define UNCALLED_COUNT 128
#define PUSHED_COUNT 512

/* Why a thread is suspended until the worker makes it ready again. */
enum park {
    PARK_COLLECTIVE, /* in a collective of part of its warp */
    PARK_ACTIVE,     /* in __activemask */
    PARK_RANGE,      /* at a barrier of part of the block */
    PARK_NAMED,      /* at a named barrier */
    PARK_PHASE,      /* it has found an mbarrier's phase incomplete */
    PARK_CLUSTER,
    PARK_DEPENDENCY,
    PARK_YIELD, /* for nothing: it gives the others a turn */
    PARK_COUNT
};

struct warp {
    struct anygpu_warp lanes;
    struct anygpu_fiber *fibers; /* of lane 0 */
    uint64_t linked;             /* lanes whose `next` leads from each to the following one */
    uint64_t ready;              /* for the next list */
    uint64_t cluster_arrived;
    enum exec_sync kind; /* of the whole warp's collective */
    uint64_t parked[PARK_COUNT];
    uint64_t values[2][ANYGPU_WARP_LANES]; /* the whole warp's inputs and results, by turns */
    uint64_t partial_values[ANYGPU_WARP_LANES];
    uint64_t matrix_lanes; /* whose tensor core operation has yet to be made */
    bool is_counted;       /* by the named barrier at which it waits */
    uint32_t tally;        /* of the last one */
};

/* What a kernel thread waits for. */
struct exec_thread {
    uint64_t input;           /* its input to a collective of part of the warp */
    uint64_t mask;            /* of that collective, and afterwards the lanes that took part */
    uint32_t first, count;    /* the ranks of its partial barrier, or the id and size of its named one */
    bool waits;               /* at that named barrier, and does not only arrive */
    uint8_t idle_clock_reads; /* how many more belong to its wait for an mbarrier */
    const struct anygpu_matrix_call *matrix;
    enum exec_sync kind;
    struct spin_watch watch;
};

struct barrier {
    uint32_t votes, tally; /* so far, and when it last opened */
    bool is_grid_sync, has_diverged;
    struct anygpu_site site; /* of the first thread to arrive, if its file is known */
    uint32_t rank;           /* of that thread */
};

struct named_barrier {
    uint32_t arrived, waiting; /* sets of warps */
    uint32_t count, arrived_threads, votes;
};

/* All that the signal handler notes of a kernel's crash. fault.c interprets it afterwards. */
struct crash {
    int signal; /* 0 if there is none */
    int reason; /* si_code */
    const void *address, *code, *frame;
};

struct exec_block {
    struct fiber_set fibers; /* first, so that the kernel's anygpu_work leads to the block */
    struct worker *worker;   /* workers.h defines it, for the files that deal with other blocks */
    struct exec_launch *launch;
    const struct exec_observer *observer; /* NULL unless it has begun the block */
    uint32_t warp_count, parked_count;
    bool has_random_warps; /* they take their turns in an order drawn from `random` */
    bool is_instrumented;  /* the kernel reports its own accesses */
    bool has_frames;       /* the kernel keeps frame pointers, and someone wants its stacks */
    uint64_t random;
    struct barrier barrier;
    struct named_barrier named[ANYGPU_NAMED_BARRIERS];
    bool has_new_phase; /* an mbarrier has, since the threads that wait for one last ran */
    struct spin spin;
    struct shared_buffer shared_buffer;
    bool has_shared_memory; /* false if the host had no room for this launch's */
    struct exec_block_view view;
    const struct exec_block_view *only_peer; /* the list of peers where there is no cluster */

    struct exec_fault fault;
    struct crash crash;
    bool fault_is_known; /* to the observer, which raised it */
    sigjmp_buf recovery; /* where a fault jumps to */

    const void
        *uncalled[UNCALLED_COUNT]; /* a cache of return addresses that lie in a kernel's own function */
    const struct call_stack *pushed[PUSHED_COUNT]; /* a cache of stacks, by caller and address */
    uint64_t lone_values[ANYGPU_WARP_LANES];       /* the results for a lane that is not in its own mask */
    struct warp warps[MAX_WARPS];
    struct exec_thread threads[ANYGPU_EXEC_MAX_THREADS];
    const void *codes[ANYGPU_EXEC_MAX_THREADS]; /* where each thread has last called the table to wait */
    struct anygpu_waits waits[ANYGPU_EXEC_MAX_THREADS];
};

/* NULL unless this is a worker thread. */
static inline struct exec_block *current_block(void) {
    return (struct exec_block *)anygpu__exec_current_fibers;
}

#define EACH_WARP(warp, block)                                                                               \
    for (struct warp *warp = (block)->warps; warp < (block)->warps + (block)->warp_count; warp++)

static inline struct exec_block *block_of(struct anygpu_work *work) {
    return (struct exec_block *)work;
}

static inline struct warp *warp_of(struct exec_block *block, uint32_t rank) {
    return &block->warps[rank / ANYGPU_WARP_LANES];
}

static inline uint64_t lane_bit(uint32_t rank) {
    return UINT64_C(1) << rank % ANYGPU_WARP_LANES;
}

static inline uint32_t first_lane(uint64_t lanes) {
    return (uint32_t)__builtin_ctzll(lanes);
}

/* A kernel that switches stacks by itself does not update `fiber` and `direct`, yet reads them after each
 * call. This sets them to the calling thread. */
static inline void publish_caller(struct exec_block *block, uint32_t rank) {
    if (block->fibers.work.direct)
        block->fibers.work.fiber = block->fibers.work.direct = &block->fibers.by_rank[rank];
}

static inline bool observes_accesses(const struct exec_block *block) {
    return block->observer && block->is_instrumented;
}

static inline void observe_step(struct exec_block *block, enum exec_step step, uint32_t rank) {
    if (block->observer) block->observer->step(block->fibers.work.observer, step, rank);
}

static inline void observe_sync(struct exec_block *block, enum exec_sync kind, uint32_t first,
                                uint64_t mask) {
    if (block->observer) block->observer->sync(block->fibers.work.observer, kind, first, mask);
}

#endif
