/* Runs of evenly spaced accesses. */
#include "backends/mock/check/shadow/run.h"

#include <stdlib.h>
#include <string.h>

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
