/* Times the mock and its peers in turn, verifies each result, and prints tables in Markdown. */
#include "bench/mock/bench.h"

#include <math.h>
#include <string.h>

#define USAGE "usage: bench/mock/compare [--cpu-time] [kernels|checks|oclgrind|launch|memory|scaling]..."

enum { ROUNDS = MAX_ROUNDS, SLOW_ROUNDS = 3 };

struct side {
    const struct runner *runner; /* NULL if it is not installed */
    const char *spec;
    void *state;
    struct samples ms;
};

/* The first round, in which code is compiled and pages are touched, does not count. */
static void take_turns(const struct problem *problem, struct side *sides, int count, int rounds) {
    for (struct side *side = sides; side < sides + count; side++)
        if (side->runner && side->runner->open) side->state = side->runner->open(problem, side->spec);
    for (int round = 0; round <= rounds; round++)
        for (struct side *side = sides; side < sides + count; side++) {
            if (!side->runner) continue;
            double ms = run_and_verify(side->runner, side->state, problem);
            if (round) add_sample(&side->ms, ms);
        }
    for (struct side *side = sides; side < sides + count; side++)
        if (side->state) side->runner->close(side->state);
}

/* Prints a row for each workload, and returns the geometric mean of the first side's time to the second's. */
static double compare_workloads(const struct side *sides, int count, int rounds) {
    double product = 1;
    for (const struct workload *workload = workloads; workload < workloads + WORKLOAD_COUNT; workload++) {
        struct problem problem = make_problem(workload, false);
        struct side turns[3];
        memcpy(turns, sides, (size_t)count * sizeof *sides);
        take_turns(&problem, turns, count, rounds);
        free_problem(&problem);
        printf("| %s |", workload->name);
        for (int i = 0; i < count; i++)
            print_cell(&turns[i].ms);
        double ratio = sides[1].runner ? median(&turns[0].ms) / median(&turns[1].ms) : NAN;
        printf(" %.2f |\n", ratio);
        product *= ratio;
    }
    return pow(product, 1.0 / WORKLOAD_COUNT);
}

static bool has_pocl(void) {
    static int found = -1;
    if (found < 0 && !(found = open_opencl("Portable Computing Language")))
        puts("\nPoCL is left out: it needs pocl-opencl-icd, and ocl-icd-opencl-dev at configure time.");
    return found;
}

static void compare_kernels(void) {
    const struct side sides[] = {{&anygpu_runner, .spec = "mock:checks=off"},
                                 {.runner = has_pocl() ? &opencl_runner : NULL},
                                 {.runner = &openmp_runner}};
    puts("\n| Workload | `checks=off`, ms | PoCL, ms | OpenMP loop, ms | Ratio to PoCL "
         "|\n|---|---|---|---|---|");
    double mean = compare_workloads(sides, 3, ROUNDS);
    if (has_pocl()) printf("\nGeometric mean %.2f; target at most 1.5: %s.\n", mean, verdict(mean <= 1.5));
}

static void compare_checks(void) {
    const struct side sides[] = {{&anygpu_runner, .spec = "mock"},
                                 {&anygpu_runner, .spec = "mock:checks=off"}};
    puts("\n| Workload | Checks on, ms | `checks=off`, ms | Ratio |\n|---|---|---|---|");
    double mean = compare_workloads(sides, 2, SLOW_ROUNDS + 2);
    printf("\nGeometric mean %.1f; target at most 20: %s.\n", mean, verdict(mean <= 20));
}

/* What this program does when Oclgrind starts it. An interpreter needs no round to warm up. */
static int run_under_oclgrind(const char *name) {
    if (!open_opencl("Oclgrind")) give_up("Oclgrind", "its platform is not there");
    for (const struct workload *workload = workloads; workload < workloads + WORKLOAD_COUNT; workload++) {
        if (strcmp(workload->name, name) != 0) continue;
        struct problem problem = make_problem(workload, true);
        printf("%f\n", run_and_verify(&opencl_runner, opencl_runner.open(&problem, NULL), &problem));
        return 0;
    }
    give_up(name, "no such workload");
}

static void compare_oclgrind(char *self) {
    puts("\n| Workload | Size | Checks on, ms | `oclgrind --data-races`, ms | Times faster | Target of 50 |\n"
         "|---|---|---|---|---|---|");
    for (const struct workload *workload = workloads; workload < workloads + WORKLOAD_COUNT; workload++) {
        char *command[] = {
            "oclgrind",         "--data-races",         self, uses_cpu_time ? "--cpu-time" : "--wall-time",
            "--under-oclgrind", (char *)workload->name, NULL};
        struct problem problem = make_problem(workload, true);
        struct side ours = {&anygpu_runner, .spec = "mock"};
        struct samples theirs = {0};
        for (int round = 0; round < SLOW_ROUNDS; round++) {
            take_turns(&problem, &ours, 1, 3);
            double ms = opencl_runner.run ? number_from(command) : -1;
            if (ms >= 0) add_sample(&theirs, ms);
        }
        printf("| %s | %d%s |", workload->name, problem.n, workload->is_square ? "²" : "");
        free_problem(&problem);
        print_cell(&ours.ms);
        print_cell(&theirs);
        double speedup = median(&theirs) / median(&ours.ms);
        if (theirs.count)
            printf(" %.0f | %s |\n", speedup, verdict(speedup >= 50));
        else
            puts(" | needs oclgrind |");
    }
}

static void run_part(const char *part, char *self) {
    char footprint[4096];
    const char *slash = strrchr(self, '/');
    snprintf(footprint, sizeof footprint, "%.*sfootprint", slash ? (int)(slash + 1 - self) : 0, self);
    if (strcmp(part, "kernels") == 0)
        compare_kernels();
    else if (strcmp(part, "checks") == 0)
        compare_checks();
    else if (strcmp(part, "oclgrind") == 0)
        compare_oclgrind(self);
    else if (strcmp(part, "launch") == 0)
        compare_launches(has_pocl());
    else if (strcmp(part, "memory") == 0)
        measure_footprints(footprint);
    else if (strcmp(part, "scaling") == 0)
        measure_scaling();
    else
        give_up(part, USAGE);
}

int main(int argc, char **argv) {
    static const char *const parts[] = {"kernels", "checks", "oclgrind", "launch", "memory", "scaling", NULL};
    int next = 1;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (next < argc && (strcmp(argv[next], "--cpu-time") == 0 || strcmp(argv[next], "--wall-time") == 0))
        uses_cpu_time = strcmp(argv[next++], "--cpu-time") == 0;
    if (next + 1 < argc && strcmp(argv[next], "--under-oclgrind") == 0)
        return run_under_oclgrind(argv[next + 1]);
    for (const char *const *part = next < argc ? (const char *const *)argv + next : parts; *part; part++)
        run_part(*part, argv[0]);
    return 0;
}
