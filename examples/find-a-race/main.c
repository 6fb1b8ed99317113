/* Uploads on one stream and computes on another, without making the second wait for the first. A GPU gives
 * the right answer, because the small upload happens to win. The mock reports the race.
 *
 * usage: find-a-race [--fixed] */
#include "../check.h"

#include <stdbool.h>
#include <string.h>

ANYGPU_IMPORT(square);

enum { N = 1000, THREADS = 256 };

static float *allocate(anygpu_device device, anygpu_memory_kind kind) {
    void *memory;
    check(anygpu_alloc(device, kind, N * sizeof(float), 0, &memory));
    return memory;
}

static anygpu_stream create_stream(anygpu_device device, const char *label) {
    anygpu_stream stream;
    check(anygpu_stream_create(device, NULL, &stream));
    check(anygpu_stream_set_label(stream, label));
    return stream;
}

int main(int argc, char **argv) {
    bool fixed = argc == 2 && strcmp(argv[1], "--fixed") == 0;
    if (argc > 1 && !fixed) {
        fprintf(stderr, "usage: %s [--fixed]\n", argv[0]);
        return EXIT_FAILURE;
    }

    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_event uploaded;
    check(anygpu_open(NULL, &runtime));
    check(anygpu_device_get(runtime, 0, &device));
    check(anygpu_event_create(device, 0, &uploaded));
    anygpu_stream upload = create_stream(device, "upload"), compute = create_stream(device, "compute");
    float *values = allocate(device, ANYGPU_MEMORY_PINNED), *squares = allocate(device, ANYGPU_MEMORY_PINNED);
    float *input = allocate(device, ANYGPU_MEMORY_DEVICE);
    check(anygpu_memory_set_label(runtime, input, "input"));
    for (int i = 0; i < N; i++)
        values[i] = (float)i;

    check(anygpu_copy(upload, input, values, N * sizeof(float)));
    if (fixed) {
        check(anygpu_event_record(uploaded, upload));
        check(anygpu_stream_wait(compute, uploaded));
    }
    anygpu_launch_config config = {.grid = {(N + THREADS - 1) / THREADS}, .block = {THREADS}};
    check(anygpu_launch(compute, ANYGPU_KERNEL(square), &config, ANYGPU_ARGS((int)N, input, squares)));
    check(anygpu_device_sync(device));

    int right = 0;
    for (int i = 0; i < N; i++)
        right += squares[i] == (float)(i * i);
    printf("%d of %d squares are right\n", right, N);

    check(anygpu_free(runtime, input));
    check(anygpu_free(runtime, squares));
    check(anygpu_free(runtime, values));
    check(anygpu_close(runtime));
    return right == N ? EXIT_SUCCESS : EXIT_FAILURE;
}
