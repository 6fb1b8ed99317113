#include "t/conformance/support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_MS = 10000 };

const anygpu_launch_config one_thread = {.grid = {.x = 1}, .block = {.x = 1}};

static atomic_int holds_queued, holds_let_go;

void preload(const anygpu_kernel *kernel) {
    anygpu_kernel_properties properties;
    must(anygpu_kernel_get_properties(gpu.device, kernel, &properties));
}

static void wait_to_be_let_go(void *unused) {
    (void)unused;
    static atomic_int holds_started;
    if (!reaches(&holds_let_go, ++holds_started)) ok(false, "a call blocked while a stream was held");
}

void hold(anygpu_stream stream) {
    holds_queued++;
    must(anygpu_host_call(stream, wait_to_be_let_go, NULL, NULL));
}

void let_go(void) {
    holds_let_go = holds_queued;
}

void count_call(void *tally) {
    ((struct tally *)tally)->calls++;
}

void count_release(void *tally) {
    struct tally *counts = tally;
    counts->calls_at_release = counts->calls;
    counts->releases++;
}

anygpu_host_params counting(struct tally *tally) {
    *tally = (struct tally){0};
    return (anygpu_host_params){.fn = count_call, .data = tally, .release = count_release};
}

bool reaches(const atomic_int *counter, int value) {
    for (int waited = 0; *counter < value && waited < PATIENCE_MS; waited++)
        sleep_ms(1);
    return *counter >= value;
}

anygpu_status poll_stream(anygpu_stream stream) {
    anygpu_status status;
    for (int waited = 0; (status = anygpu_stream_query(stream)) == ANYGPU_NOT_READY && waited < PATIENCE_MS;
         waited++)
        sleep_ms(1);
    return status;
}

void sleep_ms(long milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

void order(anygpu_stream earlier, anygpu_stream later) {
    anygpu_device device;
    anygpu_event event;
    must(anygpu_stream_get_device(earlier, &device));
    must(anygpu_event_create(device, 0, &event));
    must(anygpu_event_record(event, earlier));
    must(anygpu_stream_wait(later, event));
    must(anygpu_event_destroy(event));
}

anygpu_device device_at(int index) {
    anygpu_device device;
    must(anygpu_device_get(gpu.runtime, index, &device));
    return device;
}

anygpu_stream stream_on(anygpu_device device) {
    anygpu_stream stream;
    must(anygpu_stream_create(device, NULL, &stream));
    return stream;
}

anygpu_pointer_info query(const void *pointer) {
    anygpu_pointer_info info;
    must(anygpu_pointer_query(gpu.runtime, pointer, &info));
    return info;
}

anygpu_graph new_graph(void) {
    anygpu_graph graph;
    must(anygpu_graph_create(gpu.device, &graph));
    return graph;
}

anygpu_graph end_capture(void) {
    anygpu_graph graph;
    must(anygpu_capture_end(gpu.stream, &graph));
    return graph;
}

anygpu_node add_append(anygpu_graph graph, const anygpu_node *after_or_null, int *x, int digit) {
    anygpu_node node;
    must(anygpu_graph_add_kernel(graph, after_or_null, after_or_null != NULL, ANYGPU_KERNEL(append),
                                 &one_thread, ANYGPU_ARGS(x, digit), &node));
    return node;
}

size_t node_count(anygpu_graph graph) {
    size_t count;
    must(anygpu_graph_get_nodes(graph, NULL, 0, &count));
    return count;
}

anygpu_executable instantiate(anygpu_graph graph) {
    anygpu_executable executable;
    must(anygpu_graph_instantiate(graph, &executable));
    return executable;
}

void replay(anygpu_executable executable) {
    must(anygpu_executable_launch(gpu.stream, executable));
    must(anygpu_stream_sync(gpu.stream));
}

bool needs_attribute(anygpu_attribute_id id) {
    int supported;
    must(anygpu_device_supports_attribute(gpu.device, id, &supported));
    if (!supported) tap_skip("%s lacks launch attribute %d", gpu.properties.name, id);
    return supported;
}

const char *words(const char *format, ...) {
    static char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    return text;
}

void temporary_file(char path[PATH_SIZE]) {
    const char *directory = getenv("TMPDIR");
    snprintf(path, PATH_SIZE, "%s/anygpu test XXXXXX", directory ? directory : "/tmp");
    int fd = mkstemp(path);
    if (fd < 0) tap_bail("%s: %s", path, strerror(errno));
    close(fd);
}

char *read_file(const char *path, size_t *size_or_null) {
    struct stat about;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &about) < 0) tap_bail("%s: %s", path, strerror(errno));
    size_t size = (size_t)about.st_size;
    char *text = calloc(size + 1, 1);
    if (!text || fread(text, 1, size, file) != size) tap_bail("cannot read %s", path);
    fclose(file);
    if (size_or_null) *size_or_null = size;
    return text;
}
