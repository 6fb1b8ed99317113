#include "t/mock/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

anygpu_runtime runtime;
anygpu_device device;
anygpu_stream stream;

static void *owned[64];
static size_t owned_count;

void must_at(const char *file, int line, anygpu_status status) {
    if (status != ANYGPU_OK)
        tap_bail("%s:%d: %s: %s", file, line, anygpu_status_name(status), anygpu_error_detail());
}

void refuses_at(const char *file, int line, anygpu_status got, anygpu_status want, const char *words) {
    if (!tap_ok(file, line, got == want && strstr(anygpu_error_detail(), words), "%s: %s",
                anygpu_status_name(want), words))
        tap_diag("got %s: %s", anygpu_status_name(got), anygpu_error_detail());
}

void open_mock(const char *options, ...) {
    char spec[ANYGPU_MAX_SPEC] = "mock:";
    va_list arguments;
    va_start(arguments, options);
    vsnprintf(spec + strlen(spec), sizeof spec - strlen(spec), options, arguments);
    va_end(arguments);
    must(anygpu_open(spec, &runtime));
    device = device_at(0);
    stream = new_stream(0);
}

void close_mock(anygpu_status want) {
    while (owned_count)
        anygpu_free(runtime, owned[--owned_count]);
    anygpu_status got = anygpu_close(runtime);
    if (got != want) ok(false, "closing gives %s, not %s", anygpu_status_name(want), anygpu_status_name(got));
}

void *new_memory(anygpu_memory_kind kind, size_t size) {
    if (owned_count == COUNT(owned)) tap_bail("too many allocations");
    void **memory = &owned[owned_count++];
    must(anygpu_alloc(device, kind, size, 0, memory));
    return kind == ANYGPU_MEMORY_DEVICE ? *memory : memset(*memory, 0, size);
}

anygpu_device device_at(int index) {
    anygpu_device found;
    must(anygpu_device_get(runtime, index, &found));
    return found;
}

anygpu_stream new_stream(int priority) {
    anygpu_stream made;
    must(anygpu_stream_create(device, &(anygpu_stream_options){.priority = priority}, &made));
    return made;
}

anygpu_event new_event(void) {
    anygpu_event made;
    must(anygpu_event_create(device, 0, &made));
    return made;
}

void order(anygpu_stream source, anygpu_stream waiter) {
    anygpu_event event = new_event();
    must(anygpu_event_record(event, source));
    must(anygpu_stream_wait(waiter, event));
    must(anygpu_event_destroy(event));
}

anygpu_mock_counters counters(void) {
    anygpu_mock_counters now;
    must(anygpu_mock_get_counters(runtime, &now));
    return now;
}

bool becomes(const volatile int *word, int value) {
    for (int tries = 0; tries < 100000; tries++) {
        if (__atomic_load_n(word, __ATOMIC_ACQUIRE) == value) return true;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return false;
}

void increment(void *word) {
    __atomic_fetch_add((int *)word, 1, __ATOMIC_RELEASE);
}
