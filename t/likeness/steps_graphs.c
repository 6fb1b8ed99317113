/* Steps on graphs and executables. */
#include "t/likeness/machine.h"

#include <stdio.h>

/* ---- Graphs ---- */

void destroy_graph(struct machine *m, int graph) {
    if (m->s.graphs[graph].bits)
        called(m, anygpu_graph_destroy(m->s.graphs[graph]), "graph_destroy g%d", graph);
    m->s.graphs[graph].bits = 0;
}

static int graph_at(struct machine *m, int slot) {
    if (m->s.graphs[slot].bits && m->s.in_graph[slot].spoiled) destroy_graph(m, slot);
    if (m->s.graphs[slot].bits) return slot;
    m->s.in_graph[slot] = (struct contents){0};
    return called(m, anygpu_graph_create(m->device, &m->s.graphs[slot]), "graph_create g%d", slot) ? slot
                                                                                                   : -1;
}

static int some_graph(struct machine *m) {
    return graph_at(m, ONE_IN(3));
}

void list_nodes(struct machine *m, int graph, const struct contents *captured) {
    struct contents *contents = &m->s.in_graph[graph];
    anygpu_node handles[MAX_NODES];
    size_t count;
    *contents = *captured;
    called(m, anygpu_graph_get_nodes(m->s.graphs[graph], handles, MAX_NODES, &count), "get_nodes g%d", graph);
    answered(m, "%zu of kinds ", count);
    for (; contents->count < count && contents->count < MAX_NODES; contents->count++) {
        struct node *node = &contents->nodes[contents->count];
        *node = (struct node){.handle = handles[contents->count], .uses = captured->uses, .target = -1};
        anygpu_node_get_kind(node->handle, &node->kind);
        answered(m, "%d", node->kind);
    }
}

/* A node on its way into a graph. */
struct addition {
    int graph;
    struct node node;
    anygpu_node after[MAX_NODES + 1];
    size_t after_count;
    char text[ANSWER_TEXT / 2];
};

/* It comes after every node that shares a resource with it, and perhaps others. */
static void draw_dependencies(struct machine *m, struct addition *a, anygpu_node_kind kind, unsigned uses) {
    const struct contents *contents = &m->s.in_graph[a->graph];
    a->node.kind = kind;
    a->node.uses = uses;
    int length = snprintf(a->text, sizeof(a->text), "g%d n%zu after", a->graph, contents->count);
    for (size_t i = 0; i < contents->count; i++) {
        if (!ONE_IN(6) && !(contents->nodes[i].uses & uses)) continue;
        a->after[a->after_count++] = contents->nodes[i].handle;
        length += snprintf(a->text + length, sizeof(a->text) - length, " %zu", i);
    }
    if (a->after_count > 0 && ONE_IN(30)) {
        a->after[a->after_count++] = a->after[0];
        snprintf(a->text + length, sizeof(a->text) - length, " twice");
    }
}

#define PLACE(a) m->s.graphs[(a)->graph], (a)->after, (a)->after_count

static bool add_kernel(struct machine *m, struct addition *a) {
    int buffer = some_buffer(m), event = some_event(m), salt = PICK(100);
    if (buffer < 0 || event < 0) return false;
    char *memory = m->s.buffers[buffer].base;
    struct drawn_launch launch;
    draw_launch(&m->random, &(struct launch_objects){m->s.events[event].handle, memory}, &launch);
    draw_dependencies(m, a, ANYGPU_NODE_KERNEL, 1U << buffer);
    a->node.target = buffer;
    return called(m,
                  anygpu_graph_add_kernel(PLACE(a), launch.kernel, &launch.config, STIR_ARGS(memory, salt),
                                          &a->node.handle),
                  "add_kernel %s: b%d %s", a->text, buffer, launch.text);
}

static bool add_copy(struct machine *m, struct addition *a) {
    struct drawn_copy c;
    if (!draw_copy(m, &c)) return false;
    draw_dependencies(m, a, ANYGPU_NODE_COPY, c.uses);
    return called(m,
                  anygpu_graph_add_copy(PLACE(a), c.to.pointer, c.from.pointer, c.to.size, &a->node.handle),
                  "add_copy %s: %s", a->text, c.text);
}

