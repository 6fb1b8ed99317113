/* Captures copies, a kernel and a host callback into a graph once, and replays it for each frame.
 * With an argument, it also writes the graph to that file for Graphviz. */
#include "../check.h"

ANYGPU_IMPORT(sum_of_squares);

enum { N = 4096, FRAMES = 10 };

/* In pinned memory, as all host memory that a graph copies must be. */
struct frame {
    int samples[N];
    unsigned long long total;
    int number, right;
};

static void fill_frame(struct frame *frame) {
    for (int i = 0; i < N; i++)
        frame->samples[i] = (frame->number + 1) * i;
}

/* The host node: checks this replay's result, and prepares the input of the next. */
static void finish_frame(void *data) {
    struct frame *frame = data;
    unsigned long long scale = frame->number + 1;
    frame->right += frame->total == scale * scale * (N - 1) * N * (2 * N - 1) / 6;
    frame->number++;
    fill_frame(frame);
}

int main(int argc, char **argv) {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_stream stream;
    check(anygpu_open(NULL, &runtime));
    check(anygpu_device_get(runtime, 0, &device));
    check(anygpu_stream_create(device, NULL, &stream));

    struct frame *frame;
    int *samples;
    unsigned long long *total;
    check(anygpu_alloc(device, ANYGPU_MEMORY_PINNED, sizeof(*frame), 0, (void **)&frame));
    check(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, sizeof(frame->samples), 0, (void **)&samples));
    check(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, sizeof(*total), 0, (void **)&total));
    frame->number = frame->right = 0;
    fill_frame(frame);

    /* Nothing runs here: each call becomes a node. */
    anygpu_graph graph;
    anygpu_launch_config config = {.grid.x = N / 256, .block.x = 256};
    check(anygpu_capture_begin(stream));
    check(anygpu_copy(stream, samples, frame->samples, sizeof(frame->samples)));
    check(anygpu_fill(stream, total, 0, 1, sizeof(*total)));
    check(anygpu_launch(stream, ANYGPU_KERNEL(sum_of_squares), &config, ANYGPU_ARGS(N, samples, total)));
    check(anygpu_copy(stream, &frame->total, total, sizeof(*total)));
    check(anygpu_host_call(stream, finish_frame, frame, NULL));
    check(anygpu_capture_end(stream, &graph));
    if (argc > 1) check(anygpu_graph_write_dot(graph, argv[1]));

    anygpu_executable executable;
    check(anygpu_graph_instantiate(graph, &executable));
    for (int i = 0; i < FRAMES; i++)
        check(anygpu_executable_launch(stream, executable));
    check(anygpu_stream_sync(stream));
    int right = frame->right;
    printf("pipeline: %d of %d replays are right\n", right, FRAMES);

    check(anygpu_free(runtime, total));
    check(anygpu_free(runtime, samples));
    check(anygpu_free(runtime, frame));
    check(anygpu_close(runtime));
    return right == FRAMES ? EXIT_SUCCESS : EXIT_FAILURE;
}
