/* An area is a piece of memory that a running kernel uses, together with its shadow pages. */
#include "backends/mock/check/rules/kernel/area.h"

#include "backends/mock/check/rules/host/guard.h"
#include "backends/mock/check/rules/host/withhold.h"
#include "backends/mock/check/shadow/history.h"

#include <stdlib.h>

enum { LOOK_BACK_CHUNKS = 48, SWEEP_CHUNKS = 32 };

struct area *anygpu__check_area_of(struct launch_state *launch, struct region_record *region) {
    struct area *area = region->areas;
    while (area && area->launch != launch)
        area = area->next_in_region;
    if (area || !(area = anygpu__check_checker_calloc(launch->checker, 1, sizeof *area))) return area;
    area->launch = launch;
    area->region = anygpu__check_region_retain(region);
    area->base = region_begin(region);
    area->size = region->memory.size;
    area->is_given = region->memory.origin == ORIGIN_VARIABLE || region->memory.origin == ORIGIN_REPLICA ||
                     region->stamps || region->heap_bin;
    area->next = launch->areas;
    area->next_in_region = region->areas;
    /* Code that is not instrumented, such as printf(), may be the first to use the memory. */
    if (region->busy_chunks.count) anygpu__check_guard_begin_use(launch->op, region);
    return launch->areas = region->areas = area;
}

struct shadow_request {
    struct area *area;
    size_t index;
    enum shadow_kind kind;
    cell *cells;
};

static bool may_have_unordered_write(const struct area *area, size_t index) {
    const struct access_record *record = area->region->chunks[index].records[MODE_WRITE];
    /* To save the bytes is cheaper than to walk a long list. */
    while (record && !record->index && is_within(record->op, area->launch->op->before))
        record = record->next;
    return record != NULL;
}

/* Before the kernel first writes a chunk, saves its bytes if they will be needed: to withhold the write
 * from the host, or to tell whether it changes what an unordered operation wrote. */
static void save_old_values(const struct area *area, size_t index) {
    if (area->region->released || !(is_host_visible(area->region) || may_have_unordered_write(area, index)))
        return;
    struct shadow_chunk *chunk = &area->chunks[index];
    size_t length = chunk_length(area->size, index);
    chunk->old_values = anygpu__check_checker_calloc(area->launch->checker, 1, length);
    chunk->old_serial = ++area->launch->checker->machine->serial;
    if (chunk->old_values)
        anygpu__check_snapshot(chunk->old_values, (char *)area->base + index * CHUNK_SIZE, length);
}

/* Runs before the kernel first reads a chunk, and again before it first writes it. */
static void prepare_locked(void *data) {
    const struct shadow_request *request = data;
    struct area *area = request->area;
    size_t index = request->index;
    struct shadow_chunk *chunk = &area->chunks[index];
    if (!area->region) return;
    anygpu__check_guard_open_chunk(area->region, index);
    if (!chunk->prepared) {
        if (ARRAY_RESERVE(area->used, 1)) {
            area->used.items[area->used.count++] = index;
        } else {
            area->has_unlisted_chunks = true;
            anygpu__check_checker_give_up(area->launch->checker);
        }
    }
    atomic_store_explicit(&chunk->was_written,
                          area->region->all_written || area->region->chunks[index].all_written,
                          memory_order_relaxed);
    bool may_write =
        request->kind == SHADOW_WRITE || (request->kind == SHADOW_SIGNAL && is_host_visible(area->region));
    if (chunk->prepared == PREPARED_TO_WRITE) return;
    if (may_write) save_old_values(area, index);
    atomic_store_explicit(&chunk->prepared, may_write ? PREPARED_TO_WRITE : PREPARED_TO_READ,
                          memory_order_release);
}

/* True if preparing the chunk changes no protection and saves no bytes, so it is harmless if the kernel never
 * uses it. Another operation's write that ends between now and the kernel's own then counts as made at the
 * same time, and the two are not compared. */
