/* For the shell tests: runs the kernel exported as `probe` in a block of four threads, and prints its output.
 * The kernel's second argument is this program's first, or 0. */
#include <anygpu.h>
#include <stdio.h>
#include <stdlib.h>

ANYGPU_IMPORT(probe);

static void check(anygpu_status status) {
    if (status == ANYGPU_OK) return;
    fprintf(stderr, "%s: %s\n", anygpu_status_name(status), anygpu_error_detail());
    exit(1);
}

int main(int argc, char **argv) {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_stream stream;
    anygpu_kernel_properties properties;
    anygpu_launch_config config = {.grid = {.x = 1}, .block = {.x = 4}, .shared_bytes = 4 * sizeof(int)};
    int argument = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    int result[4];
    void *out;

    check(anygpu_open(NULL, &runtime));
    check(anygpu_device_get(runtime, 0, &device));
    check(anygpu_stream_create(device, NULL, &stream));
    check(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, sizeof result, 0, &out));
    check(anygpu_kernel_get_properties(device, ANYGPU_KERNEL(probe), &properties));
    check(anygpu_launch(stream, ANYGPU_KERNEL(probe), &config, ANYGPU_ARGS(out, argument)));
    check(anygpu_copy_blocking(stream, result, out, sizeof result));
    check(anygpu_free(runtime, out));
    check(anygpu_close(runtime));
    printf("%d %d %d %d; %d shared bytes, %d threads\n", result[0], result[1], result[2], result[3],
           (int)properties.static_shared_bytes, (int)properties.max_threads_per_block);
    return 0;
}
