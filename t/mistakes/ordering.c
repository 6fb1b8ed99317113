/* Mistakes in the order of the host, streams and graph nodes. */
#include "t/mistakes/scene.h"

#define DEVICE ANYGPU_MEMORY_DEVICE

/* Where a racing value goes, so that its read is made. */
static volatile int seen;

static void read_managed(struct scene *s, bool wrong) {
    int *result = buffer(s, ANYGPU_MEMORY_MANAGED);
    LAUNCH(s->a, set, ALL, result, 1);
    if (!wrong) MUST(anygpu_stream_sync(s->a));
    seen = result[N / 2];
}

static void read_after_other_sync(struct scene *s, bool wrong) {
    int *result = buffer(s, ANYGPU_MEMORY_MANAGED);
    LAUNCH(s->a, set, ALL, result, 1);
    LAUNCH(s->b, set, ALL, buffer(s, DEVICE), 1);
    MUST(anygpu_stream_sync(wrong ? s->b : s->a));
    seen = result[1];
}

static void read_pinned(struct scene *s, bool wrong) {
    int *target = buffer(s, ANYGPU_MEMORY_PINNED), *from = filled(s, DEVICE, 1);
    MUST(anygpu_copy(s->a, target, from, BYTES));
    if (!wrong) MUST(anygpu_stream_sync(s->a));
    seen = target[0];
}

static void overwrite_pinned(struct scene *s, bool wrong) {
    int *source = filled(s, ANYGPU_MEMORY_PINNED, 1), *to = buffer(s, DEVICE);
    MUST(anygpu_copy(s->a, to, source, BYTES));
    seen = source[0];
    if (!wrong) MUST(anygpu_stream_sync(s->a));
    source[0] = 2;
}

static void write_managed(struct scene *s, bool wrong) {
    int *input = filled(s, ANYGPU_MEMORY_MANAGED, 1);
    LAUNCH(s->a, move, ALL, buffer(s, DEVICE), input);
    if (!wrong) MUST(anygpu_stream_sync(s->a));
    input[7] = 2;
}

static void touch_while_kernel_pends(struct scene *s, bool wrong) {
    int *unrelated = filled(s, ANYGPU_MEMORY_MANAGED, 1), *to = buffer(s, DEVICE);
    if (!wrong) MUST(anygpu_managed_attach(s->b, unrelated, ANYGPU_ATTACH_STREAM));
    MUST(anygpu_stream_sync(s->b));
    LAUNCH(s->a, set, ALL, to, 1);
    seen = unrelated[0];
}

static void read_after_write(struct scene *s, bool wrong) {
    int *x = buffer(s, DEVICE);
    LAUNCH(s->a, set, ALL, x, 1);
    if (!wrong) order(s, s->a, s->b);
    LAUNCH(s->b, move, ALL, buffer(s, DEVICE), x);
}

static void write_after_read(struct scene *s, bool wrong) {
    int *x = filled(s, DEVICE, 1);
    LAUNCH(s->a, move, ALL, buffer(s, DEVICE), x);
    if (!wrong) order(s, s->a, s->b);
    LAUNCH(s->b, set, ALL, x, 2);
}

/* The writer waits for the second reader alone. */
static void write_after_two_reads(struct scene *s, bool wrong) {
    int *x = filled(s, DEVICE, 1);
    LAUNCH(s->a, move, ALL, buffer(s, DEVICE), x);
    LAUNCH(s->b, move, ALL, buffer(s, DEVICE), x);
    if (!wrong) order(s, s->a, s->c);
    order(s, s->b, s->c);
    MUST(anygpu_fill(s->c, x + N - 1, 2, 1, 1));
}

static void write_after_write(struct scene *s, bool wrong) {
    int *x = buffer(s, DEVICE);
    MUST(anygpu_fill(s->a, x, 0, sizeof *x, N));
    if (!wrong) order(s, s->a, s->b);
    LAUNCH(s->b, set, ALL, x, 2);
}

static void do_nothing(void *data) {
    (void)data;
}

static void library_reads(struct scene *s, bool wrong) {
    int *x = buffer(s, DEVICE);
    anygpu_mock_range range = {.pointer = x, .size = BYTES, .access = ANYGPU_MOCK_READ};
    LAUNCH(s->a, set, ALL, x, 1);
    if (!wrong) order(s, s->a, s->b);
    MUST(anygpu_mock_library_call(s->b, "gemm", &(anygpu_host_params){.fn = do_nothing}, &range, 1));
}

