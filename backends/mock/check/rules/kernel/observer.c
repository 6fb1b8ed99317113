/* The callbacks through which the executor reports on a kernel. */
#include "backends/mock/check/rules/kernel/observer.h"

#include "backends/mock/check/rules/kernel/access.h"
#include "backends/mock/check/rules/kernel/area.h"
#include "backends/mock/check/rules/kernel/async_copy.h"
#include "backends/mock/check/rules/kernel/block.h"
#include "backends/mock/check/rules/kernel/conflict.h"
#include "backends/mock/check/rules/kernel/heap.h"
#include "backends/mock/check/rules/kernel/race_report.h"
#include "backends/mock/check/rules/kernel/read_log.h"
#include "backends/mock/check/rules/kernel/release.h"
#include "backends/mock/check/rules/kernel/runs.h"
#include "backends/mock/check/rules/kernel/signal.h"
#include "backends/mock/check/rules/kernel/sync.h"
#include "backends/mock/check/rules/kernel/sync_objects.h"
#include "backends/mock/common/valgrind.h"

#include <stdlib.h>
#include <string.h>

static void on_fault(void *data, const struct exec_fault *fault) {
    static const struct {
        const char *action;
        enum finding_kind kind;
    } findings[EXEC_FAULT_CANCELLED + 1] = {
        [EXEC_FAULT_DIVERGENT_BARRIER] = {"barrier", FOUND_DIVERGENT_BARRIER},
        [EXEC_FAULT_BAD_MASK] = {"warp function", FOUND_BAD_MASK},
        [EXEC_FAULT_MASK_DEADLOCK] = {"warp function", FOUND_BAD_MASK},
        [EXEC_FAULT_DIVERGENT_MATRIX] = {"matrix operation", FOUND_DIVERGENT_MATRIX},
        [EXEC_FAULT_MISALIGNED_MATRIX] = {"matrix operation", FOUND_MISALIGNED_MATRIX},
        [EXEC_FAULT_BARRIER_MISUSE] = {"barrier", FOUND_BARRIER_MISUSE},
        [EXEC_FAULT_ADDRESS] = {"access", FOUND_WILD_ACCESS},
        [EXEC_FAULT_MISALIGNED] = {"access", FOUND_MISALIGNED},
        [EXEC_FAULT_NOT_COOPERATIVE] = {"grid sync", FOUND_NOT_COOPERATIVE},
        [EXEC_FAULT_DEADLOCK] = {"wait", FOUND_KERNEL_DEADLOCK},
    };
    struct block_state *block = data;
    anygpu__check_race_report_held(block);
    const char *action = findings[fault->kind].action;
    if (!action || !anygpu__check_block_is_new(block, fault->code, fault->other_code)) return;
    struct report report = {.kind = findings[fault->kind].kind,
                            .actor = anygpu__check_thread_actor(block, action, fault->code, fault->rank)};
    if (fault->other_code)
        report.other = anygpu__check_thread_actor(block, "wait", fault->other_code, fault->other_rank);
    const char *cause = strstr(fault->text, "): ");
    anygpu__check_block_report(block, &report, "%s", cause ? cause + strlen("): ") : fault->text);
}

static void free_state(struct checker *checker, struct block_state *block) {
    for (struct area *area = block->shared; area < block->shared + block->shared_count; area++) {
        for (size_t index = 0; area->chunks && index < chunk_count(area->size); index++) {
            for (enum shadow_kind kind = 0; kind < SHADOW_COUNT; kind++)
                anygpu__check_shadow_page_free(checker, area->chunks[index].pages[kind],
                                               chunk_length(area->size, index));
            free(area->chunks[index].releases);
        }
        free(area->chunks);
    }
    anygpu__check_async_copies_free(block);
    anygpu__check_log_free(block);
    free(block->runs);
    anygpu__check_run_slabs_free(checker, &block->run_slabs);
    free(block->watched.items);
    free(block->lanes);
    free(block->signals);
    free(block);
}

void anygpu__check_blocks_free(struct launch_state *launch) {
    for (struct block_state *block = launch->states, *next; block; block = next) {
        next = block->next;
        free_state(launch->checker, block);
    }
    anygpu__check_nodes_free(launch);
}

