/* The calls that copy and set memory, and how long each keeps the host waiting. */
#include "toolkit/runtime/copy.h"

#include "toolkit/runtime/allocation.h"
#include "toolkit/runtime/submit.h"
#include "toolkit/runtime/transfer.h"

/* For a call that takes a stream. anygpu itself blocks where the driver does: in a copy to pageable memory,
 * or within the host's memory. */
static cudaError_t queue(const struct cudart_work *work, cudaStream_t handle) {
    USE_STREAM(stream, handle);
    return anygpu__cudart_work_is_empty(work) ? cudaSuccess : fail(anygpu__cudart_submit(stream, work));
}

static bool is_on_other_device(const anygpu_pointer_info *memory) {
    return memory->kind == ANYGPU_MEMORY_DEVICE && memory->device_index != anygpu__cudart_thread()->device;
}

static cudaError_t sync_owner(const anygpu_pointer_info *memory) {
    if (!is_on_other_device(memory)) return cudaSuccess;
    return leave(anygpu_device_sync(anygpu__cudart.devices[memory->device_index].handle));
}

/* For a call that takes no stream.
 *
 *     From                  To        Waits for earlier work    Waits for its own
 *     device, or a value    device    no                        no
 *     pageable              device    yes                       no
 *     anything else                   yes                       yes
 *
 * CUDA also orders a copy between devices against all work of those devices, past and future. We get that
 * order by waiting on the host. */
static cudaError_t run(const struct cudart_work *work, bool is_between_peers) {
    USE_STREAM(stream, NULL);
    if (anygpu__cudart_work_is_empty(work)) return cudaSuccess;
    TRY(anygpu__cudart_capture_forbid_stream(stream));
    bool is_copy = work->kind == CUDART_WORK_COPY;
    anygpu_pointer_info to = memory_at(is_copy ? work->copy.to.base : work->fill.dst);
    anygpu_pointer_info from = is_copy ? memory_at(work->copy.from.base) : to;
    is_between_peers |= is_on_other_device(&to) || is_on_other_device(&from);
    if (is_between_peers) {
        CALL(anygpu_device_sync(stream->device->handle));
        TRY(sync_owner(&to));
        TRY(sync_owner(&from));
    }
    /* A pageable source is read within the call, and a callback may have yet to write it. */
    if (from.kind == ANYGPU_MEMORY_UNREGISTERED) {
        TRY(anygpu__cudart_stream_begin_work(stream));
        CALL(anygpu_stream_sync(stream->handle));
    }
    TRY(anygpu__cudart_submit(stream, work));
    bool waits = is_between_peers || to.kind != ANYGPU_MEMORY_DEVICE || from.kind == ANYGPU_MEMORY_PINNED ||
                 from.kind == ANYGPU_MEMORY_MANAGED;
    return waits ? leave(anygpu_stream_sync(stream->handle)) : cudaSuccess;
}

cudaError_t anygpu__cudart_copy_without_stream(const struct cudart_work *work) {
    return run(work, false);
}

/* ---- Copies ---- */

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_copy(to, from, size, kind, &work));
    return run(&work, false);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_copy(to, from, size, kind, &work));
    return queue(&work, stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_copy_2d(to, to_pitch, from, from_pitch, width, height, kind, &work));
    return run(&work, false);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_copy_2d(to, to_pitch, from, from_pitch, width, height, kind, &work));
    work.copy.is_2d_call = true;
    return queue(&work, stream);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_copy_3d(copy, &work));
    return run(&work, false);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_copy_3d(copy, &work));
    return queue(&work, stream);
}

/* ---- Between devices ---- */

static cudaError_t describe_peer(void *to, int to_device, const void *from, int from_device, size_t size,
                                 struct cudart_work *out) {
    TRY(check_device(to_device));
    TRY(check_device(from_device));
    return anygpu__cudart_describe_copy(to, from, size, cudaMemcpyDeviceToDevice, out);
}

