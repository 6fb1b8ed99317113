#include "backends/mock/schedule/run.h"

#include "backends/mock/memory/allocation.h"
#include "backends/mock/schedule/dispatch.h"
#include "backends/mock/schedule/fault.h"
#include "backends/mock/schedule/order.h"
#include "backends/mock/schedule/queue.h"
#include "backends/mock/schedule/state.h"
#include "src/base/time.h"

#include <string.h>

/* ---- Inline tasks. Their work is done without the lock. ---- */

static void copy_rows(const struct copy *copy, const char *staged) {
    const struct rows to = rows_of_target(copy), from = rows_of_source(copy);
    for (size_t row = 0; row < to.count; row++)
        memcpy((char *)copy->to + row_offset(&to, row),
               staged ? staged + row * to.width : (const char *)copy->from + row_offset(&from, row),
               to.width);
}

static void fill_row(const struct fill *fill, void *row) {
    if (fill->element_size == 1 || fill->value == 0) {
        memset(row, (int)fill->value, fill->count * fill->element_size);
    } else if (fill->element_size == 2) {
        for (uint16_t *to = row, *end = to + fill->count, value = (uint16_t)fill->value; to < end; to++)
            *to = value;
    } else {
        for (uint32_t *to = row, *end = to + fill->count, value = fill->value; to < end; to++)
            *to = value;
    }
}

static void fill_rows(const struct fill *fill) {
    for (size_t row = 0; row < fill->height; row++)
        fill_row(fill, (char *)fill->to + row * fill->pitch);
}

static void call_stand_in(const struct action *action) {
    const struct kernel_launch *launch = &action->launch;
    anygpu_mock_launch shown = {.grid = launch->grid,
                                .block = launch->block,
                                .cluster = launch->cluster,
                                .device_index = action->device->index,
                                .shared_bytes = launch->shared_bytes,
                                .args = action->payload,
                                .arg_count = launch->arg_count};
    struct user_code saved;
    anygpu__front_user_code_begin(&saved);
    anygpu__front_user_code_belongs_to(launch->stand_in.runtime);
    launch->stand_in.fn(&shown, launch->stand_in.data);
    anygpu__front_user_code_end(&saved);
}

static _Thread_local struct library_run {
    struct op *op;
    bool is_legal;
} * library_run;

static bool call_library(const struct action *action, struct op *op) {
    struct library_run run = {op, true};
    anygpu__check_ranges(op, action->payload, action->range_count);
    library_run = &run;
    anygpu__front_callback_run(action->callback);
    library_run = NULL;
    return run.is_legal;
}

anygpu_status anygpu__mock_run_declare(const anygpu_mock_range *first, size_t pitch, size_t height) {
    if (!library_run)
        return anygpu__fail(ANYGPU_ERROR_ILLEGAL_STATE, "this thread is not running a library call");
    if (anygpu__check_rows(library_run->op, first, pitch, height)) return ANYGPU_OK;
    library_run->is_legal = false;
    return anygpu__fail(ANYGPU_ERROR_ILLEGAL_ADDRESS, "the device cannot use the memory at %p",
                        first->pointer);
}

/* A running kernel may be polling the bytes, and must find nothing between their old and new values. */
static void prepare_target(struct mock *mock, const void *to, size_t row_size) {
    if (row_size < HUGE_REGION) return;
    LOCK_MOCK(mock);
    if (!mock->scheduler->kernels.first) anygpu__mock_allocation_upload(mock, to, row_size);
}

/* Does the work. Returns false if the checker finds that it would touch memory that is not allocated. */
static bool perform(const struct action *action, struct op *op) {
    switch (action->kind) {
    case ACTION_COPY:
        if (op && !anygpu__check_copy(op, &action->copy)) return false;
        prepare_target(action->device->mock, action->copy.to, action->copy.width);
        copy_rows(&action->copy, action->payload);
        return true;
    case ACTION_FILL:
        if (op && !anygpu__check_fill(op, &action->fill)) return false;
        prepare_target(action->device->mock, action->fill.to, action->fill.count * action->fill.element_size);
        fill_rows(&action->fill);
        return true;
    case ACTION_STAND_IN: call_stand_in(action); return true;
    default: return call_library(action, op);
    }
}

void anygpu__mock_run_inline_task(struct mock *mock) {
    struct task *task = LIST_FIRST(&mock->scheduler->inline_tasks, task, link);
    list_remove(&mock->scheduler->inline_tasks, &task->link);
    if (anygpu__mock_task_begin(task)) {
        anygpu__mock_unlock(mock);
        if (!mock->checker) anygpu__check_count_unchecked_inline(1);
        bool legal = perform(task->action, task->op);
        if (!mock->checker) anygpu__check_count_unchecked_inline(-1);
        anygpu__mock_lock(mock);
        if (!legal)
            anygpu__mock_fault(task->device, ANYGPU_ERROR_ILLEGAL_ADDRESS,
                               "a %s touched memory that is not allocated",
                               task->action->kind == ACTION_COPY   ? "copy"
                               : task->action->kind == ACTION_FILL ? "fill"
                                                                   : "library call");
    }
    anygpu__mock_task_done(task);
    anygpu__mock_dispatch(mock);
}

/* ---- Callbacks ---- */

/* A callback behind a fault does not run. Its release may tell the program so, as CUDA's runtime does, and
 * must then come before any sync that waits for the task. */
static void release_unrun(struct mock *mock, struct action *action) {
    if (action->references > 1) return; /* a graph still has the callback */
    struct callback *callback = action->callback;
    action->callback = NULL;
    anygpu__mock_unlock(mock);
    anygpu__front_callback_release(callback);
    anygpu__mock_lock(mock);
}

void anygpu__mock_run_callback(struct mock *mock) {
    struct task *task = LIST_FIRST(&mock->scheduler->callbacks, task, link);
    mock->scheduler->callback_since = anygpu__base_now();
    if (anygpu__mock_task_begin(task)) {
        anygpu__mock_stream_observe(task->stream, task->position - 1, false);
        anygpu__mock_unlock(mock);
        anygpu__front_callback_run(task->action->callback);
        anygpu__mock_lock(mock);
    } else {
        release_unrun(mock, task->action);
    }
    list_remove(&mock->scheduler->callbacks, &task->link);
    anygpu__mock_task_done(task);
    anygpu__mock_dispatch(mock);
}
