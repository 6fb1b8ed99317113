/* The life of a block, seen from the worker's own stack: begin it, let its threads run until none can,
 * work out which may go on, and repeat until all have returned. */
#include "backends/mock/exec/runner.h"

#include "backends/mock/common/random.h"
#include "backends/mock/exec/collective.h"
#include "backends/mock/exec/fault.h"
#include "backends/mock/exec/format1.h"
#include "backends/mock/exec/named_barrier.h"
#include "backends/mock/exec/table.h"
#include "backends/mock/exec/wait.h"
#include "backends/mock/exec/warp.h"

#include <string.h>

static uint32_t machine_flags(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") ? ANYGPU_WORK_WIDE_VECTORS : 0;
#else
    return 0;
#endif
}

static bool place_shared_memory(struct exec_block *block) {
    const struct anygpu_abi_build *build = block->launch->kernel->module->builds[block->launch->build];
    build->locate_shared(&block->view.shared);
    if (!anygpu__exec_shared_reserve(&block->shared_buffer, build, &block->view.shared)) return false;
    block->fibers.work.shared_shift = (uintptr_t)block->view.shared.arrays - (uintptr_t)build->shared.begin;
    block->fibers.work.shared_base = (uintptr_t)block->view.shared.arrays;
    return true;
}

void anygpu__exec_blocks_prepare(struct exec_block *block) {
    const struct exec_launch *launch = block->launch;
    block->fibers.work = (struct anygpu_work){
        .table = &anygpu__exec_table,
        .arguments = launch->arguments,
        .step = ANYGPU_STEP_LOOP,
        .flags = machine_flags() | (launch->cooperative ? ANYGPU_WORK_COOPERATIVE : 0),
        .grid_dim = launch->grid,
        .block_dim = launch->block,
        .cluster_dim = launch->cluster,
        .quiet_size = UINTPTR_MAX,
        .windows = {launch->windows[0], launch->windows[1]},
        .waits = block->waits,
        .load = launch->observer ? launch->observer->load : NULL,
        .store = launch->observer ? launch->observer->store : NULL,
    };
    block->fibers.entry = launch->kernel->code[launch->build].entry;
    block->fibers.retire = anygpu__exec_retire;
    block->only_peer = &block->view;
    block->view = (struct exec_block_view){
        .cluster_size = block->worker->run->cluster_size,
        .thread_count = launch->block.x * launch->block.y * launch->block.z,
        .peers = &block->only_peer,
        .waits = block->waits,
    };
    block->warp_count = (block->view.thread_count + ANYGPU_WARP_LANES - 1) / ANYGPU_WARP_LANES;
    block->is_instrumented = launch->build == ANYGPU_BUILD_CHECKED;
    block->has_frames =
        launch->observer && launch->build == ANYGPU_BUILD_CHECKED && launch->kernel->version > 1;
    block->fibers.has_fibers = false;
    block->fibers.loop_fiber = NULL;
    block->fibers.has_plain_switch = anygpu__exec_fibers_have_plain_switch();
    block->fibers.may_switch_directly =
        launch->build == ANYGPU_BUILD_FAST && !launch->observer && block->fibers.has_plain_switch;
    block->has_shared_memory = anygpu__exec_format1_prepare(block) || place_shared_memory(block);
    anygpu__exec_fiber_reset(&block->fibers, 0);
    block->has_random_warps = false;
    if (!launch->is_random || block->warp_count == 1) return;
    /* The plain loop knows only one order. */
    anygpu__exec_block_skip_loop(block);
    block->has_random_warps = block->fibers.has_fibers;
}

/* ---- Deciding on the worker's own stack who runs next ---- */

static void unpark_all(struct exec_block *block, enum park reason) {
    EACH_WARP(warp, block) {
        warp->ready |= warp->parked[reason];
        warp->parked[reason] = 0;
    }
}

static bool is_anyone_parked(struct exec_block *block, enum park reason) {
    EACH_WARP(warp, block) {
        if (warp->parked[reason]) return true;
    }
    return false;
}

static bool is_anyone_ready(struct exec_block *block) {
    EACH_WARP(warp, block) {
        if (warp->ready) return true;
    }
    return false;
}

/* The block arrives at the cluster's barrier once all its live threads have. */
static void resolve_cluster(struct exec_block *block) {
    EACH_WARP(warp, block) {
        if (warp->lanes.live & ~warp->cluster_arrived) return;
    }
    block->worker->cluster_pending =
        !anygpu__exec_cluster_poll(block->worker, !block->worker->cluster_pending);
    if (block->worker->cluster_pending) return;
    EACH_WARP(warp, block) {
        warp->cluster_arrived = 0;
    }
    unpark_all(block, PARK_CLUSTER);
}

