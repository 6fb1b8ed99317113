/* How a compiled kernel reaches the library: the block that it runs, and a versioned table of functions.
 *
 * Plain C, and part of the object format (see abi.h): no member may move or change its meaning. A later
 * library appends to the table and raises its version. Programs have no use for this header. */
#ifndef ANYGPU_KERNEL_TABLE_H
#define ANYGPU_KERNEL_TABLE_H

#include <stddef.h>
#include <stdint.h>

#define ANYGPU_TABLE_VERSION 2u
/* Every set of lanes in the format has 64 bits, so that it can also serve a GPU with wider warps. */
#define ANYGPU_WARP_LANES 32u
#define ANYGPU_ALL_LANES (UINT64_MAX >> (64 - ANYGPU_WARP_LANES))
#define ANYGPU_MAX_REPLICAS 16u
#define ANYGPU_NAMED_BARRIERS 16u
#define ANYGPU_MBARRIER_MOST 0xfffff /* arrivals or bytes */

struct anygpu_xyz {
    uint32_t x, y, z;
};

/* Where a suspended stack resumes. Whoever switches away treats every other register as lost. */
struct anygpu_context {
    void *stack;
    void *frame;
    void *code;
};

/* One thread of a block, once the block has needed a stack for each. The threads that can run form a list,
 * and a thread that waits switches to the next. The list ends with the library's own stack, so a barrier
 * needs no call. */
struct anygpu_fiber {
    struct anygpu_context context;
    struct anygpu_fiber *next;
    struct anygpu_warp *warp;
    struct anygpu_xyz index;
    /* Format 1 had other members from here on, and in anygpu_warp. Only a kernel that is given
     * anygpu_work.direct may use them. */
    uint16_t lane;
    uint16_t rank;        /* within the block, x fastest */
    uint64_t other_lanes; /* every bit but that of its lane */
};

/* A collective of the whole warp. Each lane writes its value to `inputs` and clears its bit in `awaited`. The
 * last one calls `warp_complete`, after which `results` has every lane's value until the next collective. */
struct anygpu_warp {
    uint64_t live;    /* lanes that have not returned */
    uint64_t awaited; /* live lanes that are not waiting for the whole warp */
    uint64_t members; /* the lanes that took part in the last collective */
    uint64_t *inputs;
    uint64_t *results;
};

enum anygpu_step {
    ANYGPU_STEP_LOOP,   /* run the block's threads in turn, until done or until one has had to wait */
    ANYGPU_STEP_BLOCK,  /* take note of a new block, whose threads all start as fibers */
    ANYGPU_STEP_THREAD, /* run the thread `fiber`; with `direct`, perhaps in the launch's later blocks too */
};

/* The CPU has the vector instructions that objects carry extra code for: AVX2 on x86-64. */
#define ANYGPU_WORK_WIDE_VECTORS 1u
#define ANYGPU_WORK_COOPERATIVE 2u

/* A variable in these bytes of the object, which are a window of abi.h, has the address `shift` further on
 * for the running device. That is the address which the host is given. Both show the same bytes. */
struct anygpu_window_shift {
    uintptr_t begin, size, shift;
};

/* One thread's loops that may be waiting. */
struct anygpu_waits {
    uint32_t depth; /* how many it is inside */
    uint32_t count; /* how many it has begun */
};

/* The accesses that one instruction of the checked build may make without calling the library. An access's
 * key is its address plus its thread's rank shifted left by ANYGPU_KEY_RANK_SHIFT. */
struct anygpu_shortcut {
    const void *code; /* the instruction. Another OS thread may clear this, and read `next`. */
    /* The access with the key `next`, unless that is `end`. The kernel adds `step` to `next`, and then
     * calls the library after all if `code` has been cleared meanwhile. */
    uint64_t next, step, end;
    /* An aligned load from less than `limit` above `base`. The kernel appends its key plus `tag` to the log.
     */
    uintptr_t base, limit;
    uint64_t tag;
    uint64_t reserved;
};

#define ANYGPU_KEY_RANK_SHIFT 52
#define ANYGPU_SHORTCUT_COUNT 256u
#define ANYGPU_SHORTCUT_INDEX(code) ((uintptr_t)(code) / 8 % ANYGPU_SHORTCUT_COUNT)