static void wait_before_record(struct scene *s, bool wrong) {
    int *x = buffer(s, DEVICE);
    LAUNCH(s->a, set, ALL, x, 1);
    if (wrong) MUST(anygpu_stream_wait(s->b, s->event));
    MUST(anygpu_event_record(s->event, s->a));
    if (!wrong) MUST(anygpu_stream_wait(s->b, s->event));
    LAUNCH(s->b, move, ALL, buffer(s, DEVICE), x);
}

static void record_too_early(struct scene *s, bool wrong) {
    int *x = buffer(s, DEVICE);
    if (wrong) MUST(anygpu_event_record(s->event, s->a));
    LAUNCH(s->a, set, ALL, x, 1);
    if (!wrong) MUST(anygpu_event_record(s->event, s->a));
    MUST(anygpu_stream_wait(s->b, s->event));
    LAUNCH(s->b, move, ALL, buffer(s, DEVICE), x);
}

static void read_in_callback(void *data) {
    seen = *(const int *)data;
}

static void callback_reads(struct scene *s, bool wrong) {
    int *staged = buffer(s, ANYGPU_MEMORY_PINNED), *from = filled(s, DEVICE, 1);
    MUST(anygpu_copy(s->a, staged, from, BYTES));
    if (!wrong) order(s, s->a, s->b);
    MUST(anygpu_host_call(s->b, read_in_callback, staged, NULL));
}

static void missing_edge(struct scene *s, bool wrong) {
    int *x = buffer(s, DEVICE), *y = buffer(s, DEVICE);
    anygpu_graph graph;
    anygpu_node producer, consumer;
    anygpu_executable executable;
    MUST(anygpu_graph_create(s->device, &graph));
    MUST(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(set), ALL, ANYGPU_ARGS(x, 1), &producer));
    MUST(anygpu_fill(s->a, x, 0, sizeof *x, N));
    MUST(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(move), ALL, ANYGPU_ARGS(y, x), &consumer));
    if (!wrong) MUST(anygpu_graph_add_edge(graph, producer, consumer));
    MUST(anygpu_graph_instantiate(graph, &executable));
    MUST(anygpu_executable_launch(s->a, executable));
}

static void missing_dependency_wait(struct scene *s, bool wrong) {
    int *data = buffer(s, DEVICE), *out = buffer(s, DEVICE);
    LAUNCH(s->a, produce_early, SHAPE(2, THREADS), data);
    LAUNCH(s->a, consume_dependent, SHAPE_WITH(2, THREADS, ANYGPU_ATTRIBUTE_DEPENDENT_LAUNCH, {.flag = 1}),
           out, data, (int)wrong);
    EXPECT(fetch(s, out) == 7 || wrong);
}

#define TRAPS .needs_traps = true

const struct mistake ordering_mistakes[] = {
    {"host-read-managed-before-sync", read_managed, .at = "result[N / 2]", .other = IN_SET, TRAPS},
    {"host-read-managed-before-sync", read_after_other_sync, .at = "result[1]", .other = IN_SET, TRAPS},
    {"host-read-pinned-before-sync", read_pinned, .at = "target[0]", .other = "s->a, target", TRAPS},
    {"host-overwrite-pinned-in-flight", overwrite_pinned, .at = "source[0] = 2", .other = "to, source",
     TRAPS},
    {"host-write-managed-in-flight", write_managed, .at = "input[7] = 2", .other = IN_MOVE, TRAPS},
    {"host-access-managed-not-concurrent", touch_while_kernel_pends, .at = "unrelated[0]",
     .other = "set, ALL, to", .options = "profile=jetson", TRAPS},
    {"cross-stream-raw", read_after_write, .at = IN_MOVE, .other = IN_SET},
    {"cross-stream-raw", library_reads, .at = "\"gemm\"", .other = IN_SET},
    {"cross-stream-war", write_after_read, .at = IN_SET, .other = IN_MOVE},
    {"cross-stream-war", write_after_two_reads, .at = "x + N - 1", .other = IN_MOVE},
    {"cross-stream-waw", write_after_write, .at = IN_SET, .other = "anygpu_fill(s->a, x"},
    {"wait-before-record", wait_before_record, .at = IN_MOVE, .other = IN_SET},
    {"wrong-event", record_too_early, .at = IN_MOVE, .other = IN_SET},
    {"callback-races-stream", callback_reads, .at = "(const int *)data", .other = "s->a, staged", TRAPS},
    {"graph-missing-edge", missing_edge, .at = IN_MOVE, .other = IN_SET},
    {"pdl-missing-wait", missing_dependency_wait, .at = "out[i] = data[i]",
     .other = "data[index_in_grid()] = 7"},
    {0},
};
