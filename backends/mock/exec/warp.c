/* A block starts as a plain loop over its threads, which is fastest. This file gives each thread a fiber
 * when the first has to wait. */
#include "backends/mock/exec/warp.h"

#include "backends/mock/exec/fault.h"
#include "backends/mock/exec/random_order.h"
#include "src/base/assert.h"

#include <string.h>

void anygpu__exec_reset_warps(struct exec_block *block, uint32_t first) {
    uint32_t count = block->view.thread_count, base = 0;
    EACH_WARP(warp, block) {
        uint64_t live = count - base < ANYGPU_WARP_LANES ? lane_bit(count) - 1 : ANYGPU_ALL_LANES;
        if (first > base) live &= first - base < ANYGPU_WARP_LANES ? ~(lane_bit(first) - 1) : 0;
        warp->lanes.live = warp->lanes.awaited = warp->ready = live;
        warp->cluster_arrived = warp->matrix_lanes = 0;
        warp->is_counted = false;
        base += ANYGPU_WARP_LANES;
    }
    block->barrier = (struct barrier){0};
    block->fibers.work.barrier_site.file = NULL;
    memset(block->named, 0, sizeof block->named);
}

static inline struct anygpu_fiber *link_warp(struct warp *warp, struct anygpu_fiber *list) {
    if (warp->ready) list = link_lanes(warp, warp->ready, list);
    warp->ready = 0;
    return list;
}

static struct anygpu_fiber *link_at_random(struct exec_block *block, struct anygpu_fiber *list) {
    _Static_assert(MAX_WARPS <= MAX_PERMUTED, "one permutation holds all warps");
    uint8_t order[MAX_PERMUTED];
    permute(order, block->warp_count, &block->random);
    for (uint32_t i = 0; i < block->warp_count; i++)
        list = link_warp(&block->warps[order[i]], list);
    return list;
}

struct anygpu_fiber *anygpu__exec_link_ready(struct exec_block *block) {
    struct anygpu_fiber *list = &block->fibers.by_rank[WORKER_FIBER];
    if (block->has_random_warps) return link_at_random(block, list);
    for (struct warp *warp = block->warps + block->warp_count; warp-- > block->warps;)
        list = link_warp(warp, list);
    return list;
}

static void make_fibers(struct exec_block *block, uint32_t running) {
    const struct anygpu_xyz size = block->fibers.work.block_dim;
    uint32_t rank = 0;
    for (uint32_t z = 0; z < size.z; z++)
        for (uint32_t y = 0; y < size.y; y++)
            for (uint32_t x = 0; x < size.x; x++, rank++) {
                struct anygpu_fiber *fiber = &block->fibers.by_rank[rank];
                fiber->warp = &warp_of(block, rank)->lanes;
                fiber->index = (struct anygpu_xyz){x, y, z};
                fiber->lane = rank % ANYGPU_WARP_LANES;
                fiber->other_lanes = ~lane_bit(rank);
                block->fibers.saved[rank].waits_in_table = false;
                if (rank != running) anygpu__exec_fiber_reset(&block->fibers, rank);
            }
    EACH_WARP(warp, block) {
        warp->fibers = &block->fibers.by_rank[(warp - block->warps) * ANYGPU_WARP_LANES];
        warp->lanes.inputs = warp->values[0];
        warp->lanes.results = warp->values[1];
        warp->linked = 0;
        memset(warp->parked, 0, sizeof warp->parked);
    }
    block->parked_count = 0;
}

void anygpu__exec_block_skip_loop(struct exec_block *block) {
    if (!anygpu__exec_stacks_reserve(&block->fibers.stacks, block->view.thread_count)) return;
    make_fibers(block, WORKER_FIBER);
    block->fibers.has_fibers = true;
}

void anygpu__exec_block_leave_loop(struct exec_block *block, uint32_t rank) {
    if (!anygpu__exec_stacks_reserve(&block->fibers.stacks, block->view.thread_count))
        anygpu__exec_fault_raise(
            block, (struct exec_fault){.kind = EXEC_FAULT_RESOURCES, .rank = rank},
            "the host has no room for a stack for each thread; the option stack makes them smaller");
    anygpu__exec_fiber_inherit_loop(&block->fibers, rank);
    make_fibers(block, rank);
    anygpu__exec_reset_warps(block, rank);
    block->fibers.has_fibers = true;
    block->fibers.work.step = ANYGPU_STEP_THREAD;
    anygpu__exec_link_ready(block);
}

void anygpu__exec_block_park(struct exec_block *block, uint32_t rank, enum park reason) {
    struct anygpu_fiber *self = need_fibers(block, rank);
    warp_of(block, rank)->parked[reason] |= lane_bit(rank);
    block->parked_count++;
    block->codes[rank] = block->fibers.work.code;
    observe_step(block, EXEC_STEP_PAUSE, rank);
    switch_thread(&block->fibers, self, self->next);
    ASSERT(block->parked_count > 0);
    block->parked_count--;
}