struct anygpu_shortcuts {
    struct anygpu_shortcut by_code[ANYGPU_SHORTCUT_COUNT];
    uint64_t *log, *log_end; /* the log's unused part */
    uintptr_t storing;       /* a store puts its address here before it advances `next` */
    /* A load takes no shortcut if any aligned 8 bytes of it are less than `pointer_span` above
     * `lowest_pointer`. */
    uintptr_t lowest_pointer, pointer_span;
};

/* A place in the source. Compilers copy calls, so two barriers cannot be told apart by their addresses. */
struct anygpu_site {
    const char *file; /* NULL in the fast build */
    uintptr_t line;
};

/* The argument of a kernel's entry. An OS thread has one, and runs one block at a time. */
struct anygpu_work {
    const struct anygpu_table *table;
    const void *arguments;
    /* These two are valid on entry and when a function of the table returns. */
    struct anygpu_fiber *fiber;  /* the running thread, or NULL while the block runs as a loop */
    struct anygpu_fiber *direct; /* the same if a kernel may switch stacks by itself, or else NULL */
    uint32_t step;               /* enum anygpu_step */
    uint32_t flags;              /* ANYGPU_WORK_* */
    struct anygpu_xyz grid_dim, block_dim, block_index;
    struct anygpu_xyz cluster_dim; /* all 1 in a launch without clusters */
    const void *code;              /* a kernel may say here from where it calls the table */

    /* The checked build only. It reports every access but those to its indices and to the quiet range, which
     * is the running thread's stack, or everything if nobody observes. */
    uint32_t rank; /* of the running thread: a loop keeps it up to date */
    uint32_t reserved;
    uintptr_t quiet_begin, quiet_size;
    void *observer;
    void (*load)(void *observer, const void *address, size_t size, const void *code, uint32_t rank);
    void (*store)(void *observer, const void *address, size_t size, const void *code, uint32_t rank);

    /* From format 2 on. What a kernel adds to the place that its object gives a variable. */
    uintptr_t shared_shift; /* of a __shared__ variable, to find it in this block's memory */
    struct anygpu_window_shift windows[2];
    struct anygpu_waits *waits;         /* by rank; the checked build keeps them up to date */
    uintptr_t shared_base;              /* the start of this block's shared memory */
    struct anygpu_shortcuts *shortcuts; /* NULL if nobody observes */

    /* The checked build may switch to the next thread by itself: at the barrier that has this site, with
     * `meets_directly` at a collective of the whole warp, and with `retires_directly` when a thread returns.
     * In the last two cases, the warp's last lane must call the library all the same. Afterwards the thread
     * restores `fiber`, `rank` and `quiet_begin`. */
    struct anygpu_site barrier_site;
    uint64_t meets_directly, retires_directly;
};

/* The outcome of a warp collective. It stays valid until the thread next waits. The members resume from the
 * lowest lane up, and each may change its own word for the later ones to read. */
struct anygpu_collective_result {
    const uint64_t *values; /* by lane; only those of members mean anything */
    uint64_t members;
};

/* The kind of a warp collective. These names are part of the released format. */
enum anygpu_meet_kind {
    ANYGPU_MEET_EXCHANGE, /* a shuffle, vote, match or reduction */
    ANYGPU_MEET_SYNC,     /* __syncwarp: orders memory */
    ANYGPU_MEET_ACTIVE    /* __activemask: groups lanes by value, the lowest first */
};

enum anygpu_group_step {
    ANYGPU_GROUP_GRID_SYNC,
    ANYGPU_GROUP_CLUSTER_ARRIVE,
    ANYGPU_GROUP_CLUSTER_WAIT,
    ANYGPU_GROUP_TRIGGER,        /* lets a dependent launch start */
    ANYGPU_GROUP_DEPENDENCY_WAIT /* waits for the launch that this one depends on */
};

enum anygpu_scope {
    ANYGPU_SCOPE_BLOCK,
    ANYGPU_SCOPE_DEVICE,
    ANYGPU_SCOPE_SYSTEM,
    ANYGPU_SCOPE_MULTICAST, /* a device fence that also orders accesses to a team and its replicas */
    ANYGPU_SCOPE_CLUSTER    /* from format 2 on */
};

