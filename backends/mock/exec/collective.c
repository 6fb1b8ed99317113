/* Where the threads of one block wait for each other. A thread notes what it waits for and switches to the
 * next. The last lane to arrive completes a collective of the whole warp; everything else is completed on
 * the worker's own stack, once no thread can run. */
#include "backends/mock/exec/collective.h"

#include "backends/mock/exec/callers.h"
#include "backends/mock/exec/fault.h"
#include "backends/mock/exec/warp.h"
#include "src/base/assert.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool is_same_site(struct anygpu_site a, struct anygpu_site b) {
    return a.line == b.line && (a.file == b.file || strcmp(a.file, b.file) == 0);
}

/* Warns, once a block, if threads wait at barriers in different places of the source. */
static void compare_sites(struct exec_block *block, uint32_t rank, struct anygpu_site site) {
    struct barrier *barrier = &block->barrier;
    if (!barrier->site.file) {
        barrier->site = site;
        barrier->rank = rank;
    } else if (!is_same_site(barrier->site, site) && !barrier->has_diverged) {
        barrier->has_diverged = true;
        anygpu__exec_fault_warn(block,
                                (struct exec_fault){.kind = EXEC_FAULT_DIVERGENT_BARRIER,
                                                    .rank = rank,
                                                    .code = block->fibers.work.code,
                                                    .other_rank = barrier->rank,
                                                    .other_code = block->codes[barrier->rank]},
                                "threads of one block wait at two different barriers");
    }
}

uint32_t anygpu__exec_barrier(struct anygpu_work *work, uint32_t rank, int vote, struct anygpu_site site) {
    struct exec_block *block = block_of(work);
    struct anygpu_fiber *self = need_fibers(block, rank);
    block->barrier.votes += vote != 0;
    if (site.file) {
        note_callers(block);
        block->codes[rank] = work->code;
        compare_sites(block, rank, site);
        if (block->fibers.has_plain_switch) work->barrier_site = site;
    }
    observe_step(block, EXEC_STEP_PAUSE, rank);
    switch_thread(&block->fibers, self, self->next);
    return block->barrier.tally;
}

void anygpu__exec_barrier_check_absent(struct exec_block *block) {
    struct barrier *barrier = &block->barrier;
    if (barrier->has_diverged || !barrier->site.file) return;
    for (uint32_t first = 0; first < block->view.thread_count; first += ANYGPU_WARP_LANES) {
        uint64_t absent = ANYGPU_ALL_LANES & ~warp_of(block, first)->lanes.live;
        if (!absent || first + first_lane(absent) >= block->view.thread_count) continue;
        char words[96];
        snprintf(words, sizeof words, "thread %u of the block has returned without coming to this barrier",
                 first + first_lane(absent));
        barrier->has_diverged = true;
        anygpu__exec_fault_warn(block,
                                (struct exec_fault){.kind = EXEC_FAULT_DIVERGENT_BARRIER,
                                                    .rank = barrier->rank,
                                                    .code = block->codes[barrier->rank],
                                                    .other_rank = EXEC_UNKNOWN_RANK},
                                words);
        return;
    }
}

/* ---- The whole warp. Its last lane to arrive runs it again at once, while its stacks are in cache. ---- */

struct anygpu_fiber *anygpu__exec_warp_complete(struct anygpu_work *work, struct anygpu_fiber *self) {
    struct warp *warp = (struct warp *)self->warp;
    uint64_t live = warp->lanes.live;
    if (!live) return self->next;
    uint64_t *values = warp->lanes.inputs;
    warp->lanes.inputs = warp->lanes.results;
    warp->lanes.results = values;
    for (uint64_t gone = ANYGPU_ALL_LANES & ~live; gone; gone &= gone - 1)
        values[first_lane(gone)] = 0;
    warp->lanes.members = warp->lanes.awaited = live;
    observe_sync(block_of(work), warp->kind, self->rank - self->lane, live);
    return link_lanes(warp, live, self->next);
}

static struct anygpu_fiber *arrive_in_warp(struct exec_block *block, struct anygpu_fiber *self) {
    observe_step(block, EXEC_STEP_PAUSE, self->rank);
    self->warp->awaited &= self->other_lanes;
    return self->warp->awaited ? self->next : anygpu__exec_warp_complete(&block->fibers.work, self);
}

struct anygpu_fiber *anygpu__exec_retire(struct anygpu_work *work, struct anygpu_fiber *self) {
    self->warp->live &= self->other_lanes;
    return arrive_in_warp(block_of(work), self);
}

