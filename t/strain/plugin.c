/* A shared library with kernels of its own, which loading.c loads and unloads. */
#include "t/strain/kernels.h"

#include <stddef.h>

#define PASS_ON(call)                                                                                        \
    if ((call) != ANYGPU_OK) return anygpu_error_detail()

/* Each returns NULL, or what went wrong. */
const char *plugin_open(const char *spec, anygpu_runtime *runtime);
const char *plugin_work(anygpu_runtime runtime);
const char *plugin_close(anygpu_runtime runtime);

const char *plugin_open(const char *spec, anygpu_runtime *runtime) {
    PASS_ON(anygpu_open(spec, runtime));
    return NULL;
}

const char *plugin_work(anygpu_runtime runtime) {
    anygpu_launch_config pair = {.grid = {.x = 1}, .block = {.x = 2}, .shared_bytes = 2 * sizeof(int)};
    anygpu_device device;
    anygpu_stream stream;
    void *memory, *variable;
    int values[2] = {1, 2}, launches;
    PASS_ON(anygpu_device_get(runtime, 0, &device));
    PASS_ON(anygpu_stream_create(device, NULL, &stream));
    PASS_ON(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, sizeof values, 0, &memory));
    PASS_ON(anygpu_copy(stream, memory, values, sizeof values));
    PASS_ON(anygpu_launch(stream, ANYGPU_KERNEL(reverse), &pair, ANYGPU_ARGS(memory)));
    PASS_ON(anygpu_copy_blocking(stream, values, memory, sizeof values));
    PASS_ON(anygpu_variable_get(device, ANYGPU_VARIABLE(launches), &variable, NULL));
    PASS_ON(anygpu_copy_blocking(stream, &launches, variable, sizeof launches));
    PASS_ON(anygpu_free(runtime, memory));
    PASS_ON(anygpu_stream_destroy(stream));
    if (launches != FIRST_LAUNCH + 1) return "the variable did not start afresh";
    return values[0] == 2 && values[1] == 1 ? NULL : "the kernel's result is wrong";
}

const char *plugin_close(anygpu_runtime runtime) {
    PASS_ON(anygpu_close(runtime));
    return NULL;
}
