/* Host callbacks: where and when they run, what they may call, and their release. */
#include "t/conformance/support.h"

#include <pthread.h>
#include <string.h>

static void append_two(void *x) {
    *(int *)x = 10 * *(int *)x + 2;
}

static void between_kernels(void) {
    int *x = new_memory(ANYGPU_MEMORY_PINNED, sizeof(int));
    *x = 0;
    LAUNCH(append, 1, 1, x, 1);
    must(anygpu_host_call(gpu.stream, append_two, x, NULL));
    LAUNCH(append, 1, 1, x, 3);
    is_int(read_int(x), 123, "a callback sees the work before it, and the work after sees it");
}

static void note_thread(void *thread) {
    *(pthread_t *)thread = pthread_self();
}

static void on_another_thread(void) {
    pthread_t first = pthread_self(), second = first;
    must(anygpu_host_call(gpu.stream, note_thread, &first, NULL));
    must(anygpu_host_call(new_stream(), note_thread, &second, NULL));
    must(anygpu_device_sync(gpu.device));
    ok(!pthread_equal(first, pthread_self()), "not the caller's, though it waits");
    ok(pthread_equal(first, second), "the same one for two streams");
}

struct slow {
    atomic_int started, other_ran, overtaken;
};

static void be_slow(void *data) {
    struct slow *slow = data;
    slow->started = 1;
    sleep_ms(50);
    slow->overtaken = slow->other_ran;
}

static void be_quick(void *slow) {
    ((struct slow *)slow)->other_ran = 1;
}

static void one_at_a_time(void) {
    struct slow slow = {0};
    anygpu_stream other = new_stream();
    must(anygpu_host_call(gpu.stream, be_slow, &slow, NULL));
    ok(reaches(&slow.started, 1), "a callback starts with no sync or query");
    must(anygpu_host_call(other, be_quick, &slow, NULL));
    must(anygpu_device_sync(gpu.device));
    ok(slow.other_ran && !slow.overtaken, "a slow one delays another stream's");
}

static void wakes_the_host(void) {
    static struct tally tally;
    int *x = new_memory(ANYGPU_MEMORY_PINNED, sizeof(int));
    LAUNCH(store, 1, 1, x, 11);
    must(anygpu_host_call(gpu.stream, count_call, &tally, NULL));
    ok(reaches(&tally.calls, 1) && *x == 11, "the host that it wakes may read earlier results");
}

static void release(void) {
    enum { CALLS = 100 };
    static struct tally tallies[CALLS];
    int wrong = 0;
    hold(gpu.stream);
    for (int i = 0; i < CALLS; i++)
        must(anygpu_host_call(gpu.stream, count_call, &tallies[i], count_release));
    is_int(tallies[0].releases, 0, "not while the callback may still run");
    let_go();
    must(anygpu_stream_sync(gpu.stream));
    ok(reaches(&tallies[CALLS - 1].releases, 1), "but before the runtime is closed");
    gpu_close(ANYGPU_OK);
    for (int i = 0; i < CALLS; i++)
        wrong += tallies[i].calls_at_release != 1 || tallies[i].releases != 1;
    is_int(wrong, 0, "once each, after its callback");
}

static void a_refused_callback_is_not_released(void) {
    struct tally tally = {0};
    refuses(anygpu_host_call(gpu.stream, NULL, &tally, count_release), ANYGPU_ERROR_INVALID_VALUE, "fn|NULL",
            "a null function");
    gpu_close(ANYGPU_OK);
    is_int(tally.releases, 0, "the data is still the caller's");
}

static void call_the_library(void *done) {
    anygpu_pointer_info info;
    anygpu_runtime runtime;
    void *memory;
    refuses(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, 1, 0, &memory), ANYGPU_ERROR_NOT_PERMITTED,
            "anygpu_alloc|callback", "alloc is refused, with a detail");
    gives(anygpu_pointer_query(gpu.runtime, &info, &info), ANYGPU_ERROR_NOT_PERMITTED,
          "so is a pointer query");
    gives(anygpu_stream_query(gpu.stream), ANYGPU_ERROR_NOT_PERMITTED, "a stream query");
    gives(anygpu_stream_sync(gpu.stream), ANYGPU_ERROR_NOT_PERMITTED, "a sync, which would never end");
    gives(anygpu_open("mock", &runtime), ANYGPU_ERROR_NOT_PERMITTED, "open");
    gives(anygpu_close(gpu.runtime), ANYGPU_ERROR_NOT_PERMITTED, "close");
    is_str(anygpu_status_name(ANYGPU_OK), "ANYGPU_OK", "a status still has a name");
    ++*(atomic_int *)done;
}

static void do_nothing(void *unused) {
    (void)unused;
}

static void calls_inside(anygpu_host_fn fn, anygpu_host_fn release_or_null) {
    atomic_int done = 0;
    must(anygpu_host_call(gpu.stream, fn, &done, release_or_null));
    succeeds(anygpu_stream_sync(gpu.stream), "the stream is none the worse");
    ok(reaches(&done, 1), "it ran");
    claim("api-call-in-callback");
}

static void calls_in_a_callback(void) {
    calls_inside(call_the_library, NULL);
}

static void calls_in_a_release(void) {
    calls_inside(do_nothing, call_the_library);
}

static void no_lock_is_held(void) {
    struct tally tally = {0};
    anygpu_stream other = new_stream();
    must(anygpu_host_call(gpu.stream, count_call, &tally, NULL));
    hold(gpu.stream);
    ok(reaches(&tally.calls, 1), "a callback that blocks is next");
    sleep_ms(10);
    succeeds(anygpu_event_record(new_event(0), gpu.stream), "its stream takes more work meanwhile");
    succeeds(anygpu_stream_sync(other), "and another can be synced");
    let_go();
}

CONFORMANCE(CASE(between_kernels), CASE(on_another_thread), CASE(one_at_a_time), CASE(wakes_the_host),
            CASE(release), CASE(a_refused_callback_is_not_released), CASE(calls_in_a_callback),
            CASE(calls_in_a_release), CASE(no_lock_is_held))
