/* Building graphs, and running them. */
#include "t/conformance/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static anygpu_node add_empty(anygpu_graph graph, const anygpu_node *after_or_null) {
    anygpu_node node;
    must(anygpu_graph_add_empty(graph, after_or_null, after_or_null != NULL, &node));
    return node;
}

static anygpu_node_kind kind_of(anygpu_node node) {
    anygpu_node_kind kind;
    must(anygpu_node_get_kind(node, &kind));
    return kind;
}

static void empty_graph(void) {
    anygpu_graph graph = new_graph();
    anygpu_executable executable;
    is_int(node_count(graph), 0, "a new graph has no nodes");
    succeeds(anygpu_graph_instantiate(graph, &executable), "it can be instantiated");
    succeeds(anygpu_executable_launch(gpu.stream, executable), "and launched");
    succeeds(anygpu_stream_sync(gpu.stream), "and ends");
}

static void negate(void *x) {
    *(int *)x = -*(int *)x;
}

static void every_kind_of_node(void) {
    int *device = zeros(sizeof(int[3])), *host = new_memory(ANYGPU_MEMORY_PINNED, sizeof(int));
    anygpu_graph graph = new_graph(), child = new_graph();
    anygpu_node n[7], listed[COUNT(n) + 1] = {0};
    size_t count;
    add_append(child, NULL, device + 1, 5);
    must(anygpu_graph_add_fill(graph, NULL, 0, device, 7, sizeof(int), 2, &n[0]));
    n[1] = add_append(graph, &n[0], device, 3);
    must(anygpu_graph_add_child(graph, &n[0], 1, child, &n[2]));
    must(anygpu_graph_add_empty(graph, &n[1], 2, &n[3]));
    must(anygpu_graph_add_kernel(graph, &n[3], 1, ANYGPU_KERNEL(sum_of), &one_thread,
                                 ANYGPU_ARGS(device + 2, device, device + 1), &n[4]));
    must(anygpu_graph_add_copy(graph, &n[4], 1, host, device + 2, sizeof(int), &n[5]));
    must(anygpu_graph_add_host(graph, &n[5], 1, &(anygpu_host_params){.fn = negate, .data = host}, &n[6]));
    anygpu_executable executable = instantiate(graph);
    is_int(read_int(device), 0, "building runs nothing");
    for (int i = 0; i < 2; i++) {
        *host = 0;
        replay(executable);
        is_int(*host, -(73 + 75), "a diamond runs in the order of its edges");
    }

    const anygpu_node_kind kinds[] = {ANYGPU_NODE_FILL,  ANYGPU_NODE_KERNEL, ANYGPU_NODE_CHILD,
                                      ANYGPU_NODE_EMPTY, ANYGPU_NODE_KERNEL, ANYGPU_NODE_COPY,
                                      ANYGPU_NODE_HOST};
    must(anygpu_graph_get_nodes(graph, listed, 2, &count));
    ok(count == COUNT(n) && !listed[2].bits, "a short list is not overrun");
    must(anygpu_graph_get_nodes(graph, listed, COUNT(listed), &count));
    for (size_t i = 0; i < COUNT(n); i++)
        ok(listed[i].bits == n[i].bits && kind_of(n[i]) == kinds[i], "node %zu is listed, with its kind", i);
}

static void edges_added_later(void) {
    int *x = zeros(sizeof(int));
    anygpu_graph graph = new_graph();
    anygpu_node n[3];
    for (int i = 0; i < 3; i++)
        n[i] = add_append(graph, NULL, x, i + 1);
    must(anygpu_graph_add_edge(graph, n[2], n[0]));
    must(anygpu_graph_add_edge(graph, n[0], n[1]));
    LAUNCH(append, 1, 1, x, 9);
    must(anygpu_executable_launch(gpu.stream, instantiate(graph)));
    LAUNCH(append, 1, 1, x, 8);
    is_int(read_int(x), 93128, "edges give the order, and a launch takes its turn in the stream");
}

static void unrelated_nodes_overlap(void) {
    if (!needs_overlap()) return;
    int *x = zeros(sizeof(int[3]));
    anygpu_graph graph = new_graph();
    anygpu_node node;
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(await_flag), &one_thread,
                                 ANYGPU_ARGS(x, x + 1, x + 2), &node));
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(post), &one_thread,
                                 ANYGPU_ARGS(x + 1, 8, x + 2), &node));
    replay(instantiate(graph));
    is_int(read_int(x), 8, "the older node gets a value from the newer");
}

static void bad_edges(void) {
    int *x = zeros(sizeof(int));
    anygpu_graph graph = new_graph();
    anygpu_node a = add_append(graph, NULL, x, 1), b = add_append(graph, &a, x, 2);
    anygpu_node c = add_append(graph, &b, x, 3), foreign = add_empty(new_graph(), NULL), node;
    INVALID(anygpu_graph_add_empty(graph, (anygpu_node[]){a, b, a}, 3, &node), "after",
            "one dependency twice");
    INVALID(anygpu_graph_add_edge(graph, a, b), "already", "an edge that is there");
    INVALID(anygpu_graph_add_edge(graph, a, a), "cycle", "an edge to itself");
    INVALID(anygpu_graph_add_edge(graph, c, a), "cycle", "a cycle of three");
    refuses(anygpu_graph_add_edge(graph, a, foreign), ANYGPU_ERROR_INVALID_HANDLE, "another graph",
            "a node of another graph");
    refuses(anygpu_graph_add_empty(graph, &foreign, 1, &node), ANYGPU_ERROR_INVALID_HANDLE,
            "after|another graph", "also as a dependency");
    succeeds(anygpu_graph_add_edge(graph, a, c), "an edge that a path implies is fine");
    is_int(node_count(graph), 3, "no node was added");
    replay(instantiate(graph));
    is_int(read_int(x), 123, "and the graph runs as before");
}

