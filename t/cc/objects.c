/* What anygpu-cc makes of a file behaves alike on CUDA and in both CPU builds. */
#include "t/conformance/harness.h"

ANYGPU_IMPORT(first);
ANYGPU_IMPORT(second);
ANYGPU_IMPORT(internal);
ANYGPU_IMPORT(anonymous);
ANYGPU_IMPORT(nested);
ANYGPU_IMPORT(unmangled);
ANYGPU_IMPORT(second_name);
ANYGPU_IMPORT(overloaded);
ANYGPU_IMPORT(mixed);
ANYGPU_IMPORT(tiled_32);
ANYGPU_IMPORT(tiled_64);
ANYGPU_IMPORT(aliases);
ANYGPU_IMPORT(noted);
ANYGPU_IMPORT(empty);
ANYGPU_IMPORT(virtual_call);
ANYGPU_IMPORT(accumulate);
ANYGPU_IMPORT(count_launches);
ANYGPU_IMPORT(set_own);
ANYGPU_IMPORT(take_turns);
ANYGPU_IMPORT_VARIABLE(total);
ANYGPU_IMPORT_VARIABLE(primes);
ANYGPU_IMPORT_VARIABLE(factor);
ANYGPU_IMPORT_VARIABLE(own);
anygpu_status multiply_both(anygpu_stream stream, int *whole, double *real);
int host_code_sees_an_architecture(void);

static int *launch_pair(const anygpu_kernel *kernel) {
    int *out = zeros(2 * sizeof(int));
    anygpu_launch_config config = {.grid = {.x = 1}, .block = {.x = 2}, .shared_bytes = 2 * sizeof(int)};
    must(anygpu_launch(gpu.stream, kernel, &config, ANYGPU_ARGS(out)));
    return out;
}

static int result_of(const anygpu_kernel *kernel) {
    int *out = zeros(sizeof(int));
    must(launch_1d(gpu.stream, kernel, 1, 1, ANYGPU_ARGS(out)));
    return read_int(out);
}

static anygpu_kernel_properties properties_of(const anygpu_kernel *kernel) {
    anygpu_kernel_properties properties;
    must(anygpu_kernel_get_properties(gpu.device, kernel, &properties));
    return properties;
}

static int *address_on(anygpu_device device, const anygpu_variable *variable) {
    void *address;
    must(anygpu_variable_get(device, variable, &address, NULL));
    return address;
}

static void names(void) {
    holds(launch_pair(ANYGPU_KERNEL(first)), ((int[]){1111, 1102}), 2 * sizeof(int), "a file has its names");
    holds(launch_pair(ANYGPU_KERNEL(second)), ((int[]){2222, 2204}), 2 * sizeof(int), "so has its twin");
    is_int(result_of(ANYGPU_KERNEL(internal)), 1, "a static kernel");
    is_int(result_of(ANYGPU_KERNEL(anonymous)), 2, "one in an anonymous namespace");
    is_int(result_of(ANYGPU_KERNEL(nested)), 3, "one in a named namespace");
    is_int(result_of(ANYGPU_KERNEL(unmangled)), 4, "one with C linkage");
    is_int(result_of(ANYGPU_KERNEL(second_name)), 4, "one that is exported twice");
    is_int(result_of(ANYGPU_KERNEL(overloaded)), 5, "one of two overloads");
}

static void parameters(void) {
    struct {
        _Alignas(16) int values[4];
    } wide = {{0, 0, 0, 1000}};
    int *out = zeros(sizeof(int));
    LAUNCH(mixed, 1, 1, (char)20, 300.0, (bool)true, wide, (short)4000, 7, out);
    is_int(read_int(out), 5328, "parameters of every size and alignment arrive");
    gives(launch_1d(gpu.stream, ANYGPU_KERNEL(mixed), 1, 1,
                    ANYGPU_ARGS((char)20, 300L, (bool)true, wide, (short)4000, 7, out)),
          ANYGPU_ERROR_INVALID_ARGUMENTS, "their classes are known");
    claim("arg-size-mismatch");
    LAUNCH(virtual_call, 1, 1, out, 1);
    is_int(read_int(out), 4, "virtual functions need no C++ library");
}

static void shared_memory(void) {
    int *out = zeros(4 * sizeof(int));
    LAUNCH(tiled_32, 1, 4, out);
    holds(out, ((int[]){0, 3, 2, 1}), 4 * sizeof(int), "a kernel and a function that it calls have arrays");
    is_int(properties_of(ANYGPU_KERNEL(tiled_32)).static_shared_bytes, 384, "both count");
    is_int(properties_of(ANYGPU_KERNEL(tiled_64)).static_shared_bytes, 512, "each instance has its own size");
    is_int(properties_of(ANYGPU_KERNEL(aliases)).static_shared_bytes, 0,
           "other kernels' arrays do not count");
    holds(launch_pair(ANYGPU_KERNEL(aliases)), ((int[]){2, 1}), 2 * sizeof(int), "extern arrays are one");
}

