/* Several runtimes of the mock in one process: their findings, unlike options, and the devices that they see.
 */
#include "t/mock/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A library's runtime, beside the application's. */
static anygpu_runtime other;
static anygpu_device other_device;
static anygpu_stream other_stream;

static void open_other(const char *options) {
    char spec[256];
    snprintf(spec, sizeof spec, "mock:max_reports=0,%s", options);
    must(anygpu_open(spec, &other));
    must(anygpu_device_get(other, 0, &other_device));
    must(anygpu_stream_create(other_device, NULL, &other_stream));
}

/* Claims the runtime's oldest finding, and gives its name and summary. */
static const char *finding_of(anygpu_runtime whose) {
    static char text[1024];
    const anygpu_mock_finding *finding;
    must(anygpu_mock_finding_claim(whose, NULL, &finding));
    if (!finding) return "none";
    snprintf(text, sizeof text, "%s: %s", finding->name, finding->summary);
    return text;
}

static int read_int(anygpu_stream on, const int *word) {
    int value;
    must(anygpu_copy_blocking(on, &value, word, sizeof value));
    return value;
}

static bool can_fault(void) {
    const char *wrapper = getenv("TEST_WRAPPER");
    if (wrapper && *wrapper) tap_skip("a wrapper such as Valgrind cannot resume after a fault");
    return !wrapper || !*wrapper;
}

/* ---- Findings ---- */

static void races(void) {
    open_mock("max_reports=0");
    open_other("");
    int *x = new_memory(ANYGPU_MEMORY_DEVICE, sizeof *x);
    must(RUN(stream, store, x, 1));
    must(anygpu_fill(other_stream, x, 2, sizeof *x, 1));
    must(anygpu_device_sync(device));
    has_str(finding_of(other),
            "cross-stream-waw: a write races with an earlier write: the streams are of two",
            "a race across runtimes is a finding of the later work's");
    is_str(finding_of(runtime), "none", "and of that one alone");

    int *freed;
    must(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, sizeof *freed, 0, (void **)&freed));
    must(anygpu_free(runtime, freed));
    refuses(anygpu_copy(other_stream, x, freed, sizeof *x), ANYGPU_ERROR_INVALID_VALUE, "has been freed");
    has_str(finding_of(other), "use-after-free-copy", "another runtime's freed memory is known too");
    refuses(anygpu_fill(other_stream, x, 0, sizeof *x, 2), ANYGPU_ERROR_INVALID_VALUE, "pass the end");
    has_str(finding_of(other), "copy-overrun", "and so is the end of its allocation");
    must(anygpu_close(other));
    close_mock(ANYGPU_OK);
}

/* With so long an idle time, no pause of this process shows it the results. */
static void the_host(void) {
    open_mock("max_reports=0,idle=60000");
    open_other("idle=60000");
    volatile int *x = new_memory(ANYGPU_MEMORY_MANAGED, 64), *y = new_memory(ANYGPU_MEMORY_DEVICE, sizeof *y);
    must(RUN(other_stream, store, (int *)x, 1));
    must(RUN(stream, store, (int *)y, 1));
    must(anygpu_stream_sync(stream));
    must(anygpu_mock_host_access(other, &(anygpu_mock_range){(int *)x, sizeof *x, ANYGPU_MOCK_READ, 0}, 1));
    has_str(finding_of(runtime), "host-read-managed-before-sync",
            "a sync of the owner's stream does not cover another runtime's work, and the owner is told");
    must(anygpu_close(other));
    is_int(*x, 1, "the result is there after that runtime's close");
    if (can_fault()) {
        (void)*y;
        has_str(finding_of(runtime), "host-deref-device", "and device memory is still protected");
    }
    close_mock(ANYGPU_OK);
}

static void the_first_closes_first(void) {
    open_other("");
    open_mock("max_reports=0");
    int *x = new_memory(ANYGPU_MEMORY_DEVICE, sizeof *x), *leaked;
    must(anygpu_alloc(other_device, ANYGPU_MEMORY_DEVICE, sizeof *leaked, 0, (void **)&leaked));
    must(RUN(other_stream, store, x, 1));
    must(RUN(stream, store, leaked, 2));
    refuses(anygpu_close(other), ANYGPU_ERROR_FINDINGS, "1 finding went unclaimed: leak");
    anygpu_pointer_info info;
    must(anygpu_pointer_query(runtime, leaked, &info));
    is_int(info.kind, ANYGPU_MEMORY_UNREGISTERED, "a runtime's memory goes with it");
    is_int(read_int(stream, x), 1, "and its results stay");
    close_mock(ANYGPU_OK);
}