static bool add_fill(struct machine *m, struct addition *a) {
    struct drawn_fill f;
    if (!draw_fill(m, &f)) return false;
    draw_dependencies(m, a, ANYGPU_NODE_FILL, 1U << f.to.buffer);
    return called(
        m, anygpu_graph_add_fill(PLACE(a), f.to.pointer, f.value, f.element_size, f.count, &a->node.handle),
        "add_fill %s: %s", a->text, f.text);
}

static bool add_host(struct machine *m, struct addition *a) {
    int journal = PICK(JOURNALS);
    anygpu_host_params params = some_callback(m, journal);
    a->node.target = BUFFERS + journal;
    draw_dependencies(m, a, ANYGPU_NODE_HOST, 1U << a->node.target);
    if (!called(m, anygpu_graph_add_host(PLACE(a), &params, &a->node.handle), "add_host %s: j%d%s", a->text,
                journal, params.fn ? "" : " NULL"))
        return false;
    callback_taken(m);
    return true;
}

static bool add_empty(struct machine *m, struct addition *a) {
    draw_dependencies(m, a, ANYGPU_NODE_EMPTY, 0);
    return called(m, anygpu_graph_add_empty(PLACE(a), &a->node.handle), "add_empty %s", a->text);
}

static bool add_child(struct machine *m, struct addition *a) {
    int child = graph_at(m, ONE_IN(10) ? a->graph : !a->graph);
    if (child < 0) return false;
    draw_dependencies(m, a, ANYGPU_NODE_CHILD, m->s.in_graph[child].uses);
    return called(m, anygpu_graph_add_child(PLACE(a), m->s.graphs[child], &a->node.handle),
                  "add_child %s: g%d", a->text, child);
}

static void step_add_node(struct machine *m) {
    static bool (*const ways[])(struct machine *, struct addition *) = {
        add_kernel, add_kernel, add_kernel, add_copy, add_fill, add_host, add_host, add_empty, add_child};
    struct addition a = {.graph = some_graph(m), .node.target = -1};
    if (a.graph < 0) return;
    struct contents *contents = &m->s.in_graph[a.graph];
    if (contents->count == MAX_NODES || !ways[PICK(COUNT(ways))](m, &a)) return;
    contents->nodes[contents->count++] = a.node;
    contents->uses |= a.node.uses;
}

static void step_add_edge(struct machine *m) {
    int graph = some_graph(m);
    if (graph < 0 || m->s.in_graph[graph].count == 0) return;
    const struct contents *contents = &m->s.in_graph[graph];
    int from = PICK(contents->count), to = PICK(contents->count);
    called(
        m,
        anygpu_graph_add_edge(m->s.graphs[graph], contents->nodes[from].handle, contents->nodes[to].handle),
        "add_edge g%d n%d n%d", graph, from, to);
}

static void step_set_host(struct machine *m) {
    int graph = some_graph(m);
    if (graph < 0 || m->s.in_graph[graph].count == 0) return;
    int index = PICK(m->s.in_graph[graph].count);
    const struct node *node = &m->s.in_graph[graph].nodes[index];
    if (node->kind == ANYGPU_NODE_HOST && node->target < 0) return;
    anygpu_host_params params = some_callback(m, node->kind == ANYGPU_NODE_HOST ? node->target - BUFFERS : 0);
    if (called(m, anygpu_node_set_host(node->handle, &params), "node_set_host g%d n%d", graph, index))
        callback_taken(m);
}

/* ---- Executables ---- */

void destroy_executable(struct machine *m, int executable) {
    anygpu_executable *handle = &m->s.executables[executable];
    if (handle->bits) called(m, anygpu_executable_destroy(*handle), "executable_destroy x%d", executable);
    handle->bits = 0;
}

static int instantiate(struct machine *m, int graph) {
    int slot = PICK(EXECUTABLES);
    if (graph < 0 || m->s.in_graph[graph].spoiled) return -1;
    destroy_executable(m, slot);
    m->s.in_executable[slot] = m->s.in_graph[graph];
    return called(m, anygpu_graph_instantiate(m->s.graphs[graph], &m->s.executables[slot]),
                  "instantiate g%d x%d", graph, slot)
               ? slot
               : -1;
}

static int some_executable(struct machine *m) {
    int slot = PICK(EXECUTABLES);
    return m->s.executables[slot].bits && !m->s.in_executable[slot].spoiled ? slot
                                                                            : instantiate(m, some_graph(m));
}

