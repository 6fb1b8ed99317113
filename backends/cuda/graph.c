#include "backends/cuda/graph.h"

#include "backends/cuda/cleanup.h"
#include "backends/cuda/host_call.h"
#include "backends/cuda/kernel.h"
#include "backends/cuda/launch.h"

anygpu_status anygpu__cuda_graph_create(struct backend_runtime *self, int device,
                                        struct backend_graph **out) {
    SETTING_UP(device_at(to_cuda_runtime(self), device));
    struct cuda_graph *graph = malloc(sizeof(*graph));
    if (!graph) return anygpu__no_memory();
    graph->device = device_at(to_cuda_runtime(self), device);
    anygpu_status status = CU(GraphCreate, &graph->native, 0);
    if (status == ANYGPU_OK)
        *out = to_backend_graph(graph);
    else
        free(graph);
    return status;
}

anygpu_status anygpu__cuda_graph_destroy(struct backend_graph *opaque) {
    FREED struct cuda_graph *graph = to_cuda_graph(opaque);
    CLEANING_UP(graph->device);
    return CU_RELEASE(GraphDestroy, graph->native);
}

anygpu_status anygpu__cuda_get_nodes(CUgraph graph, CUgraphNode **nodes, size_t *count) {
    TRY(CU(GraphGetNodes, graph, NULL, count));
    *nodes = calloc(*count + 1, sizeof(CUgraphNode));
    if (!*nodes) return anygpu__no_memory();
    return *count ? CU(GraphGetNodes, graph, *nodes, count) : ANYGPU_OK;
}

static int compare_nodes(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const struct numbered_node *)left)->node;
    uintptr_t b = (uintptr_t)((const struct numbered_node *)right)->node;
    return (a > b) - (a < b);
}

struct numbered_node *anygpu__cuda_number_nodes(const CUgraphNode *nodes, size_t count) {
    struct numbered_node *sorted = calloc(count + 1, sizeof(*sorted));
    if (!sorted) return NULL;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct numbered_node){nodes[i], i};
    qsort(sorted, count, sizeof(*sorted), compare_nodes);
    return sorted;
}

const struct numbered_node *anygpu__cuda_find_node(const struct numbered_node *sorted, size_t count,
                                                   CUgraphNode node) {
    return bsearch(&(struct numbered_node){node, 0}, sorted, count, sizeof(*sorted), compare_nodes);
}

/* ---- Nodes ---- */

struct new_node {
    const struct cuda_graph *graph;
    const CUgraphNode *after;
    size_t after_count;
    CUgraphNode node;
};

#define ADD(entry, new, ...)                                                                                 \
    cu.entry(&(new)->node, (new)->graph->native, (new)->after, (new)->after_count, __VA_ARGS__)

/* Some drivers accept a hint on a launch but refuse it on a node. Such a hint is left out. */
static bool is_refused_hint(CUlaunchAttributeID id, CUresult result) {
    bool is_hint = id != CU_LAUNCH_ATTRIBUTE_COOPERATIVE && id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    return is_hint && (result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_NOT_SUPPORTED);
}

static anygpu_status set_attribute(CUgraphNode node, const CUlaunchAttribute *attribute) {
    CUresult result = cu.GraphKernelNodeSetAttribute(node, attribute->id, &attribute->value);
    return is_refused_hint(attribute->id, result) ? ANYGPU_OK
                                                  : checked("GraphKernelNodeSetAttribute", result);
}

