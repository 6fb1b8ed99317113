/* The host's time to queue work, against the same driver calls on the same stream, kernel and memory. */
#include "bench/cuda/compare.h"

#include <string.h>

ANYGPU_IMPORT(count);

/* A round is too short to fill the driver's queue, which would time the device instead. */
enum { CALLS = 100, ROUNDS = 401, CHAIN_ROUNDS = 101, COPY_BYTES = 256, GRAPH_KERNELS = 4 };

static unsigned *counter;
static unsigned char *source, *target;
static unsigned callbacks;
static anygpu_launch_config config;
static anygpu_event event;
static anygpu_stream waiter;
static anygpu_executable executable;

static struct {
    CUfunction function;
    CUlaunchConfig config;
    CUevent event;
    CUstream waiter;
    CUgraphExec executable;
} native;

/* Defines one side of a comparison: it times CALLS of the statements, then `finish` checks what they did. */
#define SIDE(name, finish, ...)                                                                              \
    static double name(void) {                                                                               \
        double start = now_ns();                                                                             \
        for (int i = 0; i < CALLS; i++) {                                                                    \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        return (finish(now_ns()) - start) / CALLS;                                                           \
    }

#define DRIVER(name, ...) verify(bare.name(__VA_ARGS__) == CUDA_SUCCESS)

/* ---- Checks. Each gets the time at which the calls had returned, and gives the end of the round. ---- */

static void verify_count(unsigned want) {
    unsigned got;
    check(anygpu_copy_blocking(bench.stream, &got, counter, sizeof(got)));
    verify(got == want);
    check(anygpu_fill(bench.stream, counter, 0, sizeof(*counter), 1));
    check(anygpu_stream_sync(bench.stream));
}

static double launched(double end) {
    verify_count(CALLS);
    return end;
}

static double replayed(double end) {
    verify_count(CALLS * GRAPH_KERNELS);
    return end;
}

static double copied(double end) {
    unsigned char got[COPY_BYTES];
    check(anygpu_copy_blocking(bench.stream, got, target, COPY_BYTES));
    verify(memcmp(got, source, COPY_BYTES) == 0);
    memset(source, source[0] + 1, COPY_BYTES);
    return end;
}

static double ordered(double end) {
    check(anygpu_stream_sync(waiter));
    check(anygpu_event_sync(event));
    verify(anygpu_event_query(event) == ANYGPU_OK);
    return end;
}

/* A chain costs what it takes to run, not to queue. */
static double chained(double end) {
    check(anygpu_stream_sync(bench.stream));
    end = now_ns();
    verify(callbacks == CALLS);
    callbacks = 0;
    return launched(end);
}

/* ---- Work ---- */

static void launch(void) {
    check(anygpu_launch(bench.stream, ANYGPU_KERNEL(count), &config, ANYGPU_ARGS(counter, 1U)));
}

static void launch_natively(void) {
    DRIVER(LaunchKernelEx, &native.config, native.function, (void *[]){&counter, &(unsigned){1}}, NULL);
}

static void count_callback(void *data) {
    ++*(unsigned *)data;
}

SIDE(our_launch, launched, launch())
SIDE(peer_launch, launched, launch_natively())

SIDE(our_copy, copied, check(anygpu_copy(bench.stream, target, source, COPY_BYTES)))
SIDE(peer_copy, copied,
     DRIVER(MemcpyAsync, to_address(target), to_address(source), COPY_BYTES, bench.native_stream))

SIDE(our_record, ordered, check(anygpu_event_record(event, bench.stream)))
SIDE(peer_record, ordered, DRIVER(EventRecord, native.event, bench.native_stream))

SIDE(our_handover, ordered, check(anygpu_event_record(event, bench.stream)),
     check(anygpu_stream_wait(waiter, event)))
SIDE(peer_handover, ordered, DRIVER(EventRecord, native.event, bench.native_stream),
     DRIVER(StreamWaitEvent, native.waiter, native.event, 0))

SIDE(our_chain, chained, launch(), check(anygpu_host_call(bench.stream, count_callback, &callbacks, NULL)))
SIDE(peer_chain, chained, launch_natively(),
     DRIVER(LaunchHostFunc, bench.native_stream, count_callback, &callbacks))

SIDE(our_replay, replayed, check(anygpu_executable_launch(bench.stream, executable)))
SIDE(peer_replay, replayed, DRIVER(GraphLaunch, native.executable, bench.native_stream))

/* ---- Rows ---- */

static void row(const char *name, side_fn *ours, side_fn *peer, int rounds) {
    compare(&(struct comparison){name, "the same driver calls", ours, peer, rounds, .most_ratio = 1.05});
}

static void compare_with_attributes(void) {
    const anygpu_attribute ours[] = {{ANYGPU_ATTRIBUTE_CLUSTER_SIZE, {.extent = {2, 1, 1}}},
                                     {ANYGPU_ATTRIBUTE_PRIORITY, {.priority = -1}},
                                     {ANYGPU_ATTRIBUTE_SYNC_DOMAIN, {.choice = ANYGPU_DOMAIN_REMOTE}}};
    CUlaunchAttribute theirs[] = {
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {2, 1, 1}},
        {.id = CU_LAUNCH_ATTRIBUTE_PRIORITY, .value.priority = -1},
        {.id = CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN, .value.memSyncDomain = CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE}};
    config.attributes = ours;
    native.config.attrs = theirs;
    config.attribute_count = native.config.numAttrs = 3;
    row("launch, 3 attributes", our_launch, peer_launch, ROUNDS);
    config.attributes = NULL;
    native.config.attrs = NULL;
    config.attribute_count = native.config.numAttrs = 0;
}

