/* anygpu beside the CUDA runtime on a real GPU: contexts, memory, streams, events and functions. */
#include "t/cuda/real.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

ANYGPU_IMPORT(add);

static bool is_started(void) {
    unsigned flags;
    int active;
    must_natively(BARE_ENTRY(DevicePrimaryCtxGetState, 7000)(0, &flags, &active));
    return active;
}

static CUcontext current_context(void) {
    CUcontext context;
    must_natively(bare.CtxGetCurrent(&context));
    return context;
}

static void starts_late_and_stops_at_close(void) {
    anygpu_pointer_info info;
    must(anygpu_open("cuda", &gpu.runtime));
    must(anygpu_device_get(gpu.runtime, 0, &gpu.device));
    must(anygpu_device_get_properties(gpu.device, &gpu.properties));
    must(anygpu_pointer_query(gpu.runtime, &info, &info));
    ok(!is_started(), "opening, properties and a pointer query start no device");
    must(anygpu_stream_create(gpu.device, NULL, &gpu.stream));
    ok(is_started(), "a stream starts its device");
    gpu_close(ANYGPU_OK);
    ok(!is_started(), "close lets go of it");
}

static void count(void *counter) {
    ++*(atomic_int *)counter;
}

static void works_under(CUcontext context, const char *what) {
    int *value = zeros(sizeof(int)), *copy = new_memory(ANYGPU_MEMORY_PINNED, sizeof(int));
    anygpu_stream other = new_stream();
    anygpu_event event = new_event(0);
    anygpu_graph graph;
    anygpu_executable executable;
    anygpu_pool pool;
    void *pooled;
    atomic_int calls = 0;
    must(anygpu_capture_begin(gpu.stream));
    LAUNCH(add, 1, 1, value, 2);
    must(anygpu_capture_end(gpu.stream, &graph));
    must(anygpu_graph_instantiate(graph, &executable));
    must(anygpu_executable_launch(gpu.stream, executable));
    LAUNCH(add, 1, 1, value, 3);
    must(anygpu_pool_create(gpu.device, ANYGPU_MEMORY_DEVICE, NULL, &pool));
    must(anygpu_pool_alloc(gpu.stream, pool, sizeof(int), &pooled));
    must(anygpu_copy(gpu.stream, pooled, value, sizeof(int)));
    must(anygpu_event_record(event, gpu.stream));
    must(anygpu_stream_wait(other, event));
    must(anygpu_copy(other, copy, pooled, sizeof(int)));
    must(anygpu_pool_free(other, pooled));
    must(anygpu_host_call(other, count, &calls, NULL));
    must(anygpu_stream_sync(other));
    must(anygpu_event_sync(event));
    must(anygpu_event_query(event));
    must(anygpu_stream_query(other));
    ok(*copy == 5 && calls == 1, "work runs with %s current", what);
    gpu_close(ANYGPU_OK);
    ok(current_context() == context, "and leaves it so");
}

static void with_no_context(void) {
    must_natively(bare.CtxSetCurrent(NULL));
    works_under(NULL, "no context");
}

static void with_another_context(void) {
    CUcontext other;
    CUstream stream;
    anygpu_stream wrapped;
    must_natively(BARE_ENTRY(CtxCreate, 3020)(&other, 0, 0));
    must_natively(bare.StreamCreateWithPriority(&stream, 0, 0));
    refuses(anygpu_cuda_wrap_stream(gpu.device, stream, ANYGPU_CUDA_ADOPT, &wrapped),
            ANYGPU_ERROR_INVALID_VALUE, "primary context", "a stream of another context is refused");
    is_int(bare.StreamDestroy(stream), CUDA_SUCCESS, "and is still the caller's");
    works_under(other, "another context");
    must_natively(BARE_ENTRY(CtxDestroy, 4000)(other));
}

