/* What a case uses: its runtime, the checks and the shorthands. */
#include "t/conformance/harness.h"

#include <anygpu/mock.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OWNED = 1024, NAME_SIZE = 512 };

#define FORMAT(text, format)                                                                                 \
    char text[NAME_SIZE];                                                                                    \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    vsnprintf(text, sizeof(text), format, arguments);                                                        \
    va_end(arguments)

struct gpu gpu;

static void *owned[MAX_OWNED];
static size_t owned_count;

void gpu_open(void) {
    const char *backend;
    must(anygpu_open(gpu.spec, &gpu.runtime));
    must(anygpu_runtime_get_backend(gpu.runtime, &backend));
    gpu.is_mock = strcmp(backend, "mock") == 0;
    must(anygpu_device_count(gpu.runtime, &gpu.device_count));
    must(anygpu_device_get(gpu.runtime, 0, &gpu.device));
    must(anygpu_device_get_properties(gpu.device, &gpu.properties));
    must(anygpu_stream_create(gpu.device, NULL, &gpu.stream));
}

void gpu_close(anygpu_status want) {
    while (owned_count > 0) {
        anygpu_status status = anygpu_free(gpu.runtime, owned[--owned_count]);
        if (status != want) must(status);
    }
    gives(anygpu_close(gpu.runtime), want, "close gives %s", anygpu_status_name(want));
    gpu.runtime.bits = 0;
}

bool needs_capability(uint64_t capability, const char *name) {
    if ((gpu.properties.capabilities & capability) == capability) return true;
    tap_skip("%s lacks %s", gpu.properties.name, name);
    return false;
}

bool needs_devices(int count) {
    if (gpu.device_count >= count) return true;
    tap_skip("needs %d devices, and there are %d", count, gpu.device_count);
    return false;
}

bool needs_mock(const char *why) {
    if (!gpu.is_mock) tap_skip("only on the mock: %s", why);
    return gpu.is_mock;
}

bool needs_overlap(void) {
    bool possible = !getenv("CONFORMANCE_SANITIZER");
    if (!possible) tap_skip("compute-sanitizer runs one piece of work at a time");
    return possible;
}

void must_at(const char *file, int line, anygpu_status status, const char *call) {
    if (status == ANYGPU_OK) return;
    tap_bail("%s:%d: %s gave %s: %s", file, line, call, anygpu_status_name(status), anygpu_error_detail());
}

static bool has_words(const char *text, const char *words) {
    char copy[NAME_SIZE];
    snprintf(copy, sizeof(copy), "%s", words);
    for (char *rest, *word = strtok_r(copy, "|", &rest); word; word = strtok_r(NULL, "|", &rest))
        if (!strcasestr(text, word)) return false;
    return true;
}

bool status_at(const char *file, int line, anygpu_status got, anygpu_status want, const char *words,
               const char *name, ...) {
    FORMAT(text, name);
    const char *detail = got == ANYGPU_OK ? "" : anygpu_error_detail();
    if (tap_ok(file, line, got == want && (!words || has_words(detail, words)), "%s", text)) return true;
    tap_diag(" got: %s %s\nwant: %s %s", anygpu_status_name(got), detail, anygpu_status_name(want),
             words ? words : "");
    return false;
}

bool holds_at(const char *file, int line, const void *memory, const void *want, size_t size, const char *name,
              ...) {
    FORMAT(text, name);
    unsigned char *got = malloc(size);
    const unsigned char *wanted = want;
    if (!got) tap_bail("out of memory");
    download(got, memory, size);
    size_t at = 0;
    while (at < size && got[at] == wanted[at])
        at++;
    bool passed = tap_ok(file, line, at == size, "%s", text);
    if (at < size) tap_diag("byte %zu of %zu is 0x%02x, not 0x%02x", at, size, got[at], wanted[at]);
    free(got);
    return passed;
}

void claim_at(const char *file, int line, const char *name) {
    if (!gpu.is_mock || strcasestr(gpu.spec, "checks=off")) return;
    const anygpu_mock_finding *finding;
    int count = 0;
    for (;; count++) {
        must(anygpu_mock_finding_claim(gpu.runtime, name, &finding));
        if (!finding) break;
    }
    tap_ok(file, line, count > 0, "the mock reports %s", name);
}

void *new_memory(anygpu_memory_kind kind, size_t size) {
    if (owned_count == MAX_OWNED) tap_bail("a case may hold %d allocations", MAX_OWNED);
    must(anygpu_alloc(gpu.device, kind, size, 0, &owned[owned_count]));
    return owned[owned_count++];
}

anygpu_stream new_stream(void) {
    anygpu_stream stream;
    must(anygpu_stream_create(gpu.device, NULL, &stream));
    return stream;
}

anygpu_event new_event(unsigned flags) {
    anygpu_event event;
    must(anygpu_event_create(gpu.device, flags, &event));
    return event;
}

void *upload(const void *data, size_t size) {
    void *memory = new_memory(ANYGPU_MEMORY_DEVICE, size);
    must(anygpu_copy_blocking(gpu.stream, memory, data, size));
    return memory;
}

void *zeros(size_t size) {
    void *memory = new_memory(ANYGPU_MEMORY_DEVICE, size);
    must(anygpu_fill(gpu.stream, memory, 0, 1, size));
    must(anygpu_stream_sync(gpu.stream));
    return memory;
}

void download(void *to, const void *from, size_t size) {
    /* A copy may read a pageable source ahead of earlier work. */
    must(anygpu_stream_sync(gpu.stream));
    must(anygpu_copy_blocking(gpu.stream, to, from, size));
}

int read_int(const int *memory) {
    int value;
    download(&value, memory, sizeof(value));
    return value;
}

anygpu_status launch_1d(anygpu_stream stream, const anygpu_kernel *kernel, uint32_t blocks, uint32_t threads,
                        const anygpu_arg *args, size_t count) {
    anygpu_launch_config config = {.grid = {.x = blocks}, .block = {.x = threads}};
    return anygpu_launch(stream, kernel, &config, args, count);
}
