/* The mock's benchmarks: what their parts share. */
#ifndef BENCH_MOCK_BENCH_H
#define BENCH_MOCK_BENCH_H

#include "examples/check.h"

#include <stdbool.h>

/* ---- measure.c ---- */

enum { MAX_ROUNDS = 15 };

struct samples {
    int count;
    double values[MAX_ROUNDS];
};

/* The process's CPU time, and not the wall's: steadier on a busy machine, and blind to idle cores. */
extern bool uses_cpu_time;
double now_ms(void);

void add_sample(struct samples *samples, double value);
double median(const struct samples *samples);
/* Prints a table cell: the median, and half the range between the quartiles as a share of it. */
void print_cell(const struct samples *samples);
const char *verdict(bool is_met);

/* Runs a program, and returns the number that it prints. Negative if there is no such program. */
double number_from(char *const arguments[]);
_Noreturn void give_up(const char *what, const char *why);

/* ---- workloads.c ---- */

enum { WORKLOAD_COUNT = 5 };

/* Every value is a small whole number, so each order of addition gives the same bits. */
struct problem {
    const struct workload *workload;
    int n;
    size_t input_count, output_count;
    unsigned grid[2], block[2];
    float *a, *b, *wanted;
    float *out; /* where a runner leaves its result */
};

struct workload {
    const char *name;
    const anygpu_kernel *(*kernel)(void);
    void (*loop)(int n, const float *a, const float *b, float *out);
    int n, small_n;
    bool is_square;
    int inputs_per_output;
};

extern const struct workload workloads[WORKLOAD_COUNT];

struct problem make_problem(const struct workload *workload, bool small);
void free_problem(struct problem *problem);

/* A way to run a problem. Each run starts from a zeroed output, and returns the milliseconds from the launch
 * to its end, without the copies. */
struct runner {
    void *(*open)(const struct problem *problem, const char *spec);
    double (*run)(void *state, const struct problem *problem);
    void (*close)(void *state);
};

extern const struct runner openmp_runner;
/* Gives up unless the result is right. */
double run_and_verify(const struct runner *runner, void *state, const struct problem *problem);

/* ---- runner.c ---- */

struct session {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_stream stream;
};

struct session open_session(const char *spec);
void launch_nothing(anygpu_stream stream);
extern const struct runner anygpu_runner;

/* ---- opencl.c ---- */

/* False if no platform's name has `platform` in it. */
bool open_opencl(const char *platform);
void launch_and_finish_nothing(void);
extern const struct runner opencl_runner;

/* ---- costs.c ---- */

void compare_launches(bool has_pocl);
void measure_footprints(char *footprint_program);
void measure_scaling(void);

#endif
