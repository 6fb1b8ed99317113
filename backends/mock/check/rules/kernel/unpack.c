/* Turns a chunk's runs into cells. unpack.h explains how it works. */
#include "backends/mock/check/rules/kernel/unpack.h"

#include "src/base/time.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct unpacking {
    const struct block_state *block; /* any of the launch */
    struct area *area;
    size_t index; /* of the chunk */
    const struct run *run;
};

/* Whether the cell holds a read of all these bytes that the run's read `self` does not follow. */
static bool must_keep(const struct unpacking *at, uint64_t value, uint64_t self, unsigned bytes) {
    unsigned shift = at->block->launch->op->block_shift;
    bool is_before_barrier = value - (self >> shift << shift) < (uint64_t)at->run->barrier << CELL_TIME_SHIFT;
    return (cell_own(value) & bytes) == bytes && !is_before_barrier &&
           (value ^ self) & at->block->thread_mask;
}

/* Threads take turns by rank, while runs are unpacked one after another. So of two threads that share a word
 * at one time, the cell is left to the higher. */
static void put(const struct unpacking *at, cell *to, uint64_t self, unsigned bytes) {
    uint64_t old = cell_get(to);
    bool stays =
        bytes != CELL_TOUCHED && !((old ^ self) >> CELL_TIME_SHIFT) && cell_rank(old) > cell_rank(self);
    atomic_store_explicit(to, stays ? old | bytes : next_cell(at->block, old, self, bytes),
                          memory_order_relaxed);
}

static void put_read(const struct unpacking *at, cell *reads, size_t word, uint64_t self, unsigned bytes) {
    uint64_t first = cell_get(&reads[word]);
    if (!must_keep(at, first, self, bytes)) {
        put(at, &reads[word], self, bytes);
        return;
    }
    cell *others = shadow_page_of(at->area, at->index, SHADOW_OTHER_READ);
    uint64_t other = others ? cell_get(&others[word]) : 0;
    if (others && (is_farther(at->block, first, self, other) || !must_keep(at, other, self, bytes)))
        put(at, &others[word], self, bytes);
}

static void put_run(const struct unpacking *at, enum shadow_kind kind) {
    const struct run *run = at->run;
    cell *cells = shadow_page_of(at->area, at->index, kind);
    for (size_t i = 0; cells && i < run->count; i++) {
        size_t offset = run_offset(run, i);
        unsigned bytes = bytes_in_word(offset, run->size);
        for (size_t word = offset / WORD_SIZE; word * WORD_SIZE < offset + run->size; word++) {
            if (kind == SHADOW_READ)
                put_read(at, cells, word, run_cell(run, i), bytes);
            else
                put(at, &cells[word], run_cell(run, i), bytes);
        }
    }
}

/* Returns whether any of the list's open runs is another worker's. */
static bool take_shortcuts_away(const struct block_state *block, const struct run_list *list) {
    bool has_others = false;
    for (size_t i = 0; list && list->open_count && i < list->count; i++) {
        const struct open_run *open = list->runs[i].open;
        if (!open) continue;
        __atomic_store_n(&open->shortcut->code, NULL, __ATOMIC_SEQ_CST);
        has_others |= open->block != block;
    }
    return has_others;
}

static void end_open_runs(struct run_list *list) {
    for (size_t i = 0; list && list->open_count && i < list->count; i++) {
        struct run *run = &list->runs[i];
        if (run->open) run_set_count(run, accesses_made(run->open));
        run->open = NULL;
    }
}

/* Ends the open runs of a locked chunk where they have got to. The hooks make no fence, so this makes one for
 * them. Where the system refuses that, a nap is far longer than a CPU holds back a store. */
static void revoke_runs(const struct block_state *block, struct shadow_chunk *chunk) {
    bool has_others = take_shortcuts_away(block, chunk->runs[SHADOW_READ]);
    has_others |= take_shortcuts_away(block, chunk->runs[SHADOW_WRITE]);
    if (has_others && syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) != 0)
        nanosleep(&(struct timespec){.tv_nsec = (long)(100 * MICROSECOND)}, NULL);
    end_open_runs(chunk->runs[SHADOW_READ]);
    end_open_runs(chunk->runs[SHADOW_WRITE]);
}

static void await_cells(const struct shadow_chunk *chunk) {
    for (unsigned spins = 0; chunk_form(chunk) != FORM_CELLS; spins++)
        wait_a_little(spins);
}

/* Making a shadow page takes the checker's lock, so the chunk is not locked meanwhile. */
void anygpu__check_unpack(struct block_state *block, struct area *area, size_t index) {
    struct shadow_chunk *chunk = &area->chunks[index];
    lock_runs(chunk);
    bool is_first = chunk_form(chunk) == FORM_RUNS;
    if (is_first) {
        atomic_store_explicit(&chunk->form, FORM_UNPACKING, memory_order_relaxed);
        revoke_runs(block, chunk);
    }
    unlock_runs(chunk);
    if (!is_first) {
        await_cells(chunk);
        return;
    }
    for (enum shadow_kind kind = SHADOW_READ; kind <= SHADOW_WRITE; kind++) {
        struct run_list *list = chunk->runs[kind];
        if (!list) continue;
        for (const struct run *run = list->runs; run < list->runs + list->count; run++)
            put_run(&(struct unpacking){block, area, index, run}, kind);
        lock_runs(chunk);
        chunk->runs[kind] = NULL;
        unlock_runs(chunk);
        anygpu__check_runs_free(block->launch->checker, list);
    }
    atomic_store_explicit(&chunk->form, FORM_CELLS, memory_order_release);
}

bool anygpu__check_runs_have_written(struct shadow_chunk *chunk, size_t byte) {
    if (!chunk->runs[SHADOW_WRITE]) return false;
    bool has_written = false;
    lock_runs(chunk);
    const struct run_list *list = chunk->runs[SHADOW_WRITE];
    for (size_t i = 0; list && i < list->count && !has_written; i++) {
        struct run run = list->runs[i];
        if (run.open) run_set_count(&run, accesses_made(run.open));
        has_written = anygpu__check_run_cell_at(&run, byte) != 0;
    }
    unlock_runs(chunk);
    return has_written;
}