static void bad_nodes(void) {
    char *device = zeros(8), pageable[8] = {0};
    anygpu_graph graph = new_graph();
    anygpu_host_params params = {0};
    anygpu_launch_config no_threads = {.grid.x = 1};
    anygpu_node node;
    INVALID(anygpu_graph_add_host(graph, NULL, 0, &params, &node), "fn|NULL", "a host node with no function");
    INVALID(anygpu_graph_add_copy(graph, NULL, 0, device, pageable, 8, &node), "pageable", "pageable memory");
    INVALID(anygpu_graph_add_copy(graph, NULL, 0, device, device + 4, 0, &node), "0", "an empty copy");
    INVALID(anygpu_graph_add_copy(graph, NULL, 0, device, device + 1, 2, &node), "overlap", "an overlap");
    INVALID(anygpu_graph_add_fill(graph, NULL, 0, device + 1, 0, 2, 1, &node), "align", "a misaligned fill");
    INVALID(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(nothing), &no_threads, NULL, 0, &node),
            "block", "a kernel with no threads");
    is_int(node_count(graph), 0, "none was added");
    INVALID(anygpu_node_get_host(add_empty(graph, NULL), &params), "host",
            "host parameters of an empty node");
}

static void children(void) {
    int *x = zeros(sizeof(int));
    anygpu_graph child = new_graph(), parent = new_graph();
    anygpu_node inner = add_append(child, NULL, x, 1), first, second;
    must(anygpu_graph_add_child(parent, NULL, 0, child, &first));
    add_append(child, &inner, x, 2);
    must(anygpu_graph_add_child(parent, &first, 1, child, &second));
    must(anygpu_graph_destroy(child));
    replay(instantiate(parent));
    is_int(read_int(x), 112, "a child is a copy of the graph as it was");

    anygpu_status status = ANYGPU_OK;
    for (int depth = 1; depth <= ANYGPU_MAX_GRAPH_DEPTH && status == ANYGPU_OK; depth++) {
        child = parent;
        parent = new_graph();
        status = anygpu_graph_add_child(parent, NULL, 0, child, &first);
    }
    INVALID(status, words("%d", ANYGPU_MAX_GRAPH_DEPTH), "nesting has a limit");
    replay(instantiate(child));
    is_int(read_int(x), 112112, "and the deepest graph runs");
}

static void launches_of_one_executable_are_ordered(void) {
    int *x = zeros(sizeof(int));
    anygpu_graph graph = new_graph();
    add_append(graph, NULL, x, 4);
    anygpu_executable executable = instantiate(graph);
    add_append(graph, NULL, x, 5);
    must(anygpu_graph_destroy(graph));
    for (int i = 0; i < 3; i++)
        must(anygpu_executable_launch(new_stream(), executable));
    must(anygpu_device_sync(gpu.device));
    is_int(read_int(x), 444, "on three streams, whatever became of the graph");
}

static void long_chain(void) {
    enum { NODES = 100000, KERNEL_EVERY = 1000 };
    int *x = zeros(sizeof(int));
    anygpu_graph graph = new_graph();
    anygpu_node first = add_empty(graph, NULL), last = first;
    for (int i = 1; i <= NODES; i++) {
        anygpu_node previous = last;
        if (i % KERNEL_EVERY)
            last = add_empty(graph, &previous);
        else
            must(anygpu_graph_add_kernel(graph, &previous, 1, ANYGPU_KERNEL(add), &one_thread,
                                         ANYGPU_ARGS(x, 1), &last));
    }
    INVALID(anygpu_graph_add_edge(graph, last, first), "cycle", "a cycle through 100,000 nodes is seen");
    replay(instantiate(graph));
    is_int(read_int(x), NODES / KERNEL_EVERY, "and the chain runs");
}

static void as_a_picture(void) {
    char path[PATH_SIZE];
    anygpu_graph graph = new_graph();
    anygpu_node first = add_empty(graph, NULL);
    add_append(graph, &first, NULL, 1);
    must(anygpu_node_set_label(first, "say \"hi\" \\N"));
    temporary_file(path);
    must(anygpu_graph_write_dot(graph, path));
    char *text = read_file(path, NULL), *edge = strstr(text, "->");
    has_str(text, "digraph", "it is DOT");
    has_str(text, "append", "with the kernel's name");
    has_str(text, "say \\\"hi\\\" \\\\N", "a label as plain text");
    ok(edge && !strstr(edge + 1, "->"), "and one edge");
    free(text);
    unlink(path);
    refuses(anygpu_graph_write_dot(graph, "/no such directory/graph.dot"), ANYGPU_ERROR_SYSTEM,
            "/no such directory/graph.dot", "a path that cannot be written");
}

CONFORMANCE(CASE(empty_graph), CASE(every_kind_of_node), CASE(edges_added_later),
            CASE(unrelated_nodes_overlap), CASE(bad_edges), CASE(bad_nodes), CASE(children),
            CASE(launches_of_one_executable_are_ordered), CASE(long_chain), CASE(as_a_picture))
