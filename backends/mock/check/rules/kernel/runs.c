/* Records a kernel's plain accesses to global memory as runs. runs.h explains how it works. */
#include "backends/mock/check/rules/kernel/runs.h"

#include "backends/mock/check/rules/kernel/unpack.h"

#include <stdlib.h>

enum {
    WIDEST_STRIDE = 512,
    /* A shorter run costs more than its cells would. Each adds to its instruction's penalty, which is paid
     * off by using cells in a chunk that has many runs. */
    SHORTEST_USEFUL = 4,
    PENALTY = 2,
    MOST_PENALTY = 16
};

#define NEXT_RANK (UINT64_C(1) << ANYGPU_KEY_RANK_SHIFT)

/* ---- Closing ---- */

/* The chunk is locked, and still has runs. */
static void close_in_list(struct open_run *open) {
    struct run_list *list = open->chunk->runs[open->kind];
    struct run *run = &list->runs[open->position];
    run_set_count(run, accesses_made(open));
    run->open = NULL;
    list->open_count--;
    bool is_first = !list->end;
    list->may_have_holes |=
        run_has_holes(run) || (!is_first && (run->end < list->begin || run->begin > list->end));
    if (is_first || run->begin < list->begin ||
        (run->begin == list->begin && open->position > list->lowest)) {
        list->begin = run->begin;
        list->lowest = open->position;
    }
    if (run->end > list->end) list->end = run->end;
}

static void forget(struct block_state *block, struct open_run *open) {
    struct open_run *last = block->open[--block->open_count];
    block->open[last->place = open->place] = last;
    open->made = (uint16_t)accesses_made(open);
    open->penalty =
        open->made < SHORTEST_USEFUL ? (uint8_t)smaller(open->penalty + PENALTY, MOST_PENALTY) : 0;
    open->chunk = NULL;
    __atomic_store_n(&open->shortcut->code, NULL, __ATOMIC_RELAXED);
}

static void close_run(struct block_state *block, struct open_run *open) {
    struct shadow_chunk *chunk = open->chunk;
    lock_runs(chunk);
    if (chunk_form(chunk) == FORM_RUNS) close_in_list(open);
    unlock_runs(chunk);
    forget(block, open);
}

void anygpu__check_run_close(struct block_state *block, size_t index) {
    if (block->runs && block->runs[index].chunk) close_run(block, &block->runs[index]);
}

void anygpu__check_runs_close_all(struct block_state *block) {
    while (block->open_count)
        close_run(block, block->open[block->open_count - 1]);
}

/* ---- Whether two runs may race ---- */

/* Whether each run's accesses fit into the gaps of the other's. */
static bool interleave(const struct run *a, const struct run *b) {
    int spacing = abs(a->stride);
    if (!spacing || spacing != abs(b->stride)) return false;
    int shift = ((b->first - a->first) % spacing + spacing) % spacing;
    return shift >= a->size && shift + b->size <= spacing;
}

/* Whether every byte that both runs access is accessed by one thread in both. */
static bool share_threads(const struct block_state *block, const struct run *a, const struct run *b) {
    if (!is_same_block(block, b->first_cell)) return false;
    int a_rank = (int)cell_rank(a->first_cell), b_rank = (int)cell_rank(b->first_cell);
    if ((!a->rank_step || a->count == 1) && (!b->rank_step || b->count == 1)) return a_rank == b_rank;
    if (!a->rank_step || !b->rank_step || a->stride != b->stride) return false;
    /* Each thread's two accesses must together span no more than a stride. */
    int shift = b->first - a->first - (b_rank - a_rank) * a->stride;
    int begin = shift < 0 ? shift : 0, end = shift + b->size > a->size ? shift + b->size : a->size;
    return end - begin <= abs(a->stride);
}

static inline bool overlap(const struct run *a, const struct run *b) {
    return a->begin < b->end && b->begin < a->end;
}

