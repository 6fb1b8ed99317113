/* An object that a release made runs with this library. */
#include "t/conformance/harness.h"

#include <string.h>

ANYGPU_IMPORT(plain);
ANYGPU_IMPORT(sum);
ANYGPU_IMPORT(swap_in_cluster);
ANYGPU_IMPORT(hand_over);
ANYGPU_IMPORT(copy);
ANYGPU_IMPORT(broadcast);
ANYGPU_IMPORT(racy);
ANYGPU_IMPORT(stop);
ANYGPU_IMPORT_VARIABLE(total);
ANYGPU_IMPORT(mirror);

static void arguments(void) {
    int *x = zeros(4 * sizeof(int)), *y = zeros(4 * sizeof(int));
    LAUNCH(plain, 2, 2, x, (char)10, 100.0);
    LAUNCH(copy, 1, 1, y, x, 4 * sizeof(int));
    holds(y, ((int[]){10, 110, 11, 111}), 4 * sizeof(int), "indices, arguments and memcpy");
    gives(launch_1d(gpu.stream, ANYGPU_KERNEL(plain), 1, 1, ANYGPU_ARGS(x, (char)10, 100L)),
          ANYGPU_ERROR_INVALID_ARGUMENTS, "the signature is read");
    claim("arg-size-mismatch");

    anygpu_parameter parameters[3];
    const char *name;
    size_t count;
    must(anygpu_kernel_get_name(ANYGPU_KERNEL(plain), &name));
    must(anygpu_kernel_get_parameters(gpu.device, ANYGPU_KERNEL(plain), parameters, 3, &count));
    ok(strcmp(name, "plain") == 0 && count == 3 && parameters[1].size == 1 &&
           parameters[2].type_class == ANYGPU_ARG_FLOATING,
       "and can be asked for, with the name");
}

static void block(void) {
    anygpu_launch_config config = {.grid = {.x = 2}, .block = {.x = 64}, .shared_bytes = sizeof(int)};
    anygpu_kernel_properties properties;
    int *votes = zeros(2 * sizeof(int));
    void *total;
    must(anygpu_launch(gpu.stream, ANYGPU_KERNEL(sum), &config, ANYGPU_ARGS(votes)));
    must(anygpu_variable_get(gpu.device, ANYGPU_VARIABLE(total), &total, NULL));
    is_int(read_int(total), 2 * 3 * 2016, "shuffles, shared memory, atomics and variables");
    holds(votes, ((int[]){19, 19}), 2 * sizeof(int), "votes");
    must(anygpu_kernel_get_properties(gpu.device, ANYGPU_KERNEL(sum), &properties));
    is_int(properties.max_threads_per_block, 64, "launch bounds");
}

/* The same worker threads run both objects, whose shared memory and warps the library keeps differently. */
static void beside_a_new_object(void) {
    enum { BLOCKS = 12, THREADS = 64, WORDS = BLOCKS * THREADS, ROUNDS = 4 };
    anygpu_launch_config config = {
        .grid = {.x = BLOCKS}, .block = {.x = THREADS}, .shared_bytes = sizeof(int)};
    int expected[WORDS], before[WORDS], all_votes[BLOCKS];
    int *x = zeros(sizeof expected), *votes = zeros(sizeof all_votes);
    void *total;
    LAUNCH(plain, BLOCKS, THREADS, x, (char)1, 3.0);
    for (int i = 0; i < WORDS; i++)
        expected[i] = 3 * (i % THREADS) + 1 + i / THREADS;
    for (int round = 0; round < ROUNDS; round++) {
        must(anygpu_launch(gpu.stream, ANYGPU_KERNEL(mirror), &config, ANYGPU_ARGS(x)));
        must(anygpu_launch(gpu.stream, ANYGPU_KERNEL(sum), &config, ANYGPU_ARGS(votes)));
        memcpy(before, expected, sizeof before);
        for (int i = 0; i < WORDS; i++)
            expected[i] += before[i ^ 63 ^ 1] + before[i - i % THREADS];
    }
    for (int i = 0; i < BLOCKS; i++)
        all_votes[i] = 19;
    holds(x, expected, sizeof expected, "the new object's shuffles, barriers and shared memory");
    must(anygpu_variable_get(gpu.device, ANYGPU_VARIABLE(total), &total, NULL));
    is_int(read_int(total), ROUNDS * BLOCKS * 3 * 2016, "the released object's");
    holds(votes, all_votes, sizeof all_votes, "and its votes");
}

