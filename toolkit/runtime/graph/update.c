/* The public functions that change an executable. */
#include "toolkit/runtime/graph/executable.h"
#include "toolkit/runtime/graph/params.h"

/* ---- What an update may change ---- */

static bool has_same_attribute(const struct graph_operation *old, const struct graph_operation *fresh,
                               anygpu_attribute_id id, size_t size) {
    static const anygpu_attribute_value none;
    const anygpu_attribute_value *a =
        is_kernel_launch(old) ? anygpu__cudart_attribute_in(&old->work.kernel.config, id) : NULL;
    const anygpu_attribute_value *b =
        is_kernel_launch(fresh) ? anygpu__cudart_attribute_in(&fresh->work.kernel.config, id) : NULL;
    return memcmp(a ? a : &none, b ? b : &none, size) == 0;
}

static bool has_same_attributes(const struct graph_operation *old, const struct graph_operation *fresh,
                                unsigned long long flags) {
    return has_same_attribute(old, fresh, ANYGPU_ATTRIBUTE_COOPERATIVE, sizeof(int32_t)) &&
           has_same_attribute(old, fresh, ANYGPU_ATTRIBUTE_CLUSTER_SIZE, sizeof(anygpu_dim3)) &&
           (!(flags & cudaGraphInstantiateFlagUseNodePriority) ||
            has_same_attribute(old, fresh, ANYGPU_ATTRIBUTE_PRIORITY, sizeof(int32_t)));
}

static bool is_similar_fill(const struct cudaMemsetParams *old, const struct cudaMemsetParams *fresh) {
    return old->height == fresh->height &&
           (old->height == 1 || (old->elementSize == fresh->elementSize && old->width == fresh->width &&
                                 old->pitch == fresh->pitch));
}

static bool has_rows(const struct cudart_copy_work *copy) {
    return copy->height > 1 || copy->depth > 1;
}

/* A copy of several rows may only be replaced by the same one, and not even that if either is from
 * cudaMemcpy2DAsync(). */
static bool is_similar_copy(const struct cudart_copy_work *old, const struct cudart_copy_work *fresh) {
    if (!has_rows(old) && !has_rows(fresh)) return true;
    if (old->is_2d_call || fresh->is_2d_call) return false;
    return memcmp(&old->to, &fresh->to, sizeof old->to) == 0 &&
           memcmp(&old->from, &fresh->from, sizeof old->from) == 0 && old->width == fresh->width &&
           old->height == fresh->height && old->depth == fresh->depth;
}

static bool changes_side(anygpu_memory_kind old, anygpu_memory_kind fresh) {
    return old != ANYGPU_MEMORY_MANAGED && fresh != ANYGPU_MEMORY_MANAGED &&
           (old == ANYGPU_MEMORY_DEVICE) != (fresh == ANYGPU_MEMORY_DEVICE);
}

static enum cudaGraphExecUpdateResult judge(const struct graph_operation *old,
                                            const struct graph_operation *fresh, unsigned long long flags) {
    if (!old && !fresh) return cudaGraphExecUpdateSuccess;
    if (!old || !fresh || old->type != fresh->type) return cudaGraphExecUpdateErrorNodeTypeChanged;
    bool fits = true;
    switch (old->type) {
    case cudaGraphNodeTypeKernel:
        if (!has_same_attributes(old, fresh, flags)) return cudaGraphExecUpdateErrorAttributesChanged;
        fits = old->device == fresh->device;
        break;
    case cudaGraphNodeTypeEventRecord: fits = old->device == fresh->device; break;
    case cudaGraphNodeTypeMemset: fits = is_similar_fill(&old->work.fill, &fresh->work.fill); break;
    case cudaGraphNodeTypeMemcpy:
        fits = is_similar_copy(&old->work.copy, &fresh->work.copy) &&
               !changes_side(old->to_memory, fresh->to_memory) &&
               !changes_side(old->from_memory, fresh->from_memory);
        break;
    default: break;
    }
    return fits ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorParametersChanged;
}

/* Compares a fresh plan with `count` steps of an executable, which begin at `first`. Those are all of them,
 * or a child's, whose roots then have one more link. */
static cudaGraphExecUpdateResultInfo compare(cudaGraphExec_t executable, size_t first, size_t count,
                                             const struct graph_plan *fresh) {
    const struct graph_plan *plan = &executable->plan;
    cudaGraphExecUpdateResultInfo info = {.result = cudaGraphExecUpdateErrorTopologyChanged};
    if (fresh->steps.count != count) return info;
    for (size_t i = 0; i < count; i++) {
        const struct graph_step *old = &plan->steps.items[first + i], *step = &fresh->steps.items[i];
        size_t link_count = old->link_count && link_of(plan, old, 0)->step < first ? 0 : old->link_count;
        info.errorNode = step->node;
        if (step->link_count != link_count) return info;
        for (size_t j = 0; j < link_count; j++) {
            const struct graph_link *was = link_of(plan, old, j), *link = link_of(fresh, step, j);
            if (was->step == first + link->step && was->may_overlap == link->may_overlap) continue;
            info.errorFromNode = fresh->steps.items[link->step].node;
            return info;
        }
        enum cudaGraphExecUpdateResult result = judge(old->operation, step->operation, executable->flags);
        if (result) return (cudaGraphExecUpdateResultInfo){.result = result, .errorNode = step->node};
    }
    return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
}

