/* Device memory that is exported as a file descriptor. */
#include "t/conformance/channel.h"
#include "t/conformance/support.h"

#include <fcntl.h>
#include <unistd.h>

/* No multiple of any granularity. */
enum { WORDS = 1025, SIZE = sizeof(int[WORDS]) };

static int *shareable(void) {
    void *memory;
    must(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, SIZE, ANYGPU_ALLOC_SHAREABLE, &memory));
    return memory;
}

static int export(const void *memory) {
    int fd;
    must(anygpu_memory_export(gpu.runtime, memory, &fd));
    return fd;
}

static int *import(int fd) {
    void *memory;
    must(anygpu_memory_import(gpu.device, fd, SIZE, &memory));
    close(fd);
    return memory;
}

static void within_one_process(void) {
    if (!needs(ANYGPU_CAN_SHARE_MEMORY)) return;
    int *first = shareable(), *second = import(export(first));
    for (int i = 0; i < 2; i++) {
        int *memory = i ? second : first;
        anygpu_pointer_info info = query(memory + WORDS - 1);
        ok(info.kind == ANYGPU_MEMORY_DEVICE && info.base == memory && info.size == SIZE &&
               !info.host_pointer,
           "%s memory is device memory of the size asked for", i ? "imported" : "shareable");
    }
    must(anygpu_fill(gpu.stream, first, 4, sizeof(int), WORDS));
    LAUNCH(append, 1, 1, second + WORDS - 1, 2);
    ok(first != second && read_int(first + WORDS - 1) == 42, "two addresses reach the same bytes");

    int fd = export(first);
    ok(fcntl(fd, F_GETFD) & FD_CLOEXEC, "a descriptor does not leak into programs that we start");
    LAUNCH(append, 1, 1, first, 7);
    must(anygpu_free(gpu.runtime, first));
    must(anygpu_free(gpu.runtime, second));
    int *third = import(fd);
    is_int(read_int(third), 47, "a descriptor alone keeps the memory alive");
    must(anygpu_free(gpu.runtime, third));
}

static void exporter(void) {
    if (!needs(ANYGPU_CAN_SHARE_MEMORY)) return;
    int *x = shareable();
    LAUNCH(store, 1, 1, x, 1);
    must(anygpu_stream_sync(gpu.stream));
    int fd = export(x);
    tell(fd);
    close(fd);
    hear();
    LAUNCH(append, 1, 1, x, 3);
    must(anygpu_free(gpu.runtime, x));
}

static void between_processes(void) {
    start_partner(exporter);
    gpu_open();
    if (!needs(ANYGPU_CAN_SHARE_MEMORY)) return;
    int *x = import(hear());
    LAUNCH(append, 1, 1, x, 2);
    is_int(read_int(x), 12, "the importer sees the exporter's value");
    tell(-1);
    is_int(join_partner(), 0, "the exporter frees it and exits");
    LAUNCH(append, 1, 1, x, 4);
    is_int(read_int(x), 1234, "it had seen ours, and the memory outlives it");
    must(anygpu_free(gpu.runtime, x));
}

static void bad_input(void) {
    if (!needs(ANYGPU_CAN_SHARE_MEMORY)) return;
    int *x = shareable(), good = export(x), not_ours = open("/dev/null", O_RDWR), fd;
    void *memory;
    INVALID(anygpu_memory_export(gpu.runtime, zeros(SIZE), &fd), "ANYGPU_ALLOC_SHAREABLE", "plain memory");
    is_int(fd, -1, "gives no descriptor");
    INVALID(anygpu_memory_export(gpu.runtime, x + 1, &fd), "start", "an interior pointer");
    INVALID(anygpu_memory_import(gpu.device, -1, SIZE, &memory), "fd|-1", "no descriptor");
    INVALID(anygpu_memory_import(gpu.device, not_ours, SIZE, &memory), "fd", "one that is not ours");
    INVALID(anygpu_memory_import(gpu.device, good, 0, &memory), "size", "0 bytes");
    INVALID(anygpu_memory_import(gpu.device, good, 8 * MIB, &memory), "size", "more than was exported");
    ok(close(not_ours) == 0, "a refused descriptor is still the caller's");
    succeeds(anygpu_free(gpu.runtime, import(good)), "and a good one still works");
    must(anygpu_free(gpu.runtime, x));
}

CONFORMANCE(CASE(within_one_process), CASE(bad_input), CASE_WITH(between_processes, CASE_BARE, NULL))
