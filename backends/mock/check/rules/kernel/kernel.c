/* The whole interface of the rules inside a kernel: nothing outside this folder includes another of its
 * headers. */
#include "backends/mock/check/rules/kernel/kernel.h"

#include "backends/mock/check/core/size.h"
#include "backends/mock/check/rules/common/mistake.h"
#include "backends/mock/check/rules/common/race.h"
#include "backends/mock/check/rules/host/guard.h"
#include "backends/mock/check/rules/host/knowledge.h"
#include "backends/mock/check/rules/host/pending.h"
#include "backends/mock/check/rules/kernel/address.h"
#include "backends/mock/check/rules/kernel/area.h"
#include "backends/mock/check/rules/kernel/block.h"
#include "backends/mock/check/rules/kernel/launch.h"
#include "backends/mock/check/rules/kernel/multicast.h"
#include "backends/mock/check/rules/kernel/observer.h"
#include "backends/mock/check/rules/kernel/put_off.h"
#include "backends/mock/check/rules/kernel/stray_read.h"
#include "backends/mock/check/rules/kernel/user_blocks.h"
#include "backends/mock/check/rules/kernel/verdict.h"
#include "backends/mock/check/shadow/byte_set.h"
#include "backends/mock/check/shadow/cell.h"
#include "backends/mock/check/shadow/history.h"
#include "backends/mock/check/shadow/region.h"
#include "backends/mock/check/shadow/written.h"

#include <stdlib.h>
#include <string.h>

/* With more, a cell would have too few bits for the time. */
#define MOST_FOLLOWED_BLOCKS (UINT64_C(1) << 24)

/* ---- Beginning ---- */

static struct launch_state *begin(struct op *op, const struct exec_launch *exec) {
    struct checker *checker = op->checker;
    uint64_t blocks = (uint64_t)exec->grid.x * exec->grid.y * exec->grid.z;
    bool follows = blocks <= MOST_FOLLOWED_BLOCKS;
    struct site_table *sites = anygpu__check_site_table(checker, exec->kernel);
    struct launch_state *launch = anygpu__check_checker_calloc(
        checker, 1, sizeof *launch + (follows ? blocks : 0) * sizeof(struct block_record));
    if (!launch || !sites) {
        free(launch);
        return NULL;
    }
    launch->op = op;
    launch->checker = checker;
    launch->exec = exec;
    launch->build = exec->kernel->module->builds[exec->build];
    launch->sites = sites;
    launch->records = follows ? (struct block_record *)(launch + 1) : NULL;
    launch->lowest = checker->regions->lowest;
    launch->span = checker->regions->highest > checker->regions->lowest
                       ? checker->regions->highest - checker->regions->lowest + 1
                       : 0;
    launch->is_dependent = op->later != NULL;
    launch->is_coarse = !follows || exec->kernel->version == 1;
    op->sites = sites;
    op->grid = exec->grid;
    op->block = exec->block;
    op->block_shift = (unsigned)__builtin_clzll(smaller(blocks, MOST_FOLLOWED_BLOCKS));
    if (!follows) anygpu__check_limit_reached(op, LIMIT_BLOCKS);
    return launch;
}

void anygpu__check_kernel_begin(struct op *op, struct exec_launch *launch, const struct variables *variables,
                                translate_fn *translate) {
    ASSERT_HELD(op->checker->lock);
    op->launch = begin(op, launch);
    if (op->launch) {
        op->launch->variables = variables;
        op->launch->translate = translate;
        anygpu__check_note_arguments(op->launch);
        launch->observer = &anygpu__check_observer;
        launch->observer_data = op->launch;
    }
}

/* ---- Order through memory ---- */

/* A page is made before the runs are dropped, so the runs are looked for first. */
static bool has_accessed(const struct shadow_chunk *chunk, enum mode mode) {
    return (mode == MODE_WRITE && chunk->runs[SHADOW_WRITE]) || chunk->pages[mode];
}

/* Orders a kernel that read signals in this chunk after the work that can have sent them. If it only
 * waited for them, that is every writer of the chunk. If it also counted, it is only those that made a
 * fence or set a flag. */
static void acquire_chunk(const struct area *area, size_t index) {
    struct op *op = area->launch->op;
    bool only_waits = area->chunks[index].signals == CHUNK_WATCHED;
    for (enum mode mode = MODE_WRITE; mode <= MODE_SIGNAL; mode++) {
        for (const struct access_record *record = area->region->chunks[index].records[mode]; record;
             record = record->next)
            if (only_waits || record->op->publishes) anygpu__check_op_acquire(op, record->op->after);
        for (const struct area *other = area->region->areas; other; other = other->next_in_region)
            if (other != area && other->chunks && has_accessed(&other->chunks[index], mode) &&
                (only_waits || other->launch->op->publishes))
                anygpu__check_op_acquire(op, other->launch->op->after);
    }
}