static struct block_state *make_state(struct launch_state *launch, uint32_t thread_count) {
    const struct anygpu_abi_code *code = &launch->exec->kernel->code[launch->exec->build];
    size_t area_count = code->shared_count + 1;
    struct block_state *block = calloc(1, sizeof *block + area_count * sizeof(struct area) +
                                              thread_count * sizeof(struct thread_state));
    if (!block) return NULL;
    block->launch = launch;
    block->pool.launch = launch;
    block->on_valgrind = RUNNING_ON_VALGRIND;
    block->shortcuts.lowest_pointer = launch->lowest;
    block->shortcuts.pointer_span = launch->span;
    block->shared = (struct area *)(block + 1);
    block->shared_count = area_count;
    block->threads = (struct thread_state *)(block->shared + area_count);
    for (size_t i = 0; i < area_count; i++) {
        struct area *area = &block->shared[i];
        area->launch = launch;
        area->name = i < code->shared_count ? code->shared[i].name : "extern __shared__";
        area->is_scratch = i < code->shared_count ? i < ANYGPU_SCRATCH_DYNAMIC && code->scratch >> i & 1
                                                  : code->scratch >> ANYGPU_SCRATCH_DYNAMIC;
        area->size = i < code->shared_count ? code->shared[i].size : launch->exec->dynamic_shared;
        if (area->size) area->chunks = calloc(chunk_count(area->size), sizeof(struct shadow_chunk));
        if (area->size && !area->chunks) {
            free_state(launch->checker, block);
            return NULL;
        }
        for (size_t index = 0; index < chunk_count(area->size); index++)
            atomic_init(&area->chunks[index].form, FORM_CELLS);
    }
    return block;
}

/* A worker runs one block at a time, and is known by the address of its shared memory. */
static struct block_state *take_state(struct launch_state *launch, const struct exec_block_view *view) {
    struct block_state *block = launch->states;
    while (block && block->shared_at != view->shared.arrays)
        block = block->next;
    if (block || !(block = make_state(launch, view->thread_count))) return block;

    const struct anygpu_abi_code *code = &launch->exec->kernel->code[launch->exec->build];
    block->shared_at = view->shared.arrays;
    for (size_t i = 0; i < code->shared_count; i++)
        block->shared[i].base = (uintptr_t)view->shared.arrays + code->shared[i].offset;
    block->shared[code->shared_count].base = (uintptr_t)view->shared.dynamic;
    block->next = launch->states;
    while (!atomic_compare_exchange_weak(&launch->states, &block->next, block)) {
    }
    return block;
}

static void give_up(void *checker) {
    anygpu__check_checker_give_up(checker);
}

static void *begin_block(void *data, const struct exec_block_view *view) {
    struct launch_state *launch = data;
    struct block_state *block = take_state(launch, view);
    if (!block) {
        anygpu__check_locked(launch, give_up, launch->checker);
        return NULL;
    }
    block->view = view;
    block->record = launch->records ? &launch->records[view->number] : &block->own_record;
    memset(block->folded, 0, sizeof block->folded);
    if (launch->is_dependent) memset(block->site_cache, 0, sizeof block->site_cache);
    anygpu__check_sync_begin(block);
    anygpu__check_log_end_epoch(block);
    block->record->running = block;
    return block;
}

static struct anygpu_shortcuts *shortcuts_of(void *data) {
    struct block_state *block = data;
    return &block->shortcuts;
}

/* Another block's shared memory is safe to use only while that block cannot have exited. So the access
 * must come before a cluster sync that the other block waits at, or before a signal that it may have read. */
static void check_remote_accesses(struct block_state *block) {
    for (uint32_t rank = 0; rank < block->view->cluster_size; rank++) {
        struct remote_access *remote = &block->remote_accesses[rank];
        if (!remote->report.actor.action || !block->launch->records) continue;
        const struct block_record *peer = remote->peer;
        bool is_signalled = peer->has_acquired && block->record->released > remote->time;
        if (peer->cluster_waits <= remote->cluster_rounds && !is_signalled)
            anygpu__check_block_report(
                block, &remote->report,
                "a %s of the shared memory of the cluster's block %u, which may have exited",
                remote->report.actor.action, rank);
        remote->report.actor.action = NULL;
    }
}

