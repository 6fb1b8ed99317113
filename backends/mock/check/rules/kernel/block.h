/* The state of one running block, and how it reports mistakes. */
#ifndef ANYGPU_MOCK_CHECK_RULES_KERNEL_BLOCK_H
#define ANYGPU_MOCK_CHECK_RULES_KERNEL_BLOCK_H

#include "backends/mock/check/rules/kernel/area.h"
#include "backends/mock/check/rules/kernel/thread_clock.h"
#include "backends/mock/common/code.h"
#include "src/base/array.h"

/* One access by one thread. */
struct access {
    uintptr_t address;
    size_t size;
    const void *code;
    uint32_t rank;
    enum shadow_kind kind;
    const char *action;
    bool must_align;
    bool needs_value; /* it is a mistake if the memory was never written */
    unsigned traits;  /* TRAIT_*, for a signal. A signal that only loads has the kind SHADOW_READ. */
};

/* Where an access lands. */
struct target {
    struct area *area; /* NULL if the memory is not checked */
    size_t offset;
    uint64_t site;
    bool is_pageable;
};

/* Caches where an instruction last accessed memory, so that its next access needs no lookup. */
struct site_cache_entry {
    const void *code;
    uintptr_t base; /* as the kernel sees it */
    size_t limit;   /* a plain access at an offset below this may take the fast path */
    struct shadow_chunk *chunks;
    uint64_t site; /* as in a cell, with CELL_WHOLE */
    struct area *area;
    size_t unchecked_size;               /* if there is no area, the size of a range that is not checked */
    uint16_t signal_traits, signal_site; /* of its last signal, and their entry in the site table */
    bool is_pageable, is_global, is_private;
};

/* The run that an instruction is adding to, or that it had last: see runs.h. */
struct open_run {
    struct run run; /* as it was opened */
    const void *code;
    uint64_t first_key;
    struct block_state *block;
    struct anygpu_shortcut *shortcut;
    struct shadow_chunk *chunk; /* NULL once it is closed */
    uint16_t position;          /* in the chunk's list */
    uint16_t place;             /* in the block's list */
    uint16_t made;              /* how many accesses it had when it was closed */
    uint8_t kind;               /* enum shadow_kind */
    uint8_t penalty;
};

/* A store that races with another unless it leaves the word as it is. */
struct rewrite {
    const unsigned char *address;
    unsigned char old[WORD_SIZE];
    unsigned bytes;
    struct race race;
};

enum {
    SITE_CACHE_SIZE = ANYGPU_SHORTCUT_COUNT,
    NEARBY_COUNT = 32,
    MOST_REWRITES = 8,
    FOLDED_COUNT = 16,
    LANES = ANYGPU_WARP_LANES,
    WARPS = ANYGPU_EXEC_MAX_THREADS / LANES
};

struct thread_state {
    uint32_t acquired;       /* when it last read a signal, or 0 */
    uint32_t cluster_rounds; /* how many cluster syncs it has left */
    bool has_waited;         /* for the kernel's dependencies */
};

enum {
    CLOCK_KNOWN,
    CLOCK_RELEASED,
    CLOCK_OBSERVED = CLOCK_RELEASED + REACH_SYSTEM,
    CLOCK_COUNT = CLOCK_OBSERVED + REACH_SYSTEM
};

/* What fences and signals have given a thread, or all threads of a block: see release.h. */
struct clocks {
    union {
        struct thread_clock *all[CLOCK_COUNT];
        struct {
            struct thread_clock *known;                  /* the accesses that come before it */
            struct thread_clock *released[REACH_SYSTEM]; /* what its signals will carry, by reach */
            struct thread_clock *observed[REACH_SYSTEM]; /* what a fence of that reach would make known */
        };
    };
};

/* The last flag that was read and the last word that was updated, for handoff.c. */
struct signal_trail {
    uintptr_t flag, counter;
    uint64_t flag_write; /* the cell of the write that was read */
};

/* The state of a thread that only blocks with signals or fences need. */
struct thread_signals {
    struct clocks clocks;
    struct signal_trail trail;
    uintptr_t last_load, last_store; /* the words of its last volatile accesses */
    bool is_after_fence;             /* it has written no signal since a fence */
};

/* A signal that has been announced and not yet checked: see signal.h. */
struct pending_signal {
    bool is_pending;
    bool is_flag;            /* a store, an exchange or a release, as opposed to a counter's update */
    bool releases, acquires; /* by its own memory order */
    bool is_routine;         /* an atomic on whole words that may take the fast path */
    struct access access;
    struct target target;
    uint64_t old_value;
    uint32_t wait_count; /* how many waiting loops the thread had begun */
    atomic_bool *held_lock;
};

/* An instruction that has started an asynchronous copy. */
struct copy_site {
    const void *code;
    struct former_kind former[2]; /* the plain name of a race with it, in shared and in global memory */
};

/* What has arrived at a named barrier in its present phase: see sync_objects.h. */
struct named_order {
    uint32_t warps[WARPS];
    struct clocks clocks;
};