/* ---- What stays each runtime's own ---- */

static void faults_and_limits(void) {
    void *big;
    open_mock("memory=1M");
    open_other("memory=1M,fail=launch:1:assert");
    int *x = new_memory(ANYGPU_MEMORY_DEVICE, MIB);
    ok(!anygpu_alloc(other_device, ANYGPU_MEMORY_DEVICE, MIB, 0, &big) && !anygpu_free(other, big),
       "each runtime has all of its device's memory");
    must(RUN(stream, store, x, 1));
    must(anygpu_stream_sync(stream));
    must(RUN(other_stream, store, x, 2));
    is_int(anygpu_device_sync(device), ANYGPU_OK, "a sync does not report another runtime's fault");
    is_int(read_int(stream, x), 1, "and the device goes on");
    is_int(anygpu_close(other), ANYGPU_ERROR_ASSERT, "which that one reports");
    close_mock(ANYGPU_OK);
}

static void beside_checks_off(void) {
    for (int is_first = 0; is_first < 2; is_first++) {
        int *theirs, calls = 0;
        if (!is_first) open_mock("schedule=late");
        open_other("checks=off");
        must(anygpu_alloc(other_device, ANYGPU_MEMORY_DEVICE, sizeof *theirs, 0, (void **)&theirs));
        if (is_first) open_mock("schedule=late");
        int *ours = new_memory(ANYGPU_MEMORY_DEVICE, 2 * sizeof *ours);
        must(RUN(stream, store, theirs, 3));
        must(anygpu_copy(stream, ours, theirs, sizeof *ours));
        must(anygpu_free(other, theirs));
        must(anygpu_stream_sync(stream));
        is_int(read_int(stream, ours), 3, "checked work uses memory of a runtime with checks off");
        if (can_fault()) {
            must(RUN(other_stream, store, ours + 1, 4));
            is_int(read_int(other_stream, ours + 1), 4, "and its kernel uses checked memory");
            is_int(read_int(stream, ours + 1), 4, "with results for both");
            is_int(read_int(other_stream, ours), 3, "as its copy does");
            anygpu_mock_range fresh = {new_memory(ANYGPU_MEMORY_DEVICE, 4), 4, ANYGPU_MOCK_READ, 0};
            must(anygpu_mock_library_call(stream, "read",
                                          &(anygpu_host_params){.fn = increment, .data = &calls}, &fresh, 1));
            must(anygpu_stream_sync(stream));
            is_str(finding_of(runtime), "none", "so no memory counts as never written");
        }
        must(anygpu_close(other));
        close_mock(ANYGPU_OK);
    }
}

static void unlike_devices(void) {
    open_mock("profile=jetson");
    open_other("");
    int *ours = new_memory(ANYGPU_MEMORY_DEVICE, sizeof *ours), *theirs;
    must(anygpu_alloc(other_device, ANYGPU_MEMORY_MANAGED, sizeof *theirs, 0, (void **)&theirs));
    must(RUN(stream, store, ours, 1));
    must(anygpu_mock_host_access(other, &(anygpu_mock_range){theirs, sizeof *theirs, ANYGPU_MOCK_WRITE, 0},
                                 1));
    is_str(finding_of(other), "none", "a device without concurrent access takes no memory of one with it");
    must(anygpu_free(other, theirs));
    must(anygpu_close(other));
    close_mock(ANYGPU_OK);
}

static void timelines(void) {
    char option[64], second[64];
    snprintf(option, sizeof option, "trace=machine-%d.json", (int)getpid());
    const char *first = option + strlen("trace=");
    snprintf(second, sizeof second, "%s.2", first);
    open_mock("%s", option);
    open_other(option);
    close_mock(ANYGPU_OK);
    must(anygpu_close(other));
    ok(unlink(first) == 0 && unlink(second) == 0, "two runtimes do not write one timeline");
}

