/* The library through the life of a process: fork, exit, and opening again and again. */
#include "t/conformance/harness.h"
#include "t/strain/census.h"
#include "t/strain/kernels.h"

#include <anygpu/mock.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OWN_STATUS = 42, PENDING = 50 };

static int *counter;

static void pause_briefly(void *data) {
    (void)data;
    usleep(1000);
}

static void open_with_work_pending(void) {
    gpu_open();
    counter = zeros(sizeof(int));
    for (int i = 0; i < PENDING; i++) {
        LAUNCH(bump, 1, 1, counter);
        must(anygpu_host_call(gpu.stream, pause_briefly, NULL, NULL));
    }
}

static void ends_with_own_status(void (*body)(void *data), const char *name) {
    int status = join_process(start_process(body, NULL));
    is_int(WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), OWN_STATUS, "%s", name);
}

/* ---- Fork ---- */

/* A leak checker would miss what only the parent's other threads can reach, so it must not run. */
static void leave_child(bool passed) {
    execl(passed ? "/bin/true" : "/bin/false", "child", (char *)NULL);
    _exit(1);
}

static void call_in_child(void *data) {
    anygpu_runtime runtime;
    anygpu_pointer_info info;
    void *memory;
    size_t findings;
    const anygpu_status statuses[] = {
        anygpu_open(gpu.spec, &runtime),
        anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, 1, 0, &memory),
        anygpu_pointer_query(gpu.runtime, counter, &info),
        anygpu_launch(gpu.stream, ANYGPU_KERNEL(bump), &single, ANYGPU_ARGS(counter)),
        anygpu_stream_sync(gpu.stream),
        anygpu_mock_finding_count(gpu.runtime, &findings),
        anygpu_stream_destroy(gpu.stream),
        anygpu_free(gpu.runtime, counter),
        anygpu_close(gpu.runtime),
    };
    bool refused = true;
    (void)data;
    for (size_t i = 0; i < COUNT(statuses); i++)
        refused &= statuses[i] == ANYGPU_ERROR_FORKED;
    leave_child(refused);
}

static atomic_bool stop;

/* Keeps the library's locks busy. */
static void *churn(void *data) {
    while (!stop) {
        anygpu_stream stream = new_stream();
        must(anygpu_launch(stream, ANYGPU_KERNEL(nothing), &single, NULL, 0));
        must(anygpu_stream_sync(stream));
        must(anygpu_stream_destroy(stream));
    }
    return data;
}

static void fork_after_open(void) {
    pthread_t thread;
    int failures = 0;
    open_with_work_pending();
    if (pthread_create(&thread, NULL, churn, NULL) != 0) tap_bail("cannot start a thread");
    for (int i = 0; i < scaled(20); i++)
        failures += join_process(start_process(call_in_child, NULL)) != 0;
    stop = true;
    pthread_join(thread, NULL);
    is_int(failures, 0, "in each child, every call is refused");
    is_int(read_int(counter), PENDING, "the parent's work runs once");
}

static void exit_at_once(void *data) {
    (void)data;
    exit(OWN_STATUS);
}

static void exit_in_a_child(void) {
    if (is_under_tool()) {
        tap_skip("a leak checker misses what only the parent's threads can reach");
        return;
    }
    open_with_work_pending();
    ends_with_own_status(exit_at_once, "a child runs the exit handlers");
    is_int(read_int(counter), PENDING, "and the parent does not notice");
}

/* ---- Exit ---- */

static void exit_with_work(void *data) {
    open_with_work_pending();
    exit_at_once(data);
}

static void exit_in_capture(void *data) {
    open_with_work_pending();
    must(anygpu_capture_begin(gpu.stream));
    LAUNCH(bump, 1, 1, counter);
    exit_at_once(data);
}

static void exit_in_callback(void *data) {
    open_with_work_pending();
    must(anygpu_host_call(gpu.stream, exit_at_once, data, NULL));
    must(anygpu_stream_sync(gpu.stream));
}

static void exit_without_closing(void) {
    if (is_wrapped()) {
        tap_skip("Valgrind calls the memory of a running thread lost");
        return;
    }
    ends_with_own_status(exit_with_work, "exit with work pending");
    ends_with_own_status(exit_in_capture, "exit in a capture");
    if (needs_mock("CUDA's exit handler may wait for the callback"))
        ends_with_own_status(exit_in_callback, "exit from a callback");
}

static void finish_work(void) {
    LAUNCH(bump, 1, 1, counter);
    is_int(read_int(counter), PENDING + 1, "an exit handler can launch and wait");
    gpu_close(ANYGPU_OK);
}

static void register_after_open(void *data) {
    open_with_work_pending();
    atexit(finish_work);
    exit_at_once(data);
}

/* This runs after the exit handlers of the driver, if there is one. */
static void release_everything(void) {
    succeeds(anygpu_stream_destroy(gpu.stream), "the last exit handler can destroy");
    gpu_close(ANYGPU_OK);
}

static void register_before_open(void *data) {
    atexit(release_everything);
    open_with_work_pending();
    exit_at_once(data);
}

static void calls_from_atexit(void) {
    ends_with_own_status(register_after_open, "the process ends as it meant to");
    ends_with_own_status(register_before_open, "this one too");
}

/* ---- Again and again ---- */

static int open_use_and_close(void) {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_stream stream;
    void *memory;
    int value = 7;
    must(anygpu_open(gpu.spec, &runtime));
    must(anygpu_device_get(runtime, 0, &device));
    must(anygpu_stream_create(device, NULL, &stream));
    must(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, sizeof value, 0, &memory));
    must(anygpu_copy(stream, memory, &value, sizeof value));
    must(anygpu_launch(stream, ANYGPU_KERNEL(bump), &single, ANYGPU_ARGS(memory)));
    must(anygpu_copy_blocking(stream, &value, memory, sizeof value));
    must(anygpu_free(runtime, memory));
    must(anygpu_close(runtime));
    return value - 7;
}

/* The case's own runtime keeps a GPU's context up, which takes a third of a second to start. */
static void open_and_close(void) {
    int rounds = scaled(1000), total = 0;
    for (int i = 0; i < scaled(20); i++)
        open_use_and_close();
    struct census before = take_census();
    for (int i = 0; i < rounds; i++)
        total += open_use_and_close();
    is_int(total, rounds, "%d rounds work", rounds);
    check_no_growth(&before, "after them");
}

static void too_many_runtimes(void) {
    anygpu_runtime runtimes[ANYGPU_MAX_RUNTIMES], extra;
    for (size_t i = 0; i < COUNT(runtimes); i++)
        must(anygpu_open(gpu.spec, &runtimes[i]));
    refuses(anygpu_open(gpu.spec, &extra), ANYGPU_ERROR_OUT_OF_MEMORY, "256",
            "one past the limit is refused");
    for (size_t i = 0; i < COUNT(runtimes); i++)
        must(anygpu_close(runtimes[i]));
    is_int(open_use_and_close(), 1, "until others are closed");
}

#define BARE(function) CASE_WITH(function, CASE_BARE, NULL)

CONFORMANCE(BARE(fork_after_open), BARE(exit_in_a_child), BARE(exit_without_closing), BARE(calls_from_atexit),
            CASE(open_and_close), BARE(too_many_runtimes))
