/* Streams and events: order, queries, priorities and timing. */
#include "t/conformance/support.h"

#include <pthread.h>

static void work_runs_in_order(void) {
    int *x = zeros(sizeof(int));
    for (int digit = 1; digit <= 9; digit++)
        LAUNCH(append, 1, 1, x, digit);
    is_int(read_int(x), 123456789, "nine launches");
}

static void queries(void) {
    int *x = new_memory(ANYGPU_MEMORY_PINNED, sizeof(int));
    anygpu_event event = new_event(0);
    succeeds(anygpu_stream_query(gpu.stream), "a new stream is idle");
    preload(ANYGPU_KERNEL(store));
    hold(gpu.stream);
    LAUNCH(store, 1, 1, x, 4);
    must(anygpu_event_record(event, gpu.stream));
    for (int i = 0; i < 3; i++) {
        gives(anygpu_stream_query(gpu.stream), ANYGPU_NOT_READY, "a held stream is not ready");
        gives(anygpu_event_query(event), ANYGPU_NOT_READY, "nor is an event behind the hold");
    }
    let_go();
    succeeds(poll_stream(gpu.stream), "polling alone sees the work end");
    is_int(*x, 4, "after which its result is there");
    succeeds(anygpu_event_query(event), "and the event is complete");
}

static void streams_are_independent(void) {
    if (!needs_overlap()) return;
    int *x = zeros(sizeof(int));
    anygpu_stream held = new_stream();
    preload(ANYGPU_KERNEL(store));
    hold(held);
    LAUNCH(store, 1, 1, x, 8);
    is_int(read_int(x), 8, "one stream finishes while another is held");
    let_go();
}

static int priority_after(int asked) {
    anygpu_stream_options options = {.priority = asked};
    anygpu_stream stream;
    int priority;
    must(anygpu_stream_create(gpu.device, &options, &stream));
    must(anygpu_stream_get_priority(stream, &priority));
    must(anygpu_stream_destroy(stream));
    return priority;
}

static void properties(void) {
    int greatest = gpu.properties.greatest_priority;
    anygpu_device device;
    is_int(priority_after(0), 0, "the default priority");
    is_int(priority_after(greatest), greatest, "the greatest");
    is_int(priority_after(-100), greatest, "one beyond it is clamped");
    is_int(priority_after(100), gpu.properties.least_priority, "at either end");
    must(anygpu_stream_get_device(gpu.stream, &device));
    is_int(device.bits, gpu.device.bits, "a stream knows its device");
}

static void destroying_a_busy_stream(void) {
    if (!needs_overlap()) return;
    struct tally tally = {0};
    anygpu_stream stream = new_stream();
    hold(stream);
    must(anygpu_host_call(stream, count_call, &tally, NULL));
    succeeds(anygpu_stream_destroy(stream), "destroy");
    is_int(tally.calls, 0, "does not wait");
    let_go();
    must(anygpu_device_sync(gpu.device));
    is_int(tally.calls, 1, "and the work still runs");
}

static void unrecorded_event(void) {
    anygpu_event event = new_event(0);
    succeeds(anygpu_event_query(event), "query");
    succeeds(anygpu_event_sync(event), "sync");
    succeeds(anygpu_stream_wait(gpu.stream, event), "wait");
    succeeds(anygpu_stream_sync(gpu.stream), "which holds nothing up");
}

static void waits_order_streams(void) {
    int *x = zeros(sizeof(int));
    anygpu_stream second = new_stream(), third = new_stream();
    preload(ANYGPU_KERNEL(append));
    hold(gpu.stream);
    LAUNCH(append, 1, 1, x, 1);
    order(gpu.stream, second);
    order(second, third);
    LAUNCH_ON(third, append, 1, 1, x, 2);
    order(third, gpu.stream);
    LAUNCH(append, 1, 1, x, 3);
    gives(anygpu_stream_query(third), ANYGPU_NOT_READY, "a stream waits, though the events are destroyed");
    let_go();
    is_int(read_int(x), 123, "order passes through a stream that does nothing");
}

static void a_wait_takes_the_record_before_it(void) {
    if (!needs_overlap()) return;
    int *x = zeros(sizeof(int));
    anygpu_stream waiter = new_stream();
    anygpu_event event = new_event(0);
    LAUNCH(append, 1, 1, x, 1);
    must(anygpu_event_record(event, gpu.stream));
    must(anygpu_stream_wait(waiter, event));
    hold(gpu.stream);
    must(anygpu_event_record(event, gpu.stream));
    LAUNCH_ON(waiter, append, 1, 1, x, 2);
    succeeds(anygpu_stream_sync(waiter), "a later record does not hold the waiter");
    gives(anygpu_event_query(event), ANYGPU_NOT_READY, "but is what a query sees");
    let_go();
    is_int(read_int(x), 12, "the earlier one ordered it");
}