static void check_stop(struct exec_block *block) {
    if (is_stopping(block->worker->run))
        anygpu__exec_fault_raise(block, (struct exec_fault){.kind = EXEC_FAULT_CANCELLED}, "cancelled");
}

/* A thread that has tested an mbarrier in vain runs again when it may find a new phase, or when it may be the
 * one that the others wait for. */
static void resolve_phases(struct exec_block *block) {
    if (block->has_new_phase || block->spin.spun || !is_anyone_ready(block)) unpark_all(block, PARK_PHASE);
    block->has_new_phase = false;
}

static _Noreturn void raise_deadlock(struct exec_block *block) {
    anygpu__exec_named_barriers_blame(block);
    anygpu__exec_fault_deadlock(block);
}

/* Makes at least one thread ready, sleeping if that depends on other blocks, or raises a deadlock. */
static void resolve_parked(struct exec_block *block) {
    anygpu__exec_collectives_resolve(block);
    anygpu__exec_named_barriers_resolve(block);
    unpark_all(block, PARK_YIELD);
    resolve_phases(block);
    if (block->spin.spun) anygpu__exec_back_off_if_spinning(block->worker);
    for (;;) {
        resolve_cluster(block);
        if (atomic_load(&block->worker->run->released)) unpark_all(block, PARK_DEPENDENCY);
        if (is_anyone_ready(block)) return;
        bool for_dependency = is_anyone_parked(block, PARK_DEPENDENCY);
        if (!for_dependency && !(block->worker->cluster_pending && is_anyone_parked(block, PARK_CLUSTER)))
            raise_deadlock(block);
        anygpu__exec_wait_for_others(block->worker, for_dependency);
        check_stop(block);
    }
}

/* No thread is parked, so all live ones are at the block's barrier, or else in a deadlock. */
static void open_barrier(struct exec_block *block) {
    struct barrier *barrier = &block->barrier;
    EACH_WARP(warp, block) {
        if (warp->lanes.awaited != warp->lanes.live) anygpu__exec_fault_deadlock(block);
        warp->ready = warp->lanes.live;
    }
    if (block->launch->is_strict) anygpu__exec_barrier_check_absent(block);
    observe_sync(block, EXEC_SYNC_BLOCK, 0, 0);
    block->view.last_barrier = barrier->site.file ? block->codes[barrier->rank] : NULL;
    barrier->tally = barrier->votes;
    barrier->votes = 0;
    block->named[0] = (struct named_barrier){0};
    barrier->site.file = NULL;
    block->fibers.work.barrier_site.file = NULL;
    if (!barrier->is_grid_sync) return;
    barrier->is_grid_sync = false;
    observe_step(block, EXEC_STEP_GRID_ARRIVE, barrier->rank);
    anygpu__exec_grid_sync(block->worker);
    check_stop(block);
    observe_step(block, EXEC_STEP_GRID_DEPART, barrier->rank);
}

static bool is_anyone_live(struct exec_block *block) {
    EACH_WARP(warp, block) {
        if (warp->lanes.live) return true;
    }
    return false;
}

static void run_threads(struct exec_block *block) {
    anygpu__exec_client_enter(block->worker);
    if (block->fibers.has_fibers) {
        /* A thread that has taken over the loop's stack must return to the library, but is of an earlier
         * block. */
        block->fibers.work.retires_directly = block->fibers.has_plain_switch;
        block->fibers.work.step = ANYGPU_STEP_BLOCK;
        block->fibers.entry(&block->fibers.work);
        block->fibers.work.step = ANYGPU_STEP_THREAD;
        anygpu__exec_reset_warps(block, 0);
    }
    anygpu__exec_fibers_run(&block->fibers, block->fibers.has_fibers ? anygpu__exec_link_ready(block)
                                                                     : &block->fibers.by_rank[0]);
    while (block->fibers.has_fibers && is_anyone_live(block)) {
        check_stop(block);
        if (block->parked_count)
            resolve_parked(block);
        else
            open_barrier(block);
        if (!block->worker->entered) anygpu__exec_client_enter(block->worker);
        anygpu__exec_fibers_run(&block->fibers, anygpu__exec_link_ready(block));
    }
}

/* ---- A block's life ---- */

