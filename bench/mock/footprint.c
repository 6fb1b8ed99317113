/* A whole small program: runs saxpy on FLOATS floats LAUNCHES times, and prints its peak memory in KiB. */
#include "bench/mock/bench.h"

#include <string.h>

ANYGPU_IMPORT(saxpy);

/* getrusage would count the memory of the process that started this one. */
static void print_peak(void) {
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0) printf("%ld\n", strtol(line + 6, NULL, 10));
    if (status) fclose(status);
}

int main(int argc, char **argv) {
    if (argc != 4) give_up("usage", "bench/mock/footprint SPEC FLOATS LAUNCHES");
    const int n = (int)strtol(argv[2], NULL, 10);
    const long launches = strtol(argv[3], NULL, 10);
    const anygpu_launch_config config = {.grid = {(n + 255) / 256}, .block = {n < 256 ? n : 256}};
    const uint32_t one = 0x3f800000;
    struct session session = open_session(argv[1]);
    void *x, *y;
    float last;
    check(anygpu_alloc(session.device, ANYGPU_MEMORY_DEVICE, n * sizeof last, 0, &x));
    check(anygpu_alloc(session.device, ANYGPU_MEMORY_DEVICE, n * sizeof last, 0, &y));
    check(anygpu_fill(session.stream, x, one, sizeof last, n));
    check(anygpu_fill(session.stream, y, 0, sizeof last, n));
    for (long i = 0; i < launches; i++)
        check(anygpu_launch(session.stream, ANYGPU_KERNEL(saxpy), &config, ANYGPU_ARGS(n, x, x, y)));
    check(anygpu_copy_blocking(session.stream, &last, (float *)y + n - 1, sizeof last));
    if (last != 2.0f * (float)launches) give_up("saxpy", "a wrong result");
    check(anygpu_free(session.runtime, x));
    check(anygpu_free(session.runtime, y));
    check(anygpu_close(session.runtime));
    print_peak();
    return 0;
}
