/* usage: compare [GROUP...]
 * What anygpu costs on a real GPU. The groups are calls, kernels, pointers, pinned-pool and managed-pool. */
#include "bench/cuda/compare.h"

#include <string.h>
#include <time.h>

enum { MOST_ROUNDS = 401 };

struct bench bench;

double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

void wrong_result(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: wrong result: %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Prints the median and half the interquartile range, and returns the median. */
static double summarise(double *times, int count) {
    qsort(times, count, sizeof(*times), compare_times);
    double median = times[count / 2];
    printf(" %11.1f ±%4.1f%%", median, 50 * (times[count * 3 / 4] - times[count / 4]) / median);
    return median;
}

void compare(const struct comparison *comparison) {
    double ours[MOST_ROUNDS], peer[MOST_ROUNDS];
    verify(comparison->rounds <= MOST_ROUNDS);
    comparison->ours();
    comparison->peer();
    /* Each side goes first in half of the rounds. */
    for (int i = 0; i < comparison->rounds; i++) {
        if (i % 2) peer[i] = comparison->peer();
        ours[i] = comparison->ours();
        if (i % 2 == 0) peer[i] = comparison->peer();
    }

    printf("%-30s %-26s", comparison->name, comparison->peer_name);
    double ratio = summarise(ours, comparison->rounds);
    ratio /= summarise(peer, comparison->rounds);
    if (comparison->most_ratio > 0)
        printf("  %7.3f times the time (at most %g): %s\n", ratio, comparison->most_ratio,
               ratio <= comparison->most_ratio ? "met" : "MISSED");
    else
        printf("  %7.1f times faster (at least %g): %s\n", 1 / ratio, comparison->least_speedup,
               1 / ratio >= comparison->least_speedup ? "met" : "MISSED");
    fflush(stdout);
}

static void start(void) {
    anygpu_status status = anygpu_open("cuda", &bench.runtime);
    if (status == ANYGPU_ERROR_NO_DRIVER || status == ANYGPU_ERROR_NO_DEVICE) {
        printf("The CUDA benchmarks are skipped: %s\n", anygpu_error_detail());
        exit(EXIT_SUCCESS);
    }
    check(status);
    bare_load();
    anygpu_device_properties properties;
    check(anygpu_device_get(bench.runtime, 0, &bench.device));
    check(anygpu_device_get_properties(bench.device, &properties));
    check(anygpu_cuda_make_current(bench.device));
    check(anygpu_stream_create(bench.device, NULL, &bench.stream));
    check(anygpu_cuda_get_stream(bench.stream, &bench.native_stream));
    bench.capabilities = properties.capabilities;
    printf("%s: median nanoseconds an operation, ± half the interquartile range\n", properties.name);
    printf("%-30s %-26s %18s %18s\n", "work", "peer", "anygpu", "peer");
}

static const struct {
    const char *name;
    void (*run)(void);
} groups[] = {{"calls", compare_calls},
              {"kernels", compare_kernels},
              {"pointers", compare_pointers},
              {"pinned-pool", compare_pinned_pool},
              {"managed-pool", compare_managed_pool}};

enum { GROUP_COUNT = sizeof(groups) / sizeof(groups[0]) };

static unsigned group_bit(const char *name) {
    for (int i = 0; i < GROUP_COUNT; i++)
        if (strcmp(groups[i].name, name) == 0) return 1U << i;
    fprintf(stderr, "There is no group '%s'. The groups are:", name);
    for (int i = 0; i < GROUP_COUNT; i++)
        fprintf(stderr, " %s", groups[i].name);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    unsigned chosen = argc > 1 ? 0 : ~0U;
    for (int i = 1; i < argc; i++)
        chosen |= group_bit(argv[i]);
    start();
    for (int i = 0; i < GROUP_COUNT; i++)
        if (chosen >> i & 1U) groups[i].run();
    check(anygpu_close(bench.runtime));
    return EXIT_SUCCESS;
}