void anygpu__exec_meet_warp(struct exec_block *block, uint32_t rank, enum exec_sync kind) {
    struct anygpu_fiber *self = need_fibers(block, rank);
    warp_of(block, rank)->kind = kind;
    block->codes[rank] = block->fibers.work.code;
    switch_thread(&block->fibers, self, arrive_in_warp(block, self));
}

/* A lane that is not in its own mask waits for no other, and reads its own value as every lane's. */
static __attribute__((cold, noinline)) struct anygpu_collective_result
collective_outside_mask(struct exec_block *block, uint32_t rank, uint64_t mask, uint64_t value) {
    publish_caller(block, rank);
    if (block->observer) {
        char words[96];
        snprintf(words, sizeof words,
                 "lane %u calls a warp function with mask 0x%08" PRIx64 ", which leaves it out",
                 rank % ANYGPU_WARP_LANES, mask);
        anygpu__exec_fault_warn(block,
                                (struct exec_fault){.kind = EXEC_FAULT_BAD_MASK,
                                                    .rank = rank,
                                                    .code = block->fibers.work.code,
                                                    .other_rank = EXEC_UNKNOWN_RANK},
                                words);
    }
    for (uint32_t lane = 0; lane < ANYGPU_WARP_LANES; lane++)
        block->lone_values[lane] = value;
    return (struct anygpu_collective_result){block->lone_values, lane_bit(rank)};
}

void anygpu__exec_absent_lane(struct anygpu_work *work, uint32_t rank, uint64_t mask, uint32_t lane) {
    struct exec_block *block = block_of(work);
    /* A lane that is outside its own mask has been reported for that. */
    if (!block->launch->is_strict || !(mask & lane_bit(rank))) return;
    note_callers(block);
    const char *why = mask & lane_bit(lane) ? "has returned" : "is not in the mask";
    if (rank - rank % ANYGPU_WARP_LANES + lane >= block->view.thread_count) why = "does not exist";
    char words[112];
    snprintf(words, sizeof words, "a shuffle with mask 0x%08" PRIx64 " reads from lane %u, which %s", mask,
             lane, why);
    anygpu__exec_fault_warn(
        block,
        (struct exec_fault){
            .kind = EXEC_FAULT_BAD_MASK, .rank = rank, .code = work->code, .other_rank = EXEC_UNKNOWN_RANK},
        words);
}

struct anygpu_collective_result anygpu__exec_collective(struct anygpu_work *work, uint32_t rank,
                                                        uint64_t mask, uint64_t value,
                                                        enum anygpu_meet_kind kind) {
    struct exec_block *block = block_of(work);
    struct anygpu_fiber *self = need_fibers(block, rank);
    struct warp *warp = warp_of(block, rank);
    struct exec_thread *thread = &block->threads[rank];
    enum exec_sync sync = kind == ANYGPU_MEET_SYNC ? EXEC_SYNC_LANES : EXEC_SYNC_VALUES;
    note_callers(block);
    if (kind != ANYGPU_MEET_ACTIVE && !(mask & lane_bit(rank)))
        return collective_outside_mask(block, rank, mask, value);
    if (kind != ANYGPU_MEET_ACTIVE && mask == ANYGPU_ALL_LANES) {
        warp->kind = sync;
        warp->lanes.inputs[self->lane] = value;
        block->codes[rank] = work->code;
        work->meets_directly = block->fibers.has_plain_switch;
        switch_thread(&block->fibers, self, arrive_in_warp(block, self));
        return (struct anygpu_collective_result){warp->lanes.results, warp->lanes.members};
    }
    thread->kind = sync;
    thread->mask = mask;
    thread->input = value;
    anygpu__exec_block_park(block, rank, kind == ANYGPU_MEET_ACTIVE ? PARK_ACTIVE : PARK_COLLECTIVE);
    return (struct anygpu_collective_result){warp->partial_values, thread->mask};
}

/* ---- Parts of a warp. They are resolved only on the worker's own stack, so that one buffer serves all their
 * values. ---- */

static void release_lanes(struct warp *warp, struct exec_thread *threads, enum park reason,
                          uint64_t members) {
    for (uint64_t left = members; left; left &= left - 1) {
        uint32_t lane = first_lane(left);
        warp->partial_values[lane] = threads[lane].input;
        threads[lane].mask = members;
    }
    for (uint64_t gone = ANYGPU_ALL_LANES & ~warp->lanes.live; gone; gone &= gone - 1)
        warp->partial_values[first_lane(gone)] = 0;
    warp->parked[reason] &= ~members;
    warp->ready |= members;
}