/* ---- Visible devices ---- */

#define UUID "GPU-616e7967-7075-2d6d-6f63-6b2d30"

/* The digit at the end of each device's UUID, or the status. Its PCI address and profile must agree. */
static const char *visible(const char *options) {
    static char digits[8];
    char spec[256];
    int count;
    snprintf(spec, sizeof spec, "mock:checks=off,devices=4,3.multiprocessors=7,%s", options);
    anygpu_status status = anygpu_open(spec, &runtime);
    if (status != ANYGPU_OK) return anygpu_status_name(status);
    must(anygpu_device_count(runtime, &count));
    memset(digits, 0, sizeof digits);
    for (int i = 0; i < count; i++) {
        anygpu_device_properties it;
        must(anygpu_device_get_properties(device_at(i), &it));
        char digit = (char)it.uuid[13];
        bool agrees =
            it.index == i && it.pci_id[6] == digit + 1 && (it.multiprocessors == 7) == (digit == '3');
        digits[i] = (char)(agrees ? digit : '?');
    }
    must(anygpu_close(runtime));
    return digits;
}

static void lists(void) {
    static const char *const rows[][2] = {
        {"3,0", "30"},
        {" 2 , 1\r\n", "21"},
        {"0,2,-1,1", "02"},
        {"1,4,2", "1"},
        {"1,,2", "1"},
        {"1,2x,+3,00", "1230"},
        {"1,x,2", "1"},
        {UUID "33,1," UUID "320000", "312"},
        {"2," UUID ",1", "2"},
        {"2," UUID "3100000", "2"},
        {"", "ANYGPU_ERROR_NO_DEVICE"},
        {"99999999999999999999999", "ANYGPU_ERROR_NO_DEVICE"},
        {"1," UUID "31", "1"},
        {"1,1", "ANYGPU_ERROR_INVALID_DEVICE"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        setenv("RANK_DEVICES", rows[i][0], 1);
        is_str(visible("visible_from=RANK_DEVICES"), rows[i][1], "list %zu gives %s", i, rows[i][1]);
    }
    is_str(visible("visible_from=RANK_DEVICES,visible=all"), "0123", "the later option counts");
    unsetenv("RANK_DEVICES");
    is_str(visible("visible=\"2,1\",visible_from=RANK_DEVICES"), "21", "unless its variable is not set");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    is_str(visible(""), "0123", "no variable counts unasked");
}

static void renumbered(void) {
    anygpu_pointer_info info;
    anygpu_managed_info hints;
    open_mock("devices=3,visible=\"2,1\",max_reports=0");
    open_other("devices=3,visible=\"1,2\"");
    int *x = new_memory(ANYGPU_MEMORY_DEVICE, sizeof *x), *managed = new_memory(ANYGPU_MEMORY_MANAGED, 64);
    must(anygpu_pointer_query(other, x, &info));
    is_int(info.device_index, 1, "each runtime gives a device its own number");
    must(anygpu_managed_advise(runtime, managed, 64, ANYGPU_ADVISE_SET_ACCESSED_BY, 0));
    must(anygpu_managed_query(other, managed, 64, &hints));
    is_int(hints.accessed_by_devices, 1 << 1, "in hints too");

    must(anygpu_peer_enable(device_at(1), device));
    must(RUN(other_stream, store, x, 1));
    is_int(anygpu_device_sync(device_at(1)), ANYGPU_OK, "peer access holds for every runtime");
    is_int(read_int(stream, x), 1, "and a sync goes by the physical device");
    must(anygpu_peer_disable(device_at(1), device));
    must(RUN(other_stream, store, x, 2));
    is_int(anygpu_stream_sync(other_stream), ANYGPU_ERROR_ILLEGAL_ADDRESS, "without it a kernel faults");
    has_str(finding_of(other), "device 1 uses memory of device 2", "findings have the physical numbers");
    is_int(anygpu_close(other), ANYGPU_ERROR_ILLEGAL_ADDRESS, "the fault is that runtime's");
    close_mock(ANYGPU_OK);
}

int main(void) {
    races();
    the_host();
    the_first_closes_first();
    faults_and_limits();
    beside_checks_off();
    unlike_devices();
    timelines();
    lists();
    renumbered();
    return tap_done();
}
