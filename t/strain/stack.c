/* A kernel that overflows its stack faults the device, and the process goes on. */
#include "t/conformance/harness.h"
#include "t/strain/census.h"
#include "t/strain/kernels.h"

#include <anygpu/mock.h>

/* A GPU gives such kernels 1 KiB, and what follows an overflow there is undefined. */
static bool can_overflow(void) {
    if (!needs_mock("a GPU does not define what an overflow does")) return false;
    if (is_under_tool()) tap_skip("the tool that runs this test reports the overflow itself");
    return !is_under_tool();
}

static void expect_overflow(void) {
    refuses(anygpu_stream_sync(gpu.stream), ANYGPU_ERROR_ILLEGAL_ADDRESS, "stack", "the device faults");
    const anygpu_mock_finding *finding;
    must(anygpu_mock_finding_claim(gpu.runtime, NULL, &finding));
    gpu_close(ANYGPU_ERROR_ILLEGAL_ADDRESS);

    gpu_open();
    int *out = zeros(sizeof(int));
    LAUNCH(recurse, 1, 2, out, 10, 1);
    is_int(read_int(out), 55, "a new runtime works");
    gpu_close(ANYGPU_OK);
}

static void before_a_barrier(void) {
    if (!can_overflow()) return;
    LAUNCH(recurse, 4, 2, zeros(sizeof(int)), 1000000, 0);
    expect_overflow();
}

static void after_a_barrier(void) {
    if (!can_overflow()) return;
    LAUNCH(recurse, 4, 2, zeros(sizeof(int)), 1000000, 1);
    expect_overflow();
}

static void past_the_guard(void) {
    if (!can_overflow()) return;
    LAUNCH(leap, 1, 8, zeros(sizeof(int)), 0);
    expect_overflow();
}

/* clang-format off */
#define BOTH_BUILDS(function) \
    CASE_WITH(function, CASE_FAULTS, "stack=64K"), {#function "_fast", function, CASE_FAULTS, "checks=off,stack=64K"}
/* clang-format on */

CONFORMANCE(BOTH_BUILDS(before_a_barrier), BOTH_BUILDS(after_a_barrier), BOTH_BUILDS(past_the_guard))
