/* The memory for lists of runs. run_pool.h explains how it works. */
#include "backends/mock/check/shadow/run_pool.h"

#include "backends/mock/check/core/spin_lock.h"

#include <stdlib.h>
#include <string.h>

/* The largest list is as large as two shadow pages. A slab has the size of that list. */
enum { GROWTH = 4, SIZE_COUNT = 3, MOST_RUNS = FEWEST_RUNS * GROWTH * GROWTH * GROWTH };

struct run_slab {
    struct run_slab *next;
    char lists[];
};

struct run_pool_state {
    atomic_bool is_locked;
    void *spare[SIZE_COUNT]; /* free lists, linked through the first word of each */
};

bool anygpu__check_run_pool_init(struct checker *checker) {
    checker->run_pool = calloc(1, sizeof *checker->run_pool);
    return checker->run_pool != NULL;
}

static void **spare_of(struct run_pool_state *pool, size_t capacity) {
    void **spare = pool->spare;
    for (; capacity < MOST_RUNS; capacity *= GROWTH)
        spare++;
    return spare;
}

static void *take(struct run_pool_state *pool, size_t capacity) {
    void **spare = spare_of(pool, capacity);
    spin_lock(&pool->is_locked);
    void **memory = *spare;
    if (memory) *spare = *memory;
    spin_unlock(&pool->is_locked);
    return memory ? memory : malloc(run_list_size(capacity));
}

static void give_back(struct run_pool_state *pool, void *memory, size_t capacity) {
    void **spare = spare_of(pool, capacity);
    spin_lock(&pool->is_locked);
    *(void **)memory = *spare;
    *spare = memory;
    spin_unlock(&pool->is_locked);
}

static struct run_list *take_from_slab(struct run_pool_state *pool, struct run_slabs *slabs) {
    const size_t size = run_list_size(FEWEST_RUNS),
                 count = (run_list_size(MOST_RUNS) - sizeof(struct run_slab)) / size;
    if (!slabs->left) {
        struct run_slab *slab = take(pool, MOST_RUNS);
        if (!slab) return NULL;
        slab->next = slabs->first;
        *slabs = (struct run_slabs){slab, count};
    }
    struct run_list *list = (void *)&slabs->first->lists[(count - slabs->left--) * size];
    *list = (struct run_list){.capacity = FEWEST_RUNS, .is_in_slab = true};
    return list;
}

/* `to` may be NULL. */
static struct run_list *copy(struct run_list *to, size_t capacity, const struct run_list *from) {
    if (!to) return NULL;
    memcpy(to, from, run_list_size(from->count));
    to->capacity = (uint16_t)capacity;
    to->is_in_slab = false;
    return to;
}

struct run_list *anygpu__check_runs_grow(struct checker *checker, struct run_slabs *slabs,
                                         struct run_list *list) {
    if (!list) return take_from_slab(checker->run_pool, slabs);
    size_t capacity = GROWTH * (size_t)list->capacity;
    struct run_list *grown =
        capacity <= MOST_RUNS ? copy(take(checker->run_pool, capacity), capacity, list) : NULL;
    if (grown) anygpu__check_runs_free(checker, list);
    return grown;
}

struct run_list *anygpu__check_runs_keep(struct run_list *list) {
    return list->is_in_slab ? copy(malloc(run_list_size(list->count)), list->count, list) : list;
}

void anygpu__check_runs_free(struct checker *checker, struct run_list *list) {
    if (!list || list->is_in_slab) return;
    if (list->capacity > FEWEST_RUNS)
        give_back(checker->run_pool, list, list->capacity);
    else
        free(list);
}

void anygpu__check_run_slabs_free(struct checker *checker, struct run_slabs *slabs) {
    for (struct run_slab *slab = slabs->first, *next; slab; slab = next) {
        next = slab->next;
        give_back(checker->run_pool, slab, MOST_RUNS);
    }
}

void anygpu__check_run_pool_close(struct checker *checker) {
    for (int size = 0; size < SIZE_COUNT; size++)
        for (void **memory = checker->run_pool->spare[size], **next; memory; memory = next) {
            next = *memory;
            free(memory);
        }
}
