/* A block that fails records the fault and jumps to the start of its worker thread, abandoning the stacks
 * of all its kernel threads. */
#include "backends/mock/exec/fault.h"

#include "backends/mock/exec/callers.h"
#include "src/base/assert.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

void anygpu__exec_fault_describe(const struct exec_launch *launch, struct exec_fault *fault,
                                 const char *words) {
    const struct anygpu_xyz size = launch->block;
    char thread[48] = "";
    if (fault->rank != EXEC_UNKNOWN_RANK)
        snprintf(thread, sizeof thread, ", thread (%u, %u, %u)", fault->rank % size.x,
                 fault->rank / size.x % size.y, fault->rank / size.x / size.y);
    int length = snprintf(fault->text, sizeof fault->text, "block (%u, %u, %u)%s: ", fault->block.x,
                          fault->block.y, fault->block.z, thread);
    snprintf(fault->text + length, sizeof fault->text - (size_t)length, "%s", words);
}

static void tell_observer(void *data) {
    const struct exec_block *block = data;
    block->observer->fault(block->fibers.work.observer, &block->fault);
}

static void record(struct exec_block *block, struct exec_fault fault, const char *words) {
    block->fault = fault;
    block->fault.block = block->view.index;
    anygpu__exec_fault_describe(block->launch, &block->fault, words);
}

void anygpu__exec_fault_warn(struct exec_block *block, struct exec_fault fault, const char *words) {
    if (!block->observer) return;
    record(block, fault, words);
    anygpu__exec_call_off_stack(tell_observer, block);
}

static void jump(void *data) {
    struct exec_block *block = data;
    siglongjmp(block->recovery, 1);
}

void anygpu__exec_fault_raise(struct exec_block *block, struct exec_fault fault, const char *words) {
    if (!fault.other_code) fault.other_rank = EXEC_UNKNOWN_RANK;
    record(block, fault, words);
    /* A fortified longjmp refuses to leave a stack that it does not know. */
    anygpu__exec_call_off_stack(jump, block);
    __builtin_unreachable();
}

void anygpu__exec_fail(enum exec_fault_kind kind, const void *address, const char *text) {
    struct exec_block *block = current_block();
    ASSERT(block);
    block->fault_is_known = true;
    anygpu__exec_fault_raise(
        block, (struct exec_fault){.kind = kind, .rank = block->fibers.work.rank, .address = address}, text);
}

/* `lane` of the warp at rank `first` waits with `mask`. Reports which lanes will never join it. */
static _Noreturn void blame_mask(struct exec_block *block, uint32_t first, uint32_t lane, uint64_t mask) {
    const struct warp *warp = warp_of(block, first);
    const struct exec_thread *threads = &block->threads[first];
    uint64_t absent = mask == ANYGPU_ALL_LANES ? warp->lanes.awaited : 0;
    for (uint64_t left = mask == ANYGPU_ALL_LANES ? 0 : mask & warp->lanes.live; left; left &= left - 1)
        if (!(warp->parked[PARK_COLLECTIVE] & lane_bit(first_lane(left))) ||
            threads[first_lane(left)].mask != mask)
            absent |= lane_bit(first_lane(left));
    char words[160];
    snprintf(words, sizeof words,
             "a warp function with mask 0x%08" PRIx64 " waits for lanes 0x%08" PRIx64
             ", which wait at a barrier or with another mask",
             mask, absent);
    uint32_t other = absent ? first_lane(absent) : lane;
    bool knows_code = block->launch->build == ANYGPU_BUILD_CHECKED;
    anygpu__exec_fault_raise(
        block,
        (struct exec_fault){.kind = EXEC_FAULT_MASK_DEADLOCK,
                            .rank = first + lane,
                            .code = knows_code ? anygpu__exec_waiting_place(block, first + lane) : NULL,
                            .other_rank = first + other,
                            .other_code =
                                knows_code ? anygpu__exec_waiting_place(block, first + other) : NULL},
        words);
}

void anygpu__exec_fault_deadlock(struct exec_block *block) {
    uint32_t rank = EXEC_UNKNOWN_RANK;
    for (uint32_t first = 0; first < block->view.thread_count; first += ANYGPU_WARP_LANES) {
        const struct warp *warp = warp_of(block, first);
        uint64_t whole = warp->lanes.live & ~warp->lanes.awaited, partial = warp->parked[PARK_COLLECTIVE];
        uint64_t others = warp->parked[PARK_RANGE] | warp->parked[PARK_CLUSTER];
        if (whole) blame_mask(block, first, first_lane(whole), ANYGPU_ALL_LANES);
        if (partial)
            blame_mask(block, first, first_lane(partial), block->threads[first + first_lane(partial)].mask);
        if (others && rank == EXEC_UNKNOWN_RANK) rank = first + first_lane(others);
    }
    anygpu__exec_fault_raise(
        block,
        (struct exec_fault){.kind = EXEC_FAULT_DEADLOCK,
                            .rank = rank,
                            .code = rank == EXEC_UNKNOWN_RANK ? NULL : block->codes[rank]},
        "the sync of a tile or cluster waits for threads that wait at another barrier");
}

/* Turns what the signal handler noted into a fault. */
static void describe_crash(struct exec_block *block) {
    const struct crash *crash = &block->crash;
    enum exec_fault_kind kind = EXEC_FAULT_ADDRESS;
    const char *words = crash->address ? "an illegal access" : "an access through a null pointer";
    if (crash->signal == SIGFPE) {
        kind = EXEC_FAULT_INSTRUCTION;
        words = "an integer division by zero, or one that overflows";
    } else if (crash->signal == SIGILL || crash->signal == SIGTRAP) {
        kind = EXEC_FAULT_INSTRUCTION;
        words = "an illegal instruction";
    } else if (crash->signal == SIGBUS && crash->reason == BUS_ADRALN) {
        kind = EXEC_FAULT_MISALIGNED;
        words = "a misaligned access";
    } else if (crash->reason == SI_KERNEL) {
        words = "an access through a wild or misaligned pointer";
    } else if (anygpu__exec_stacks_is_guard(&block->fibers.stacks, crash->address)) {
        kind = EXEC_FAULT_STACK_OVERFLOW;
    }
    /* One past, because whoever looks up the line takes it for a return address. */
    const char *code = crash->code ? (const char *)crash->code + 1 : NULL;
    struct exec_fault fault = {.kind = kind,
                               .code = anygpu__exec_find_callers(block, code, crash->frame),
                               .address = crash->address};
    char text[160];
    if (fault.kind == EXEC_FAULT_STACK_OVERFLOW)
        snprintf(text, sizeof text, "the thread overflowed its stack of %zu KiB",
                 block->fibers.stacks.size >> 10);
    else if (fault.kind == EXEC_FAULT_ADDRESS && fault.address)
        snprintf(text, sizeof text, "%s at %p", words, fault.address);
    else
        snprintf(text, sizeof text, "%s", words);
    /* Only the checked build always says which thread is running. */
    fault.rank = block->launch->build == ANYGPU_BUILD_CHECKED ? block->fibers.work.rank : EXEC_UNKNOWN_RANK;
    fault.other_rank = EXEC_UNKNOWN_RANK;
    record(block, fault, text);
}

void anygpu__exec_fault_report(struct exec_block *block) {
    ASSERT(!block->fibers.in_kernel);
    if (block->crash.signal) describe_crash(block);
    if (block->observer && !block->fault_is_known && block->fault.kind != EXEC_FAULT_CANCELLED)
        tell_observer(block);
    block->crash.signal = 0;
    block->fault_is_known = false;
}
