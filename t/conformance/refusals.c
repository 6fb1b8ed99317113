/* A refusal names its cause: the device whose limit it is, or the stream and the thread of a capture. */
#include "t/conformance/support.h"

#include <anygpu/mock.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void limits_name_the_device(void) {
    int index = gpu.device_count - 1;
    anygpu_device device = device_at(index);
    anygpu_stream stream = stream_on(device);
    anygpu_device_properties properties;
    must(anygpu_device_get_properties(device, &properties));
    const char *named = words("on device %d (%s)", index, properties.name);
    const anygpu_launch_config configs[] = {
        {.grid = {1, properties.max_grid.y + 1, 1}, .block = {1, 1, 1}},
        {.grid = {1, 1, 1}, .block = {properties.max_block.x + 1, 1, 1}},
        {.grid = {1, 1, 1}, .block = {properties.max_block.x, 2, 1}},
        {.grid = {1, 1, 1}, .block = {1, 1, 1}, .shared_bytes = 64 * MIB}};
    for (size_t i = 0; i < COUNT(configs); i++)
        refuses(anygpu_launch(stream, ANYGPU_KERNEL(nothing), &configs[i], NULL, 0),
                ANYGPU_ERROR_INVALID_VALUE, named, "launch %zu passes a limit", i);
    void *memory;
    refuses(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, properties.total_memory + 1, 0, &memory),
            ANYGPU_ERROR_OUT_OF_MEMORY, named, "the front refuses more memory than the device has");
}

static void exhaustion_names_the_device(void) {
    if (!needs_mock("it exhausts a device's memory")) return;
    void *first, *second;
    must(anygpu_alloc(device_at(1), ANYGPU_MEMORY_DEVICE, 12 * MIB, 0, &first));
    refuses(anygpu_alloc(device_at(1), ANYGPU_MEMORY_DEVICE, 12 * MIB, 0, &second),
            ANYGPU_ERROR_OUT_OF_MEMORY, "on device 1", "more memory than is free");
    must(anygpu_free(gpu.runtime, first));
}

static void mismatch_names_both_devices(void) {
    if (!needs_devices(2)) return;
    anygpu_attribute attribute = {.id = ANYGPU_ATTRIBUTE_LAUNCH_COMPLETION_EVENT};
    attribute.value.event.event = new_event(0);
    anygpu_launch_config config = one_thread;
    config.attributes = &attribute;
    config.attribute_count = 1;
    refuses(anygpu_launch(stream_on(device_at(1)), ANYGPU_KERNEL(nothing), &config, NULL, 0),
            ANYGPU_ERROR_INVALID_HANDLE, "device 0|device 1", "a launch with another device's event");
}

/* The words for a capture that this thread has begun on a stream. */
static const char *begun_on(const char *stream) {
    return words("begun on stream %s of device 0 by thread %ld, this thread", stream, syscall(SYS_gettid));
}

static void end_invalid(anygpu_stream stream, const char *name) {
    anygpu_graph graph;
    refuses(anygpu_capture_end(stream, &graph), ANYGPU_ERROR_CAPTURE_INVALIDATED, begun_on(name),
            "the end names the capture");
}

static void sync_names_the_capture(void) {
    anygpu_stream second = new_stream();
    preload(ANYGPU_KERNEL(nothing));
    must(anygpu_capture_begin(second));
    refuses(anygpu_capture_begin(second), ANYGPU_ERROR_ILLEGAL_STATE, begun_on("2"), "a second begin");
    refuses(anygpu_stream_sync(second), ANYGPU_ERROR_CAPTURE_UNSUPPORTED, begun_on("2"),
            "a stream without a label is named by its number");
    const anygpu_mock_finding *finding;
    must(anygpu_mock_finding_claim(gpu.runtime, "sync-during-capture", &finding));
    if (finding) has_str(finding->summary, begun_on("2"), "the finding says the same");
    is_int(finding != NULL, gpu.is_mock && !strstr(gpu.spec, "checks=off"), "the mock makes that finding");
    refuses(anygpu_launch(second, ANYGPU_KERNEL(nothing), &one_thread, NULL, 0),
            ANYGPU_ERROR_CAPTURE_INVALIDATED, begun_on("2"), "work for the invalid capture");
    end_invalid(second, "2");
}

static void forbidden_call_names_the_capture(void) {
    void *memory;
    must(anygpu_stream_set_label(gpu.stream, "solver"));
    must(anygpu_capture_begin(gpu.stream));
    refuses(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, KIB, 0, &memory), ANYGPU_ERROR_CAPTURE_UNSUPPORTED,
            begun_on("'solver'"), "an allocation, which has no stream");
    end_invalid(gpu.stream, "'solver'");
}

static void isolation_names_only_its_capture(void) {
    anygpu_stream bystander = new_stream(), outside = new_stream();
    anygpu_event event = new_event(0);
    anygpu_graph graph;
    must(anygpu_stream_set_label(bystander, "bystander"));
    must(anygpu_event_record(event, outside));
    must(anygpu_capture_begin(gpu.stream));
    must(anygpu_capture_begin(bystander));
    refuses(anygpu_stream_wait(gpu.stream, event), ANYGPU_ERROR_CAPTURE_ISOLATION, begun_on("1"),
            "a wait for an event from outside");
    ok(!strstr(anygpu_error_detail(), "bystander"), "another capture is not blamed");
    end_invalid(gpu.stream, "1");
    must(anygpu_capture_end(bystander, &graph));
}

static void unjoined_names_both_streams(void) {
    anygpu_stream fork = new_stream();
    anygpu_graph graph;
    preload(ANYGPU_KERNEL(nothing));
    must(anygpu_capture_begin(gpu.stream));
    order(gpu.stream, fork);
    must(anygpu_launch(fork, ANYGPU_KERNEL(nothing), &one_thread, NULL, 0));
    refuses(anygpu_capture_end(gpu.stream, &graph), ANYGPU_ERROR_CAPTURE_UNJOINED, begun_on("1"),
            "an unjoined fork");
    has_str(anygpu_error_detail(), "stream 2 was forked", "which is named too");
}

static void *end_elsewhere(void *owner) {
    anygpu_graph graph;
    refuses(anygpu_capture_end(gpu.stream, &graph), ANYGPU_ERROR_CAPTURE_WRONG_THREAD,
            words("stream 1 of device 0 by thread %ld, another thread", *(long *)owner),
            "an end on the wrong thread");
    return NULL;
}

static void wrong_thread_names_the_right_one(void) {
    pthread_t thread;
    long owner = syscall(SYS_gettid);
    must(anygpu_capture_begin(gpu.stream));
    if (ok(pthread_create(&thread, NULL, end_elsewhere, &owner) == 0, "a thread starts"))
        pthread_join(thread, NULL);
    end_capture();
}

CONFORMANCE(CASE_WITH(limits_name_the_device, 0, "devices=2"),
            CASE_WITH(exhaustion_names_the_device, 0, "devices=2,memory=16M"),
            CASE_WITH(mismatch_names_both_devices, 0, "devices=2"), CASE(sync_names_the_capture),
            CASE(forbidden_call_names_the_capture), CASE(isolation_names_only_its_capture),
            CASE(unjoined_names_both_streams), CASE(wrong_thread_names_the_right_one))
