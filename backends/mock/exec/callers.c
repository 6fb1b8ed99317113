/* Finds the callers of a kernel's instruction. */
#include "backends/mock/exec/callers.h"

#include "backends/mock/common/code.h"

enum {
    MOST_FRAMES = 64,
    /* The outermost frames return to anygpu::runner::threads(), to the kernel's entry and to the fiber. */
    OWN_FRAMES = 3
};

/* What a frame pointer points to, on x86-64 and AArch64 alike. */
struct frame {
    const struct frame *caller;
    const void *return_address;
};

/* Collects the return addresses outside `code`, innermost first. Returns -1 if the chain is broken, as it is
 * by a function of the C library that uses the register for something else. */
static UNINSTRUMENTED int walk(const struct stack *stack, const struct frame *frame, const void *code,
                               const void *addresses[MOST_FRAMES]) {
    int count = 0;
    for (uintptr_t lowest = (uintptr_t)stack->base; frame != stack->first_frame; frame = frame->caller) {
        uintptr_t at = (uintptr_t)frame;
        if (at < lowest || at > (uintptr_t)stack->first_frame || at % sizeof(void *)) return -1;
        if (count == MOST_FRAMES) return count - OWN_FRAMES;
        lowest = at + sizeof *frame;
        addresses[count++] = frame->return_address;
        if (frame->return_address == code) count = 0; /* so far, the frames were those of a hook */
    }
    return count - OWN_FRAMES;
}

/* Each access in a called function comes here for each frame, so the process's table is too slow. */
static inline const struct call_stack *push(struct exec_block *block, const struct call_stack *caller,
                                            const void *address) {
    const struct call_stack **entry =
        &block->pushed[((uintptr_t)address / 4 + (uintptr_t)caller / sizeof *caller * 37) % PUSHED_COUNT];
    if (!*entry || (*entry)->address != address || (*entry)->caller != caller)
        *entry = anygpu__base_stack_push(caller, address);
    return *entry;
}

/* A call that is already in the stack takes it back to that point. So a recursion makes a few stacks, and not
 * one for each depth and each path through a tree. */
static const struct call_stack *push_call(struct exec_block *block, const struct call_stack *stack,
                                          const void *address) {
    for (const struct call_stack *outer = stack; outer; outer = outer->caller)
        if (outer->address == address) return outer;
    return push(block, stack, address);
}

static const void *find_callers(struct exec_block *block, uint32_t rank, const void *code,
                                const void *frame) {
    if (!block->has_frames || !code || code_has_callers(code)) return code;
    const void *addresses[MOST_FRAMES];
    int count = walk(&block->fibers.stacks.by_rank[rank], frame, code, addresses);
    if (count == 0) *uncalled_entry(block, code) = code;
    if (count <= 0) return code;
    const struct call_stack *stack = NULL;
    while (count)
        stack = push_call(block, stack, addresses[--count]);
    stack = push(block, stack, code);
    return stack ? code_of_stack(stack) : code;
}

const void *anygpu__exec_find_callers(struct exec_block *block, const void *code, const void *frame) {
    return find_callers(block, block->fibers.has_fibers ? block->fibers.work.rank : 0, code, frame);
}

/* A thread that has switched by itself has told nobody, but will resume at that very place. */
const void *anygpu__exec_waiting_place(struct exec_block *block, uint32_t rank) {
    const struct anygpu_context *context = &block->fibers.by_rank[rank].context;
    return block->fibers.saved[rank].waits_in_table
               ? block->codes[rank]
               : find_callers(block, rank, context->code, context->frame);
}

const void *anygpu__exec_with_callers(const void *code, const void *frame) {
    struct exec_block *block = current_block();
    return *uncalled_entry(block, code) == code ? code : anygpu__exec_find_callers(block, code, frame);
}
