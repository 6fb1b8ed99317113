/* What every layer of the checker shares: the lock, the options, the devices, and a pointer to the state
 * of each part.
 *
 * Each runtime has a checker, with its own options and findings. The parts belong to all the checkers of the
 * process together, because the work of one runtime may use the memory of another. So an operation and a
 * region may have different checkers, and either leads to the same parts. Devices have their physical
 * numbers.
 *
 * The one lock protects everything but the shadow memory of running kernels. A function in order/,
 * shadow/, rules/common/ or rules/host/ needs it held unless its comment says otherwise. */
#ifndef ANYGPU_MOCK_CHECK_CORE_CONTEXT_H
#define ANYGPU_MOCK_CHECK_CORE_CONTEXT_H

#include "backends/mock/check/report/finding.h"
#include "src/backend.h"

#include <stdatomic.h>
#include <stddef.h>

struct checker;
struct op;

/* The two events of which a low layer must tell the layers above it. Both come with the lock held. */
struct checker_listeners {
    void (*gave_up)(struct checker *checker); /* all protected memory must be opened */
    void (*op_freed)(struct op *op);          /* the references that it holds must be released */
};

/* What the checkers of all runtimes have in common, besides the parts. */
struct check_machine {
    struct mutex lock;
    uint64_t serial;                    /* a counter that puts API calls and other events in one order */
    struct list open;                   /* the checkers of open runtimes */
    struct list unused;                 /* closed ones with no reference left, which are yet to be freed */
    uint64_t peers[ANYGPU_MAX_DEVICES]; /* those of all open checkers together */
    struct host_filter *host_filter;    /* NULL until the program asks for it */
    struct fault_thread *fault_thread;

    /* The checkers to which a finding has been posted since the lock was taken. */
    struct checker *to_deliver[ANYGPU_MAX_RUNTIMES];
    size_t to_deliver_count;
    pthread_cond_t delivered; /* signalled when a count of deliverers falls */

    /* A runtime with checks off may use the memory of the others, and does not say which. */
    atomic_bool has_unchecked_work;
    atomic_uint unchecked_inline_tasks; /* that are running */
};

extern struct check_machine anygpu__check_machine;

struct checker {
    struct check_machine *machine;
    struct mutex *lock;    /* the machine's */
    struct list_link link; /* in one of the machine's lists */
    /* One while it is open, and one for each operation and region, which others may keep after that. */
    size_t reference_count;
    bool is_closed;
    bool must_deliver;   /* it is in the machine's `to_deliver` */
    unsigned deliverers; /* threads that use its findings without the lock */
    atomic_bool gave_up;
    atomic_bool guards_nothing;         /* it has given up, and has since opened all memory */
    atomic_size_t undo_count;           /* how many undo records its operations have; see withhold.h */
    unsigned limits_told;               /* bit N: the user has been told of limit N */
    uint64_t peers[ANYGPU_MAX_DEVICES]; /* bit N: the device may use the memory of device N */

    /* The rest is constant. */
    const struct checker_listeners *listeners;
    bool (*is_unchecked_memory)(const void *address);
    bool strict;
    bool reports_all; /* a finding may be suppressed, so none can stand for another */
    bool ignored[FINDING_KIND_COUNT];
    int device_count;
    uint64_t capabilities[ANYGPU_MAX_DEVICES];
    struct findings *findings; /* gone once it is closed */

    /* The parts. All from here to the end is copied from one checker to the next. */
    struct order_state *order;
    struct regions_state *regions;
    struct shadow_state *shadow;
    struct run_pool_state *run_pool;
    struct history_state *history;
    struct attach_state *attach;
    struct withhold_state *withhold;
    struct guard_state *guard;
    struct pending_state *pending;
    struct replicas_state *replicas;
};

void anygpu__check_checker_lock(struct checker *checker);
/* Locks, and returns any open checker. If there is none it returns NULL, with nothing locked. */
struct checker *anygpu__check_checker_lock_any(void);
/* Unlocks, and then delivers the findings that were posted under the lock. */
void anygpu__check_checker_unlock(struct checker *checker);
/* Has its findings delivered when the lock is released. The checker must be open. */
void anygpu__check_checker_deliver_later(struct checker *checker);
/* Releases a reference. The checker can still be used for as long as the lock stays held. */
void anygpu__check_checker_release(struct checker *checker);
/* Recomputes the machine's `peers`. */
void anygpu__check_combine_peers(struct check_machine *machine);
/* Whether this thread holds the lock. */
bool anygpu__check_checker_is_inside(void);
/* Stops all checkers for lack of memory, says so once, and makes the run fail. The lock must be held. */
void anygpu__check_checker_give_up(struct checker *checker);
/* As calloc(), but the checker gives up if it fails. The lock must be held. */
void *anygpu__check_checker_calloc(struct checker *checker, size_t count, size_t size);

#endif