/* What orders the accesses within a block; see sync.h. Each block starts with this all zero. */
struct block_order {
    uint32_t now;
    uint32_t barrier;   /* all accesses before this time come before all that follow */
    uint32_t released;  /* those before this time come before any later read of a signal */
    uint32_t acquired;  /* when a thread last read a signal */
    uint32_t inherited; /* the same as of the last sync, which passes it to all threads */
    uint32_t grid_rounds;
    uint32_t lane_warps;   /* bit N: `lanes` is in use for warp N */
    uint32_t named_in_use; /* bit N: the times of `named[N]` are of its present phase */
    uint32_t waiters;      /* how many threads have waited for the kernel's dependencies */
    bool all_have_waited;
    bool is_fine;                        /* something other than barriers has ordered accesses */
    bool has_signals;                    /* `signals` has been cleared for this block */
    bool has_clocks;                     /* some clock is not empty */
    struct signal_trail inherited_trail; /* `trail` as of the last sync */
};

/* A worker thread reuses one of these for all the blocks that it runs in a launch. */
struct block_state {
    /* Other workers read these, so they have a cache line of their own. */
    struct block_state *next;
    const char *shared_at;
    char apart[64];
    /* What every access needs. */
    uint64_t stamp;       /* the block and its time, as in a cell */
    uint64_t block_bits;  /* the block alone */
    uint64_t barrier_gap; /* a cell less than this above `block_bits` is from before the last barrier */
    uint64_t thread_mask; /* the bits of a cell that name a thread */
    bool on_valgrind;
    /* These two are cleared at each sample. A store to global memory is progress, and so is the end of a
     * block. */
    atomic_bool has_loaded, has_progressed;
    size_t rewrite_count;
    uint64_t epoch; /* these two are for read_log.h */
    bool is_logging;
    struct block_order order;
    struct site_cache_entry site_cache[SITE_CACHE_SIZE];
    /* Its `storing` is where a store has been announced, but perhaps not made. Its range of pointers is the
     * launch's. */
    struct anygpu_shortcuts shortcuts;
    struct open_run *runs; /* one for each shortcut, or NULL until the first */
    struct open_run *open[ANYGPU_SHORTCUT_COUNT];
    size_t open_count;
    struct run_slabs run_slabs;
    uint64_t sampled_runs; /* a checksum of how far they had got at the last sample */
    struct read_log *log;  /* NULL until the first entry */

    struct launch_state *launch;
    const struct exec_block_view *view;
    struct block_record *record, own_record;
    struct area *nearby[NEARBY_COUNT]; /* by address */
    struct area *shared;               /* the kernel's variables, then the dynamic array */
    size_t shared_count;

    struct thread_state *threads;
    uint32_t warps[WARPS][WARPS];    /* [a][b]: warp b's accesses before this time come before warp a */
    uint32_t (*lanes)[LANES][LANES]; /* the same within each warp, where part of one has synced */
    struct thread_signals *signals;
    struct clocks clocks, cluster_clocks[2]; /* the latter by the parity of a cluster sync's round */
    struct named_order named[ANYGPU_NAMED_BARRIERS];
    struct target mbarrier; /* the one in use */
    struct node_pool pool;
    struct signal_trail trail; /* of all its threads */
    struct pending_signal signal;
    struct async_copies *copies; /* NULL until the first: see async_copy.h */
    ARRAY(struct copy_site) copy_sites;

    struct rewrite rewrites[MOST_REWRITES];
    uint64_t waited_ns; /* in this launch, for other blocks' stores */
    atomic_bool is_awaiting_store;
    uintptr_t folded[FOLDED_COUNT];     /* races and stray accesses that this block has reported */
    ARRAY(struct watched_race) watched; /* in this launch: see rounds.h */
    size_t first_held;                  /* those before it have been reported */
    struct deferred_report warp_race, unwritten;
    bool has_raced_in_shared;
    struct race read_race; /* with an atomic */
    bool looks_first;      /* a thread has read a word, and then made an atomic on it */
    uintptr_t last_read;
    uint32_t last_reader;
    uint32_t ended_writer; /* a kernel that wrote multicast memory, and is known to have ended */

    /* The last access to another block's shared memory. */
    struct remote_access {
        struct report report;
        const struct block_record *peer;
        uint32_t time, cluster_rounds;
    } remote_accesses[ANYGPU_EXEC_MAX_CLUSTER];
};

/* The value of `storing` for a store of any length. */
#define STORING_ANYWHERE UINTPTR_MAX

static inline void announce_store(struct block_state *block, uintptr_t address) {
    __atomic_store_n(&block->shortcuts.storing, address, __ATOMIC_RELEASE);
}

/* False if the value points to no allocation. */
static inline bool may_be_pointer(const struct block_state *block, uintptr_t value) {
    return value - block->shortcuts.lowest_pointer < block->shortcuts.pointer_span;
}

