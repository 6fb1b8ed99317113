/* Executables. An executable is a plan, and each launch creates one task for each of its steps. */
#include "backends/mock/device/operations.h"
#include "backends/mock/graph/capture.h"
#include "backends/mock/graph/flatten.h"
#include "backends/mock/memory/allocation.h"
#include "backends/mock/schedule/fault.h"
#include "backends/mock/schedule/order.h"
#include "backends/mock/schedule/queue.h"
#include "backends/mock/schedule/wait.h"

#include <stdlib.h>

struct mock_executable {
    struct mock_device *device;
    struct plan plan;
    struct task *last_launch; /* the last task of its latest launch, retained; or NULL */
};

anygpu_status anygpu__mock_executable_create(struct backend_graph *graph,
                                             struct backend_executable **executable) {
    const struct mock_graph *source = to_mock_graph(graph);
    struct plan plan;
    LOCK_MOCK(source->device->mock);
    TRY(anygpu__mock_admit(source->device, ANYGPU_MOCK_CALL_GRAPH));
    TRY(anygpu__mock_plan_create(source, &plan));
    struct mock_executable *it = malloc(sizeof *it);
    if (!it) {
        anygpu__mock_plan_destroy(&plan);
        return anygpu__no_memory();
    }
    *it = (struct mock_executable){.device = source->device, .plan = plan};
    *executable = to_backend_executable(it);
    return ANYGPU_OK;
}

anygpu_status anygpu__mock_executable_destroy(struct backend_executable *executable) {
    struct mock_executable *it = to_mock_executable(executable);
    LOCK_MOCK(it->device->mock);
    anygpu__mock_plan_destroy(&it->plan);
    anygpu__mock_task_release(it->last_launch);
    free(it);
    return ANYGPU_OK;
}

/* ---- Changes. Tasks that are already queued keep the old actions. ---- */

static struct action **action_of(struct mock_executable *executable, const struct mock_node *node) {
    return &executable->plan.steps[executable->plan.step_of_node[node->index]].action;
}

anygpu_status anygpu__mock_executable_set_host(struct backend_executable *executable,
                                               struct backend_node *node, struct callback *callback) {
    LOCK_MOCK(to_mock_executable(executable)->device->mock);
    return anygpu__mock_action_set_callback(action_of(to_mock_executable(executable), to_mock_node(node)),
                                            callback);
}

anygpu_status anygpu__mock_executable_set_args(struct backend_executable *executable,
                                               struct backend_node *node, const anygpu_arg *args,
                                               size_t count) {
    LOCK_MOCK(to_mock_executable(executable)->device->mock);
    return anygpu__mock_action_set_args(action_of(to_mock_executable(executable), to_mock_node(node)), args,
                                        count);
}

/* The device that runs a kernel, and those whose device memory a copy or fill uses. -1 stands for none. */
enum { RUNS_ON, WRITES_TO, READS_FROM, DEVICE_ROLES };

static int device_of(const struct action *action, int role) {
    if (!action) return -1;
    const struct copy *copy = &action->copy;
    if (role == RUNS_ON)
        return action_is_launch(action) || action->kind == ACTION_LIBRARY_CALL ? action->device->index : -1;
    if (action->kind == ACTION_FILL) return role == WRITES_TO ? action->fill.device : -1;
    if (action->kind != ACTION_COPY) return -1;
    if (role == WRITES_TO) return copy->to_kind == ANYGPU_MEMORY_DEVICE ? copy->to_source.device : -1;
    return copy->from_kind == ANYGPU_MEMORY_DEVICE ? copy->from_source.device : -1;
}

static anygpu_status check_same_devices(const struct action *old, const struct action *fresh) {
    for (int role = 0; role < DEVICE_ROLES; role++) {
        int before = device_of(old, role), after = device_of(fresh, role);
        if (before >= 0 && after >= 0 && before != after)
            return anygpu__fail(ANYGPU_ERROR_GRAPH_MISMATCH,
                                "a node's %s cannot move from device %d to device %d",
                                role == RUNS_ON ? "kernel" : "memory", before, after);
    }
    return ANYGPU_OK;
}

static bool differ_in(const struct action *old, const struct action *fresh, anygpu_attribute_id id) {
    return action_has(old, id) != action_has(fresh, id);
}

static bool changes_rows(const struct action *old, const struct action *fresh) {
    if (!old || !fresh || old->kind != ACTION_COPY || fresh->kind != ACTION_COPY) return false;
    const struct copy *a = &old->copy, *b = &fresh->copy;
    return (has_rows(a) || has_rows(b)) &&
           (a->to != b->to || a->from != b->from || a->width != b->width || a->height != b->height ||
            a->depth != b->depth || a->to_pitch != b->to_pitch || a->from_pitch != b->from_pitch ||
            a->to_slice_pitch != b->to_slice_pitch || a->from_slice_pitch != b->from_slice_pitch);
}