static bool may_prepare_ahead(const struct area *area, size_t index) {
    const struct region_record *region = area->region;
    return !is_host_visible(region) && !region->whole.end && !region->heap_bin &&
           !may_have_unordered_write(area, index);
}

/* A kernel that has used many chunks, and the one before this, is probably sweeping through its memory. To
 * prepare the next ones now spares its workers a queue for the lock. */
static void prepare_sweep(void *data) {
    struct shadow_request *request = data;
    const struct area *area = request->area;
    bool is_sweep =
        area->used.count >= SWEEP_CHUNKS && request->index && area->chunks[request->index - 1].prepared;
    size_t end = is_sweep ? smaller(request->index + SWEEP_CHUNKS, chunk_count(area->size)) : 0;
    do
        prepare_locked(request);
    while (++request->index < end && may_prepare_ahead(area, request->index));
}

void anygpu__check_chunk_prepare(struct area *area, size_t index, enum shadow_kind kind) {
    anygpu__check_locked(area->launch, prepare_sweep, &(struct shadow_request){area, index, kind, NULL});
}

static void make_shadow_page(void *data) {
    struct shadow_request *request = data;
    const struct area *area = request->area;
    prepare_locked(request);
    request->cells =
        anygpu__check_shadow_page_alloc(area->launch->checker, chunk_length(area->size, request->index));
}

static void free_shadow_page(void *data) {
    const struct shadow_request *request = data;
    anygpu__check_shadow_page_free(request->area->launch->checker, request->cells,
                                   chunk_length(request->area->size, request->index));
}

/* Most kernels sweep through their memory. Summarising a shadow page that the sweep has just left, while
 * it is in the cache and in parallel on the workers, spares the kernel's end a pass over it. */
static void look_back(struct shadow_chunk *chunk, enum shadow_kind kind) {
    uint64_t bits[SET_WORDS], all = UINT64_MAX;
    const cell *cells = chunk->pages[kind];
    if (!cells) return;
    bool one_site = anygpu__check_shadow_page_bytes(cells, CHUNK_SIZE, bits);
    for (size_t word = 0; word < SET_WORDS; word++)
        all &= bits[word];
    if (all != UINT64_MAX) return;
    chunk->one_site |= one_site << kind;
    chunk->full |= 1U << kind;
}

cell *anygpu__check_shadow_page_make(struct area *area, size_t chunk, enum shadow_kind kind) {
    cell *_Atomic *at = &area->chunks[chunk].pages[kind], *there = NULL;
    if (area->launch->checker->gave_up) return NULL;
    struct shadow_request request = {.area = area, .index = chunk, .kind = kind};
    anygpu__check_locked(area->launch, make_shadow_page, &request);
    if (!request.cells) return NULL;
    anygpu__check_shadow_page_clear(request.cells, chunk_length(area->size, chunk));
    if (!atomic_compare_exchange_strong(at, &there, request.cells)) {
        anygpu__check_locked(area->launch, free_shadow_page, &request);
        return there;
    }
    /* A summary would not stay true in the heap, where an allocation clears cells. */
    if (area->region && !area->region->heap_bin && kind < SHADOW_LASTING_COUNT && chunk >= LOOK_BACK_CHUNKS)
        look_back(&area->chunks[chunk - LOOK_BACK_CHUNKS], kind);
    return request.cells;
}

void anygpu__check_area_free(struct area *area) {
    struct region_record *region = area->region;
    struct area **link = &region->areas;
    while (*link != area)
        link = &(*link)->next_in_region;
    *link = area->next_in_region;
    if (region->spare_shadow || region->released)
        free(area->chunks);
    else
        region->spare_shadow = area->chunks;
    anygpu__check_region_release(region);
    free(area->used.items);
    free(area);
}

struct report anygpu__check_area_report(const struct area *area, int64_t offset) {
    if (area->region) return (struct report){.region = area->region, .offset = offset};
    return (struct report){.shared_name = area->name,
                           .shared_base = (const void *)area->base,
                           .shared_size = area->size,
                           .offset = offset};
}