static void acquire_all(struct launch_state *launch) {
    if (launch->watches_outside) anygpu__check_op_acquire(launch->op, launch->checker->order->host);
    for (const struct area *area = launch->areas; area; area = area->next)
        for (size_t i = 0; i < area->used.count; i++)
            if (area->chunks[area->used.items[i]].signals) acquire_chunk(area, area->used.items[i]);
    if (launch->signals_outside) anygpu__check_host_learn(launch->checker, launch->op->after);
}

/* ---- Whether a kernel may be waiting ---- */

/* An access that takes a shortcut tells nobody. */
static bool have_runs_grown(struct block_state *block) {
    uint64_t before = block->sampled_runs;
    block->sampled_runs = 0;
    for (size_t i = 0; i < ANYGPU_SHORTCUT_COUNT; i++)
        block->sampled_runs += __atomic_load_n(&block->shortcuts.by_code[i].next, __ATOMIC_RELAXED);
    return block->sampled_runs != before;
}

/* Guesses whether the kernel waits for a change in memory, from what its blocks have done since the last
 * sample. A kernel that waits keeps loading but stores nothing. One that waits for its clock does not
 * load, and one that computes also stores. A loop on a volatile is taken to wait whatever else it does. A
 * loop on an atomic may be finding a maximum, so it is given some time if the host could change the word. */
static bool seems_to_wait(struct launch_state *launch, bool has_spun, uint64_t now, uint64_t interval) {
    const uint64_t patience_ns = UINT64_C(5000000000);
    if (!launch->sampled_at) launch->first_sampled_at = now;
    if (has_spun &&
        (launch->has_polled || (launch->watches_outside && now - launch->first_sampled_at > patience_ns)))
        return true;
    if (launch->sampled_at && now - launch->sampled_at < interval) return false;
    bool has_loaded = false, has_progressed = false, is_first = !launch->sampled_at;
    for (struct block_state *block = launch->states; block; block = block->next) {
        has_loaded |= atomic_exchange(&block->has_loaded, false);
        has_progressed |= atomic_exchange(&block->has_progressed, false);
        has_progressed |= have_runs_grown(block);
    }
    launch->sampled_at = now;
    return !is_first && has_loaded && !has_progressed;
}

bool anygpu__check_kernel_needs_no_host(struct op *op, bool has_spun, uint64_t now, uint64_t interval) {
    ASSERT_HELD(op->checker->lock);
    struct launch_state *launch = op->launch;
    bool needs_none = launch && op->uses_host_memory && !op->overlaps_host && !launch->signals_outside &&
                      !launch->is_dependent && !seems_to_wait(launch, has_spun, now, interval);
    return needs_none;
}

/* ---- Ending ---- */

struct chunk_values {
    const struct shadow_chunk *chunk;
    uintptr_t address;
};

static bool is_same_value(const void *data, const struct op *earlier, size_t byte) {
    const struct chunk_values *values = data;
    const struct shadow_chunk *chunk = values->chunk;
    /* If it ran at the same time, its values are lost. */
    if (!chunk->old_values || earlier->ended_serial > chunk->old_serial) return true;
    return chunk->old_values[byte] == peek(values->address + byte, 1);
}

/* Turns a shadow page or a list of runs into an access record, which is checked against those of other
 * operations. */
static void commit_accesses(struct area *area, size_t index, enum shadow_kind kind, struct run_list *runs) {
    struct shadow_chunk *chunk = &area->chunks[index];
    uint64_t bits[SET_WORDS];
    struct access_record record = {.op = area->launch->op,
                                   .mode = kind < SHADOW_EARLY_READ ? kind : kind - SHADOW_EARLY_READ,
                                   .early = kind >= SHADOW_EARLY_READ,
                                   .length = (uint16_t)chunk_length(area->size, index),
                                   .page = chunk->pages[kind],
                                   .runs = runs};
    if (runs) {
        record.one_site = !runs->has_many_sites;
        record.bytes = anygpu__check_runs_bytes(runs, bits);
    } else if (chunk->full >> kind & 1) {
        record.one_site = chunk->one_site >> kind & 1;
        record.bytes.end = CHUNK_SIZE;
    } else {
        record.one_site = anygpu__check_shadow_page_bytes(record.page, record.length, bits);
        record.bytes = set_of_bits(bits);
    }
    if (!record.bytes.end) {
        anygpu__check_shadow_page_free(area->launch->checker, record.page, record.length);
        return;
    }
    record.first_byte = (uint16_t)record.bytes.begin;
    record.first_cell = runs ? anygpu__check_run_cell_at(&runs->runs[runs->lowest], record.first_byte)
                             : record_cell(&record, record.first_byte);
    if (record.mode != MODE_READ) anygpu__check_mark_set_written(area->region, index, &record.bytes);

    uint64_t overrun[SET_WORDS];
    if (area->held_blocks && anygpu__check_user_blocks_check(area, index, &record, overrun))
        record.overrun = overrun;

    struct chunk_values values = {chunk, area->base + index * CHUNK_SIZE};
    anygpu__check_record_access(area->region, index, &record,
                                record.early ? NULL : &(struct value_comparison){is_same_value, &values});
    if (chunk->old_values && record.mode != MODE_READ && !record.early)
        anygpu__check_guard_chunk_written(area->region, index, record.op, &record.bytes, chunk->old_values,
                                          chunk->old_serial);
}