static void between_blocks(void) {
    anygpu_attribute cooperative = {.id = ANYGPU_ATTRIBUTE_COOPERATIVE, .value.flag = 1};
    anygpu_launch_config config = {
        .grid = {.x = 2}, .block = {.x = 1}, .attributes = &cooperative, .attribute_count = 1};
    int *x = zeros(2 * sizeof(int)), *flag = zeros(sizeof(int));
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    must(anygpu_launch(gpu.stream, ANYGPU_KERNEL(hand_over), &config, ANYGPU_ARGS(x, flag)));
    LAUNCH(swap_in_cluster, 2, 1, x);
    holds(x, ((int[]){78, 77}), 2 * sizeof(int), "fences, volatile, a grid sync and a cluster");
}

static void multicast(void) {
    anygpu_multicast_properties properties = {.device_count = 2};
    anygpu_multicast object;
    anygpu_device second;
    size_t recommended;
    void *replica, *team, *other_team;
    if (!needs(ANYGPU_CAN_MULTICAST) || !needs_devices(2)) return;
    must(anygpu_device_get(gpu.runtime, 1, &second));
    must(anygpu_multicast_get_granularity(gpu.runtime, &properties, &properties.size, &recommended));
    must(anygpu_multicast_create(gpu.runtime, &properties, &object));
    must(anygpu_multicast_add_device(object, gpu.device));
    must(anygpu_multicast_add_device(object, second));
    must(anygpu_multicast_map(object, gpu.device, &replica, &team));
    must(anygpu_multicast_map(object, second, &replica, &other_team));
    LAUNCH(broadcast, 1, 1, team, 5);
    is_int(read_int(replica), 5, "a store reaches the other device");
    must(anygpu_multicast_destroy(object));
}

static void race(void) {
    if (!needs_mock("it finds the race")) return;
    LAUNCH(racy, 1, 64, zeros(sizeof(int)));
    must(anygpu_stream_sync(gpu.stream));
    claim("shared-race-missing-barrier");
}

static void trap(void) {
    LAUNCH(stop, 1, 1, 1);
    gives(anygpu_stream_sync(gpu.stream), ANYGPU_ERROR_LAUNCH_FAILED, "a trap faults the device");
    gpu_close(ANYGPU_ERROR_LAUNCH_FAILED);
}

#ifndef IS_FORMAT_1
ANYGPU_IMPORT(reverse);
ANYGPU_IMPORT(pass_to_second_warp);
ANYGPU_IMPORT(multiply);

static void later_table(void) {
    int expected[64], *x = zeros(sizeof expected);
    float products[256], *product = zeros(sizeof products);
    LAUNCH(plain, 1, 64, x, (char)0, 1.0);
    LAUNCH(reverse, 1, 64, x);
    LAUNCH(pass_to_second_warp, 1, 64, x);
    for (int i = 0; i < 64; i++)
        expected[i] = 63 - i % 32 + i / 32;
    holds(x, expected, sizeof expected, "the heap, asynchronous copies, named barriers and mbarriers");
    LAUNCH(multiply, 1, 64, product);
    for (size_t i = 0; i < COUNT(products); i++)
        products[i] = 97;
    holds(product, products, sizeof products, "tensor cores");
}
#define LATER_CASES CASE(later_table), {"later_table_fast", later_table, 0, "checks=off"},
#else
#define LATER_CASES
#endif

CONFORMANCE(LATER_CASES CASE(arguments), CASE(block), CASE(beside_a_new_object), CASE(between_blocks),
            CASE_WITH(multicast, 0, "devices=2"), CASE(race), CASE_WITH(trap, CASE_FAULTS, "checks=off"),
            {"arguments_fast", arguments, 0, "checks=off"}, {"block_fast", block, 0, "checks=off"},
            {"beside_a_new_object_fast", beside_a_new_object, 0, "checks=off"},
            {"between_blocks_fast", between_blocks, 0, "checks=off"})