/* Shortens a new run until it cannot race with an overlapping one. Returns false if nothing is left. */
static bool keep_clear_of(struct block_state *block, struct run *run, const struct run *other) {
    if (share_threads(block, run, other) || is_before_barrier(block, other->first_cell) ||
        interleave(run, other))
        return true;
    if (other->open && other->open->block == block) {
        struct open_run *open = other->open;
        close_in_list(open);
        forget(block, open);
        if (!overlap(run, other)) return true;
    }
    int room = run->stride > 0 ? other->begin - (run->first + run->size) : run->first - other->end;
    if (room < 0) return false;
    run_set_count(run, (size_t)(room / abs(run->stride)) + 1);
    return true;
}

static inline bool keep_clear(struct block_state *block, struct run *run, const struct run_list *list) {
    if (!list) return true;
    /* The open runs are among the latest, and are mostly all that needs a look. */
    size_t left = run->begin < list->end && list->begin < run->end ? SIZE_MAX : list->open_count;
    for (const struct run *other = list->runs + list->count; left && other-- != list->runs;) {
        left -= other->open != NULL;
        if (overlap(run, other) && !keep_clear_of(block, run, other)) return false;
    }
    return true;
}

/* ---- Opening ---- */

/* Guesses the step from this access's key to the next. The last guess stands unless it failed at once. */
static void guess_step(struct open_run *open, const void *code, uint64_t key, size_t size, bool is_store) {
    bool is_known = open->code == code;
    if (!is_known) {
        open->code = code;
        open->run.stride = (int16_t)size;
        open->run.rank_step = 1;
    }
    if (!is_known || open->made > 1) return;
    uint64_t step = key - open->first_key, rank_step = (step + NEXT_RANK / 2) / NEXT_RANK;
    int64_t stride = (int64_t)(step - rank_step * NEXT_RANK);
    if (rank_step > 1 || stride < -WIDEST_STRIDE || stride > WIDEST_STRIDE) return;
    if (!stride && (is_store || !rank_step)) return;
    open->run.stride = (int16_t)stride;
    open->run.rank_step = (uint8_t)rank_step;
}

/* The rows of a block mostly lie apart in memory, with other blocks in between. A claim on their bytes would
 * have the chunk unpacked, so a run ends with its row unless it continues the last one. */
static size_t threads_to_claim(const struct block_state *block, uint32_t rank, bool continues) {
    uint32_t width = block->launch->op->block.x;
    return continues ? block->view->thread_count - rank : width - rank % width;
}

/* As many accesses as the chunk has room for, by at most this many threads. */
static size_t most_accesses(const struct run *run, uint32_t length, size_t threads) {
    if (!run->stride) return threads;
    uint32_t room = run->stride > 0 ? length - run->size - run->first : run->first;
    return smaller(room / (uint32_t)abs(run->stride) + 1, threads);
}

/* The runs that fit the smallest list are cheaper than a shadow page, however short they are. */
static bool has_many_runs(struct shadow_chunk *chunk, enum shadow_kind kind) {
    if (!atomic_load_explicit(&chunk->runs[kind], memory_order_relaxed)) return false;
    lock_runs(chunk);
    const struct run_list *list = chunk->runs[kind];
    bool has_many = list && list->count >= FEWEST_RUNS;
    unlock_runs(chunk);
    return has_many;
}

/* Makes room for one more run. Returns NULL if there is none. */
static struct run_list *grow(struct block_state *block, struct run_list *_Atomic *at) {
    struct run_list *list = atomic_load_explicit(at, memory_order_relaxed);
    if (list && list->count < list->capacity) return list;
    struct run_list *grown = anygpu__check_runs_grow(block->launch->checker, &block->run_slabs, list);
    if (grown) atomic_store_explicit(at, grown, memory_order_release);
    return grown;
}

