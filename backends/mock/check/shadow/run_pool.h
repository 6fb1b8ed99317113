/* The memory for lists of runs.
 *
 * A launch may make a list for each chunk. Its end runs on one core, where a free() for each is slow, and
 * memory that goes back to the system costs the next launch page faults. So the smallest lists lie in slabs,
 * and slabs and larger lists are kept for reuse. These functions do not need the checker's lock. */
#ifndef ANYGPU_MOCK_CHECK_SHADOW_RUN_POOL_H
#define ANYGPU_MOCK_CHECK_SHADOW_RUN_POOL_H

#include "backends/mock/check/shadow/run.h"

enum { FEWEST_RUNS = 8 }; /* that a running kernel's list has room for */

/* One worker's slabs, in one launch. It starts as all zeros. */
struct run_slabs {
    struct run_slab *first;
    size_t left; /* lists in the first */
};

static inline size_t run_list_size(size_t capacity) {
    return sizeof(struct run_list) + capacity * sizeof(struct run);
}

/* Allocates this file's state, which the caller frees. Returns false when out of memory. */
bool anygpu__check_run_pool_init(struct checker *checker);
/* Gives the list more room, or makes an empty one in place of NULL. Returns NULL, and leaves the list as it
 * is, if it is of the largest size or there is no memory. */
struct run_list *anygpu__check_runs_grow(struct checker *checker, struct run_slabs *slabs,
                                         struct run_list *list);
/* The list itself, or a copy that outlasts its slab. Returns NULL when out of memory. */
struct run_list *anygpu__check_runs_keep(struct run_list *list);
/* Accepts NULL. */
void anygpu__check_runs_free(struct checker *checker, struct run_list *list);
void anygpu__check_run_slabs_free(struct checker *checker, struct run_slabs *slabs);
void anygpu__check_run_pool_close(struct checker *checker);

#endif