static inline bool is_before_barrier(const struct block_state *block, uint64_t value) {
    return value - block->block_bits < block->barrier_gap;
}

static inline uint64_t cell_block(const struct block_state *block, uint64_t value) {
    return value >> block->launch->op->block_shift;
}

static inline uint32_t cell_time(const struct block_state *block, uint64_t value) {
    return (uint32_t)((value & ~(UINT64_MAX << block->launch->op->block_shift)) >> CELL_TIME_SHIFT);
}

static inline bool is_same_block(const struct block_state *block, uint64_t value) {
    return cell_block(block, value ^ block->block_bits) == 0;
}

static inline bool is_same_warp(const struct block_state *block, uint32_t rank, uint64_t value) {
    return is_same_block(block, value) && cell_rank(value) / LANES == rank / LANES;
}

static inline bool is_same_thread(const struct block_state *block, uint32_t rank, uint64_t value) {
    return is_same_block(block, value) && cell_rank(value) == rank;
}

/* Whether the thread of the cell `a` is farther than that of `b` from the thread of `from`. Threads are near
 * if their numbers share high bits, so a warp is nearer than a block, and a block nearer than the grid. */
static inline bool is_farther(const struct block_state *block, uint64_t from, uint64_t a, uint64_t b) {
    uint64_t to_a = (a ^ from) & block->thread_mask, to_b = (b ^ from) & block->thread_mask;
    return to_b < to_a && to_b < (to_a ^ to_b);
}

/* What a cell that held `old` holds after an access to these bytes. `self` names the access. For part of a
 * word, the thread's own bytes add up while its block, rank and time stay the same, and CELL_SOLE stays set
 * while only one block has touched the word. */
static inline uint64_t next_cell(const struct block_state *block, uint64_t old, uint64_t self,
                                 unsigned bytes) {
    if (bytes == CELL_TOUCHED) return self | CELL_WHOLE;
    unsigned own = bytes | ((old ^ self) >> CELL_RANK_SHIFT ? 0 : cell_own(old));
    bool is_sole = !(old & CELL_TOUCHED & ~own) || (old & CELL_SOLE && !cell_block(block, old ^ self));
    return (self & ~(uint64_t)CELL_WHOLE) | (old & CELL_TOUCHED) | bytes | own << CELL_OWN_SHIFT |
           (is_sole ? CELL_SOLE : 0);
}

/* Whether no other worker can access the area. */
static inline bool is_private(const struct block_state *block, const struct area *area) {
    return !area->region && block->view->cluster_size == 1;
}

static inline void note_activity(atomic_bool *activity) {
    atomic_store_explicit(activity, true, memory_order_relaxed);
}

static inline struct site_cache_entry *cache_entry_for(struct block_state *block, const void *code) {
    return &block->site_cache[ANYGPU_SHORTCUT_INDEX(code)];
}

/* Whether the access is aligned, and within the memory that its instruction used last. */
static inline bool is_as_cached(const struct site_cache_entry *cached, uintptr_t address, size_t size,
                                const void *code) {
    size_t offset = address - cached->base;
    return cached->code == code && offset < cached->limit && !(offset & (size - 1));
}

/* The same for an access that may be a copy, which has no alignment to test and so never counts. */
static inline bool is_cached(struct block_state *block, const struct access *access) {
    return access->must_align &&
           is_as_cached(cache_entry_for(block, access->code), access->address, access->size, access->code);
}

/* NULL if the instruction has started no asynchronous copy. */
static inline struct copy_site *copy_site_of(const struct block_state *block, const void *code) {
    for (size_t i = 0; i < block->copy_sites.count; i++)
        if (code_address(block->copy_sites.items[i].code) == code_address(code))
            return &block->copy_sites.items[i];
    return NULL;
}

/* Reads up to 8 bytes of the program's memory, which its kernels may be changing. */
__attribute__((no_sanitize("thread", "address"))) static inline uint64_t peek(uintptr_t address,
                                                                              size_t size) {
    typedef uint32_t __attribute__((may_alias, aligned(1))) any_word;
    if (size == sizeof(any_word)) return *(const volatile any_word *)address;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)((const volatile unsigned char *)address)[i] << 8 * i;
    return value;
}

/* As anygpu__check_report(), but it takes the lock itself. */
void anygpu__check_block_report(struct block_state *block, const struct report *report, const char *format,
                                ...) __attribute__((format(printf, 3, 4)));
/* Whether the block has yet to report this pair of instructions. A small cache answers, which spares a
 * mistake in a loop from taking the lock every time. */
bool anygpu__check_block_is_new(struct block_state *block, const void *code, const void *other_code);
struct actor anygpu__check_thread_actor(const struct block_state *block, const char *action, const void *code,
                                        uint32_t rank);
/* Makes `signals` usable, and returns the thread's entry. Returns NULL if the checker has given up. */
struct thread_signals *anygpu__check_block_signals(struct block_state *block, uint32_t rank);

#endif