/* After a success, `retired` has the user objects that the executable no longer needs. It may be NULL to keep
 * them. */
static cudaError_t update(cudaGraphExec_t executable, size_t first, size_t count, cudaGraph_t graph,
                          cudaGraphExecUpdateResultInfo *info, struct graph_holdings *retired) {
    REQUIRE_LIVE(OBJECT_GRAPH, graph);
    struct graph_plan fresh __attribute__((cleanup(anygpu__cudart_plan_free))) = {0};
    TRY(anygpu__cudart_plan_make(graph, &fresh));
    *info = compare(executable, first, count, &fresh);
    if (info->result) return cudaErrorGraphExecUpdateFailure;
    if (retired) {
        *retired = executable->plan.holdings;
        executable->plan.holdings = fresh.holdings;
        fresh.holdings = (struct graph_holdings){0};
    } else {
        TRY(anygpu__cudart_holdings_copy(&executable->plan.holdings, &fresh.holdings));
    }
    for (size_t i = 0; i < count; i++) {
        replace_operation(&executable->plan.steps.items[first + i].operation, fresh.steps.items[i].operation);
        fresh.steps.items[i].operation = NULL;
    }
    return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info) {
    ENTER();
    REQUIRE(info);
    *info = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
    USE_EXECUTABLE(executable);
    struct graph_holdings retired = {0};
    {
        LOCK_GRAPHS();
        TRY(update(executable, 0, executable->plan.steps.count, graph, info, &retired));
    }
    anygpu__cudart_holdings_clear_after(&retired, executable->device->handle, executable->replay.last_launch);
    return cudaSuccess;
}

/* ---- One node ---- */

/* Declares `step`, and takes both locks. */
#define USE_STEP(executable, node)                                                                           \
    USE_EXECUTABLE(executable);                                                                              \
    LOCK_GRAPHS();                                                                                           \
    struct graph_step *step;                                                                                 \
    TRY(anygpu__cudart_executable_find(executable, node, &step))

static cudaError_t set_child(cudaGraphExec_t executable, const struct graph_step *step, cudaGraph_t child) {
    cudaGraphExecUpdateResultInfo info;
    size_t first = step->child_start + 1, end = (size_t)(step - executable->plan.steps.items);
    return fail(update(executable, first, end - first, child, &info, NULL));
}

static cudaError_t set(cudaGraphExec_t executable, cudaGraphNode_t node,
                       const struct cudaGraphNodeParams *params) {
    USE_STEP(executable, node);
    if (node->child && params && params->type == cudaGraphNodeTypeGraph)
        return set_child(executable, step, params->graph.graph);
    struct graph_operation *operation;
    TRY(anygpu__cudart_operation_of_params(params, step->operation, &operation));
    if (judge(step->operation, operation, executable->flags)) {
        anygpu__cudart_operation_release(operation);
        return fail(cudaErrorInvalidValue);
    }
    replace_operation(&step->operation, operation);
    return cudaSuccess;
}

static bool can_be_disabled(const struct graph_step *step) {
    enum cudaGraphNodeType type = step->operation->type;
    return type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemcpy ||
           type == cudaGraphNodeTypeMemset;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled) {
    ENTER();
    USE_STEP(executable, node);
    REQUIRE(can_be_disabled(step));
    step->is_disabled = !is_enabled;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *is_enabled) {
    ENTER();
    USE_STEP(executable, node);
    REQUIRE(is_enabled && can_be_disabled(step));
    *is_enabled = !step->is_disabled;
    return cudaSuccess;
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       struct cudaGraphNodeParams *params) {
    ENTER();
    return set(executable, node, params);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *params) {
    ENTER();
    GENERAL(of_kernel, params);
    return set(executable, node, &general);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemcpy3DParms *params) {
    ENTER();
    GENERAL(of_copy, params);
    return set(executable, node, &general);
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const struct cudaMemsetParams *params) {
    ENTER();
    GENERAL(of_fill, params);
    return set(executable, node, &general);
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const struct cudaHostNodeParams *params) {
    ENTER();
    GENERAL(of_host, params);
    return set(executable, node, &general);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void *to,
                                               const void *from, size_t size, enum cudaMemcpyKind kind) {
    ENTER();
    GENERAL(of_copy_1d, to, from, size, kind);
    return set(executable, node, &general);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                     const void *symbol, const void *from, size_t size,
                                                     size_t offset, enum cudaMemcpyKind kind) {
    ENTER();
    GENERAL(to_symbol, symbol, from, size, offset, kind);
    return set(executable, node, &general);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                       void *to, const void *symbol, size_t size,
                                                       size_t offset, enum cudaMemcpyKind kind) {
    ENTER();
    GENERAL(from_symbol, to, symbol, size, offset, kind);
    return set(executable, node, &general);
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
    ENTER();
    return set(executable, node, PARAMS(EventRecord, .eventRecord.event = event));
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
    ENTER();
    return set(executable, node, PARAMS(WaitEvent, .eventWait.event = event));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
    ENTER();
    struct cudaGraphNodeParams general = {.type = cudaGraphNodeTypeGraph};
    general.graph.graph = child;
    return set(executable, node, &general);
}
