/* A finding in a kernel names the callers of each access, and says which of two came first across a loop. */
#include "t/mistakes/scene.h"

#include <stdio.h>
#include <string.h>

ANYGPU_IMPORT(overrun_twice);
ANYGPU_IMPORT(overrun_by_pointer);
ANYGPU_IMPORT(overrun_in_recursion);
ANYGPU_IMPORT(overrun_in_memset);
ANYGPU_IMPORT(race_in_fibers);
ANYGPU_IMPORT(write_in_helper);
ANYGPU_IMPORT(read_in_helper);
ANYGPU_IMPORT(bad_mask_in_helper);
ANYGPU_IMPORT(lanes_wait_apart);
ANYGPU_IMPORT(use_after_free);
ANYGPU_IMPORT(crash_in_helper);
ANYGPU_IMPORT(race_after_many_stacks);
ANYGPU_IMPORT(race_in_two_arrays);
ANYGPU_IMPORT(tile_overwritten);
ANYGPU_IMPORT(tile_overwritten_in_helpers);
ANYGPU_IMPORT(tile_read_early);
ANYGPU_IMPORT(race_within_round);
ANYGPU_IMPORT(race_after_loop);

#define LINES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RUN(kernel, threads) run(ANYGPU_KERNEL(kernel), threads)

static struct scene scene;

static void run(const anygpu_kernel *kernel, uint32_t threads) {
    scene_open(&scene, "max_reports=0", NULL);
    int *words = filled(&scene, ANYGPU_MEMORY_DEVICE, 0), count = N;
    MUST(anygpu_launch(scene.a, kernel, SHAPE(1, threads), ANYGPU_ARGS(words, count)));
    scene_end(&scene);
}

static const anygpu_mock_finding *claim(const char *name) {
    const anygpu_mock_finding *finding;
    MUST(anygpu_mock_finding_claim(scene.runtime, name, &finding));
    if (!finding) tap_bail("there is no finding %s", name);
    return finding;
}

/* Whether the stack has just these lines. */
static bool is_stack(const anygpu_mock_frame *frame, const char *const *lines) {
    for (; frame && *lines; frame = frame->caller, lines++)
        if (!line_has(&frame->place, *lines)) return false;
    return !frame && !*lines;
}

/* Also checks that no finding is left. */
static void conclude(bool holds, const char *what) {
    size_t left;
    MUST(anygpu_mock_finding_count(scene.runtime, &left));
    anygpu_close(scene.runtime); /* it repeats a kernel's fault */
    ok(holds && !left, "%s", what);
}

static void test_one_access(void) {
    RUN(overrun_twice, 1);
    const anygpu_mock_finding *first = claim("oob-read-past-end"), *second = claim("oob-read-past-end");
    conclude(is_stack(first->operation.stack, LINES("/* load", "first call")) &&
                 is_stack(second->operation.stack, LINES("/* load", "second call")),
             "two calls of one function are two findings");
    RUN(overrun_by_pointer, 1);
    conclude(is_stack(claim(NULL)->operation.stack, LINES("/* store", "by pointer")),
             "a call through a pointer");
    RUN(overrun_in_recursion, 1);
    conclude(is_stack(claim(NULL)->operation.stack, LINES("/* store", "bottom", "deeper", "recursion")),
             "a recursion is one finding at any depth");
    RUN(overrun_in_memset, 1);
    conclude(is_stack(claim(NULL)->operation.stack, LINES("/* memset", "/* clear")), "memset");
    RUN(bad_mask_in_helper, 1);
    conclude(is_stack(claim("shuffle-bad-mask")->operation.stack, LINES("/* shuffle", "exchange")),
             "a warp function");
}

static void test_heap(void) {
    RUN(use_after_free, 1);
    const anygpu_mock_finding *finding = claim(NULL);
    conclude(is_stack(finding->operation.stack, LINES("/* load", "late")) &&
                 is_stack(finding->other.stack, LINES("/* free", "/* drop")) &&
                 is_stack(finding->memory.made_stack, LINES("/* malloc", "/* make")),
             "malloc, free and the use after it");
}

static void test_crash(void) {
    if (is_under_valgrind()) {
        tap_skip("a crash: Valgrind reports the invalid write itself");
        return;
    }
    RUN(crash_in_helper, 1);
    conclude(is_stack(claim(NULL)->operation.stack, LINES("/* crash", "/* unwatched")), "a crash");
}

