/* What the launch attributes let a kernel do. */
#include "t/conformance/attributes.h"
#include "t/conformance/support.h"

ANYGPU_IMPORT(rotate_grid);
ANYGPU_IMPORT(cluster_ranks);
ANYGPU_IMPORT(cluster_sums);
ANYGPU_IMPORT(in_pairs);
ANYGPU_IMPORT(at_most_pairs);
ANYGPU_IMPORT(at_most_fours);
ANYGPU_IMPORT(produce_once_flagged);
ANYGPU_IMPORT(flag_then_consume);
ANYGPU_IMPORT(append_in_chain);

#define RUN(stream, kernel, config, ...)                                                                     \
    must(anygpu_launch(stream, ANYGPU_KERNEL(kernel), config, ANYGPU_ARGS(__VA_ARGS__)))

static void grid_sync(void) {
    enum { BLOCKS = 6, THREADS = 40, ALL = BLOCKS * THREADS };
    if (!needs(ANYGPU_CAN_COOPERATIVE_LAUNCH)) return;
    int start[ALL], want[ALL];
    for (int i = 0; i < ALL; i++) {
        start[i] = i;
        want[i] = (i + 5 * THREADS) % ALL;
    }
    int *x = upload(start, sizeof(start));
    anygpu_graph graph = new_graph();
    anygpu_node node;
    RUN(gpu.stream, rotate_grid, WITH(BLOCKS, THREADS, FLAG(COOPERATIVE)), x, 3);
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(rotate_grid),
                                 WITH(BLOCKS, THREADS, FLAG(COOPERATIVE)), ANYGPU_ARGS(x, 2), &node));
    replay(instantiate(graph));
    holds(x, want, sizeof(want), "all blocks meet, again and again, in a launch and in a node");
}

static void ranks_in_a_cluster(void) {
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    int *x = zeros(sizeof(int[8]));
    anygpu_launch_config *config = WITH(4, 1, CLUSTER(2, 2, 1));
    config->grid.y = 2;
    RUN(gpu.stream, cluster_ranks, config, x);
    holds(x, ((int[]){0, 1, 0, 1, 2, 3, 2, 3}), sizeof(int[8]), "clusters of 2x2 in a grid of 4x2");
    LAUNCH(cluster_ranks, 8, 1, x);
    holds(x, (int[8]){0}, sizeof(int[8]), "with no attribute, each block is a cluster");
}

static void shared_memory_of_peers(void) {
    enum { BLOCKS = 48 };
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    const uint32_t sizes[] = {1, 3, gpu.properties.portable_cluster_blocks,
                              gpu.properties.max_cluster_blocks};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        int want[BLOCKS], *x = zeros(sizeof(want)), size = (int)sizes[s];
        for (int i = 0; i < BLOCKS; i++)
            want[i] = i / size * size * size + size * (size - 1) / 2;
        RUN(gpu.stream, cluster_sums, WITH(BLOCKS, 32, CLUSTER(size, 1, 1)), x);
        holds(x, want, sizeof(want), "clusters of %d", size);
    }
}

static void compiled_in_cluster(void) {
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    const anygpu_kernel *kernel = ANYGPU_KERNEL(in_pairs);
    anygpu_kernel_properties properties;
    int *x = zeros(sizeof(int[4]));
    must(anygpu_kernel_get_properties(gpu.device, kernel, &properties));
    ok(properties.cluster.x == 2 && properties.cluster.y == 1 && properties.cluster.z == 1,
       "it is a property");
    LAUNCH(in_pairs, 4, 1, x);
    holds(x, ((int[]){20, 21, 20, 21}), sizeof(int[4]), "it needs no attribute");
    succeeds(anygpu_launch(gpu.stream, kernel, WITH(4, 1, CLUSTER(2, 1, 1)), ANYGPU_ARGS(x)),
             "but takes its own");
    refuses(anygpu_launch(gpu.stream, kernel, WITH(4, 1, CLUSTER(4, 1, 1)), ANYGPU_ARGS(x)),
            ANYGPU_ERROR_INVALID_CLUSTER, "4|2", "and no other");
    refuses(launch_1d(gpu.stream, kernel, 3, 1, ANYGPU_ARGS(x)), ANYGPU_ERROR_INVALID_CLUSTER, "3|2",
            "it must divide the grid");
}

