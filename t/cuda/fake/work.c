/* Streams, events, code, and the work that streams take. */
#include "t/cuda/fake/ledger.h"

#include <string.h>

/* ---- Streams and events ---- */

CUresult fake_StreamCreateWithPriority(CUstream *out, unsigned flags, int priority) {
    ENTRY(IN_CONTEXT);
    EXPECT(flags == CU_STREAM_NON_BLOCKING);
    return give(out, make(STREAM, 0));
}

CUresult fake_StreamDestroy(CUstream handle) {
    ENTRY(UNDOES);
    USE(stream, handle, STREAM);
    if (stream->target) forget(stream->target);
    return release(stream);
}

CUresult fake_StreamGetPriority(CUstream stream, int *priority) {
    ENTRY(ANYWHERE);
    *priority = 0;
    return CUDA_SUCCESS;
}

CUresult fake_StreamQuery(CUstream handle) {
    ENTRY(ANYWHERE);
    USE(stream, handle, STREAM);
    if (stream->target) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return has_callbacks() ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult fake_StreamSynchronize(CUstream handle) {
    ENTRY(ANYWHERE);
    USE(stream, handle, STREAM);
    return stream->target ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : run_callbacks();
}

CUresult fake_StreamSetAttribute(CUstream handle, CUstreamAttrID id, const CUstreamAttrValue *value) {
    ENTRY(ANYWHERE);
    USE(stream, handle, STREAM);
    EXPECT(id != LAUNCH_LINK_CENTRIC);
    return set_attribute(stream, id, value);
}

CUresult fake_StreamGetAttribute(CUstream handle, CUstreamAttrID id, CUstreamAttrValue *value) {
    ENTRY(ANYWHERE);
    USE(stream, handle, STREAM);
    EXPECT(id != LAUNCH_LINK_CENTRIC);
    return get_attribute(stream, id, value);
}

CUresult fake_StreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    ENTRY(ANYWHERE);
    EXPECT(find(stream, STREAM) && find(event, EVENT));
    return CUDA_SUCCESS;
}

CUresult fake_EventCreate(CUevent *out, unsigned flags) {
    ENTRY(IN_CONTEXT);
    EXPECT(!(flags & CU_EVENT_INTERPROCESS) || flags & CU_EVENT_DISABLE_TIMING);
    struct thing *event = make(EVENT, 0);
    event->count = flags;
    return give(out, event);
}

CUresult fake_EventDestroy(CUevent event) {
    ENTRY(UNDOES);
    return release(find(event, EVENT));
}

CUresult fake_EventRecord(CUevent event_handle, CUstream handle) {
    ENTRY(ANYWHERE);
    USE(stream, handle, STREAM);
    USE(event, event_handle, EVENT);
    EXPECT(event->device == stream->device);
    return CUDA_SUCCESS;
}

CUresult fake_EventQuery(CUevent handle) {
    ENTRY(ANYWHERE);
    USE(event, handle, EVENT);
    return has_callbacks() ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult fake_EventSynchronize(CUevent handle) {
    ENTRY(ANYWHERE);
    USE(event, handle, EVENT);
    return run_callbacks();
}

NO_EFFECT(EventElapsedTime, ANYWHERE, float *milliseconds, CUevent start, CUevent end)

/* ---- Code. Each library has one kernel, "kernel(void *)", whose function on device N is N bytes on. ---- */

CUresult fake_LibraryLoadData(CUlibrary *out, const void *image, CUjit_option *options, void **values,
                              unsigned count, CUlibraryOption *library_options, void **library_values,
                              unsigned library_count) {
    ENTRY(BREAKS_CAPTURE);
    trace("an image");
    return give(out, make(LIBRARY, 0));
}

CUresult fake_LibraryUnload(CUlibrary library) {
    ENTRY(UNDOES | BREAKS_CAPTURE);
    return release(find(library, LIBRARY));
}

CUresult fake_LibraryGetKernel(CUkernel *out, CUlibrary handle, const char *name) {
    ENTRY(ANYWHERE);
    USE(library, handle, LIBRARY);
    return strcmp(name, "kernel") == 0 ? give(out, library) : CUDA_ERROR_NOT_FOUND;
}

CUresult fake_LibraryGetGlobal(CUdeviceptr *out, size_t *size, CUlibrary handle, const char *name) {
    ENTRY(IN_CONTEXT | BREAKS_CAPTURE);
    USE(library, handle, LIBRARY);
    *out = library->address + (CUdeviceptr)current_device() * FAKE_GRANULE;
    *size = sizeof(int);
    return CUDA_SUCCESS;
}

/* The host reads and writes this one, so it is real memory. Each request starts it afresh, as a load does. */
CUresult fake_LibraryGetManaged(CUdeviceptr *out, size_t *size, CUlibrary handle, const char *name) {
    static int variable;
    ENTRY(BREAKS_CAPTURE);
    USE(library, handle, LIBRARY);
    variable = -1;
    *out = (CUdeviceptr)(uintptr_t)&variable;
    *size = sizeof variable;
    return CUDA_SUCCESS;
}

CUresult fake_KernelGetFunction(CUfunction *out, CUkernel kernel) {
    ENTRY(IN_CONTEXT | BREAKS_CAPTURE);
    USE(library, kernel, LIBRARY);
    *out = (CUfunction)((char *)library + current_device());
    return CUDA_SUCCESS;
}

CUresult fake_FuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    ENTRY(ANYWHERE);
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK           ? 1024
             : attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? 49152
                                                                            : 0;
    return CUDA_SUCCESS;
}