static void shares_the_primary_context(void) {
    CUcontext ours;
    int least, greatest;
    must(anygpu_cuda_get_context(gpu.device, &ours));
    must_natively(cudaSetDevice(0));
    ok(current_context() == ours, "the CUDA runtime uses our context");
    must_natively(bare.CtxSetCurrent(NULL));
    must(anygpu_cuda_make_current(gpu.device));
    ok(current_context() == ours, "a device can be made current");

    must_natively(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    is_int(gpu.properties.least_priority, least, "the least priority, known with no context, is right");
    is_int(gpu.properties.greatest_priority, greatest, "so is the greatest");
}

static void is_known(void *base, anygpu_memory_kind kind, size_t size, const char *what) {
    anygpu_pointer_info info;
    char *inside = (char *)base + size - 1;
    must(anygpu_pointer_query(gpu.runtime, inside, &info));
    if (!ok(info.kind == kind && info.base == base && info.size == size && info.device_index == 0 &&
                info.device_pointer == inside && info.id != 0 &&
                info.host_pointer == (kind == ANYGPU_MEMORY_DEVICE ? NULL : inside),
            "a query describes memory from %s", what))
        tap_diag("kind %d, %zu bytes at %p (not %p), device %d at %p, host at %p", info.kind, info.size,
                 info.base, base, info.device_index, info.device_pointer, info.host_pointer);

    void *address;
    must(anygpu_device_get_address(gpu.device, inside, &address));
    ok(address == inside, "the device reaches it at that address");
    must(anygpu_fill(gpu.stream, base, 40, sizeof(int), 1));
    LAUNCH(add, 1, 1, (int *)base, 2);
    is_int(read_int(base), 42, "our work can use it");
    gives(anygpu_fill(gpu.stream, base, 0, 1, size + 1), ANYGPU_ERROR_INVALID_VALUE, "but not pass its end");
    gives(anygpu_free(gpu.runtime, base), ANYGPU_ERROR_INVALID_VALUE, "and it is not ours to free");
}

static void knows_native_memory(void) {
    enum { SIZE = 1000 };
    void *device, *pinned, *managed, *pooled, *registered = malloc(SIZE);
    anygpu_pointer_info info;
    must_natively(cudaMalloc(&device, SIZE));
    must_natively(cudaMallocHost(&pinned, SIZE));
    must_natively(cudaMallocManaged(&managed, SIZE, cudaMemAttachGlobal));
    must_natively(cudaHostRegister(registered, SIZE, 0));
    must_natively(cudaMallocAsync(&pooled, SIZE, NULL));
    must_natively(cudaDeviceSynchronize());

    gpu_open();
    is_known(device, ANYGPU_MEMORY_DEVICE, SIZE, "cudaMalloc");
    is_known(pinned, ANYGPU_MEMORY_PINNED, SIZE, "cudaMallocHost");
    is_known(managed, ANYGPU_MEMORY_MANAGED, SIZE, "cudaMallocManaged");
    is_known(registered, ANYGPU_MEMORY_PINNED, SIZE, "cudaHostRegister");
    is_known(pooled, ANYGPU_MEMORY_DEVICE, SIZE, "cudaMallocAsync");
    anygpu_ipc_handle handle;
    succeeds(anygpu_ipc_export_memory(gpu.runtime, device, &handle), "memory from cudaMalloc has a handle");
    gives(anygpu_memory_register(gpu.device, registered, SIZE), ANYGPU_ERROR_ALREADY_REGISTERED,
          "memory that native code registered cannot be registered again");
    must_natively(cudaFree(device));
    must(anygpu_pointer_query(gpu.runtime, device, &info));
    is_int(info.kind, ANYGPU_MEMORY_UNREGISTERED, "a native free shows at once");
    gpu_close(ANYGPU_OK);

    is_int(cudaFreeHost(pinned) | cudaFree(managed) | cudaFree(pooled) | cudaHostUnregister(registered), 0,
           "native memory outlives the runtime");
    free(registered);
}

static void lends_objects(void) {
    int *value = zeros(sizeof(int)), amount = 4;
    unsigned flags;
    float milliseconds;
    cudaStream_t stream = native_stream(gpu.stream);
    anygpu_event start = new_event(ANYGPU_EVENT_TIMING), end = new_event(ANYGPU_EVENT_TIMING);
    CUlaunchConfig config = {1, 1, 1, 1, 1, 1, .hStream = stream};
    must(anygpu_event_record(start, gpu.stream));
    LAUNCH(add, 1, 1, value, 1);
    must_natively(cudaMemsetAsync(value, 0, sizeof(int), stream));
    LAUNCH(add, 1, 1, value, 2);
    must_natively(
        bare.LaunchKernelEx(&config, native_function(ANYGPU_KERNEL(add)), (void *[]){&value, &amount}, NULL));
    must_natively(cudaEventRecord(native_event(end), stream));
    is_int(read_int(value), 6, "native work takes its turn on our stream, with our kernel and memory");
    succeeds(anygpu_event_elapsed(start, end, &milliseconds), "a native record of our event counts");
    must_natively(cudaStreamGetFlags(stream, &flags));
    is_int(flags, cudaStreamNonBlocking, "our streams do not synchronise with the default one");
}

static void wraps_streams(void) {
    int *value = zeros(sizeof(int)), priority;
    cudaStream_t native;
    anygpu_stream stream;
    must_natively(cudaStreamCreateWithPriority(&native, cudaStreamNonBlocking, -1));
    must(anygpu_cuda_wrap_stream(gpu.device, native, ANYGPU_CUDA_BORROW, &stream));
    must(anygpu_stream_get_priority(stream, &priority));
    ok(priority == -1 && native_stream(stream) == native, "a wrapped stream is the native one");
    LAUNCH_ON(stream, add, 1, 1, value, 1);
    must(anygpu_stream_destroy(stream));
    is_int(cudaStreamSynchronize(native), cudaSuccess, "a borrowed stream outlives its handle");
    must(anygpu_cuda_wrap_stream(gpu.device, native, ANYGPU_CUDA_ADOPT, &stream));

    const cudaStream_t defaults[] = {NULL, cudaStreamLegacy, cudaStreamPerThread};
    must_natively(bare.CtxSetCurrent(NULL));
    for (size_t i = 0; i < COUNT(defaults); i++) {
        refuses(anygpu_cuda_wrap_stream(gpu.device, defaults[i], ANYGPU_CUDA_ADOPT, &stream),
                ANYGPU_ERROR_INVALID_VALUE, "default stream", "default stream %zu cannot be adopted", i);
        must(anygpu_cuda_wrap_stream(gpu.device, defaults[i], ANYGPU_CUDA_BORROW, &stream));
        LAUNCH_ON(stream, add, 1, 1, value, 1);
        must(anygpu_stream_sync(stream));
        is_int(read_int(value), 2 + i, "but runs work, with no context current");
    }
}

static void wraps_events(void) {
    cudaEvent_t timed, untimed;
    anygpu_event start, end;
    float milliseconds;
    must_natively(cudaEventCreate(&timed));
    must_natively(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    must(anygpu_cuda_wrap_event(gpu.device, timed, ANYGPU_EVENT_TIMING, ANYGPU_CUDA_BORROW, &start));
    must(anygpu_cuda_wrap_event(gpu.device, untimed, ANYGPU_EVENT_TIMING, ANYGPU_CUDA_ADOPT, &end));
    must(anygpu_event_record(start, gpu.stream));
    must(anygpu_event_record(end, gpu.stream));
    must(anygpu_event_sync(end));
    succeeds(anygpu_event_elapsed(start, start, &milliseconds), "a wrapped event keeps its timing");
    refuses(anygpu_event_elapsed(start, end, &milliseconds), ANYGPU_ERROR_INVALID_HANDLE, "untimed",
            "one wrapped with the wrong flags gets the driver's refusal");
    is_int(anygpu_cuda_last_result(), CUDA_ERROR_INVALID_HANDLE, "whose own code can be read");
    must(anygpu_event_destroy(start));
    is_int(cudaEventDestroy(timed), cudaSuccess, "a borrowed event outlives its handle");
}

static void count_slowly(void *counter) {
    usleep(50000);
    count(counter);
}

static void waits_for_native_work(void) {
    cudaStream_t native;
    anygpu_stream stream;
    atomic_int calls = 0;
    must_natively(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking));
    must_natively(cudaLaunchHostFunc(native, count_slowly, &calls));
    must(anygpu_device_sync(gpu.device));
    is_int(calls, 1, "a device sync covers another library's stream");

    must(anygpu_cuda_wrap_stream(gpu.device, native, ANYGPU_CUDA_BORROW, &stream));
    must(anygpu_host_call(stream, count_slowly, &calls, count));
    must(anygpu_stream_destroy(stream));
    gpu_close(ANYGPU_OK);
    is_int(calls, 3, "close waits for our work on a stream that we have given back");
    must_natively(cudaStreamDestroy(native));
}

int main(void) {
    choose_real_gpu();
    starts_late_and_stops_at_close();
    knows_native_memory();
    RUN_EACH(with_no_context, with_another_context, shares_the_primary_context, lends_objects, wraps_streams,
             wraps_events, waits_for_native_work);
    return tap_done();
}