static void cluster_of_a_node(void) {
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    int *x = zeros(sizeof(int[4]));
    anygpu_graph graph = new_graph();
    anygpu_node node;
    anygpu_attribute got;
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(cluster_ranks), WITH(4, 1, CLUSTER(2, 1, 1)),
                                 ANYGPU_ARGS(x), &node));
    anygpu_executable earlier = instantiate(graph);
    must(anygpu_node_set_attribute(node, &(anygpu_attribute)CLUSTER(4, 1, 1)));
    replay(instantiate(graph));
    holds(x, ((int[]){0, 1, 2, 3}), sizeof(int[4]), "a node runs with its new cluster size");
    replay(earlier);
    holds(x, ((int[]){0, 1, 0, 1}), sizeof(int[4]), "but not in an earlier executable");
    must(anygpu_node_set_attribute(node, &(anygpu_attribute)CLUSTER(0, 0, 0)));
    replay(instantiate(graph));
    holds(x, (int[4]){0}, sizeof(int[4]), "all zero takes the clusters away");
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(in_pairs), WITH(4, 1, CLUSTER(0, 0, 0)),
                                 ANYGPU_ARGS(x), &node));
    must(anygpu_node_get_attribute(node, ANYGPU_ATTRIBUTE_CLUSTER_SIZE, &got));
    is_int(got.value.extent.x, 2, "a size that is compiled in reads back");
}

static void bounded_cluster(void) {
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    const anygpu_kernel *pairs = ANYGPU_KERNEL(at_most_pairs), *fours = ANYGPU_KERNEL(at_most_fours);
    anygpu_kernel_properties properties;
    int *x = zeros(sizeof(int[8]));
    RUN(gpu.stream, at_most_pairs, WITH(2, 1, CLUSTER(2, 1, 1)), x);
    RUN(gpu.stream, at_most_fours, WITH(4, 1, CLUSTER(4, 1, 1)), x + 2);
    LAUNCH(at_most_pairs, 2, 1, x + 6);
    holds(x, ((int[]){2, 2, 4, 4, 4, 4, 1, 1}), sizeof(int[8]),
          "a cluster may be as large as the launch bound");
    gives(anygpu_launch(gpu.stream, pairs, WITH(4, 1, CLUSTER(4, 1, 1)), ANYGPU_ARGS(x)),
          ANYGPU_ERROR_INVALID_CLUSTER, "and no larger");
    anygpu_launch_config *two_rows = WITH(4, 1, CLUSTER(4, 2, 1));
    two_rows->grid.y = 2;
    gives(anygpu_launch(gpu.stream, fours, two_rows, ANYGPU_ARGS(x)), ANYGPU_ERROR_INVALID_CLUSTER,
          "the bound counts the blocks of all dimensions");
    uint32_t clusters;
    gives(anygpu_occupancy_clusters(gpu.device, pairs, WITH(4, 1, CLUSTER(4, 1, 1)), &clusters),
          ANYGPU_ERROR_INVALID_CLUSTER, "occupancy heeds it");
    must(anygpu_kernel_get_properties(gpu.device, pairs, &properties));
    is_int(properties.max_threads_per_block, 64, "the bound on threads holds beside it");
}

static void cluster_occupancy(void) {
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    const anygpu_kernel *kernel = ANYGPU_KERNEL(nothing);
    uint32_t blocks, pairs, fours;
    must(anygpu_occupancy_blocks(gpu.device, kernel, 256, 0, &blocks));
    must(anygpu_occupancy_clusters(gpu.device, kernel, WITH(4, 256, CLUSTER(2, 1, 1)), &pairs));
    must(anygpu_occupancy_clusters(gpu.device, kernel, WITH(4, 256, CLUSTER(4, 1, 1)), &fours));
    ok(pairs > 0 && 2 * pairs <= blocks * gpu.properties.multiprocessors,
       "clusters fit where their blocks do");
    ok(fours > 0 && fours < pairs, "and fewer of a larger size");
}