static void notes(void) {
    anygpu_kernel_properties noted = properties_of(ANYGPU_KERNEL(noted));
    is_int(properties_of(ANYGPU_KERNEL(tiled_32)).max_threads_per_block, 64, "a bound from a parameter");
    is_int(properties_of(ANYGPU_KERNEL(tiled_64)).max_threads_per_block, 128, "another instance's");
    is_int(properties_of(ANYGPU_KERNEL(internal)).max_threads_per_block, 1024, "no bound");
    is_int(properties_of(ANYGPU_KERNEL(empty)).max_threads_per_block, 128, "a bound on an empty kernel");
    is_int(noted.max_threads_per_block, 96, "a fixed bound on a template");
    ok(noted.cluster.x == 2 && noted.cluster.y == 3 && noted.cluster.z == 1, "a compiled-in cluster");
}

static void variables(void) {
    void *primes;
    size_t size;
    int *total = address_on(gpu.device, ANYGPU_VARIABLE(total));
    int *factor = address_on(gpu.device, ANYGPU_VARIABLE(factor));
    must(anygpu_variable_get(gpu.device, ANYGPU_VARIABLE(primes), &primes, &size));
    is_int(size, 3 * sizeof(int), "a variable has its size");
    holds(primes, ((int[]){2, 3, 5}), size, "and its initial value");
    LAUNCH(accumulate, 1, 1, 2);
    is_int(read_int(total), 15, "a kernel reaches it, also through another variable");
    must(anygpu_copy(gpu.stream, factor, &(int){100}, sizeof(int)));
    LAUNCH(accumulate, 1, 1, 0);
    is_int(read_int(total), 215, "and sees what was copied there");
    result_of(ANYGPU_KERNEL(count_launches));
    is_int(result_of(ANYGPU_KERNEL(count_launches)), 12, "a function's static lasts between launches");
}

static void a_copy_for_each_runtime(void) {
    anygpu_runtime other;
    anygpu_device device;
    anygpu_stream stream;
    int total = -1;
    if (!needs_mock("runtimes on CUDA may share a context")) return;
    LAUNCH(accumulate, 1, 1, 2);
    must(anygpu_stream_sync(gpu.stream));
    must(anygpu_open(gpu.spec, &other));
    must(anygpu_device_get(other, 0, &device));
    must(anygpu_stream_create(device, NULL, &stream));
    LAUNCH_ON(stream, accumulate, 1, 1, 0);
    must(anygpu_copy_blocking(stream, &total, address_on(device, ANYGPU_VARIABLE(total)), sizeof total));
    is_int(total, 6, "a second runtime starts from the initial values");
    must(anygpu_close(other));
    LAUNCH(accumulate, 1, 1, 1);
    is_int(read_int(address_on(gpu.device, ANYGPU_VARIABLE(total))), 24, "and leaves the first one's alone");
}

static void a_copy_for_each_device(void) {
    anygpu_device devices[2];
    anygpu_stream streams[2];
    if (!needs_mock("the kernels wait for each other without a bound")) return;
    int *turn = new_memory(ANYGPU_MEMORY_PINNED, sizeof(int));
    *turn = 0;
    for (int i = 0; i < 2; i++) {
        must(anygpu_device_get(gpu.runtime, i, &devices[i]));
        must(anygpu_stream_create(devices[i], NULL, &streams[i]));
        LAUNCH_ON(streams[i], set_own, 1, 1, 100 * (i + 1));
        LAUNCH_ON(streams[i], take_turns, 1, 1, turn, i);
    }
    for (int i = 0; i < 2; i++) {
        int own = 0;
        must(
            anygpu_copy_blocking(streams[i], &own, address_on(devices[i], ANYGPU_VARIABLE(own)), sizeof own));
        is_int(own, 100 * (i + 1) + 3, "device %d keeps its value while the two take turns", i);
    }
}

static void host_code(void) {
    int *whole = upload(&(int){7}, sizeof(int));
    double *real = upload(&(double){0.5}, sizeof(double));
    must(multiply_both(gpu.stream, whole, real));
    is_int(read_int(whole), 21, "C++ launches an instance that no line exports");
    holds(real, &(double){2.5}, sizeof(double), "and another");
    ok(!host_code_sees_an_architecture(), "host code has no __CUDA_ARCH__");
}

/* clang-format off */
#define BOTH_BUILDS(function) CASE(function), {#function "_fast", function, 0, "checks=off"}
/* clang-format on */

CONFORMANCE(BOTH_BUILDS(names), BOTH_BUILDS(parameters), BOTH_BUILDS(shared_memory), CASE(notes),
            BOTH_BUILDS(variables), BOTH_BUILDS(a_copy_for_each_runtime), BOTH_BUILDS(host_code),
            CASE_WITH(a_copy_for_each_device, 0, "devices=2"),
            {"a_copy_for_each_device_fast", a_copy_for_each_device, 0, "devices=2,checks=off"})