enum anygpu_trap {
    ANYGPU_TRAP_PLAIN,
    ANYGPU_TRAP_ASSERT,
    ANYGPU_TRAP_ADDRESS, /* this and the next are from format 2 on */
    ANYGPU_TRAP_MISALIGNED
};

/* A signal is a volatile or atomic access: one by which threads may communicate. */
enum anygpu_signal {
    ANYGPU_SIGNAL_VOLATILE_LOAD,
    ANYGPU_SIGNAL_VOLATILE_STORE,
    ANYGPU_SIGNAL_ATOMIC_LOAD,
    ANYGPU_SIGNAL_ATOMIC_STORE,
    ANYGPU_SIGNAL_ATOMIC_UPDATE,
    ANYGPU_SIGNAL_ATOMIC_EXCHANGE, /* an update whose new value does not depend on the old */
    ANYGPU_SIGNAL_VOLATILE_POLL    /* a volatile load within a loop that may be waiting for its value */
};

/* The memory orders of C11, with the numbers that compilers give them. */
enum anygpu_memory_order {
    ANYGPU_MEMORY_ORDER_RELAXED,
    ANYGPU_MEMORY_ORDER_CONSUME,
    ANYGPU_MEMORY_ORDER_ACQUIRE,
    ANYGPU_MEMORY_ORDER_RELEASE,
    ANYGPU_MEMORY_ORDER_ACQ_REL,
    ANYGPU_MEMORY_ORDER_SEQ_CST
};

/* Whom a signal reaches, and what else it orders. A volatile access is relaxed and has system scope. A
 * compare-and-swap gives the order that it has if it stores. */
struct anygpu_ordering {
    enum anygpu_scope scope;
    enum anygpu_memory_order order;
};

enum anygpu_mbarrier_operation {
    ANYGPU_MBARRIER_INIT, /* the operand is the number of arrivals in each phase */
    ANYGPU_MBARRIER_INVALIDATE,
    ANYGPU_MBARRIER_TEST, /* gives 1 if the phase with the operand's parity has completed */
    /* The rest take a count, and give the state before them. Its lowest bit is the phase's parity, and the
     * next 20 are the number of arrivals that are pending. */
    ANYGPU_MBARRIER_ARRIVE,
    ANYGPU_MBARRIER_ARRIVE_NOT_LAST,
    ANYGPU_MBARRIER_ARRIVE_AFTER_COPIES, /* the thread's asynchronous ones; the count may be 0 */
    ANYGPU_MBARRIER_DROP,                /* later phases expect fewer arrivals */
    ANYGPU_MBARRIER_EXPECT_BYTES,
    ANYGPU_MBARRIER_COMPLETE_BYTES
};

struct anygpu_matrix_call; /* see matrix_call.h */

/* Each function acts for the calling thread. It is given that thread's `rank`, because the library cannot see
 * how far a block that runs as a loop has got. */
struct anygpu_table {
    uint32_t version;
    uint32_t reserved;

    /* Waits for the block. Returns how many threads voted. */
    uint32_t (*barrier)(struct anygpu_work *, uint32_t rank, int vote, struct anygpu_site);
    /* Waits for the `count` threads from rank `first` on. */
    void (*partial_barrier)(struct anygpu_work *, uint32_t rank, uint32_t first, uint32_t count);
    struct anygpu_collective_result (*format1_collective)(struct anygpu_work *, uint32_t rank, uint32_t mask,
                                                          uint64_t value, enum anygpu_meet_kind);
    /* The last lane of a whole warp calls this, in a kernel that switches stacks by itself. Returns the fiber
     * to switch to, which may be `self`. */
    struct anygpu_fiber *(*warp_complete)(struct anygpu_work *, struct anygpu_fiber *self);