static struct anygpu_xyz unflatten(uint64_t number, struct anygpu_xyz size) {
    if (number < size.x) return (struct anygpu_xyz){(uint32_t)number, 0, 0};
    uint64_t row = number / size.x;
    return (struct anygpu_xyz){(uint32_t)(number % size.x), (uint32_t)(row % size.y),
                               (uint32_t)(row / size.y)};
}

/* Works out the index of the block that is number `order` to start. */
static void place_block(struct exec_block *block, uint64_t order) {
    struct exec_block_view *view = &block->view;
    const struct anygpu_xyz grid = block->fibers.work.grid_dim, size = block->fibers.work.cluster_dim;
    if (!block->worker->cluster) {
        view->number = view->cluster = order;
        view->index = unflatten(order, grid);
        return;
    }
    view->cluster = order / view->cluster_size;
    view->cluster_rank = (uint32_t)(order % view->cluster_size);
    view->peers = block->worker->cluster->views;
    struct anygpu_xyz clusters = {grid.x / size.x, grid.y / size.y, grid.z / size.z};
    struct anygpu_xyz outer = unflatten(view->cluster, clusters), inner = unflatten(view->cluster_rank, size);
    view->index = (struct anygpu_xyz){outer.x * size.x + inner.x, outer.y * size.y + inner.y,
                                      outer.z * size.z + inner.z};
    view->number = ((uint64_t)view->index.z * grid.y + view->index.y) * grid.x + view->index.x;
}

static _Noreturn void lack_resources(struct exec_block *block, const char *words) {
    anygpu__exec_fault_raise(
        block, (struct exec_fault){.kind = EXEC_FAULT_RESOURCES, .rank = EXEC_UNKNOWN_RANK}, words);
}

static void begin_observing(struct exec_block *block) {
    const struct exec_launch *launch = block->launch;
    block->view.last_barrier = NULL;
    block->view.observer = launch->observer->block_begin(launch->observer_data, &block->view);
    if (!block->view.observer) lack_resources(block, "the host has no memory to check the block");
    block->observer = launch->observer;
    memset(block->waits, 0, block->view.thread_count * sizeof *block->waits);
    block->fibers.work.observer = block->view.observer;
    block->fibers.work.shortcuts = launch->observer->shortcuts(block->view.observer);
    block->fibers.work.quiet_begin = (uintptr_t)block->fibers.stacks.by_rank[0].base;
    block->fibers.work.quiet_size = block->fibers.stacks.extent;
}

static void begin_block(struct exec_block *block) {
    place_block(block, block->worker->batch.next++);
    block->fibers.work.block_index = block->view.index;
    if (block->has_random_warps) block->random = seed_for(block->launch->seed, block->view.number);
    block->worker->triggered = block->worker->cluster_pending = false;
    anygpu__exec_spin_reset(&block->spin);
    if (!block->has_shared_memory)
        lack_resources(block, "the host has no room for the block's shared memory");
    if (block->launch->observer) begin_observing(block);
    if (!block->worker->cluster) return;
    anygpu__exec_cluster_join(block->worker);
    check_stop(block);
}

static void end_block(struct exec_block *block) {
    if (block->launch->cooperative) anygpu__exec_grid_leave(block->worker);
    if (block->worker->cluster) anygpu__exec_cluster_leave(block->worker);
    if (block->observer) block->observer->block_end(block->fibers.work.observer);
    block->observer = NULL;
}

void anygpu__exec_blocks_run(struct exec_block *block) {
    ASSERT(block->worker->batch.next < block->worker->batch.end);
    unsigned ended = 0;
    do {
        begin_block(block);
        run_threads(block);
        observe_step(block, EXEC_STEP_RETURNED, 0);
        if (block->spin.idle_rounds) anygpu__exec_end_backoff(block->worker);
        if (block->launch->report_progress && !block->worker->triggered) anygpu__exec_trigger(block->worker);
        end_block(block);
        atomic_store_explicit(&block->worker->ended_blocks, ++ended, memory_order_relaxed);
    } while (block->worker->batch.next < block->worker->batch.end && !is_stopping(block->worker->run));
    anygpu__exec_client_leave(block->worker);
}

void anygpu__exec_block_recover(struct exec_block *block) {
    anygpu__exec_fibers_abandon(&block->fibers);
    anygpu__exec_fault_report(block);
    mutex_lock(&block->worker->workers->lock);
    anygpu__exec_run_stop(block->worker->run, &block->fault);
    mutex_unlock(&block->worker->workers->lock);
    end_block(block);
    anygpu__exec_client_leave(block->worker);
}
