/* How a graph's kernels are placed on the device, which an executable cannot change.
 *
 * The driver refuses most such changes itself. But it takes a new cluster size and then runs the kernel with
 * the old one, and it takes a new priority only where it ignores them all. */
#ifndef ANYGPU_CUDA_PLACEMENT_H
#define ANYGPU_CUDA_PLACEMENT_H

#include "backends/cuda/internal.h"
#include "src/array.h"

struct placement {
    anygpu_dim3 cluster; /* given or compiled in; 1x1x1 for none */
    int priority;
};

/* One for each kernel node, those of children too, in the order of the nodes. */
struct placements {
    ARRAY(struct placement) list;
    bool has_priorities;
};

/* Adds to `out`, whose list the caller frees after a failure too. */
anygpu_status anygpu__cuda_read_placements(CUgraph graph, struct placements *out);

/* ANYGPU_ERROR_GRAPH_MISMATCH unless the graph has these. */
anygpu_status anygpu__cuda_check_placements(CUgraph graph, const struct placements *wanted);

#endif
