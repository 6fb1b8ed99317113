/* usage: probed correct|past-local|past-heap|race
 * The program that tools.sh runs under each tool, with one mistake or none. */
#include "examples/check.h"

#include <string.h>

ANYGPU_IMPORT(reverse);
ANYGPU_IMPORT(store_at);
ANYGPU_IMPORT(race);

enum { THREADS = 64 };

static const anygpu_launch_config config = {.grid = {1, 1, 1}, .block = {THREADS, 1, 1}};

static void race(anygpu_stream stream, int *out) {
    const anygpu_launch_config one = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    int *turn = &out[THREADS - 1];
    check(anygpu_launch(stream, ANYGPU_KERNEL(race), &one, ANYGPU_ARGS(out, turn)));
    out[0] = 1;
    __atomic_store_n(turn, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(turn, __ATOMIC_RELAXED) != 2)
        continue;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "correct";
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_stream stream;
    int *out = malloc(THREADS * sizeof *out);
    check(anygpu_open(NULL, &runtime));
    check(anygpu_device_get(runtime, 0, &device));
    check(anygpu_stream_create(device, NULL, &stream));
    check(anygpu_memory_register(device, out, THREADS * sizeof *out));
    int reach = strcmp(mode, "past-local") == 0 ? 4 : 0;
    check(anygpu_launch(stream, ANYGPU_KERNEL(reverse), &config, ANYGPU_ARGS(out, reach)));
    if (strcmp(mode, "past-heap") == 0)
        check(anygpu_launch(stream, ANYGPU_KERNEL(store_at), &config, ANYGPU_ARGS(out, (int)THREADS)));
    if (strcmp(mode, "race") == 0) race(stream, out);
    check(anygpu_stream_sync(stream));
    printf("first %d, last %d\n", out[0], out[THREADS - 1]);
    check(anygpu_memory_unregister(runtime, out));
    check(anygpu_close(runtime));
    free(out);
    return 0;
}