    /* Synchronises with other blocks or another launch. */
    void (*group)(struct anygpu_work *, uint32_t rank, enum anygpu_group_step);
    /* The address of the same shared variable in another block of the cluster, and the reverse. */
    void *(*map_shared)(struct anygpu_work *, uint32_t rank, const void *address, uint32_t block_rank);
    int (*shared_rank)(struct anygpu_work *, const void *address); /* -1: not shared memory */
    /* Whether the address is in the thread's own stack. */
    int (*is_local)(struct anygpu_work *, uint32_t rank, const void *address);

    /* The thread has looked at `address`, and may be waiting for it to change. */
    void (*poll)(struct anygpu_work *, uint32_t rank, const volatile void *address, size_t size);
    void (*sleep)(struct anygpu_work *, uint32_t rank, uint32_t nanoseconds);
    uint64_t (*clock)(struct anygpu_work *, uint32_t rank); /* nanoseconds; counts as a poll */
    void (*fence)(struct anygpu_work *, uint32_t rank, enum anygpu_scope);
    /* Faults the device, and does not return. */
    void (*trap)(struct anygpu_work *, uint32_t rank, enum anygpu_trap, const char *message);
    /* Translates an address in a multicast team's mapping into that of each replica, and returns their
     * number. Faults on any other address. */
    uint32_t (*replicas)(struct anygpu_work *, uint32_t rank, const void *address, size_t size,
                         void *out[ANYGPU_MAX_REPLICAS]);

    void (*format1_signal)(struct anygpu_work *, const volatile void *address, size_t size,
                           enum anygpu_signal, const void *code);
    /* The checked build calls this after an atomic access. */
    void (*signal_done)(struct anygpu_work *, const volatile void *address, size_t size, int stored);
    /* The checked build calls this before memcpy and its like. `from` is NULL for a fill. */
    void (*copy)(struct anygpu_work *, void *to, const void *from, size_t size, const void *code);

    /* From version 2 on. malloc and free in a kernel. The first returns NULL if the device's heap is full. */
    void *(*heap_allocate)(struct anygpu_work *, size_t size, const void *code);
    void (*heap_free)(struct anygpu_work *, void *address, const void *code);
    /* Waits for the lanes in `mask`, and gives each of them the `value` of all. */
    struct anygpu_collective_result (*collective)(struct anygpu_work *, uint32_t rank, uint64_t mask,
                                                  uint64_t value, enum anygpu_meet_kind);
    /* The checked build calls this before an atomic or volatile access. */
    void (*signal)(struct anygpu_work *, const volatile void *address, size_t size, enum anygpu_signal,
                   struct anygpu_ordering, const void *code);

    /* The rest are for the checked build, and let no other thread run. */
    /* The thread's shuffle with `mask` has read `lane`, which took no part in it. */
    void (*absent_lane)(struct anygpu_work *, uint32_t rank, uint64_t mask, uint32_t lane);
    /* Copies `from_size` bytes, and zeroes the rest of the `size` bytes at `to`. That is done at once, but
     * the checker takes the copy to last until a wait covers it. */
    void (*async_copy)(struct anygpu_work *, void *to, size_t size, const void *from, size_t from_size,
                       const void *code);
    /* Makes a group, which may be empty, of the thread's copies that are in none. */
    void (*async_commit)(struct anygpu_work *);
    /* Waits for all but the newest `pending` of the thread's groups. */
    void (*async_wait)(struct anygpu_work *, size_t pending, const void *code);

    /* For both builds. Ends the thread as if it had returned from the kernel, and does not return. */
    void (*exit)(struct anygpu_work *, uint32_t rank);

    /* Both builds call the next three, and other threads may run meanwhile. */
    /* Arrives at barrier `id`, which is for `count` threads, or for the whole block if that is 0. If the
     * thread `waits`, this returns how many threads voted. */
    uint32_t (*named_barrier)(struct anygpu_work *, uint32_t rank, uint32_t id, uint32_t count, int waits,
                              int vote);
    uint64_t (*mbarrier)(struct anygpu_work *, uint32_t rank, void *address, enum anygpu_mbarrier_operation,
                         uint32_t operand);
    /* Waits for the whole warp, and makes a tensor core's operation with it. That orders no memory. */
    void (*matrix)(struct anygpu_work *, uint32_t rank, const struct anygpu_matrix_call *);
};

#endif