/* Completes each collective at which all live lanes of its mask wait with that same mask. */
static void resolve_masks(struct exec_block *block, uint32_t first) {
    struct warp *warp = warp_of(block, first);
    struct exec_thread *threads = &block->threads[first];
    for (uint64_t left = warp->parked[PARK_COLLECTIVE]; left;) {
        const struct exec_thread *leader = &threads[first_lane(left)];
        uint64_t wanted = leader->mask & warp->lanes.live, present = 0;
        for (uint64_t others = left & wanted; others; others &= others - 1)
            if ((threads[first_lane(others)].mask & warp->lanes.live) == wanted)
                present |= lane_bit(first_lane(others));
        left &= ~present;
        if (present != wanted) continue;
        observe_sync(block, leader->kind, first, present);
        release_lanes(warp, threads, PARK_COLLECTIVE, present);
    }
}

/* Completes one __activemask: that of the lanes whose input, their place in the source, is lowest. */
static void resolve_active(struct exec_block *block, uint32_t first) {
    struct warp *warp = warp_of(block, first);
    struct exec_thread *threads = &block->threads[first];
    uint64_t lowest = UINT64_MAX;
    uint64_t members = 0;
    for (uint64_t left = warp->parked[PARK_ACTIVE]; left; left &= left - 1) {
        uint64_t place = threads[first_lane(left)].input;
        if (place < lowest) members = 0;
        if (place > lowest) continue;
        lowest = place;
        members |= lane_bit(first_lane(left));
    }
    release_lanes(warp, threads, PARK_ACTIVE, members);
}

/* ---- Parts of a block ---- */

void anygpu__exec_partial_barrier(struct anygpu_work *work, uint32_t rank, uint32_t first, uint32_t count) {
    struct exec_block *block = block_of(work);
    uint32_t room = block->view.thread_count - first;
    note_callers(block);
    block->threads[rank].first = first;
    block->threads[rank].count = count < room ? count : room;
    anygpu__exec_block_park(block, rank, PARK_RANGE);
}

static bool is_range_complete(struct exec_block *block, uint32_t first, uint32_t count) {
    for (uint32_t rank = first; rank < first + count; rank++) {
        const struct warp *warp = warp_of(block, rank);
        const struct exec_thread *thread = &block->threads[rank];
        if (!(warp->lanes.live & lane_bit(rank))) continue;
        if (!(warp->parked[PARK_RANGE] & lane_bit(rank)) || thread->first != first || thread->count != count)
            return false;
    }
    return true;
}

static void resolve_ranges(struct exec_block *block, uint32_t warp_first) {
    uint32_t checked_first = 0, checked_count = 0;
    struct warp *warp = warp_of(block, warp_first);
    for (uint64_t left = warp->parked[PARK_RANGE]; left; left &= (left - 1) & warp->parked[PARK_RANGE]) {
        const struct exec_thread *thread = &block->threads[warp_first + first_lane(left)];
        if (thread->first == checked_first && thread->count == checked_count) continue;
        checked_first = thread->first;
        checked_count = thread->count;
        if (!is_range_complete(block, checked_first, checked_count)) continue;
        observe_sync(block, EXEC_SYNC_RANGE, checked_first, checked_count);
        for (uint32_t rank = checked_first; rank < checked_first + checked_count; rank++) {
            struct warp *member = warp_of(block, rank);
            member->ready |= member->parked[PARK_RANGE] & lane_bit(rank);
            member->parked[PARK_RANGE] &= ~lane_bit(rank);
        }
    }
}

void anygpu__exec_collectives_resolve(struct exec_block *block) {
    ASSERT(block->fibers.has_fibers && !block->fibers.in_kernel);
    for (uint32_t first = 0; first < block->view.thread_count; first += ANYGPU_WARP_LANES) {
        const struct warp *warp = warp_of(block, first);
        resolve_masks(block, first);
        resolve_ranges(block, first);
        /* Lanes that can still move may yet come to the same __activemask, unless they spin. */
        bool may_grow = (warp->ready || warp->parked[PARK_YIELD]) && !block->spin.spun;
        if (warp->parked[PARK_ACTIVE] && !may_grow) resolve_active(block, first);
    }
}