static void make_executables(void) {
    anygpu_graph graph;
    CUgraph native_graph;
    check(anygpu_capture_begin(bench.stream));
    for (int i = 0; i < GRAPH_KERNELS; i++)
        launch();
    check(anygpu_capture_end(bench.stream, &graph));
    check(anygpu_graph_instantiate(graph, &executable));
    check(anygpu_cuda_get_graph(graph, &native_graph));
    DRIVER(GraphInstantiateWithFlags, &native.executable, native_graph, 0);
}

static void set_up(void) {
    check(anygpu_alloc(bench.device, ANYGPU_MEMORY_DEVICE, sizeof(*counter), 0, (void **)&counter));
    check(anygpu_alloc(bench.device, ANYGPU_MEMORY_DEVICE, COPY_BYTES, 0, (void **)&target));
    check(anygpu_alloc(bench.device, ANYGPU_MEMORY_PINNED, COPY_BYTES, 0, (void **)&source));
    check(anygpu_fill(bench.stream, counter, 0, sizeof(*counter), 1));
    memset(source, 1, COPY_BYTES);
    check(anygpu_event_create(bench.device, 0, &event));
    check(anygpu_stream_create(bench.device, NULL, &waiter));
    check(anygpu_cuda_get_event(event, &native.event));
    check(anygpu_cuda_get_stream(waiter, &native.waiter));
    check(anygpu_cuda_get_function(bench.device, ANYGPU_KERNEL(count), &native.function));
    config = (anygpu_launch_config){.grid.x = 2, .block.x = 32};
    native.config = (CUlaunchConfig){2, 1, 1, 32, 1, 1, .hStream = bench.native_stream};
    make_executables();
}

void compare_calls(void) {
    set_up();
    row("launch", our_launch, peer_launch, ROUNDS);
    if (bench.capabilities & ANYGPU_CAN_CLUSTER_LAUNCH) compare_with_attributes();
    row("copy of 256 bytes", our_copy, peer_copy, ROUNDS);
    row("event record", our_record, peer_record, ROUNDS);
    row("event record and wait", our_handover, peer_handover, ROUNDS);
    row("kernel then callback, chained", our_chain, peer_chain, CHAIN_ROUNDS);
    row("launch of a 4-kernel graph", our_replay, peer_replay, ROUNDS);
    DRIVER(GraphExecDestroy, native.executable);
    /* While it lives, the driver serves other small pinned allocations from the rest of its block. */
    check(anygpu_free(bench.runtime, source));
}