/* Adds the run to its chunk, which is locked, and sets up its shortcut. */
static bool admit(struct block_state *block, struct open_run *open, struct shadow_chunk *chunk) {
    struct run *run = &open->run;
    /* Unpacking can tell which of two reads comes first only where barriers alone decide it. */
    bool minds_reads = open->kind == SHADOW_WRITE || block->order.is_fine;
    if (chunk_form(chunk) != FORM_RUNS || !keep_clear(block, run, chunk->runs[SHADOW_WRITE]) ||
        (minds_reads && !keep_clear(block, run, chunk->runs[SHADOW_READ])))
        return false;
    struct run_list *list = grow(block, &chunk->runs[open->kind]);
    if (!list) return false;
    open->chunk = chunk;
    open->position = list->count++;
    list->runs[open->position] = *run;
    list->open_count++;
    list->has_many_sites |= cell_site(run->first_cell) != cell_site(list->runs[0].first_cell);

    struct anygpu_shortcut *shortcut = open->shortcut;
    shortcut->step = run->rank_step * NEXT_RANK + (uint64_t)run->stride;
    shortcut->end = open->first_key + run->count * shortcut->step;
    shortcut->limit = 0;
    __atomic_store_n(&shortcut->next, open->first_key + shortcut->step, __ATOMIC_RELEASE);
    __atomic_store_n(&shortcut->code, open->code, __ATOMIC_RELAXED);
    block->open[open->place = (uint16_t)block->open_count++] = open;
    return true;
}

/* What the kernel's hook does, for an access that has come to the library all the same: it is in a called
 * function or an object of format 1, or it loads what may be a pointer. */
static bool follow(struct anygpu_shortcut *shortcut, const void *code, uint64_t key) {
    if (__atomic_load_n(&shortcut->code, __ATOMIC_RELAXED) != code || key != shortcut->next ||
        key == shortcut->end)
        return false;
    __atomic_store_n(&shortcut->next, key + shortcut->step, __ATOMIC_RELEASE);
    atomic_signal_fence(memory_order_seq_cst);
    return __atomic_load_n(&shortcut->code, __ATOMIC_RELAXED) != NULL;
}

bool anygpu__check_run_add(struct block_state *block, const struct site_cache_entry *cached,
                           uintptr_t address, size_t size, uint32_t rank, enum shadow_kind kind) {
    size_t index = ANYGPU_SHORTCUT_INDEX(cached->code), offset = address - cached->base;
    uint64_t key = address + rank * NEXT_RANK;
    if (follow(&block->shortcuts.by_code[index], cached->code, key)) return true;
    /* The hook would compare loaded bytes that Valgrind may hold to be undefined. */
    if (block->on_valgrind && kind == SHADOW_READ && size >= sizeof(uintptr_t)) return false;
    if (!block->runs && !(block->runs = calloc(ANYGPU_SHORTCUT_COUNT, sizeof *block->runs))) return false;

    struct open_run *open = &block->runs[index];
    if (open->chunk) close_run(block, open);
    struct shadow_chunk *chunk = &cached->chunks[offset / CHUNK_SIZE];
    if (open->penalty >= MOST_PENALTY && has_many_runs(chunk, kind)) {
        open->penalty--;
        return false;
    }
    prepare_chunk(cached->area, offset / CHUNK_SIZE, kind);
    if (kind == SHADOW_READ && !atomic_load_explicit(&chunk->was_written, memory_order_relaxed)) return false;

    guess_step(open, cached->code, key, size, kind == SHADOW_WRITE);
    open->block = block;
    open->shortcut = &block->shortcuts.by_code[index];
    open->kind = (uint8_t)kind;
    open->first_key = key;
    struct run *run = &open->run;
    run->first_cell =
        block->stamp | (uint64_t)rank << CELL_RANK_SHIFT | (cached->site & ~(uint64_t)CELL_WHOLE);
    run->open = open;
    run->barrier = (uint32_t)(block->barrier_gap >> CELL_TIME_SHIFT);
    run->first = offset % CHUNK_SIZE;
    run->size = (uint8_t)size;
    size_t threads = run->rank_step ? threads_to_claim(block, rank, key == open->shortcut->next) : SIZE_MAX;
    run_set_count(run, most_accesses(run, chunk_length(cached->area->size, offset / CHUNK_SIZE), threads));
    lock_runs(chunk);
    bool is_admitted = admit(block, open, chunk);
    unlock_runs(chunk);
    return is_admitted;
}
