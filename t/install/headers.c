/* Compiled as C and as C++, with many warnings on. Macros warn only where they are used. */
#include <anygpu.h>
#include <anygpu/cuda.h>
#include <anygpu/mock.h>

ANYGPU_IMPORT(kernel);
ANYGPU_IMPORT_VARIABLE(table);

struct pair {
    int first, second;
};

anygpu_status launch(anygpu_stream stream, const anygpu_launch_config *config, const float *x,
                     struct pair pair) {
    double array[2] = {0, 0};
    const char letter = 'a';
    return anygpu_launch(stream, ANYGPU_KERNEL(kernel), config,
                         ANYGPU_ARGS(1, 2.0f, x, x + 1, pair, array, letter, sizeof pair, ANYGPU_OK));
}

anygpu_status find(anygpu_device device, void **address) {
    return anygpu_variable_get(device, ANYGPU_VARIABLE(table), address, NULL);
}