static void event_sync(void) {
    int *x = new_memory(ANYGPU_MEMORY_PINNED, sizeof(int));
    for (unsigned flags = 0; flags <= (ANYGPU_EVENT_TIMING | ANYGPU_EVENT_SLEEP); flags++) {
        anygpu_event event = new_event(flags);
        LAUNCH(store, 1, 1, x, flags);
        must(anygpu_event_record(event, gpu.stream));
        hold(gpu.stream);
        must(anygpu_event_sync(event));
        is_int(*x, flags, "with flags %u it waits for the work before the record, and no more", flags);
        let_go();
    }
    anygpu_event event;
    refuses(anygpu_event_create(gpu.device, 1U << 5, &event), ANYGPU_ERROR_INVALID_VALUE, "flags",
            "an unknown flag");
}

static void take_a_while(void *unused) {
    (void)unused;
    sleep_ms(20);
}

static void timing(void) {
    anygpu_event start = new_event(ANYGPU_EVENT_TIMING), end = new_event(ANYGPU_EVENT_TIMING);
    anygpu_event untimed = new_event(0);
    float forward, backward;
    gives(anygpu_event_elapsed(start, end, &forward), ANYGPU_ERROR_INVALID_HANDLE, "unrecorded events");
    hold(gpu.stream);
    must(anygpu_event_record(start, gpu.stream));
    must(anygpu_host_call(gpu.stream, take_a_while, NULL, NULL));
    must(anygpu_event_record(end, gpu.stream));
    must(anygpu_event_record(untimed, gpu.stream));
    gives(anygpu_event_elapsed(start, end, &forward), ANYGPU_NOT_READY, "pending events");
    let_go();
    must(anygpu_stream_sync(gpu.stream));
    refuses(anygpu_event_elapsed(start, untimed, &forward), ANYGPU_ERROR_INVALID_HANDLE,
            "ANYGPU_EVENT_TIMING", "an untimed event");
    must(anygpu_event_elapsed(start, end, &forward));
    must(anygpu_event_elapsed(end, start, &backward));
    ok(forward >= 19, "the time covers the work between the two");
    ok(backward == -forward, "and is negative in reverse");
}

enum { THREADS = 4, ROUNDS = 50 };

static void *add_on_both_streams(void *counters) {
    int *shared = counters;
    anygpu_stream own = new_stream();
    for (int i = 0; i < ROUNDS; i++) {
        LAUNCH(add, 1, 1, shared, 1);
        order(gpu.stream, own);
        must(anygpu_stream_sync(own));
    }
    must(anygpu_stream_destroy(own));
    return NULL;
}

static void threads_share_a_stream(void) {
    pthread_t threads[THREADS];
    int *x = zeros(sizeof(int));
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, add_on_both_streams, x)) tap_bail("cannot start a thread");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    is_int(read_int(x), THREADS * ROUNDS, "no launch is lost");
}

static void *do_everything(void *tally) {
    void *x;
    int value = 0;
    anygpu_event event = new_event(0);
    must(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, sizeof(int), 0, &x));
    is_int(query(x).kind, ANYGPU_MEMORY_DEVICE, "it allocates and queries");
    LAUNCH(store, 1, 1, x, 3);
    must(anygpu_copy(gpu.stream, &value, x, sizeof(value)));
    must(anygpu_host_call(gpu.stream, count_call, tally, NULL));
    must(anygpu_event_record(event, gpu.stream));
    must(anygpu_event_sync(event));
    is_int(value, 3, "launches, copies and waits");
    succeeds(anygpu_free(gpu.runtime, x), "and frees");
    return NULL;
}

static void a_new_thread_needs_no_set_up(void) {
    struct tally tally = {0};
    pthread_t thread;
    if (pthread_create(&thread, NULL, do_everything, &tally)) tap_bail("cannot start a thread");
    pthread_join(thread, NULL);
    is_int(tally.calls, 1, "its callback ran");
}

CONFORMANCE(CASE(a_new_thread_needs_no_set_up), CASE(work_runs_in_order), CASE(queries),
            CASE(streams_are_independent), CASE(properties), CASE(destroying_a_busy_stream),
            CASE(unrecorded_event), CASE(waits_order_streams), CASE(a_wait_takes_the_record_before_it),
            CASE(event_sync), CASE(timing), CASE(threads_share_a_stream))
