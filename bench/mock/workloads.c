/* The workloads' data, and each as a plain OpenMP loop, which also gives the wanted result. */
#include "bench/mock/bench.h"

#include <string.h>

ANYGPU_IMPORT(saxpy);
ANYGPU_IMPORT(stencil);
ANYGPU_IMPORT(shared_sum);
ANYGPU_IMPORT(shuffle_sum);
ANYGPU_IMPORT(product);

#ifdef _OPENMP
#define OMP(directive) _Pragma(#directive)
#else
#define OMP(directive)
#endif

#define LOOP(name)                                                                                           \
    static void name(int n, const float *restrict a, __attribute__((unused)) const float *restrict b,        \
                     float *restrict out)

LOOP(saxpy) {
    OMP(omp parallel for simd)
    for (int i = 0; i < n; i++)
        out[i] += 2.0f * a[i];
}

LOOP(stencil) {
    OMP(omp parallel for)
    for (int y = 1; y < n - 1; y++) {
        OMP(omp simd)
        for (int i = y * n + 1; i < y * n + n - 1; i++)
            out[i] = a[i - n] + a[i - 1] + a[i + 1] + a[i + n] - 4.0f * a[i];
    }
}

static void sum_groups(int n, const float *a, float *out, int size) {
    OMP(omp parallel for)
    for (int group = 0; group < n / size; group++) {
        float sum = 0;
        OMP(omp simd reduction(+ : sum))
        for (int i = 0; i < size; i++)
            sum += a[group * size + i];
        out[group] = sum;
    }
}

LOOP(shared_sum) {
    sum_groups(n, a, out, 256);
}

LOOP(shuffle_sum) {
    sum_groups(n, a, out, 32);
}

LOOP(product) {
    OMP(omp parallel for)
    for (int row = 0; row < n; row++)
        for (int k = 0; k < n; k++) {
            OMP(omp simd)
            for (int column = 0; column < n; column++)
                out[row * n + column] += a[row * n + k] * b[k * n + column];
        }
}

#define NAMED(name) #name, anygpu_export_##name, name

const struct workload workloads[WORKLOAD_COUNT] = {
    {NAMED(saxpy), .n = 16 << 20, .small_n = 256 << 10, .inputs_per_output = 1},
    {NAMED(stencil), .n = 2048, .small_n = 512, .is_square = true, .inputs_per_output = 1},
    {NAMED(shared_sum), .n = 4 << 20, .small_n = 128 << 10, .inputs_per_output = 256},
    {NAMED(shuffle_sum), .n = 4 << 20, .small_n = 128 << 10, .inputs_per_output = 32},
    {NAMED(product), .n = 512, .small_n = 96, .is_square = true, .inputs_per_output = 1},
};

static float *floats(size_t count) {
    float *array = calloc(count, sizeof *array);
    if (!array) give_up("calloc", "out of memory");
    return array;
}

struct problem make_problem(const struct workload *workload, bool small) {
    unsigned n = (unsigned)(small ? workload->small_n : workload->n);
    struct problem problem = {workload, (int)n, .input_count = n, .grid = {n / 256, 1}, .block = {256, 1}};
    if (workload->is_square)
        problem = (struct problem){workload, (int)n, .input_count = (size_t)n * n, .grid = {n / 16, n / 16},
                                   .block = {16, 16}};
    problem.output_count = problem.input_count / (size_t)workload->inputs_per_output;
    problem.a = floats(problem.input_count);
    problem.b = floats(problem.input_count);
    problem.wanted = floats(problem.output_count);
    problem.out = floats(problem.output_count);
    for (uint32_t i = 0; i < problem.input_count; i++) {
        problem.a[i] = (float)(i * 2654435761u >> 28);
        problem.b[i] = (float)(i * 2246822519u >> 29);
    }
    workload->loop(problem.n, problem.a, problem.b, problem.wanted);
    return problem;
}

void free_problem(struct problem *problem) {
    free(problem->a);
    free(problem->b);
    free(problem->wanted);
    free(problem->out);
}

double run_and_verify(const struct runner *runner, void *state, const struct problem *problem) {
    memset(problem->out, 0, problem->output_count * sizeof(float));
    double ms = runner->run(state, problem);
    for (size_t i = 0; i < problem->output_count; i++)
        if (problem->out[i] != problem->wanted[i]) give_up(problem->workload->name, "a wrong result");
    return ms;
}

static double run_loop(void *state, const struct problem *problem) {
    (void)state;
    double start = now_ms();
    problem->workload->loop(problem->n, problem->a, problem->b, problem->out);
    return now_ms() - start;
}

const struct runner openmp_runner = {.run = run_loop};
