/* Three launch attributes that change what a kernel may do: clusters, cooperative and dependent launch. */
#include "../check.h"

ANYGPU_IMPORT(rotate_in_cluster);
ANYGPU_IMPORT(reverse_in_grid);
ANYGPU_IMPORT(produce);
ANYGPU_IMPORT(consume);

enum { BLOCKS = 8, THREADS = 64, N = BLOCKS * THREADS, CLUSTER_BLOCKS = 4 };

static void launch(anygpu_stream stream, const anygpu_kernel *kernel, anygpu_attribute attribute, int *x) {
    anygpu_launch_config config = {.grid.x = BLOCKS,
                                   .block.x = THREADS,
                                   .shared_bytes = THREADS * sizeof(int),
                                   .attributes = &attribute,
                                   .attribute_count = 1};
    check(anygpu_launch(stream, kernel, &config, ANYGPU_ARGS(x)));
}

/* Waits for the stream, compares x with what is expected, and starts again from x[i] = i. */
static int verify(const char *name, anygpu_stream stream, int *x, int (*expected)(int)) {
    int right = 0;
    check(anygpu_stream_sync(stream));
    for (int i = 0; i < N; i++) {
        right += x[i] == expected(i);
        x[i] = i;
    }
    printf("%s: %d of %d results are right\n", name, right, N);
    return N - right;
}

static int rotated(int i) {
    int span = CLUSTER_BLOCKS * THREADS;
    return i / span * span + (i + THREADS) % span;
}

static int reversed(int i) {
    return N - 1 - i;
}

static int consumed(int i) {
    return 2 * i + i * i;
}

int main(void) {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_stream stream;
    int *x, wrong = 0;
    check(anygpu_open(NULL, &runtime));
    check(anygpu_device_get(runtime, 0, &device));
    check(anygpu_stream_create(device, NULL, &stream));
    check(anygpu_alloc(device, ANYGPU_MEMORY_PINNED, N * sizeof(int), 0, (void **)&x));
    for (int i = 0; i < N; i++)
        x[i] = i;

    anygpu_attribute cluster = {.id = ANYGPU_ATTRIBUTE_CLUSTER_SIZE, .value.extent.x = CLUSTER_BLOCKS};
    launch(stream, ANYGPU_KERNEL(rotate_in_cluster), cluster, x);
    wrong += verify("cluster", stream, x, rotated);

    anygpu_attribute cooperative = {.id = ANYGPU_ATTRIBUTE_COOPERATIVE, .value.flag = 1};
    launch(stream, ANYGPU_KERNEL(reverse_in_grid), cooperative, x);
    wrong += verify("cooperative", stream, x, reversed);

    anygpu_attribute none = {.id = ANYGPU_ATTRIBUTE_IGNORE};
    anygpu_attribute dependent = {.id = ANYGPU_ATTRIBUTE_DEPENDENT_LAUNCH, .value.flag = 1};
    launch(stream, ANYGPU_KERNEL(produce), none, x);
    launch(stream, ANYGPU_KERNEL(consume), dependent, x);
    wrong += verify("dependent", stream, x, consumed);

    check(anygpu_free(runtime, x));
    check(anygpu_close(runtime));
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