static anygpu_status add_kernel(struct new_node *new, const struct launch *launch) {
    const struct cuda_function *function = to_cuda_function(launch->function->backend);
    void *values[ANYGPU_MAX_ARGS];
    CUDA_KERNEL_NODE_PARAMS parameters = {function->native,
                                          launch->grid.x,
                                          launch->grid.y,
                                          launch->grid.z,
                                          launch->block.x,
                                          launch->block.y,
                                          launch->block.z,
                                          .sharedMemBytes = (unsigned)launch->shared_bytes,
                                          .kernelParams =
                                              list_arguments(launch->args, launch->arg_count, values)};
    TRY(checked("GraphAddKernelNode", ADD(GraphAddKernelNode, new, &parameters)));

    CUlaunchAttribute attributes[MOST_ATTRIBUTES];
    unsigned count = anygpu__cuda_translate_attributes(&launch->attributes, attributes);
    anygpu_status status = ANYGPU_OK;
    for (unsigned i = 0; i < count && status == ANYGPU_OK; i++)
        status = set_attribute(new->node, &attributes[i]);
    if (status != ANYGPU_OK) cu.GraphDestroyNode(new->node);
    return status;
}

/* If any device lacks concurrent managed access, a copy node must name managed memory as device memory. */
static CUmemorytype type_for_node(const struct cuda_runtime *runtime, anygpu_memory_kind kind) {
    for (int i = 0; kind == ANYGPU_MEMORY_MANAGED && i < runtime->device_count; i++)
        if (!(runtime->devices[i].capabilities & ANYGPU_CAN_CONCURRENT_MANAGED_ACCESS))
            return CU_MEMORYTYPE_DEVICE;
    return CU_MEMORYTYPE_UNIFIED;
}

static anygpu_status add_copy(struct new_node *new, const struct copy *copy) {
    const struct cuda_device *device = new->graph->device;
    CUDA_MEMCPY3D parameters = {.srcMemoryType = type_for_node(device->runtime, copy->from_kind),
                                .srcDevice = to_address(copy->from),
                                .dstMemoryType = type_for_node(device->runtime, copy->to_kind),
                                .dstDevice = to_address(copy->to),
                                .WidthInBytes = copy->width,
                                .Height = copy->height,
                                .Depth = copy->depth};
    if (has_rows(copy)) {
        parameters.srcPitch = copy->from_pitch;
        parameters.dstPitch = copy->to_pitch;
        parameters.srcHeight = rows_in_slice(copy, copy->from_pitch, copy->from_slice_pitch);
        parameters.dstHeight = rows_in_slice(copy, copy->to_pitch, copy->to_slice_pitch);
    }
    return checked("GraphAddMemcpyNode", ADD(GraphAddMemcpyNode, new, &parameters, device->context));
}

static anygpu_status add_fill(struct new_node *new, const struct fill *fill) {
    CUDA_MEMSET_NODE_PARAMS parameters = {.dst = to_address(fill->to),
                                          .value = fill->value,
                                          .elementSize = (unsigned)fill->element_size,
                                          .width = fill->count,
                                          .height = 1};
    return checked("GraphAddMemsetNode",
                   ADD(GraphAddMemsetNode, new, &parameters, new->graph->device->context));
}

static CUresult place_in_new_node(const CUDA_HOST_NODE_PARAMS *parameters, void *data) {
    struct new_node *new = data;
    return ADD(GraphAddHostNode, new, parameters);
}

static anygpu_status add(struct new_node *new, const struct work *work) {
    const struct cuda_graph *graph = new->graph;
    switch (work->kind) {
    case ANYGPU_NODE_KERNEL: return add_kernel(new, &work->launch);
    case ANYGPU_NODE_COPY: return add_copy(new, &work->copy);
    case ANYGPU_NODE_FILL: return add_fill(new, &work->fill);
    case ANYGPU_NODE_HOST:
        return anygpu__cuda_put_in_graph(graph->device->runtime, graph->native, work->callback,
                                         "GraphAddHostNode", place_in_new_node, new);
    case ANYGPU_NODE_CHILD:
        return checked("GraphAddChildGraphNode",
                       ADD(GraphAddChildGraphNode, new, to_cuda_graph(work->child)->native));
    default: return CU(GraphAddEmptyNode, &new->node, graph->native, new->after, new->after_count);
    }
}

