#include <anygpu.h>
#include <stdio.h>
#include <stdlib.h>

ANYGPU_IMPORT(scale);

static void check(anygpu_status status) {
    if (status == ANYGPU_OK) return;
    fprintf(stderr, "%s: %s\n", anygpu_status_name(status), anygpu_error_detail());
    exit(EXIT_FAILURE);
}

int main(void) {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_stream stream;
    void *memory;
    check(anygpu_open(NULL, &runtime));
    check(anygpu_device_get(runtime, 0, &device));
    check(anygpu_stream_create(device, NULL, &stream));
    check(anygpu_alloc(device, ANYGPU_MEMORY_PINNED, sizeof(int), 0, &memory));

    int *x = (int *)memory;
    *x = 14;
    anygpu_launch_config config = {.grid = {.x = 1}, .block = {.x = 1}};
    check(anygpu_launch(stream, ANYGPU_KERNEL(scale), &config, ANYGPU_ARGS(x)));
    check(anygpu_stream_sync(stream));
    printf("14 scaled is %d\n", *x);

    check(anygpu_free(runtime, x));
    check(anygpu_close(runtime));
    return EXIT_SUCCESS;
}