static void report_deferred(struct block_state *block) {
    const struct report *race = &block->warp_race.report, *unwritten = &block->unwritten.report;
    if (race->actor.action && !block->has_raced_in_shared)
        anygpu__check_block_report(block, race, "a %s races with a %s by another lane of the warp",
                                   race->actor.action, race->other.action);
    else if (unwritten->actor.action && !block->has_raced_in_shared)
        anygpu__check_block_report(
            block, unwritten, "a read of %zu bytes of shared memory%s were never written",
            block->unwritten.size, block->unwritten.is_partial ? ", some of which" : " that");
    block->warp_race.report.actor.action = block->unwritten.report.actor.action = NULL;
    block->has_raced_in_shared = false;
}

static void clear_shared(const struct block_state *block) {
    for (struct area *area = block->shared; area < block->shared + block->shared_count; area++) {
        area->written_up_to = 0;
        for (size_t index = 0; index < chunk_count(area->size); index++)
            for (enum shadow_kind kind = 0; kind < SHADOW_COUNT; kind++) {
                cell *cells = area->chunks[index].pages[kind];
                if (cells) anygpu__check_shadow_page_clear(cells, chunk_length(area->size, index));
            }
    }
}

static void end_block(void *data) {
    struct block_state *block = data;
    block->rewrite_count = 0; /* there are some only after a fault, and then the store was not made */
    anygpu__check_signal_abandon(block);
    anygpu__check_log_end_epoch(block);
    close_runs(block);
    anygpu__check_async_copies_forget(block);
    anygpu__check_release_end_block(block);
    block->record->running = NULL;
    note_activity(&block->has_progressed);
    announce_store(block, 0);
    check_remote_accesses(block);
    anygpu__check_settle_reads(block);
    anygpu__check_race_report_held(block);
    report_deferred(block);
    clear_shared(block);
}

/* ---- Synchronisation ---- */

static void on_sync(void *data, enum exec_sync kind, uint32_t first, uint64_t mask) {
    settle_accesses(data);
    announce_store(data, 0);
    if (kind == EXEC_SYNC_BLOCK) {
        anygpu__check_log_end_epoch(data);
        anygpu__check_race_report_held(data);
    } else if (kind != EXEC_SYNC_MATRIX) {
        stop_logging(data);
    }
    switch (kind) {
    case EXEC_SYNC_MATRIX: break;
    case EXEC_SYNC_NAMED_ARRIVE: anygpu__check_named_arrive(data, first, mask); break;
    case EXEC_SYNC_NAMED_OPEN: anygpu__check_named_open(data, first, mask); break;
    default: anygpu__check_sync_collective(data, kind, first, mask);
    }
}

static void on_step(void *data, enum exec_step step, uint32_t rank) {
    settle_accesses(data);
    announce_store(data, 0);
    if (step == EXEC_STEP_PAUSE) return;
    if (step == EXEC_STEP_RETURNED) {
        anygpu__check_log_end_epoch(data);
        anygpu__check_async_copies_check_rest(data);
    }
    stop_logging(data);
    anygpu__check_sync_step(data, step, rank);
}

const struct exec_observer anygpu__check_observer = {
    .block_begin = begin_block,
    .block_end = end_block,
    .shortcuts = shortcuts_of,
    .load = anygpu__check_on_load,
    .store = anygpu__check_on_store,
    .copy = anygpu__check_on_copy,
    .async_copy = anygpu__check_on_async_copy,
    .async_commit = anygpu__check_on_async_commit,
    .async_wait = anygpu__check_on_async_wait,
    .signal = anygpu__check_on_signal,
    .signal_done = anygpu__check_on_signal_done,
    .fence = anygpu__check_on_fence,
    .mbarrier = anygpu__check_on_mbarrier,
    .allocated = anygpu__check_on_allocated,
    .bad_free = anygpu__check_on_bad_free,
    .sync = on_sync,
    .step = on_step,
    .fault = on_fault,
};
