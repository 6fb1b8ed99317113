/* y += a x in managed memory. One binary runs on a GPU, and on a machine that has none:
 *
 *     anygpu-cc -c saxpy.cu -o saxpy.o
 *     cc main.c saxpy.o $(pkg-config --cflags --libs anygpu) -o app
 *     ./app
 *     ANYGPU_BACKEND=mock:devices=2,seed=7 ./app
 */
#include <anygpu.h>
#include <stdio.h>
#include <stdlib.h>

ANYGPU_IMPORT(saxpy);

enum { N = 100000 };

static void check(anygpu_status status) {
    if (status == ANYGPU_OK) return;
    fprintf(stderr, "%s: %s\n", anygpu_status_name(status), anygpu_error_detail());
    exit(EXIT_FAILURE);
}

struct result {
    const float *y;
    int right;
};

/* A callback: it runs on another thread, once the stream's earlier work has ended. */
static void verify(void *data) {
    struct result *result = data;
    for (int i = 0; i < N; i++)
        result->right += result->y[i] == 1 + 2 * (float)i;
}

int main(void) {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_device_properties properties;
    anygpu_stream stream;
    check(anygpu_open(NULL, &runtime));
    check(anygpu_device_get(runtime, 0, &device));
    check(anygpu_device_get_properties(device, &properties));
    check(anygpu_stream_create(device, NULL, &stream));
    printf("device: %s\n", properties.name);

    float *x, *y;
    check(anygpu_alloc(device, ANYGPU_MEMORY_MANAGED, N * sizeof(float), 0, (void **)&x));
    check(anygpu_alloc(device, ANYGPU_MEMORY_MANAGED, N * sizeof(float), 0, (void **)&y));
    for (int i = 0; i < N; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }

    anygpu_pointer_info info;
    check(anygpu_pointer_query(runtime, &y[10], &info));
    printf("y[10] lies in %zu bytes of %s memory\n", info.size,
           info.kind == ANYGPU_MEMORY_MANAGED ? "managed" : "other");

    anygpu_attribute urgent = {.id = ANYGPU_ATTRIBUTE_PRIORITY,
                               .value.priority = properties.greatest_priority};
    anygpu_launch_config config = {
        .grid.x = (N + 255) / 256, .block.x = 256, .attributes = &urgent, .attribute_count = 1};
    struct result result = {.y = y};
    check(anygpu_launch(stream, ANYGPU_KERNEL(saxpy), &config, ANYGPU_ARGS(N, 2.0f, x, y)));
    check(anygpu_host_call(stream, verify, &result, NULL));
    check(anygpu_stream_sync(stream));
    printf("saxpy: %d of %d results are right\n", result.right, N);

    check(anygpu_free(runtime, x));
    check(anygpu_free(runtime, y));
    check(anygpu_close(runtime));
    return result.right == N ? EXIT_SUCCESS : EXIT_FAILURE;
}
