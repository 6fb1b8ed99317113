#include "backends/cuda/placement.h"

#include <string.h>

static anygpu_status read_kernel(CUgraphNode node, struct placements *out) {
    CUkernelNodeAttrValue given = {0}, priority = {0};
    TRY(CU(GraphKernelNodeGetAttribute, node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &given));
    TRY(CU(GraphKernelNodeGetAttribute, node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &priority));
    anygpu_dim3 cluster = {given.clusterDim.x, given.clusterDim.y, given.clusterDim.z};
    if (!cluster.x) {
        CUDA_KERNEL_NODE_PARAMS parameters;
        TRY(CU(GraphKernelNodeGetParams, node, &parameters));
        TRY(anygpu__cuda_compiled_cluster(parameters.func, &cluster));
    }
    if (!cluster.x) cluster = (anygpu_dim3){1, 1, 1};

    TRY(RESERVE(out->list, 1));
    out->list.items[out->list.count++] = (struct placement){cluster, priority.priority};
    out->has_priorities |= priority.priority != 0;
    return ANYGPU_OK;
}

anygpu_status anygpu__cuda_read_placements(CUgraph graph, struct placements *out) {
    FREED CUgraphNode *nodes = NULL;
    size_t count;
    TRY(anygpu__cuda_get_nodes(graph, &nodes, &count));
    for (size_t i = 0; i < count; i++) {
        CUgraphNodeType type;
        CUgraph child;
        TRY(CU(GraphNodeGetType, nodes[i], &type));
        if (type == CU_GRAPH_NODE_TYPE_KERNEL) TRY(read_kernel(nodes[i], out));
        if (type != CU_GRAPH_NODE_TYPE_GRAPH) continue;
        TRY(CU(GraphChildGraphNodeGetGraph, nodes[i], &child));
        TRY(anygpu__cuda_read_placements(child, out));
    }
    return ANYGPU_OK;
}

anygpu_status anygpu__cuda_check_placements(CUgraph graph, const struct placements *wanted) {
    struct placements found = {0};
    anygpu_status status = anygpu__cuda_read_placements(graph, &found);
    for (size_t i = 0; status == ANYGPU_OK && i < found.list.count && i < wanted->list.count; i++)
        if (memcmp(&found.list.items[i], &wanted->list.items[i], sizeof(struct placement)) != 0)
            status = anygpu__fail(ANYGPU_ERROR_GRAPH_MISMATCH,
                                  "kernel node %zu cannot take its new attributes: the cluster size or the "
                                  "priority differs",
                                  i);
    free(found.list.items);
    return status;
}
