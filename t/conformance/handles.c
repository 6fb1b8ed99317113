/* Zero, stale, foreign and made-up handles, null outputs and reserved words: an error, never a crash. */
#include "t/conformance/support.h"

#include <string.h>

struct handles {
    anygpu_stream stream;
    anygpu_event event;
    anygpu_pool pool;
    anygpu_graph graph;
    anygpu_node node;
    anygpu_executable executable;
};

#define REFUSED(call, argument) refuses(call, ANYGPU_ERROR_INVALID_HANDLE, argument, "%s: %s", what, #call)

static void use_runtime_and_device(const char *what, anygpu_runtime runtime, anygpu_device device) {
    anygpu_pointer_info info;
    anygpu_device_properties properties;
    anygpu_device device_out;
    struct handles out;
    void *memory;
    int count;
    REFUSED(anygpu_device_count(runtime, &count), "runtime");
    REFUSED(anygpu_device_get(runtime, 0, &device_out), "runtime");
    REFUSED(anygpu_pointer_query(runtime, &count, &info), "runtime");
    REFUSED(anygpu_free(runtime, &count), "runtime");
    REFUSED(anygpu_device_get_properties(device, &properties), "device");
    REFUSED(anygpu_device_sync(device), "device");
    REFUSED(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, 1, 0, &memory), "device");
    REFUSED(anygpu_stream_create(device, NULL, &out.stream), "device");
    REFUSED(anygpu_event_create(device, 0, &out.event), "device");
    REFUSED(anygpu_graph_create(device, &out.graph), "device");
    REFUSED(anygpu_peer_enable(gpu.device, device), "peer");
}

/* Each call also has a good handle of gpu.runtime. */
static void use_with_ours(const char *what, struct handles bad) {
    anygpu_node node;
    void *memory;
    REFUSED(anygpu_event_record(new_event(0), bad.stream), "stream");
    REFUSED(anygpu_event_record(bad.event, gpu.stream), "event");
    REFUSED(anygpu_stream_wait(gpu.stream, bad.event), "event");
    REFUSED(anygpu_pool_alloc(gpu.stream, bad.pool, 1, &memory), "pool");
    REFUSED(anygpu_graph_add_child(new_graph(), NULL, 0, bad.graph, &node), "child");
    REFUSED(anygpu_graph_add_empty(new_graph(), &bad.node, 1, &node), "after");
    REFUSED(anygpu_executable_launch(gpu.stream, bad.executable), "executable");
}

static void use_alone(const char *what, struct handles bad) {
    anygpu_pool_usage usage;
    anygpu_executable executable;
    anygpu_node_kind kind;
    char *memory = zeros(2);
    REFUSED(anygpu_stream_sync(bad.stream), "stream");
    REFUSED(anygpu_stream_query(bad.stream), "stream");
    REFUSED(anygpu_copy(bad.stream, memory, memory + 1, 1), "stream");
    REFUSED(anygpu_fill(bad.stream, memory, 0, 1, 1), "stream");
    REFUSED(anygpu_host_call(bad.stream, count_call, NULL, NULL), "stream");
    REFUSED(anygpu_launch(bad.stream, ANYGPU_KERNEL(nothing), &one_thread, NULL, 0), "stream");
    REFUSED(anygpu_capture_begin(bad.stream), "stream");
    REFUSED(anygpu_event_sync(bad.event), "event");
    REFUSED(anygpu_event_query(bad.event), "event");
    REFUSED(anygpu_pool_get_usage(bad.pool, &usage), "pool");
    REFUSED(anygpu_graph_instantiate(bad.graph, &executable), "graph");
    REFUSED(anygpu_node_get_kind(bad.node, &kind), "node");
    REFUSED(anygpu_executable_update(bad.executable, new_graph()), "executable");
}

static void use_all(const char *what, uint64_t bits) {
    struct handles bad = {{bits}, {bits}, {bits}, {bits}, {bits}, {bits}};
    const anygpu_kernel *kernel;
    use_runtime_and_device(what, (anygpu_runtime){bits}, (anygpu_device){bits});
    use_alone(what, bad);
    use_with_ours(what, bad);
    REFUSED(anygpu_module_get_kernel((anygpu_module){bits}, "k", &kernel), "module");
    REFUSED(anygpu_multicast_add_device((anygpu_multicast){bits}, gpu.device), "multicast");
}

static struct handles make_handles(anygpu_device device) {
    struct handles made = {.stream = stream_on(device)};
    must(anygpu_event_create(device, 0, &made.event));
    must(anygpu_pool_create(device, ANYGPU_MEMORY_DEVICE, NULL, &made.pool));
    must(anygpu_graph_create(device, &made.graph));
    must(anygpu_graph_add_empty(made.graph, NULL, 0, &made.node));
    made.executable = instantiate(made.graph);
    return made;
}

static void destroy_gives(struct handles handles, anygpu_status want, const char *what) {
    gives(anygpu_stream_destroy(handles.stream), want, "destroying a %s stream", what);
    gives(anygpu_event_destroy(handles.event), want, "destroying a %s event", what);
    gives(anygpu_pool_destroy(handles.pool), want, "destroying a %s pool", what);
    gives(anygpu_graph_destroy(handles.graph), want, "destroying a %s graph", what);
    gives(anygpu_executable_destroy(handles.executable), want, "destroying a %s executable", what);
}

static void still_usable(void) {
    int *x = zeros(sizeof(int));
    LAUNCH(add, 1, 1, x, 1);
    is_int(read_int(x), 1, "the runtime is still usable");
}