anygpu_status anygpu__cuda_graph_add_node(struct backend_graph *graph, const struct work *work,
                                          struct backend_node *const *after, size_t after_count,
                                          struct backend_node **node) {
    struct new_node new = {to_cuda_graph(graph), after_count ? (const CUgraphNode *)after : NULL, after_count,
                           NULL};
    SETTING_UP(new.graph->device);
    TRY(add(&new, work));
    *node = to_backend_node(new.node);
    return ANYGPU_OK;
}

anygpu_status anygpu__cuda_graph_add_edge(struct backend_graph *opaque, struct backend_node *from,
                                          struct backend_node *to) {
    const struct cuda_graph *graph = to_cuda_graph(opaque);
    SETTING_UP(graph->device);
    return CU(GraphAddDependencies, graph->native, &(CUgraphNode){to_cuda_node(from)},
              &(CUgraphNode){to_cuda_node(to)}, NULL, 1);
}

static CUresult place_in_node(const CUDA_HOST_NODE_PARAMS *parameters, void *node) {
    return cu.GraphHostNodeSetParams(node, parameters);
}

anygpu_status anygpu__cuda_graph_set_host(struct backend_graph *opaque, struct backend_node *node,
                                          struct callback *callback) {
    const struct cuda_graph *graph = to_cuda_graph(opaque);
    CUDA_HOST_NODE_PARAMS old;
    SETTING_UP(graph->device);
    TRY(CU(GraphHostNodeGetParams, to_cuda_node(node), &old));
    TRY(anygpu__cuda_put_in_graph(graph->device->runtime, graph->native, callback, "GraphHostNodeSetParams",
                                  place_in_node, to_cuda_node(node)));
    anygpu__cuda_take_from_graph(graph->native, &old);
    return ANYGPU_OK;
}

anygpu_status anygpu__cuda_graph_get_launch(struct backend_graph *graph, struct backend_node *node,
                                            uint32_t wanted, struct launch *out) {
    CUDA_KERNEL_NODE_PARAMS parameters;
    SETTING_UP(to_cuda_graph(graph)->device);
    TRY(CU(GraphKernelNodeGetParams, to_cuda_node(node), &parameters));
    out->grid = (anygpu_dim3){parameters.gridDimX, parameters.gridDimY, parameters.gridDimZ};
    out->block = (anygpu_dim3){parameters.blockDimX, parameters.blockDimY, parameters.blockDimZ};
    out->shared_bytes = parameters.sharedMemBytes;
    for (; wanted; wanted &= wanted - 1) {
        anygpu_attribute_id id = (anygpu_attribute_id)__builtin_ctz(wanted);
        CUlaunchAttribute native = anygpu__cuda_translate_attribute(&(struct attributes){0}, id);
        CUresult result = cu.GraphKernelNodeGetAttribute(to_cuda_node(node), native.id, &native.value);
        if (is_refused_hint(native.id, result)) continue;
        TRY(checked("GraphKernelNodeGetAttribute", result));
        anygpu__cuda_read_attribute(id, &native.value, &out->attributes);
    }
    return ANYGPU_OK;
}

/* The highest ids go first. So hints are out of the way before the cluster size or the cooperative flag
 * changes, and a failure leaves those two as they were. */
anygpu_status anygpu__cuda_graph_set_attributes(struct backend_graph *graph, struct backend_node *node,
                                                uint32_t changed, const struct launch *launch) {
    SETTING_UP(to_cuda_graph(graph)->device);
    for (unsigned id = MOST_ATTRIBUTES; id > 0; id--) {
        if (!(changed >> id & 1U)) continue;
        CUlaunchAttribute native = anygpu__cuda_translate_attribute(&launch->attributes, id);
        /* No value stands for no carve-out. The largest leaves room for all blocks of a cooperative grid. */
        if (id == ANYGPU_ATTRIBUTE_SHARED_CARVEOUT && !has_attribute(&launch->attributes, id))
            native.value.priority = CU_SHAREDMEM_CARVEOUT_MAX_SHARED;
        TRY(set_attribute(to_cuda_node(node), &native));
    }
    return ANYGPU_OK;
}