static cudaError_t describe_peer_3d(const struct cudaMemcpy3DPeerParms *copy, struct cudart_work *out) {
    REQUIRE(copy);
    TRY(check_device(copy->dstDevice));
    TRY(check_device(copy->srcDevice));
    struct cudaMemcpy3DParms plain = {copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray,
                                      copy->dstPos,   copy->dstPtr, copy->extent, cudaMemcpyDeviceToDevice};
    return anygpu__cudart_describe_copy_3d(&plain, out);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size) {
    ENTER();
    struct cudart_work work;
    TRY(describe_peer(to, to_device, from, from_device, size, &work));
    return run(&work, true);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                                cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(describe_peer(to, to_device, from, from_device, size, &work));
    return queue(&work, stream);
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *copy) {
    ENTER();
    struct cudart_work work;
    TRY(describe_peer_3d(copy, &work));
    return run(&work, true);
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *copy, cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(describe_peer_3d(copy, &work));
    return queue(&work, stream);
}

/* ---- Symbols ---- */

cudaError_t cudaGetSymbolAddress(void **out, const void *symbol) {
    ENTER();
    REQUIRE(out);
    return fail(anygpu__cudart_symbol_locate(symbol, out, NULL));
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    ENTER();
    REQUIRE(size);
    void *address;
    return fail(anygpu__cudart_symbol_locate(symbol, &address, size));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_to_symbol(symbol, from, size, offset, kind, &work));
    return run(&work, false);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_to_symbol(symbol, from, size, offset, kind, &work));
    return queue(&work, stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_from_symbol(to, symbol, size, offset, kind, &work));
    return run(&work, false);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(anygpu__cudart_describe_from_symbol(to, symbol, size, offset, kind, &work));
    return queue(&work, stream);
}

/* ---- Memsets ---- */

static cudaError_t describe_rows(void *to, size_t pitch, int value, size_t width, size_t height,
                                 struct cudart_work *out) {
    return anygpu__cudart_describe_fill(
        &(struct cudaMemsetParams){to, pitch, (unsigned)value, 1, width, height}, out);
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
    ENTER();
    struct cudart_work work;
    TRY(describe_rows(to, size, value, size, 1, &work));
    return run(&work, false);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(describe_rows(to, size, value, size, 1, &work));
    return queue(&work, stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    ENTER();
    struct cudart_work work;
    TRY(describe_rows(to, pitch, value, width, height, &work));
    return run(&work, false);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    ENTER();
    struct cudart_work work;
    TRY(describe_rows(to, pitch, value, width, height, &work));
    return queue(&work, stream);
}

/* A box is one set of evenly spaced rows, or else a set for each slice. `stream` is NULL for a blocking call.
 */
static cudaError_t fill_box(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                            const cudaStream_t *stream) {
    if (!extent.width || !extent.height || !extent.depth) return cudaSuccess;
    REQUIRE(extent.width <= to.pitch || (extent.height == 1 && extent.depth == 1));
    REQUIRE(extent.height <= to.ysize || extent.depth == 1);
    size_t slice_pitch, span;
    REQUIRE(!__builtin_mul_overflow(to.pitch, to.ysize, &slice_pitch));
    REQUIRE(anygpu__cudart_span(extent, to.pitch, slice_pitch, &span));
    struct cudart_work work;
    /* The whole span is checked first, so that a refused call has set nothing. */
    TRY(describe_rows(to.ptr, span, value, span, 1, &work));
    if (extent.height == to.ysize) extent = make_cudaExtent(extent.width, extent.height * extent.depth, 1);
    for (size_t slice = 0; slice < extent.depth; slice++) {
        TRY(describe_rows((char *)to.ptr + slice * slice_pitch, to.pitch, value, extent.width, extent.height,
                          &work));
        TRY(stream ? queue(&work, *stream) : run(&work, false));
    }
    return cudaSuccess;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int value, struct cudaExtent extent) {
    ENTER();
    return fill_box(to, value, extent, NULL);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
    ENTER();
    return fill_box(to, value, extent, &stream);
}
