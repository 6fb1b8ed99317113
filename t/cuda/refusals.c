/* What the front refuses, the bare driver refuses too. The backends agree on these for free, since neither is
 * asked, so only the driver can show that the refusals are the hardware's. */
#include "t/cuda/verdict.h"

#include <stdlib.h>

ANYGPU_IMPORT(add);

enum { SIZE = 1000 };

#define A to_address

static char pageable[2 * SIZE];
static char *device, *other, *pinned, *managed;
static CUstream stream;
static CUcontext context;

static void set_up(void) {
    device = zeros(SIZE);
    other = zeros(2 * SIZE);
    pinned = new_memory(ANYGPU_MEMORY_PINNED, SIZE);
    managed = new_memory(ANYGPU_MEMORY_MANAGED, SIZE);
    stream = native_stream(gpu.stream);
    must(anygpu_cuda_get_context(gpu.device, &context));
    must(anygpu_cuda_make_current(gpu.device));
}

static void allocating(void) {
    void *out, *freed;
    CUdeviceptr address;
    size_t too_much = gpu.properties.total_memory + 1;
    both_refuse(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, too_much, 0, &out),
                bare.MemAlloc(&address, too_much), "more than the device has");
    both_refuse(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, SIZE, 0, NULL), bare.MemAlloc(NULL, SIZE),
                "an allocation with no output");
    both_refuse(anygpu_alloc(gpu.device, ANYGPU_MEMORY_MANAGED, SIZE, 4, &out),
                bare.MemAllocManaged(&address, SIZE, 4), "unknown flags of managed memory");
    both_refuse(anygpu_device_get(gpu.runtime, 999, &(anygpu_device){0}), bare.DeviceGet(&(CUdevice){0}, 999),
                "a device that is not there");

    must(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, SIZE, 0, &freed));
    must(anygpu_free(gpu.runtime, freed));
    both_refuse(anygpu_free(gpu.runtime, freed), bare.MemFree(A(freed)), "a second free");
    both_refuse(anygpu_free(gpu.runtime, device + 1), bare.MemFree(A(device + 1)), "an interior free");
    both_refuse(anygpu_free(gpu.runtime, pageable), bare.MemFree(A(pageable)), "a free of pageable memory");
    both_refuse(anygpu_pool_free(gpu.stream, managed), bare.MemFreeAsync(A(managed), stream),
                "a stream-ordered free of plain managed memory");

    must_natively(bare.MemAlloc(&address, SIZE));
    only_we_refuse(anygpu_free(gpu.runtime, to_pointer(address)), bare.MemFree(address),
                   "a free of another library's memory");
    must(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, SIZE, 0, &out));
    must_natively(bare.MemAlloc(&address, SIZE));
    only_we_refuse(anygpu_pool_free(gpu.stream, out), bare.MemFreeAsync(address, stream),
                   "a stream-ordered free of plain device memory");
    must(anygpu_free(gpu.runtime, out));
}

static void registering(void) {
#define REGISTER(pointer, size, name)                                                                        \
    both_refuse(anygpu_memory_register(gpu.device, pointer, size), bare.MemHostRegister(pointer, size, 0),   \
                name)
#define UNREGISTER(pointer, name)                                                                            \
    both_refuse(anygpu_memory_unregister(gpu.runtime, pointer), bare.MemHostUnregister(pointer), name)
    REGISTER(NULL, SIZE, "registering NULL");
    REGISTER(pageable, 0, "registering 0 bytes");
    REGISTER(pinned, SIZE, "registering pinned memory");
    REGISTER(managed, SIZE, "registering managed memory");
    UNREGISTER(pageable, "unregistering what is not registered");
    must(anygpu_memory_register(gpu.device, pageable, SIZE));
    REGISTER(pageable, SIZE, "registering twice");
    REGISTER(pageable + SIZE - 1, SIZE, "registering an overlapping range");
    UNREGISTER(pageable + 1, "unregistering an interior pointer");
    both_refuse(anygpu_free(gpu.runtime, pageable), bare.MemFreeHost(pageable),
                "a free of registered memory");
    must(anygpu_memory_unregister(gpu.runtime, pageable));
}

