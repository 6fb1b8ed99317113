/* A run stands for the shadow cells of evenly spaced accesses that one instruction makes in one chunk: either
 * one access by each of consecutive threads, or several by one thread. rules/kernel/runs.h says when a
 * kernel's accesses are kept in this form. */
#ifndef ANYGPU_MOCK_CHECK_SHADOW_RUN_H
#define ANYGPU_MOCK_CHECK_SHADOW_RUN_H

#include "backends/mock/check/shadow/cell.h"

struct run {
    uint64_t first_cell;   /* of the first access, without the bits of CELL_WHOLE */
    struct open_run *open; /* set while accesses are being added; `count` is then the most that it may get */
    uint32_t barrier;      /* the time of its block's last barrier */
    uint16_t first, count; /* the offset of the first access, and how many there are */
    int16_t stride;
    uint16_t begin, end; /* no byte that it accesses lies outside these */
    uint8_t size;        /* of each access */
    uint8_t rank_step;   /* 1, or 0 if one thread makes them all */
};

/* A chunk's runs of reads or of writes, in the order in which they began. */
struct run_list {
    uint16_t count, capacity, open_count;
    uint16_t begin, end; /* the bounds of the runs that are not open */
    uint16_t lowest;     /* the latest of those runs that starts at `begin` */
    bool may_have_holes; /* between the bounds */
    bool has_many_sites;
    bool is_in_slab; /* see run_pool.h */
    struct run runs[];
};

static inline size_t run_offset(const struct run *run, size_t index) {
    return (size_t)(run->first + (ptrdiff_t)index * run->stride);
}

static inline uint64_t run_cell(const struct run *run, size_t index) {
    return run->first_cell + ((uint64_t)index * run->rank_step << CELL_RANK_SHIFT);
}

/* `count` is at least 1. */
static inline void run_set_count(struct run *run, size_t count) {
    size_t last = run_offset(run, count - 1);
    run->count = (uint16_t)count;
    run->begin = (uint16_t)smaller(run->first, last);
    run->end = (uint16_t)(larger(run->first, last) + run->size);
}

static inline bool run_has_holes(const struct run *run) {
    return run->count > 1 && (run->stride > run->size || -run->stride > run->size);
}

/* The cell of the run's first access to this byte, or 0 if there is none. */
uint64_t anygpu__check_run_cell_at(const struct run *run, size_t byte);
/* The same for a list without open runs, of which the latest that has the byte answers. */
uint64_t anygpu__check_runs_cell_at(const struct run_list *list, size_t byte);
/* The bytes of a list without open runs. The set may point to `room`. */
struct byte_set anygpu__check_runs_bytes(const struct run_list *list, uint64_t room[SET_WORDS]);

#endif
