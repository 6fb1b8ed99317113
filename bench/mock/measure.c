#include "bench/mock/bench.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

bool uses_cpu_time;

double now_ms(void) {
    struct timespec now;
    clock_gettime(uses_cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void add_sample(struct samples *samples, double value) {
    int i = samples->count++;
    for (; i > 0 && samples->values[i - 1] > value; i--)
        samples->values[i] = samples->values[i - 1];
    samples->values[i] = value;
}

double median(const struct samples *samples) {
    return samples->values[samples->count / 2];
}

void print_cell(const struct samples *samples) {
    if (!samples->count) {
        printf(" not run |");
        return;
    }
    int quarter = samples->count / 4;
    double range = samples->values[samples->count - 1 - quarter] - samples->values[quarter];
    printf(" %.*f ±%.0f%% |", median(samples) < 10 ? 2 : 1, median(samples), 50 * range / median(samples));
}

const char *verdict(bool is_met) {
    return is_met ? "met" : "missed";
}

void give_up(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

double number_from(char *const arguments[]) {
    int ends[2], status;
    pid_t child;
    posix_spawn_file_actions_t actions;
    if (pipe(ends) != 0) give_up("pipe", strerror(errno));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char text[64] = "";
    ssize_t length = read(ends[0], text, sizeof text - 1);
    close(ends[0]);
    if (error == ENOENT) return -1;
    if (error || waitpid(child, &status, 0) != child || status != 0 || length <= 0)
        give_up(arguments[0], "it failed");
    return strtod(text, NULL);
}