static void launch(struct machine *m, int executable) {
    int stream = some_stream(m);
    if (executable < 0 || stream < 0) return;
    unsigned uses = m->s.in_executable[executable].uses;
    if (prepare_use(m, stream, uses) &&
        called(m, anygpu_executable_launch(m->s.streams[stream], m->s.executables[executable]),
               "executable_launch s%d x%d", stream, executable))
        note_use(m, stream, uses);
}

void run_graph(struct machine *m, int graph) {
    launch(m, instantiate(m, graph));
}

static void step_run_graph(struct machine *m) {
    run_graph(m, some_graph(m));
}

static void step_launch_again(struct machine *m) {
    launch(m, some_executable(m));
}

/* A node keeps its resource, so the edges still suffice. */
static void step_change_executable(struct machine *m) {
    int slot = some_executable(m);
    if (slot < 0 || m->s.in_executable[slot].count == 0) return;
    int index = PICK(m->s.in_executable[slot].count), salt = PICK(100);
    const struct node *node = &m->s.in_executable[slot].nodes[index];
    anygpu_executable executable = m->s.executables[slot];
    if (node->kind == ANYGPU_NODE_KERNEL && node->target >= 0) {
        called(m,
               anygpu_executable_set_args(executable, node->handle,
                                          STIR_ARGS(m->s.buffers[node->target].base, salt)),
               "set_args x%d n%d", slot, index);
    } else if (node->kind != ANYGPU_NODE_HOST || node->target >= 0) {
        anygpu_host_params params = some_callback(m, node->target >= 0 ? node->target - BUFFERS : 0);
        if (called(m, anygpu_executable_set_host(executable, node->handle, &params), "set_host x%d n%d", slot,
                   index))
            callback_taken(m);
    }
    launch(m, slot);
}

/* A driver may refuse to move a copy node to or from a pool's memory, which the mock allows. */
static bool copies_pool_memory(const struct machine *m, const struct contents *contents) {
    for (const struct node *node = contents->nodes; node < contents->nodes + contents->count; node++)
        for (int i = 0; i < BUFFERS; i++)
            if ((node->kind == ANYGPU_NODE_COPY || node->kind == ANYGPU_NODE_CHILD) &&
                (node->uses >> i & 1) && m->s.buffers[i].source == POOLED)
                return true;
    return false;
}

static void update(struct machine *m, int slot, int graph) {
    if (slot < 0 || graph < 0 || copies_pool_memory(m, &m->s.in_executable[slot]) ||
        copies_pool_memory(m, &m->s.in_graph[graph]))
        return;
    struct contents *contents = &m->s.in_executable[slot], old = *contents;
    if (called(m, anygpu_executable_update(m->s.executables[slot], m->s.graphs[graph]), "update x%d g%d",
               slot, graph)) {
        *contents = m->s.in_graph[graph];
        for (size_t i = 0; i < contents->count; i++)
            contents->nodes[i].handle = old.nodes[i].handle;
    }
    launch(m, slot);
}

static void step_update(struct machine *m) {
    int slot = some_executable(m);
    update(m, slot, some_graph(m));
}

/* Two different graphs seldom have one shape by chance. */
static void step_update_from_twin(struct machine *m) {
    static bool (*const ways[])(struct machine *, struct addition *) = {add_kernel, add_kernel, add_copy,
                                                                        add_fill};
    int way = PICK(COUNT(ways));
    for (int graph = 0; graph < GRAPHS; graph++) {
        struct addition a = {.graph = graph, .node.target = -1};
        destroy_graph(m, graph);
        m->s.in_graph[graph] = (struct contents){0};
        if (!called(m, anygpu_graph_create(m->device, &m->s.graphs[graph]), "graph_create g%d", graph) ||
            !ways[way](m, &a))
            return;
        m->s.in_graph[graph] = (struct contents){.nodes = {a.node}, .count = 1, .uses = a.node.uses};
    }
    update(m, instantiate(m, 0), 1);
}

static void step_destroy(struct machine *m) {
    if (ONE_IN(2))
        destroy_graph(m, PICK(GRAPHS));
    else
        destroy_executable(m, PICK(EXECUTABLES));
}

const struct action graph_actions[] = {{step_add_node, 16, false},    {step_add_edge, 2, false},
                                       {step_set_host, 1, false},     {step_run_graph, 4, false},
                                       {step_launch_again, 2, false}, {step_change_executable, 3, false},
                                       {step_update, 2, false},       {step_update_from_twin, 1, false},
                                       {step_destroy, 1, false},      {0}};