/* Which of a race's two accesses is found first depends on the schedule. */
static bool has_stacks(const anygpu_mock_finding *race, const char *const *a, const char *const *b) {
    return (is_stack(race->operation.stack, a) && is_stack(race->other.stack, b)) ||
           (is_stack(race->operation.stack, b) && is_stack(race->other.stack, a));
}

static void test_races(void) {
    RUN(race_in_fibers, 64);
    bool holds = has_stacks(claim("global-race-in-block"), LINES("/* load", "reader"),
                            LINES("/* store", "after barrier", "writer"));
    holds &= has_stacks(claim("divergent-barrier"), LINES("__syncthreads", "writer"), LINES("!= 0"));
    conclude(holds, "both accesses of a race, and both barriers, in threads that take turns");

    RUN(lanes_wait_apart, 64);
    conclude(has_stacks(claim("shuffle-bad-mask"), LINES("whole warp", "lower lanes"),
                        LINES("whole block", "upper lanes")),
             "both places at which the lanes of one warp wait");

    scene_open(&scene, "max_reports=0", NULL);
    int *words = filled(&scene, ANYGPU_MEMORY_DEVICE, 0), count = N;
    LAUNCH(scene.a, write_in_helper, SHAPE(1, 1), words, count);
    LAUNCH(scene.b, read_in_helper, SHAPE(1, 1), words, count);
    MUST(scene_end(&scene));
    conclude(has_stacks(claim(NULL), LINES("/* store", "one kernel"), LINES("/* load", "another kernel")),
             "both accesses of a race between kernels");

    RUN(race_in_two_arrays, 64);
    const char *one = claim(NULL)->memory.label, *another = claim(NULL)->memory.label;
    conclude(strcmp(one, another) != 0, "one stack that races in two arrays is two findings");

    RUN(race_after_many_stacks, 64);
    conclude(has_stacks(claim("global-race-in-block"), LINES("/* store", "plain"), LINES("/* atomic")),
             "with no room for more stacks, an atomic keeps its line and still races");
}

/* ---- Loops ---- */

static const anygpu_mock_place *outermost(const anygpu_mock_frame *frame) {
    while (frame->caller)
        frame = frame->caller;
    return &frame->place;
}

/* `first` is the action that comes first, on the line that has `first_line`. */
static void expect_rounds(const char *name, const char *first, const char *first_line, const char *what) {
    const anygpu_mock_finding *race = claim(name);
    bool is_other = strcmp(race->other.action, first) == 0;
    const anygpu_mock_operation *earlier = is_other ? &race->other : &race->operation;
    const anygpu_mock_operation *later = is_other ? &race->operation : &race->other;
    const anygpu_mock_place *before = outermost(earlier->stack), *after = outermost(later->stack);
    char summary[128], fix[128];
    snprintf(summary, sizeof summary, "the %s on line %u came first, in the previous round", first,
             before->line);
    snprintf(fix, sizeof fix, "after line %u, before the loop comes back to the %s on line %u", before->line,
             later->action, after->line);
    conclude(line_has(before, first_line) && strstr(race->summary, summary) && strstr(race->fix, fix) &&
                 strstr(race->text, summary),
             what);
}

static void expect_no_rounds(const char *what) {
    const anygpu_mock_finding *race = claim("global-race-in-block");
    conclude(!strstr(race->text, "came first"), what);
}

static void test_loops(void) {
    RUN(tile_overwritten, 64);
    expect_rounds("shared-race-missing-barrier", "read", "use tile",
                  "a tile is overwritten in the next round");
    RUN(tile_overwritten, 32);
    expect_rounds("warp-sync-assumed", "read", "use tile", "the same within one warp");
    RUN(tile_overwritten_in_helpers, 64);
    expect_rounds("shared-race-missing-barrier", "read", "use by call",
                  "the loop's lines are named, not a helper's");
    RUN(tile_read_early, 64);
    expect_rounds("global-race-in-block", "write", "fill late", "a write comes first");
    RUN(race_within_round, 64);
    expect_no_rounds("a race within a round is not put down to the loop");
    RUN(race_after_loop, 64);
    expect_no_rounds("nor is one with an access after the loop");
}

int main(void) {
#ifndef HAVE_LIBDW
    tap_skip_all("lines need libdw");
#endif
    test_one_access();
    test_heap();
    test_crash();
    test_races();
    test_loops();
    return tap_done();
}