/* Refuses the updates that the driver would. The front has checked the rest. */
static anygpu_status check_update(const struct plan *old, const struct plan *fresh) {
    for (size_t i = 0; i < old->step_count && i < fresh->step_count; i++) {
        const struct action *before = old->steps[i].action, *after = fresh->steps[i].action;
        TRY(check_same_devices(before, after));
        if (changes_rows(before, after))
            return anygpu__fail(
                ANYGPU_ERROR_GRAPH_MISMATCH,
                "a node cannot take its new memory or size: a copy of two or three dimensions is fixed");
        if (differ_in(before, after, ANYGPU_ATTRIBUTE_COOPERATIVE) ||
            differ_in(before, after, ANYGPU_ATTRIBUTE_LINK_CENTRIC))
            return anygpu__fail(
                ANYGPU_ERROR_GRAPH_MISMATCH,
                "a kernel node cannot take its new attributes: its cluster size, its priority and "
                "whether it is cooperative or link-centric are fixed");
    }
    return ANYGPU_OK;
}

anygpu_status anygpu__mock_executable_update(struct backend_executable *executable,
                                             struct backend_graph *graph) {
    struct mock_executable *it = to_mock_executable(executable);
    struct plan plan;
    LOCK_MOCK(it->device->mock);
    TRY(anygpu__mock_admit(it->device, ANYGPU_MOCK_CALL_GRAPH));
    TRY(anygpu__mock_plan_create(to_mock_graph(graph), &plan));
    anygpu_status status = check_update(&it->plan, &plan);
    anygpu__mock_plan_destroy(status == ANYGPU_OK ? &it->plan : &plan);
    if (status == ANYGPU_OK) it->plan = plan;
    return status;
}

/* ---- Launches ---- */

static bool changes_memory(const struct action *action) {
    return action && (action->kind == ACTION_ALLOC || action->kind == ACTION_FREE);
}

/* Refuses a launch that would allocate what is allocated, or free what is not. It applies the plan's
 * allocations and frees to each `allocated` flag, and then undoes them. */
static anygpu_status check_memory(const struct plan *plan) {
    anygpu_status status = ANYGPU_OK;
    size_t played = 0;
    for (; played < plan->step_count; played++) {
        const struct action *action = plan->steps[played].action;
        if (!changes_memory(action)) continue;
        struct mock_allocation *allocation = action->allocation;
        if (allocation->allocated == (action->kind == ACTION_ALLOC)) {
            status = anygpu__fail(ANYGPU_ERROR_INVALID_VALUE,
                                  allocation->allocated
                                      ? "the graph allocates %p, which is not yet freed since its "
                                        "last launch"
                                      : "the graph frees %p, which is not allocated",
                                  (void *)allocation->memory.base);
            break;
        }
        allocation->allocated = !allocation->allocated;
    }
    while (played-- > 0) {
        const struct action *action = plan->steps[played].action;
        if (changes_memory(action)) action->allocation->allocated = action->kind == ACTION_FREE;
    }
    return status;
}

/* Creates a task for each step. After a failure there are none. Launches of one executable never overlap, so
 * the first task waits for the previous launch. */
static anygpu_status make_tasks(const struct mock_executable *executable, struct mock_stream *stream,
                                struct task **tasks) {
    const struct plan *plan = &executable->plan;
    TRY(anygpu__mock_stream_add_wait(stream, (struct dependency){executable->last_launch, PHASE_ENDED}));
    TRY(anygpu__mock_stream_next_task(stream, NULL, &tasks[0]));
    for (size_t i = 1; i < plan->step_count; i++) {
        const struct step *step = &plan->steps[i];
        anygpu_status status = anygpu__mock_task_create(stream, step->action, step->after_count, &tasks[i]);
        if (status != ANYGPU_OK) {
            while (i > 0)
                anygpu__mock_task_release(tasks[--i]);
            return status;
        }
        for (size_t j = 0; j < step->after_count; j++)
            anygpu__mock_task_after(tasks[i],
                                    (struct dependency){tasks[step->after[j].index], step->after[j].phase});
    }
    return ANYGPU_OK;
}

static void queue_tasks(struct mock_executable *executable, struct mock_stream *stream, struct task **tasks) {
    size_t count = executable->plan.step_count;
    struct task *last = tasks[count - 1];
    uint64_t number = ++stream->device->mock->counters.graph_launches;
    for (size_t i = 0; i < count; i++) {
        const struct action *action = tasks[i]->action;
        if (changes_memory(action))
            anygpu__mock_allocation_set_allocated(action->allocation, action->kind == ACTION_ALLOC);
        anygpu__mock_task_queue(tasks[i], number);
    }
    anygpu__mock_task_release(executable->last_launch);
    executable->last_launch = anygpu__mock_task_retain(last);
    anygpu__mock_stream_advance(stream, tasks[0], last);
    for (size_t i = 0; i < count - 1; i++)
        anygpu__mock_task_release(tasks[i]);
    anygpu__mock_run_submitted(last);
    anygpu__mock_task_release(last);
}

anygpu_status anygpu__mock_executable_launch(struct backend_stream *stream,
                                             struct backend_executable *executable) {
    struct mock_executable *it = to_mock_executable(executable);
    struct mock_stream *on = to_mock_stream(stream);
    anygpu_status fault;
    LOCK_MOCK(on->device->mock);
    TRY(anygpu__mock_capture_forbid_stream(on));
    TRY(anygpu__mock_admit_launch(on->device, &fault));
    TRY(check_memory(&it->plan));

    struct task **tasks = calloc(it->plan.step_count, sizeof(struct task *));
    anygpu_status status = tasks ? make_tasks(it, on, tasks) : anygpu__no_memory();
    if (status == ANYGPU_OK) {
        tasks[0]->injected_fault = fault;
        queue_tasks(it, on, tasks);
    }
    free(tasks);
    return status;
}