CUresult fake_FuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ENTRY(ANYWHERE);
    trace("%d to %d", attribute, value);
    return CUDA_SUCCESS;
}

CUresult fake_FuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
    ENTRY(IN_CONTEXT);
    *offset = 0;
    *size = sizeof(void *);
    return index == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult fake_FuncGetName(const char **name, CUfunction function) {
    ENTRY(ANYWHERE);
    *name = "kernel";
    return CUDA_SUCCESS;
}

CUresult fake_OccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                        size_t shared) {
    ENTRY(IN_CONTEXT);
    *blocks = 2;
    return CUDA_SUCCESS;
}

CUresult fake_OccupancyMaxActiveClusters(int *clusters, CUfunction function, const CUlaunchConfig *config) {
    ENTRY(IN_CONTEXT);
    *clusters = 2;
    return CUDA_SUCCESS;
}

/* ---- Work ---- */

CUresult fake_LaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **values, void **extra) {
    ENTRY(ANYWHERE);
    USE(library, function, LIBRARY);
    USE(stream, config->hStream, STREAM);
    EXPECT((char *)function - (char *)library == stream->device);
    trace("device %d", stream->device);
    for (unsigned i = 0; i < config->numAttrs; i++)
        trace("attribute %d = %d", config->attrs[i].id, config->attrs[i].value.priority);
    struct thing *node;
    CUresult result = take_work(config->hStream, CU_GRAPH_NODE_TYPE_KERNEL, &node);
    if (node) node->function = function;
    return result;
}

CUresult fake_LaunchHostFunc(CUstream stream, CUhostFn fn, void *data) {
    ENTRY(ANYWHERE);
    struct thing *node;
    CUresult result = take_work(stream, CU_GRAPH_NODE_TYPE_HOST, &node);
    if (node)
        node->host = (CUDA_HOST_NODE_PARAMS){fn, data};
    else if (result == CUDA_SUCCESS)
        queue_callback((CUDA_HOST_NODE_PARAMS){fn, data});
    return result;
}

CUresult fake_MemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                              size_t size, CUstream stream) {
    ENTRY(IN_CONTEXT);
    trace("%zu bytes from device %d to %d", size, device_of(from_context), device_of(to_context));
    return take_work(stream, CU_GRAPH_NODE_TYPE_MEMCPY, &(struct thing *){0});
}

CUresult fake_Memcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream) {
    ENTRY(IN_CONTEXT);
    EXPECT(copy->srcMemoryType == CU_MEMORYTYPE_DEVICE && copy->dstMemoryType == CU_MEMORYTYPE_DEVICE);
    if (copy->Depth > 1) trace("slices of %zu and %zu rows", copy->srcHeight, copy->dstHeight);
    trace("%zux%zux%zu from device %d, pitch %zu, to %d, pitch %zu", copy->WidthInBytes, copy->Height,
          copy->Depth, device_of(copy->srcContext), copy->srcPitch, device_of(copy->dstContext),
          copy->dstPitch);
    return take_work(stream, CU_GRAPH_NODE_TYPE_MEMCPY, &(struct thing *){0});
}

CUresult fake_Memcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
    ENTRY(IN_CONTEXT);
    trace_box(copy);
    return take_work(stream, CU_GRAPH_NODE_TYPE_MEMCPY, &(struct thing *){0});
}

#define WORK(name, type, ...)                                                                                \
    CUresult fake_##name(__VA_ARGS__, CUstream stream) {                                                     \
        ENTRY(ANYWHERE);                                                                                     \
        return take_work(stream, CU_GRAPH_NODE_TYPE_##type, &(struct thing *){0});                           \
    }

WORK(MemcpyAsync, MEMCPY, CUdeviceptr to, CUdeviceptr from, size_t size)
WORK(MemsetD8Async, MEMSET, CUdeviceptr to, unsigned char value, size_t count)
WORK(MemsetD16Async, MEMSET, CUdeviceptr to, unsigned short value, size_t count)
WORK(MemsetD32Async, MEMSET, CUdeviceptr to, unsigned value, size_t count)
