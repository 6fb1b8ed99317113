/* The functions of numbers: some give the bits that a GPU gave, and the rest are near the host's results.
 *
 * The digests are those of sm_90. After a change to exact_table.h, write exact_digests.h again on such a GPU:
 *
 *     RECORD_DIGESTS=FILE ANYGPU_BACKEND=cuda t/conformance/language/numbers.t exact_results */
#include "t/conformance/harness.h"
#include "t/conformance/language/operands.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ANYGPU_IMPORT(exact);
ANYGPU_IMPORT(maths);

static void *allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) tap_bail("out of memory");
    return memory;
}

static const char *const expressions[] = {
#define EXACT(...) #__VA_ARGS__,
#include "t/conformance/language/exact_table.h"
};

static const uint64_t recorded[COUNT(expressions)] = {
#include "t/conformance/language/exact_digests.h"
};

static uint64_t digest(const uint64_t results[SAMPLES]) {
    uint64_t hash = 0;
    for (int i = 0; i < SAMPLES; i++) {
        hash = (hash ^ results[i]) * 0x9e3779b97f4a7c15U + 1;
        hash ^= hash >> 29;
    }
    return hash;
}

static void record(const char *path, const uint64_t *results) {
    FILE *file = fopen(path, "w");
    if (!file) tap_bail("%s: %s", path, strerror(errno));
    fprintf(file, "/* One digest for each expression of exact_table.h. Recorded by numbers.c on: %s */\n",
            gpu.properties.name);
    fputs("/* clang-format off */", file);
    for (size_t row = 0; row < COUNT(expressions); row++)
        fprintf(file, "%c0x%016" PRIx64 ",", row % 5 ? ' ' : '\n', digest(results + row * SAMPLES));
    fputs("\n/* clang-format on */\n", file);
    if (fclose(file) != 0) tap_bail("%s: %s", path, strerror(errno));
}

static void exact_results(void) {
    if (strstr(gpu.spec, "schedule=late") || strstr(gpu.spec, "schedule=random")) {
        tap_skip("one schedule is enough for one kernel");
        return;
    }
    static struct operands samples[SAMPLES];
    make_operands(samples);
    const size_t size = COUNT(expressions) * SAMPLES * sizeof(uint64_t);
    uint64_t *results = allocate(size), *on_device = new_memory(ANYGPU_MEMORY_DEVICE, size);
    LAUNCH(exact, SAMPLES / 128, 128, upload(samples, sizeof(samples)), on_device);
    download(results, on_device, size);
    const char *path = getenv("RECORD_DIGESTS");
    if (path) record(path, results);

    int wrong = 0;
    for (size_t row = 0; row < COUNT(expressions); row++) {
        if (digest(results + row * SAMPLES) == recorded[row]) continue;
        tap_diag("differs: %s", expressions[row]);
        wrong++;
    }
    is_int(wrong, 0, "%zu expressions give the recorded bits on %d operands", COUNT(expressions), SAMPLES);
    free(results);
}

static double normal(double x) {
    return erfc(-x * M_SQRT1_2) / 2;
}

/* Inverts a monotonic function by bisection. */
static double solve(double (*function)(double), double value) {
    const bool rises = function(1) > function(0);
    double low = -10, high = 10;
    for (int step = 0; step < 80; step++) {
        const double middle = (low + high) / 2;
        *((function(middle) < value) == rises ? &low : &high) = middle;
    }
    return low;
}

/* By its integral over a period, for which the trapezoid rule converges at once. */
static double modified_bessel(int order, double x) {
    enum { STEPS = 32 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++)
        sum += exp(x * cos(2 * M_PI * i / STEPS)) * cos(2 * M_PI * i * order / STEPS);
    return sum / STEPS;
}

enum { POINTS = 128 };
enum { DIGITS_double = 53, DIGITS_float = 24, DIGITS_half = 11, DIGITS___nv_bfloat16 = 8 };

static const struct function {
    const char *name;
    int digits;
    double low, high, ulps, floor;
} functions[] = {
#define NEAR(Type, expression, reference, low, high, ulps, floor)                                            \
    {#Type " " #expression, DIGITS_##Type, low, high, ulps, floor},
#include "t/conformance/language/maths_table.h"
#undef NEAR
};

struct pair {
    double x, y;
};

static double reference(size_t row, double x, double y) {
#define NEAR(Type, expression, value, ...)                                                                   \
    if (row-- == 0) return value;
#include "t/conformance/language/maths_table.h"
#undef NEAR
    return NAN;
}

/* The multiples of an irrational step spread evenly. The result has no more digits than the function's type.
 */
static double operand(const struct function *function, int point, double step) {
    int exponent;
    const double share = fmod((point + 1) * step, 1);
    const double fraction = frexp(function->low + share * (function->high - function->low), &exponent);
    return ldexp(trunc(ldexp(fraction, function->digits)), exponent - function->digits);
}

static bool is_near(size_t row, const struct pair *operands, const double *results) {
    const struct function *function = &functions[row];
    for (int i = 0; i < POINTS; i++) {
        const double want = reference(row, operands[i].x, operands[i].y);
        const double unit = exp2(logb(fmax(fabs(want), function->floor)) + 1 - function->digits);
        if (fabs(results[i] - want) <= function->ulps * unit) continue;
        tap_diag("%s of %.17g, %.17g is %.17g, not %.17g: %.1f units off", function->name, operands[i].x,
                 operands[i].y, results[i], want, fabs(results[i] - want) / unit);
        return false;
    }
    return true;
}

static void near_results(void) {
    static struct pair operands[COUNT(functions)][POINTS];
    static double results[COUNT(functions)][POINTS];
    for (size_t row = 0; row < COUNT(functions); row++)
        for (int i = 0; i < POINTS; i++)
            operands[row][i] =
                (struct pair){operand(&functions[row], i, M_SQRT2), operand(&functions[row], i, M_E)};
    double *on_device = new_memory(ANYGPU_MEMORY_DEVICE, sizeof(results));
    LAUNCH(maths, 1, POINTS, upload(operands, sizeof(operands)), on_device);
    download(results, on_device, sizeof(results));

    int wrong = 0;
    for (size_t row = 0; row < COUNT(functions); row++)
        wrong += !is_near(row, operands[row], results[row]);
    is_int(wrong, 0, "%zu functions are within their tolerance at %d points", COUNT(functions), POINTS);
}

/* The checker would make the sweeps of all 16-bit patterns several times slower. */
CONFORMANCE(CASE_WITH(exact_results, 0, "checks=off"), CASE(near_results))