static int compare_indices(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static void commit_chunk(struct area *area, size_t index) {
    struct shadow_chunk *chunk = &area->chunks[index];
    for (enum shadow_kind kind = SHADOW_READ; kind <= SHADOW_WRITE; kind++)
        if (chunk->runs[kind]) commit_accesses(area, index, kind, chunk->runs[kind]);
    for (enum shadow_kind kind = 0; kind < SHADOW_LASTING_COUNT; kind++)
        if (chunk->pages[kind]) commit_accesses(area, index, kind, NULL);
    for (enum shadow_kind kind = SHADOW_LASTING_COUNT; kind < SHADOW_COUNT; kind++)
        anygpu__check_shadow_page_free(area->launch->checker, chunk->pages[kind],
                                       chunk_length(area->size, index));
    free(chunk->releases);
    free(chunk->old_values);
    memset(chunk, 0, sizeof *chunk);
}

/* The workers have left the chunk's runs in their own caches, and its history is in none. */
static void prefetch_chunk(const struct area *area, size_t index) {
    enum { CACHE_LINE = 64 };
    for (enum mode mode = MODE_READ; mode <= MODE_WRITE; mode++) {
        const char *runs = (const char *)area->chunks[index].runs[mode];
        const char *record = (const char *)area->region->chunks[index].records[mode];
        for (size_t at = 0; runs && at < run_list_size(FEWEST_RUNS); at += CACHE_LINE)
            __builtin_prefetch(runs + at);
        for (size_t at = 0; record && at < sizeof(struct access_record); at += CACHE_LINE)
            __builtin_prefetch(record + at, 1);
    }
}

/* By address, so that a report does not depend on which worker came first. */
static void commit_area(struct area *area) {
    enum { PREFETCH_DISTANCE = 8 };
    if (area->used.count) qsort(area->used.items, area->used.count, sizeof(size_t), compare_indices);
    for (size_t i = 0; i < area->used.count; i++) {
        if (i + PREFETCH_DISTANCE < area->used.count)
            prefetch_chunk(area, area->used.items[i + PREFETCH_DISTANCE]);
        commit_chunk(area, area->used.items[i]);
    }
    for (size_t index = 0; area->has_unlisted_chunks && index < chunk_count(area->size); index++)
        if (area->chunks[index].prepared) commit_chunk(area, index);
}

/* Reports the use of an allocation to which the kernel had no pointer, and then returns true. */
static bool check_given(const struct area *area) {
    if (!area->chunks || area->is_given || area->launch->has_polled_pointer) return false;
    struct report report = anygpu__check_area_report(area, (int64_t)area->first_offset);
    report.kind = FOUND_OOB_INTO_NEIGHBOUR;
    report.actor = area->first_use;
    anygpu__check_report(area->launch->checker, &report,
                         "a %s lands in an allocation to which the kernel was given no pointer",
                         report.actor.action);
    return true;
}

void anygpu__check_kernel_finish(struct op *op) {
    ASSERT_HELD(op->checker->lock);
    struct launch_state *launch = op->launch;
    acquire_all(launch);
    for (struct area *area = launch->areas; area; area = area->next)
        anygpu__check_verdict_finish(area);
    bool is_explained = launch->has_raced;
    for (struct area *area = launch->areas; area; area = area->next) {
        if (op->checker->reports_all) op->raced_with = 0;
        bool is_stray = check_given(area);
        is_explained |= is_stray;
        commit_area(area);
        if (is_stray || op->raced_with)
            anygpu__check_put_off_explain(launch, &(struct report){.region = area->region});
    }
    anygpu__check_put_off_finish(launch);
    const struct deferred_report *unwritten = &launch->unwritten;
    if (unwritten->report.actor.action && !unwritten->is_overrun && !is_explained && !op->raced_with)
        anygpu__check_report(op->checker, &unwritten->report, "a read of %zu bytes%s were never written",
                             unwritten->size, unwritten->is_partial ? ", some of which" : " that");

    while (launch->areas) {
        struct area *area = launch->areas;
        launch->areas = area->next;
        anygpu__check_user_blocks_free(area->held_blocks);
        anygpu__check_area_free(area);
    }
    anygpu__check_blocks_free(launch);
    anygpu__check_stray_reads_free(launch);
    free(launch);
    op->launch = NULL;
}

bool anygpu__check_kernel_rules_init(struct checker *checker) {
    return anygpu__check_replicas_init(checker);
}