static void chain_of_dependent_launches(void) {
    if (!needs_attribute(ANYGPU_ATTRIBUTE_DEPENDENT_LAUNCH)) return;
    int *x = zeros(sizeof(int[64]));
    for (int digit = 1; digit <= 3; digit++)
        RUN(gpu.stream, append_in_chain, WITH(2, 32, FLAG(DEPENDENT_LAUNCH)), x, digit);
    LAUNCH(append, 2, 32, x, 4);
    is_int(read_int(x + 63), 1234, "the wait inside each kernel orders it");

    must(anygpu_capture_begin(gpu.stream));
    LAUNCH(append_in_chain, 2, 32, x, 5);
    RUN(gpu.stream, append_in_chain, WITH(2, 32, FLAG(DEPENDENT_LAUNCH)), x, 6);
    anygpu_executable executable = instantiate(end_capture());
    replay(executable);
    replay(executable);
    is_int(read_int(x + 63), 12345656, "also in a graph");
}

/* Returns a result and a flag. The producer ends well only if the flag is raised while it runs. */
static int *prepare_overlap(anygpu_attribute_id id) {
    if (!needs_attribute(id) || !needs_overlap()) return NULL;
    preload(ANYGPU_KERNEL(produce_once_flagged));
    preload(ANYGPU_KERNEL(flag_then_consume));
    preload(ANYGPU_KERNEL(post));
    return zeros(sizeof(int[3]));
}

static void dependent_launch_overlaps(void) {
    int *x = prepare_overlap(ANYGPU_ATTRIBUTE_DEPENDENT_LAUNCH);
    if (!x) return;
    LAUNCH(produce_once_flagged, 1, 1, x, x + 1, 1);
    RUN(gpu.stream, flag_then_consume, WITH(1, 1, FLAG(DEPENDENT_LAUNCH)), x, x + 1);
    is_int(read_int(x), 11, "the consumer starts before the producer ends, and then waits for it");
}

static void overlap_through_event(int at_block_start, bool captured) {
    int *x = prepare_overlap(ANYGPU_ATTRIBUTE_PROGRAMMATIC_EVENT);
    if (!x) return;
    anygpu_stream other = new_stream();
    anygpu_event event = new_event(0);
    if (captured) must(anygpu_capture_begin(gpu.stream));
    RUN(gpu.stream, produce_once_flagged,
        WITH(1, 1, ATTRIBUTE(PROGRAMMATIC_EVENT, event, {.event = event, .at_block_start = at_block_start})),
        x, x + 1, !at_block_start);
    must(anygpu_stream_wait(other, event));
    LAUNCH_ON(other, flag_then_consume, 1, 1, x, x + 1);
    order(other, gpu.stream);
    if (captured) replay(instantiate(end_capture()));
    is_int(read_int(x), 11,
           "with at_block_start %d, another stream's kernel starts at the trigger, and then waits",
           at_block_start);
}

static void programmatic_event_in_a_graph(void) {
    overlap_through_event(0, true);
    overlap_through_event(1, true);
}

static void programmatic_event_overlaps_streams(void) {
    if (!needs_mock("CUDA allows this overlap without promising it, and an H100 has it only in graphs"))
        return;
    overlap_through_event(0, false);
    overlap_through_event(1, false);
}

static void programmatic_event_orders_streams(void) {
    if (!needs_attribute(ANYGPU_ATTRIBUTE_PROGRAMMATIC_EVENT)) return;
    int *x = zeros(sizeof(int[64]));
    anygpu_stream other = new_stream();
    anygpu_event event = new_event(0);
    preload(ANYGPU_KERNEL(append_in_chain));
    hold(gpu.stream);
    RUN(gpu.stream, append_in_chain, WITH(2, 32, ATTRIBUTE(PROGRAMMATIC_EVENT, event, {.event = event})), x,
        1);
    must(anygpu_stream_wait(other, event));
    LAUNCH_ON(other, append_in_chain, 2, 32, x, 2);
    let_go();
    must(anygpu_device_sync(gpu.device));
    is_int(read_int(x + 63), 12, "the event and the wait inside order another stream's kernel");
}