static CUresult copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                        size_t height) {
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = A(from),
                          .srcPitch = from_pitch,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = A(to),
                          .dstPitch = to_pitch,
                          .WidthInBytes = width,
                          .Height = height};
    return BARE_ENTRY(Memcpy2DAsync, 3020)(&copy, stream);
}

static void copying(void) {
#define COPY(verdict, to, from, size, name)                                                                  \
    verdict(anygpu_copy(gpu.stream, to, from, size), bare.MemcpyAsync(A(to), A(from), size, stream), name)
#define COPY_2D(verdict, name, ...)                                                                          \
    verdict(anygpu_copy_2d(gpu.stream, __VA_ARGS__), copy_2d(__VA_ARGS__), name)
    COPY(both_refuse, NULL, device, 1, "a copy to NULL");
    COPY(both_refuse, device, NULL, 1, "a copy from NULL");
    COPY(both_refuse, device, other, SIZE + 1, "a copy past the end of its target");
    COPY(both_refuse, other, device + 1, SIZE, "a copy past the end of its source");
    COPY(both_refuse, other, pinned, SIZE + 1, "a copy past the end of pinned memory");
    COPY(both_refuse, other, managed, SIZE + 1, "a copy past the end of managed memory");
    COPY(only_we_refuse, other, other + 1, SIZE, "an overlapping copy");
    COPY_2D(both_refuse, "a target's pitch below the width", device, 9, other, 10, 10, 2);
    COPY_2D(both_refuse, "a source's pitch below the width", device, 10, other, 9, 10, 2);
    COPY_2D(both_refuse, "rows past the end", device, 100, other, 100, 10, 11);

#define FILL(verdict, to, bits, value, count, name)                                                          \
    verdict(anygpu_fill(gpu.stream, to, value, (bits) / 8, count),                                           \
            bare.MemsetD##bits##Async(A(to), (uint##bits##_t)(value), count, stream), name)
    FILL(both_refuse, NULL, 8, 0, 1, "a fill of NULL");
    FILL(both_refuse, device, 8, 0, SIZE + 1, "a fill past the end");
    FILL(both_refuse, device + 1, 16, 0, 1, "a misaligned fill of 2 bytes");
    FILL(both_refuse, device + 2, 32, 0, 1, "a misaligned fill of 4 bytes");
    FILL(both_refuse, pageable, 8, 0, 1, "a fill of pageable memory");
}

static void hinting(void) {
    const CUmemLocation host = {CU_MEM_LOCATION_TYPE_HOST, 0}, absent = {CU_MEM_LOCATION_TYPE_DEVICE, 999};
#define PREFETCH(pointer, size, location, native, name)                                                      \
    both_refuse(anygpu_managed_prefetch(gpu.stream, pointer, size, location),                                \
                bare.MemPrefetchAsync(A(pointer), size, native, 0, stream), name)
#define ADVISE(pointer, size, advice, location, native, name)                                                \
    both_refuse(anygpu_managed_advise(gpu.runtime, pointer, size, advice, location),                         \
                bare.MemAdvise(A(pointer), size, (CUmem_advise)(advice), native), name)
    PREFETCH(device, SIZE, ANYGPU_LOCATION_HOST, host, "a prefetch of device memory");
    PREFETCH(managed, 0, ANYGPU_LOCATION_HOST, host, "a prefetch of 0 bytes");
    PREFETCH(managed, SIZE + 1, ANYGPU_LOCATION_HOST, host, "a prefetch past the end");
    PREFETCH(managed, SIZE, 999, absent, "a prefetch to a device that is not there");
    ADVISE(device, SIZE, ANYGPU_ADVISE_SET_READ_MOSTLY, 0, host, "advice on device memory");
    ADVISE(managed, 0, ANYGPU_ADVISE_SET_READ_MOSTLY, 0, host, "advice on 0 bytes");
    ADVISE(managed, SIZE + 1, ANYGPU_ADVISE_SET_READ_MOSTLY, 0, host, "advice past the end");
    ADVISE(managed, SIZE, (anygpu_advice)7, 0, host, "unknown advice");
    /* The driver says only that a value is invalid; the front says that it is the device. */
    VERDICTS(anygpu_managed_advise(gpu.runtime, managed, SIZE, ANYGPU_ADVISE_SET_ACCESSED_BY, 999),
             bare.MemAdvise(A(managed), SIZE, CU_MEM_ADVISE_SET_ACCESSED_BY, absent),
             ours == ANYGPU_ERROR_INVALID_DEVICE && driver == CUDA_ERROR_INVALID_VALUE,
             "both refuse advice for a device that is not there");
    both_refuse(anygpu_managed_query(gpu.runtime, device, SIZE, &(anygpu_managed_info){0}),
                bare.MemRangeGetAttribute(&(int){0}, sizeof(int), CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY,
                                          A(device), SIZE),
                "a range query of device memory");
#define ATTACH(pointer, name)                                                                                \
    both_refuse(anygpu_managed_attach(gpu.stream, pointer, ANYGPU_ATTACH_GLOBAL),                            \
                bare.StreamAttachMemAsync(stream, A(pointer), 0, CU_MEM_ATTACH_GLOBAL), name)
    ATTACH(device, "attaching device memory");
    ATTACH(managed + 256, "attaching part of an allocation");
}

static void ordering(void) {
    anygpu_event untimed = new_event(0);
    float milliseconds;
    must(anygpu_event_record(untimed, gpu.stream));
    must(anygpu_event_sync(untimed));
    both_refuse(anygpu_event_elapsed(untimed, untimed, &milliseconds),
                bare.EventElapsedTime(&milliseconds, native_event(untimed), native_event(untimed)),
                "the time between untimed events");
    both_refuse(anygpu_event_create(gpu.device, 64, &untimed), bare.EventCreate(&(CUevent){0}, 64),
                "unknown flags of an event");
    both_refuse(anygpu_event_record((anygpu_event){0}, gpu.stream), bare.EventRecord(NULL, stream),
                "a record of no event");
    both_refuse(anygpu_host_call(gpu.stream, NULL, NULL, NULL), bare.LaunchHostFunc(stream, NULL, NULL),
                "a NULL callback");
    both_refuse_loosely(anygpu_peer_enable(gpu.device, gpu.device), bare.CtxEnablePeerAccess(context, 0),
                        "a device as its own peer");

    int *value = (int *)device;
    long long wide = 1;
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, .hStream = stream};
    CUfunction add = native_function(ANYGPU_KERNEL(add));
    both_refuse_loosely(launch_1d(gpu.stream, ANYGPU_KERNEL(add), 1, 1, NULL, 0),
                        bare.LaunchKernelEx(&config, add, NULL, NULL), "a launch with its arguments missing");
    only_we_refuse(launch_1d(gpu.stream, ANYGPU_KERNEL(add), 1, 1, ANYGPU_ARGS(value, wide)),
                   bare.LaunchKernelEx(&config, add, (void *[]){&value, &wide}, NULL),
                   "an argument of the wrong size");
}

