#include "backends/cuda/work.h"

#include "backends/cuda/host_call.h"
#include "backends/cuda/kernel.h"
#include "backends/cuda/launch.h"
#include "backends/cuda/stream.h"

HOT_PATH static anygpu_status queue_launch(const struct cuda_stream *stream, const struct launch *launch) {
    const struct cuda_function *function = to_cuda_function(launch->function->backend);
    CUlaunchAttribute attributes[MOST_ATTRIBUTES];
    CUlaunchConfig config;
    void *values[launch->arg_count + 1];
    translate_launch(launch, attributes, &config);
    config.hStream = stream->native;
    if (stream->link_centric && !has_attribute(&launch->attributes, ANYGPU_ATTRIBUTE_LINK_CENTRIC)) {
        config.attrs = attributes;
        attributes[config.numAttrs++] = (CUlaunchAttribute){.id = LAUNCH_LINK_CENTRIC, .value.priority = 1};
    }
    ON_STREAM(stream);
    return CU(LaunchKernelEx, &config, function->native,
              list_arguments(launch->args, launch->arg_count, values), NULL);
}

static CUmemorytype type_for_copy(anygpu_memory_kind kind) {
    return kind == ANYGPU_MEMORY_UNREGISTERED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
}

/* 2D copies use the 3D call too, because the driver refuses every update of a graph that has captured
 * cuMemcpy2DAsync(). */
OFF_PATH static anygpu_status queue_rows(const struct cuda_stream *stream, const struct copy *copy) {
    CUDA_MEMCPY3D native = {.srcMemoryType = type_for_copy(copy->from_kind),
                            .srcHost = copy->from,
                            .srcDevice = to_address(copy->from),
                            .srcPitch = copy->from_pitch,
                            .srcHeight = rows_in_slice(copy, copy->from_pitch, copy->from_slice_pitch),
                            .dstMemoryType = type_for_copy(copy->to_kind),
                            .dstHost = copy->to,
                            .dstDevice = to_address(copy->to),
                            .dstPitch = copy->to_pitch,
                            .dstHeight = rows_in_slice(copy, copy->to_pitch, copy->to_slice_pitch),
                            .WidthInBytes = copy->width,
                            .Height = copy->height,
                            .Depth = copy->depth};
    ON_DEVICE(stream->device);
    return CU(Memcpy3DAsync, &native, stream->native);
}

/* The driver cannot find a context through memory from a pool or a mapping. So unless it is told both
 * contexts, it can copy such memory between devices only while peer access is on. */
static bool lacks_context(struct memory_source source) {
    return source.origin == ORIGIN_POOL || source.origin == ORIGIN_SHAREABLE ||
           source.origin == ORIGIN_IMPORTED || source.origin == ORIGIN_IPC || source.origin == ORIGIN_REPLICA;
}

static bool needs_peer_call(const struct cuda_stream *stream, const struct copy *copy) {
    int own = stream->device->index;
    return (copy->to_source.device != own || copy->from_source.device != own) &&
           copy->to_kind == ANYGPU_MEMORY_DEVICE && copy->from_kind == ANYGPU_MEMORY_DEVICE &&
           (lacks_context(copy->to_source) || lacks_context(copy->from_source));
}

static anygpu_status get_context(struct cuda_runtime *runtime, int index, CUcontext *out) {
    if (index >= runtime->device_count)
        return anygpu__fail(ANYGPU_ERROR_INVALID_DEVICE, "the memory is on device %d, which is not shown",
                            index);
    return anygpu__cuda_get_context(device_at(runtime, index), out);
}

OFF_PATH static anygpu_status queue_peer_copy(const struct cuda_stream *stream, const struct copy *copy) {
    CUDA_MEMCPY3D_PEER native = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                 .srcDevice = to_address(copy->from),
                                 .srcPitch = copy->from_pitch,
                                 .srcHeight = rows_in_slice(copy, copy->from_pitch, copy->from_slice_pitch),
                                 .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                                 .dstDevice = to_address(copy->to),
                                 .dstPitch = copy->to_pitch,
                                 .dstHeight = rows_in_slice(copy, copy->to_pitch, copy->to_slice_pitch),
                                 .WidthInBytes = copy->width,
                                 .Height = copy->height,
                                 .Depth = copy->depth};
    TRY(get_context(stream->device->runtime, copy->from_source.device, &native.srcContext));
    TRY(get_context(stream->device->runtime, copy->to_source.device, &native.dstContext));
    ON_DEVICE(stream->device);
    if (has_rows(copy)) return CU(Memcpy3DPeerAsync, &native, stream->native);
    return CU(MemcpyPeerAsync, native.dstDevice, native.dstContext, native.srcDevice, native.srcContext,
              copy->width, stream->native);
}

OFF_PATH static anygpu_status query_capture(const struct cuda_stream *stream,
                                            CUstreamCaptureStatus *capture) {
    ON_STREAM(stream);
    return CU(StreamGetCaptureInfo, stream->native, capture, NULL, NULL, NULL, NULL, NULL);
}

static anygpu_status queue_copy(const struct cuda_stream *stream, const struct copy *copy) {
    if (needs_peer_call(stream, copy)) {
        /* A graph's copy node has only one context, so a capture uses the plain copy below. */
        CUstreamCaptureStatus capture;
        TRY(query_capture(stream, &capture));
        if (capture == CU_STREAM_CAPTURE_STATUS_NONE) return queue_peer_copy(stream, copy);
    }
    if (has_rows(copy)) return queue_rows(stream, copy);
    ON_STREAM(stream);
    return CU(MemcpyAsync, to_address(copy->to), to_address(copy->from), copy->width, stream->native);
}

static anygpu_status queue_fill(const struct cuda_stream *stream, const struct fill *fill) {
    CUdeviceptr to = to_address(fill->to);
    ON_STREAM(stream);
    switch (fill->element_size) {
    case 1: return CU(MemsetD8Async, to, (unsigned char)fill->value, fill->count, stream->native);
    case 2: return CU(MemsetD16Async, to, (unsigned short)fill->value, fill->count, stream->native);
    default: return CU(MemsetD32Async, to, fill->value, fill->count, stream->native);
    }
}

anygpu_status anygpu__cuda_submit(struct backend_stream *opaque, const struct work *work) {
    struct cuda_stream *stream = to_cuda_stream(opaque);
    switch (work->kind) {
    case ANYGPU_NODE_KERNEL: return queue_launch(stream, &work->launch);
    case ANYGPU_NODE_COPY: return queue_copy(stream, &work->copy);
    case ANYGPU_NODE_FILL: return queue_fill(stream, &work->fill);
    default:
        ASSERT(work->kind == ANYGPU_NODE_HOST);
        return anygpu__cuda_queue_host_call(stream, work->callback);
    }
}
