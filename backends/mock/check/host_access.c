/* Turns a fault on a guarded page into a finding, and lets the access go on. */
#include "backends/mock/check/history.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t watched_lock = PTHREAD_MUTEX_INITIALIZER;
static struct list watched;

static bool is_in_runtime_library(const void *code) {
    static const char *const names[] = {"/libc.so", "/libasan.", "/libtsan.", "/libgfortran.", "/libstdc++."};
    Dl_info info;
    if (!dladdr(code, &info) || !info.dli_fname) return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strstr(info.dli_fname, names[i])) return true;
    return false;
}

/* As a return address. A fault in memcpy() or its like is put down to the caller. */
static const void *blamed_code(const void *code) {
    if (!code) return NULL;
    if (is_in_runtime_library(code)) {
        void *frames[32];
        int count = backtrace(frames, sizeof frames / sizeof *frames), i = 0;
        while (i < count && frames[i] != code)
            i++;
        while (i < count && is_in_runtime_library(frames[i]))
            i++;
        if (i < count) return frames[i];
    }
    return (const char *)code + 1;
}

static const struct trace *find_in_flight(const struct region_record *region, size_t offset, enum mode mode) {
    const struct trace *trace = region->tiles[offset / TILE_SIZE].traces[mode];
    while (trace &&
           (is_within(trace->op, region->checker->host) || !set_has(&trace->bytes, offset % TILE_SIZE)))
        trace = trace->next;
    return trace;
}

static enum finding_kind kind_of_race(const struct region_record *region, bool is_write) {
    if (anygpu__running_callback()) return FOUND_CALLBACK_RACE;
    if (region->memory.kind == ANYGPU_MEMORY_MANAGED)
        return is_write ? FOUND_HOST_WRITE_MANAGED : FOUND_HOST_READ_MANAGED;
    return is_write ? FOUND_HOST_WRITE_PINNED : FOUND_HOST_READ_PINNED;
}

/* Reports nothing if the access has ceased to be a mistake since the fault. */
static void report_access(struct region_record *region, size_t offset, bool is_write, const void *code) {
    struct checker *checker = region->checker;
    enum guard guard = region->is_guarded ? region->tiles[offset / TILE_SIZE].guard : GUARD_NONE;
    is_write |= guard == GUARD_WRITES && !region->is_exclusive && region->is_closed;
    const char *verb = is_write ? "writes" : "reads";
    struct report report = {
        .party = {.action = is_write ? "write" : "read", .op = anygpu__running_callback(), .code = code},
        .region = region,
        .offset = (int64_t)offset};

    if (!is_host_visible(region)) {
        report.kind = FOUND_HOST_DEREF_DEVICE;
        anygpu__report(checker, &report, "the host %s device memory", verb);
        return;
    }
    const struct trace *trace = guard ? find_in_flight(region, offset, MODE_WRITE) : NULL;
    if (!trace && guard && is_write) trace = find_in_flight(region, offset, MODE_READ);
    if (trace) {
        report.kind = kind_of_race(region, is_write);
        report.other = anygpu__trace_party(trace, offset % TILE_SIZE);
        anygpu__report(checker, &report, "%s %s memory while a %s of it may still be going on",
                       report.party.op ? "a callback" : "the host", verb, report.other.action);
        return;
    }
    struct op *kernel = anygpu__guard_excluding_kernel(region);
    if (!kernel) return;
    report.kind = FOUND_NOT_CONCURRENT;
    report.other = anygpu__op_party(kernel, "launch");
    anygpu__report(checker, &report,
                   "the host %s managed memory while a kernel is pending on a device that forbids it", verb);
}

/* The guardable region with a byte on the address's page. */
static struct region_record *find_owner(struct checker *checker, uintptr_t address) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    struct region_record *region = anygpu__region_find(checker, address - address % page).at;
    return region && region->guardable ? region : NULL;
}

/* Returns whether to try the access again. */
static bool resolve(struct region_record *region, const struct exec_page_fault *fault, const void *code) {
    /* The page may have been opened since the fault. If nothing changes, the fault has another cause. */
    static _Thread_local struct {
        const void *address;
        uint64_t changes;
    } last;
    if (!region->is_closed && last.address == fault->address && last.changes == region->changes) return false;
    last.address = fault->address;
    last.changes = region->changes;

    size_t offset = (uintptr_t)fault->address - region_begin(region);
    bool by_device = fault->in_kernel || (region->checker->stand_ins_running && !anygpu__running_callback());
    if (by_device && offset < region->memory.size) {
        /* Code that tells us nothing, such as the C library's, may have written anything. */
        region->all_written = true;
    } else if (offset < region->memory.size && !region->released && !anygpu__findings_delivering()) {
        report_access(region, offset, fault->is_write, code);
    }
    if (region->is_closed) {
        region->left_open = true;
        anygpu__guard_apply(region);
    }
    return true;
}

static bool on_fault(const struct exec_page_fault *fault) {
    if (anygpu__checker_is_inside()) return false;
    int error = errno;
    const void *code = fault->in_kernel ? NULL : blamed_code(fault->code);
    struct region_record *region = NULL;
    pthread_mutex_lock(&watched_lock);
    LIST_EACH(checker, &watched, checker, link) {
        anygpu__checker_lock(checker);
        if ((region = find_owner(checker, (uintptr_t)fault->address))) break;
        anygpu__checker_unlock(checker);
    }
    pthread_mutex_unlock(&watched_lock);

    bool retry = false;
    if (region) {
        retry = resolve(region, fault, code);
        anygpu__checker_unlock(region->checker);
    }
    errno = error;
    return retry;
}

void anygpu__host_access_watch(struct checker *checker) {
    pthread_mutex_lock(&watched_lock);
    list_append(&watched, &checker->link);
    anygpu__exec_set_page_fault_hook(on_fault);
    pthread_mutex_unlock(&watched_lock);
}

void anygpu__host_access_unwatch(struct checker *checker) {
    pthread_mutex_lock(&watched_lock);
    list_remove(&watched, &checker->link);
    pthread_mutex_unlock(&watched_lock);
}