static void launch_completion_event(void) {
    int *x = prepare_overlap(ANYGPU_ATTRIBUTE_LAUNCH_COMPLETION_EVENT);
    if (!x) return;
    anygpu_stream other = new_stream();
    anygpu_event event = new_event(0);
    hold(gpu.stream);
    RUN(gpu.stream, produce_once_flagged,
        WITH(1, 1, ATTRIBUTE(LAUNCH_COMPLETION_EVENT, event, {.event = event})), x, x + 1, 0);
    must(anygpu_stream_wait(other, event));
    LAUNCH_ON(other, post, 1, 1, x + 2, 0, x + 1);
    gives(anygpu_stream_query(other), ANYGPU_NOT_READY,
          "a waiter stays behind a kernel that has not started");
    let_go();
    must(anygpu_device_sync(gpu.device));
    is_int(read_int(x), 1, "and runs before that kernel ends");
}

static void hints_change_no_result(void) {
    int *x = zeros(sizeof(int[128]));
    const anygpu_attribute hints[] = {
        ATTRIBUTE(PRIORITY, priority, gpu.properties.greatest_priority),
        ATTRIBUTE(CLUSTER_POLICY, choice, ANYGPU_CLUSTER_SPREAD),
        ATTRIBUTE(SYNC_DOMAIN, choice, ANYGPU_DOMAIN_REMOTE),
        ATTRIBUTE(SYNC_DOMAIN_MAP, domain_map, {0, 0}),
        ATTRIBUTE(ACCESS_WINDOW, window,
                  {.base = x, .size = 512, .hit_ratio = 1, .hit = ANYGPU_ACCESS_PERSISTING}),
        ATTRIBUTE(SHARED_CARVEOUT, percent, 50),
        FLAG(LINK_CENTRIC)};
    anygpu_launch_config config = {.grid.x = 4, .block.x = 32, .attribute_count = 1};
    LAUNCH(store, 4, 32, x, 9);
    for (size_t i = 0; i < COUNT(hints); i++) {
        config.attributes = &hints[i];
        RUN(gpu.stream, append, &config, x, (int)i + 1);
    }
    is_int(read_int(x + 127), 91234567, "launches keep their order, an urgent one too");

    anygpu_graph graph = new_graph();
    anygpu_node node;
    config.attributes = hints;
    config.attribute_count = COUNT(hints);
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(append), &config, ANYGPU_ARGS(x, 8), &node));
    replay(instantiate(graph));
    is_int(read_int(x + 127), 912345678, "and a node takes them all");
}

static void clusters_in_graphs(void) {
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    int *x = zeros(sizeof(int[8]));
    anygpu_node node;
    must(anygpu_capture_begin(gpu.stream));
    RUN(gpu.stream, cluster_ranks, WITH(4, 1, CLUSTER(2, 1, 1)), x);
    anygpu_graph graph = end_capture();
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(cluster_ranks), WITH(4, 1, CLUSTER(4, 1, 1)),
                                 ANYGPU_ARGS(x), &node));
    anygpu_executable executable = instantiate(graph);
    must(anygpu_executable_set_args(executable, node, ANYGPU_ARGS(x + 4)));
    replay(executable);
    holds(x, ((int[]){0, 1, 0, 1, 0, 1, 2, 3}), sizeof(int[8]),
          "a captured and an added node keep their clusters, through new arguments too");
    INVALID(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(nothing),
                                    WITH(1, 1, FLAG(DEPENDENT_LAUNCH)), NULL, 0, &node),
            "dependent|capture", "a dependent launch cannot be added as a node");
}

CONFORMANCE(CASE(grid_sync), CASE(ranks_in_a_cluster), CASE(shared_memory_of_peers),
            CASE(compiled_in_cluster), CASE(cluster_of_a_node), CASE(bounded_cluster),
            CASE(cluster_occupancy), CASE(chain_of_dependent_launches), CASE(dependent_launch_overlaps),
            CASE(programmatic_event_in_a_graph), CASE(programmatic_event_overlaps_streams),
            CASE(programmatic_event_orders_streams), CASE(launch_completion_event),
            CASE(hints_change_no_result), CASE(clusters_in_graphs))
