/* Finds the callers of a kernel's instruction, by the frame pointers that the checked build keeps. Each fiber
 * has its own stack, so there is nothing to keep up to date at a call, a return or a switch. */
#ifndef ANYGPU_MOCK_EXEC_CALLERS_H
#define ANYGPU_MOCK_EXEC_CALLERS_H

#include "backends/mock/exec/block.h"

/* As anygpu__exec_with_callers(), for the running thread of `block`. */
const void *anygpu__exec_find_callers(struct exec_block *block, const void *code, const void *frame);

/* Where a suspended thread of the checked build waits, with its callers. */
const void *anygpu__exec_waiting_place(struct exec_block *block, uint32_t rank);

static inline const void **uncalled_entry(struct exec_block *block, const void *code) {
    return &block->uncalled[(uintptr_t)code / 8 % UNCALLED_COUNT];
}

/* For a function of the table, into which it must be inlined. */
static inline __attribute__((always_inline)) const void *with_callers(struct exec_block *block,
                                                                      const void *code) {
    if (!block->has_frames || *uncalled_entry(block, code) == code) return code;
    return anygpu__exec_find_callers(block, code, EXEC_CALLER_FRAME);
}

/* The same for the place that the kernel has left in anygpu_work.code. */
static inline __attribute__((always_inline)) void note_callers(struct exec_block *block) {
    block->fibers.work.code = with_callers(block, block->fibers.work.code);
}

#endif
