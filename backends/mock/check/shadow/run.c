/* Runs of evenly spaced accesses. */
#include "backends/mock/check/shadow/run.h"

#include <stdlib.h>
#include <string.h>

/* ---- Memory for lists ---- */

enum {
    MOST_RUNS = 512, /* in a list, which is then as large as two shadow pages */
    SLAB_LISTS = 32
};

struct run_slab {
    struct run_slab *next;
    char lists[];
};

static struct run_list *take_from_pool(struct run_pool *pool) {
    if (!pool->left) {
        struct run_slab *slab = malloc(sizeof *slab + SLAB_LISTS * run_list_size(FEWEST_RUNS));
        if (!slab) return NULL;
        slab->next = pool->slabs;
        *pool = (struct run_pool){slab, SLAB_LISTS};
    }
    struct run_list *list =
        (void *)&pool->slabs->lists[(SLAB_LISTS - pool->left--) * run_list_size(FEWEST_RUNS)];
    *list = (struct run_list){.capacity = FEWEST_RUNS, .is_pooled = true};
    return list;
}

static struct run_list *resize(struct run_list *list, size_t capacity) {
    bool is_pooled = list->is_pooled;
    struct run_list *resized = realloc(is_pooled ? NULL : list, run_list_size(capacity));
    if (!resized) return NULL;
    if (is_pooled) memcpy(resized, list, run_list_size(list->count));
    resized->capacity = (uint16_t)capacity;
    resized->is_pooled = false;
    return resized;
}

struct run_list *anygpu__check_runs_grow(struct run_pool *pool, struct run_list *list) {
    if (!list) return take_from_pool(pool);
    return list->capacity < MOST_RUNS ? resize(list, 4 * (size_t)list->capacity) : NULL;
}

struct run_list *anygpu__check_runs_keep(struct run_list *list) {
    return list->is_pooled ? resize(list, list->count) : list;
}

void anygpu__check_runs_free(struct run_list *list) {
    if (list && !list->is_pooled) free(list);
}

void anygpu__check_run_pool_free(struct run_pool *pool) {
    for (struct run_slab *slab = pool->slabs, *next; slab; slab = next) {
        next = slab->next;
        free(slab);
    }
}

/* ---- What runs have accessed ---- */

uint64_t anygpu__check_run_cell_at(const struct run *run, size_t byte) {
    if (byte < run->begin || byte >= run->end) return 0;
    size_t spacing = run->stride ? (size_t)abs(run->stride) : run->size;
    size_t from_lowest = (byte - run->begin) / spacing, start = run->begin + from_lowest * spacing;
    if (byte - start >= run->size) return 0;
    unsigned bytes = bytes_in_word(start, run->size);
    return run_cell(run, run->stride < 0 ? run->count - 1 - from_lowest : from_lowest) | CELL_SOLE |
           bytes << CELL_OWN_SHIFT | bytes;
}

uint64_t anygpu__check_runs_cell_at(const struct run_list *list, size_t byte) {
    uint64_t value = 0;
    for (size_t i = list->count; i-- && !value;)
        if (byte >= list->runs[i].begin) value = anygpu__check_run_cell_at(&list->runs[i], byte);
    return value;
}

/* An access is aligned, so it lies within one word of the set. Each word gets the same pattern, shifted to
 * its first access. */
static void add_spaced(const struct run *run, uint64_t bits[SET_WORDS]) {
    const struct byte_set bounds = {.begin = run->begin, .end = run->end};
    size_t spacing = (size_t)abs(run->stride), step = (63 / spacing + 1) * spacing;
    uint64_t pattern = 0;
    for (size_t at = 0; at < 64; at += spacing)
        pattern |= ((UINT64_C(1) << run->size) - 1) << at;
    for (size_t at = run->begin; at < run->end;) {
        size_t next_word = (at / 64 + 1) * 64;
        bits[at / 64] |= (pattern << at % 64) & set_word(&bounds, at / 64);
        /* Overshoot, and step back to the first access beyond this word. A division would be slower. */
        for (at += step; at - spacing >= next_word;)
            at -= spacing;
    }
}

struct byte_set anygpu__check_runs_bytes(const struct run_list *list, uint64_t room[SET_WORDS]) {
    if (!list->may_have_holes) return (struct byte_set){.begin = list->begin, .end = list->end};
    memset(room, 0, SET_WORDS * sizeof *room);
    for (const struct run *run = list->runs; run < list->runs + list->count; run++) {
        if (run_has_holes(run))
            add_spaced(run, room);
        else
            set_add_to(&(struct byte_set){.begin = run->begin, .end = run->end}, room);
    }
    return set_of_bits(room);
}
