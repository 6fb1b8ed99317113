/* A kernel's own time on the device, when anygpu-cc compiled it and when plain nvcc did. */
#include "bench/cuda/compare.h"
#include "bench/cuda/plain.h"

ANYGPU_IMPORT(saxpy);
ANYGPU_IMPORT(add_product);

enum { LENGTH = 1 << 24, SIDE = 1024, LAUNCHES = 8, ROUNDS = 41, SAMPLES = 1024 };

static const uint32_t bits_of_one = 0x3f800000;

static float *ones, *sums;
static anygpu_event start, end;

/* Each launch adds `step` to the first `count` sums. One goes first, so that the device never waits. */
static double time_launches(void (*launch)(void), size_t count, float step) {
    check(anygpu_fill(bench.stream, sums, 0, sizeof(float), count));
    launch();
    check(anygpu_event_record(start, bench.stream));
    for (int i = 0; i < LAUNCHES; i++)
        launch();
    check(anygpu_event_record(end, bench.stream));

    float samples[SAMPLES], milliseconds;
    size_t pitch = (count - 1) / (SAMPLES - 1) * sizeof(float);
    check(anygpu_copy_2d(bench.stream, samples, sizeof(float), sums, pitch, sizeof(float), SAMPLES));
    check(anygpu_stream_sync(bench.stream));
    for (int i = 0; i < SAMPLES; i++)
        verify(samples[i] == (LAUNCHES + 1) * step);
    check(anygpu_event_elapsed(start, end, &milliseconds));
    return milliseconds * 1e6 / LAUNCHES;
}

static void launch_saxpy(void) {
    anygpu_launch_config config = {.grid.x = LENGTH / 256, .block.x = 256};
    check(anygpu_launch(bench.stream, ANYGPU_KERNEL(saxpy), &config, ANYGPU_ARGS(LENGTH, 2.0F, ones, sums)));
}

static void launch_plain_saxpy(void) {
    plain_saxpy(bench.native_stream, LENGTH, 2, ones, sums);
}

static void launch_product(void) {
    anygpu_launch_config config = {.grid = {SIDE / 16, SIDE / 16, 1}, .block = {16, 16, 1}};
    check(anygpu_launch(bench.stream, ANYGPU_KERNEL(add_product), &config,
                        ANYGPU_ARGS(SIDE, ones, ones, sums)));
}

static void launch_plain_product(void) {
    plain_add_product(bench.native_stream, SIDE, ones, ones, sums);
}

static double our_saxpy(void) {
    return time_launches(launch_saxpy, LENGTH, 2);
}

static double peer_saxpy(void) {
    return time_launches(launch_plain_saxpy, LENGTH, 2);
}

static double our_product(void) {
    return time_launches(launch_product, (size_t)SIDE * SIDE, SIDE);
}

static double peer_product(void) {
    return time_launches(launch_plain_product, (size_t)SIDE * SIDE, SIDE);
}

void compare_kernels(void) {
    check(anygpu_alloc(bench.device, ANYGPU_MEMORY_DEVICE, LENGTH * sizeof(float), 0, (void **)&ones));
    check(anygpu_alloc(bench.device, ANYGPU_MEMORY_DEVICE, LENGTH * sizeof(float), 0, (void **)&sums));
    check(anygpu_fill(bench.stream, ones, bits_of_one, sizeof(float), LENGTH));
    check(anygpu_event_create(bench.device, ANYGPU_EVENT_TIMING, &start));
    check(anygpu_event_create(bench.device, ANYGPU_EVENT_TIMING, &end));

    compare(&(struct comparison){"saxpy, 16M floats", "plain nvcc", our_saxpy, peer_saxpy, ROUNDS,
                                 .most_ratio = 1.01});
    compare(&(struct comparison){"tiled product, 1024 by 1024", "plain nvcc", our_product, peer_product,
                                 ROUNDS, .most_ratio = 1.01});
    check(anygpu_free(bench.runtime, sums));
    check(anygpu_free(bench.runtime, ones));
}