struct in_callback {
    anygpu_status alloc, query;
    CUresult native_alloc, native_query;
    CUstream idle;
};

static void call_from_callback(void *data) {
    struct in_callback *got = data;
    got->alloc = anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, 1, 0, &(void *){0});
    got->query = anygpu_stream_query(gpu.stream);
    got->native_alloc = bare.MemAlloc(&(CUdeviceptr){0}, 1);
    got->native_query = bare.StreamQuery(got->idle);
}

static void calling_back(void) {
    struct in_callback got = {.idle = native_stream(new_stream())};
    must(anygpu_host_call(gpu.stream, call_from_callback, &got, NULL));
    must(anygpu_stream_sync(gpu.stream));
    anygpu_error_set(ANYGPU_OK, "");
    both_refuse(got.alloc, got.native_alloc, "an allocation in a callback");
    only_we_refuse(got.query, got.native_query, "a query in a callback");
}

static void ignore(void *data) {
    (void)data;
}

static void building_graphs(void) {
    anygpu_graph graph, stranger;
    anygpu_node a, b, foreign, out;
    CUgraph native, native_stranger;
    CUgraphNode na, nb, native_foreign, native_out;
    must(anygpu_graph_create(gpu.device, &graph));
    must(anygpu_graph_create(gpu.device, &stranger));
    must(anygpu_graph_add_empty(graph, NULL, 0, &a));
    must(anygpu_graph_add_empty(graph, &a, 1, &b));
    must(anygpu_graph_add_empty(stranger, NULL, 0, &foreign));
    must_natively(bare.GraphCreate(&native, 0));
    must_natively(bare.GraphCreate(&native_stranger, 0));
    must_natively(bare.GraphAddEmptyNode(&na, native, NULL, 0));
    must_natively(bare.GraphAddEmptyNode(&nb, native, &na, 1));
    must_natively(bare.GraphAddEmptyNode(&native_foreign, native_stranger, NULL, 0));

    anygpu_executable executable;
    CUgraphExec native_executable;
    must(anygpu_graph_instantiate(graph, &executable));
    must_natively(bare.GraphInstantiateWithFlags(&native_executable, native, 0));
    both_refuse(anygpu_executable_update(executable, stranger),
                bare.GraphExecUpdate(native_executable, native_stranger, &(CUgraphExecUpdateResultInfo){0}),
                "an update from a graph of another shape");
    both_refuse(
        anygpu_executable_set_host(executable, a, &(anygpu_host_params){.fn = ignore}),
        bare.GraphExecHostNodeSetParams(native_executable, na, &(CUDA_HOST_NODE_PARAMS){ignore, NULL}),
        "a callback for an empty node");

#define EDGE(verdict, from, to, native_from, native_to, name)                                                \
    verdict(anygpu_graph_add_edge(graph, from, to),                                                          \
            bare.GraphAddDependencies(native, &(native_from), &(native_to), NULL, 1), name)
    EDGE(both_refuse, a, b, na, nb, "an edge that is there");
    EDGE(both_refuse, a, a, na, na, "an edge from a node to itself");
    EDGE(both_refuse_loosely, foreign, a, native_foreign, na, "an edge from another graph");
    both_refuse(anygpu_graph_add_empty(graph, (anygpu_node[]){a, a}, 2, &out),
                bare.GraphAddEmptyNode(&native_out, native, (CUgraphNode[]){na, na}, 2),
                "the same dependency twice");
    both_refuse(anygpu_graph_add_host(graph, NULL, 0, &(anygpu_host_params){0}, &out),
                bare.GraphAddHostNode(&native_out, native, NULL, 0, &(CUDA_HOST_NODE_PARAMS){0}),
                "a host node with no function");
    both_refuse(anygpu_node_get_host(a, &(anygpu_host_params){0}),
                bare.GraphHostNodeGetParams(na, &(CUDA_HOST_NODE_PARAMS){0}),
                "the callback of an empty node");
    CUDA_MEMSET_NODE_PARAMS fill = {A(device), .elementSize = 1, .width = SIZE + 1, .height = 1};
    both_refuse(anygpu_graph_add_fill(graph, NULL, 0, device, 0, 1, SIZE + 1, &out),
                bare.GraphAddMemsetNode(&native_out, native, NULL, 0, &fill, context),
                "a fill node past the end");
    fill.width = 0;
    both_refuse(anygpu_graph_add_fill(graph, NULL, 0, device, 0, 1, 0, &out),
                bare.GraphAddMemsetNode(&native_out, native, NULL, 0, &fill, context), "an empty fill node");
    EDGE(only_we_refuse, b, a, nb, na, "an edge that closes a cycle");
    must_natively(bare.GraphExecDestroy(native_executable));
    must_natively(bare.GraphDestroy(native));
    must_natively(bare.GraphDestroy(native_stranger));
}

static void capturing(void) {
    anygpu_graph graph;
    CUgraph native;
    CUstream twin = native_stream(new_stream());
    must(anygpu_capture_begin(gpu.stream));
    must_natively(bare.StreamBeginCapture(twin, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    only_we_refuse(anygpu_copy(gpu.stream, device, pageable, SIZE),
                   bare.MemcpyAsync(A(device), A(pageable), SIZE, twin), "a pageable copy in a capture");
    must(anygpu_capture_end(gpu.stream, &graph));
    must_natively(bare.StreamEndCapture(twin, &native));
    must_natively(bare.GraphDestroy(native));
}

int main(void) {
    choose_real_gpu();
    gpu_open();
    set_up();
    allocating();
    registering();
    copying();
    hinting();
    ordering();
    calling_back();
    building_graphs();
    capturing();
    gpu_close(ANYGPU_OK);
    return tap_done();
}