static void zero(void) {
    use_all("zero", 0);
    destroy_gives((struct handles){0}, ANYGPU_OK, "zero");
    succeeds(anygpu_module_destroy((anygpu_module){0}), "destroying a zero module");
    succeeds(anygpu_multicast_destroy((anygpu_multicast){0}), "destroying a zero multicast object");
    succeeds(anygpu_close((anygpu_runtime){0}), "closing a zero runtime");
    still_usable();
}

static void made_up(void) {
    use_all("all ones", UINT64_MAX);
    gives(anygpu_stream_sync((anygpu_stream){new_event(0).bits}), ANYGPU_ERROR_INVALID_HANDLE,
          "an event's bits are no stream");
    still_usable();
}

static void stale(void) {
    if (!needs(ANYGPU_CAN_DEVICE_POOL)) return;
    struct handles old = make_handles(gpu.device);
    destroy_gives(old, ANYGPU_OK, "live");
    /* New objects take the places of the old. */
    make_handles(gpu.device);
    use_alone("stale", old);
    use_with_ours("stale", old);
    destroy_gives(old, ANYGPU_ERROR_INVALID_HANDLE, "stale");
    claim("stream-use-after-destroy");
    claim("handle-use-after-destroy");
    still_usable();
}

static void foreign(void) {
    if (!needs(ANYGPU_CAN_DEVICE_POOL)) return;
    anygpu_runtime other;
    anygpu_device device;
    must(anygpu_open("mock", &other));
    must(anygpu_device_get(other, 0, &device));
    use_with_ours("foreign", make_handles(device));
    gives(anygpu_peer_enable(gpu.device, device), ANYGPU_ERROR_INVALID_HANDLE, "a foreign device is no peer");
    must(anygpu_close(other));
    use_runtime_and_device("closed", other, device);
    still_usable();
}

#define NEEDS(call, argument) refuses(call, ANYGPU_ERROR_INVALID_VALUE, argument "|NULL", "%s", #call)

static void null_pointers(void) {
    anygpu_graph graph = new_graph();
    anygpu_node node;
    NEEDS(anygpu_runtime_get_backend(gpu.runtime, NULL), "name");
    NEEDS(anygpu_device_get(gpu.runtime, 0, NULL), "out");
    NEEDS(anygpu_device_get_properties(gpu.device, NULL), "out");
    NEEDS(anygpu_device_get_free_memory(gpu.device, NULL), "bytes");
    NEEDS(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, 1, 0, NULL), "out");
    NEEDS(anygpu_pointer_query(gpu.runtime, &node, NULL), "info");
    NEEDS(anygpu_stream_create(gpu.device, NULL, NULL), "out");
    NEEDS(anygpu_stream_get_priority(gpu.stream, NULL), "priority");
    NEEDS(anygpu_event_create(gpu.device, 0, NULL), "out");
    NEEDS(anygpu_launch(gpu.stream, NULL, &one_thread, NULL, 0), "kernel");
    NEEDS(anygpu_launch(gpu.stream, ANYGPU_KERNEL(nothing), NULL, NULL, 0), "config");
    NEEDS(anygpu_kernel_get_properties(gpu.device, ANYGPU_KERNEL(nothing), NULL), "out");
    NEEDS(anygpu_graph_create(gpu.device, NULL), "out");
    NEEDS(anygpu_graph_add_empty(graph, NULL, 1, &node), "after");
    NEEDS(anygpu_graph_add_host(graph, NULL, 0, NULL, &node), "params");
    NEEDS(anygpu_graph_write_dot(graph, NULL), "path");
    NEEDS(anygpu_graph_instantiate(graph, NULL), "out");
    NEEDS(anygpu_capture_query(gpu.stream, NULL), "state");
    still_usable();
}

#define RESERVED(call) refuses(call, ANYGPU_ERROR_INVALID_VALUE, "reserved", "%s", #call)

static void reserved_words(void) {
    anygpu_stream_options stream_options = {.reserved[3] = 1};
    anygpu_pool_options pool_options = {.reserved[6] = 1};
    anygpu_host_params params = {.fn = count_call, .reserved[1] = 1};
    anygpu_launch_config config = one_thread;
    config.reserved[1] = 1;
    struct handles out;
    memset(&out, 1, sizeof(out));
    RESERVED(anygpu_stream_create(gpu.device, &stream_options, &out.stream));
    RESERVED(anygpu_pool_create(gpu.device, ANYGPU_MEMORY_DEVICE, &pool_options, &out.pool));
    RESERVED(anygpu_graph_add_host(new_graph(), NULL, 0, &params, &out.node));
    RESERVED(anygpu_launch(gpu.stream, ANYGPU_KERNEL(nothing), &config, NULL, 0));
    ok(!out.stream.bits && !out.pool.bits && !out.node.bits, "a failed call clears its output");
}

static void labels(void) {
    char label[ANYGPU_MAX_LABEL + 2] = {0};
    char *memory = zeros(8);
    memset(label, 'x', ANYGPU_MAX_LABEL);
    succeeds(anygpu_stream_set_label(gpu.stream, label), "a stream takes the longest label");
    succeeds(anygpu_event_set_label(new_event(0), "%s \"quoted\"\n"), "an event takes any text");
    succeeds(anygpu_memory_set_label(gpu.runtime, memory + 4, "halo"),
             "memory is labelled by any address in it");
    gives(anygpu_memory_set_label(gpu.runtime, label, "stack"), ANYGPU_ERROR_INVALID_VALUE,
          "unregistered memory is not");
    label[ANYGPU_MAX_LABEL] = 'x';
    refuses(anygpu_stream_set_label(gpu.stream, label), ANYGPU_ERROR_INVALID_VALUE,
            words("label|%d", ANYGPU_MAX_LABEL), "a longer label");
}

CONFORMANCE(CASE(zero), CASE(made_up), CASE(stale), CASE(foreign), CASE(null_pointers), CASE(reserved_words),
            CASE(labels))
