/* Checks the arguments of a copy or a memset as CUDA does, and describes it as work. */
#include "toolkit/runtime/transfer.h"

#include "toolkit/runtime/array.h"
#include "toolkit/runtime/symbol.h"

static bool add_product(size_t *sum, size_t a, size_t b) {
    size_t product;
    return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum);
}

bool anygpu__cudart_span(struct cudaExtent extent, size_t pitch, size_t slice_pitch, size_t *out) {
    *out = extent.width;
    return add_product(out, extent.height - 1, pitch) && add_product(out, extent.depth - 1, slice_pitch);
}

/* An overrun or a use after free is also a finding, as many programs never look at the status. */
static cudaError_t check_range(const void *pointer, size_t size, bool may_be_pageable) {
    CALL(anygpu_mock_check_range(anygpu__cudart.runtime, pointer, size));
    REQUIRE(may_be_pageable || memory_at(pointer).kind != ANYGPU_MEMORY_UNREGISTERED);
    return cudaSuccess;
}

/* ---- Copies ---- */

static cudaError_t check_side(const struct cudart_copy_work *copy, const struct cudart_copy_side *side,
                              bool may_be_pageable) {
    size_t span;
    REQUIRE(anygpu__cudart_span(make_cudaExtent(copy->width, copy->height, copy->depth), side->pitch,
                                side->slice_pitch, &span));
    return check_range(side->base, span, may_be_pageable);
}

/* The pointers decide the direction. The kind only forbids pageable memory on a side that it calls the
 * device's. */
static cudaError_t describe(struct cudart_copy_work copy, struct cudart_work *out) {
    *out = (struct cudart_work){.kind = CUDART_WORK_COPY, .copy = copy};
    if (anygpu__cudart_work_is_empty(out)) return cudaSuccess;
    if ((unsigned)copy.kind > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
    bool within_device = copy.kind == cudaMemcpyDeviceToDevice;
    TRY(check_side(&copy, &copy.to, !within_device && copy.kind != cudaMemcpyHostToDevice));
    return check_side(&copy, &copy.from, !within_device && copy.kind != cudaMemcpyDeviceToHost);
}

cudaError_t anygpu__cudart_describe_copy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                                         struct cudart_work *out) {
    return describe(
        (struct cudart_copy_work){{to, size, size}, {(char *)from, size, size}, size, 1, 1, .kind = kind},
        out);
}

cudaError_t anygpu__cudart_describe_copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                            size_t width, size_t height, enum cudaMemcpyKind kind,
                                            struct cudart_work *out) {
    if (height && (width > to_pitch || width > from_pitch))
        return height == 1 ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue;
    if (height == 1) return anygpu__cudart_describe_copy(to, from, width, kind, out);
    struct cudart_copy_side target = {to, to_pitch, to_pitch * height},
                            source = {(char *)from, from_pitch, from_pitch * height};
    return describe((struct cudart_copy_work){target, source, width, height, 1, .kind = kind}, out);
}

static cudaError_t locate_side(struct cudaPitchedPtr memory, struct cudaPos at, struct cudaExtent extent,
                               struct cudart_copy_side *out) {
    *out = (struct cudart_copy_side){memory.ptr, memory.pitch, 0};
    if (!extent.width || !extent.height || !extent.depth) return cudaSuccess;
    REQUIRE(memory.ptr);
    if (extent.height > 1 || extent.depth > 1) {
        if (extent.width > memory.pitch || (extent.depth > 1 && extent.height > memory.ysize))
            return cudaErrorInvalidPitchValue;
        REQUIRE(at.x <= memory.pitch - extent.width);
        REQUIRE(extent.depth == 1 || at.y <= memory.ysize - extent.height);
    }
    size_t offset = at.x;
    REQUIRE(add_product(&out->slice_pitch, memory.pitch, memory.ysize) &&
            add_product(&offset, at.y, memory.pitch) && add_product(&offset, at.z, out->slice_pitch) &&
            offset < SIZE_MAX);
    /* The position alone could lead out of the allocation. */
    TRY(check_range(memory.ptr, offset + 1, true));
    out->base += offset;
    return cudaSuccess;
}

cudaError_t anygpu__cudart_check_array_direction(bool to_array, bool from_array, enum cudaMemcpyKind kind) {
    bool is_allowed = kind == cudaMemcpyDefault || kind == cudaMemcpyDeviceToDevice ||
                      (kind == cudaMemcpyHostToDevice && !from_array) ||
                      (kind == cudaMemcpyDeviceToHost && !to_array);
    return is_allowed ? cudaSuccess : cudaErrorInvalidMemcpyDirection;
}

static bool is_within(size_t start, size_t count, size_t size) {
    return start <= size && count <= size - start;
}

/* If a side is an array, this turns it into plain memory, and gives the size of its texels. */
static cudaError_t open_array(cudaArray_t handle, struct cudaPitchedPtr *memory, struct cudaPos at,
                              struct cudaExtent extent, size_t *texel) {
    if (!handle) return cudaSuccess;
    REQUIRE(!memory->ptr);
    USE_ARRAY(array, handle);
    REQUIRE(!*texel || *texel == texel_size(&array.format));
    *texel = texel_size(&array.format);
    struct cudaExtent box = array_box(&array);
    REQUIRE(is_within(at.x, extent.width, array.extent.width) && is_within(at.y, extent.height, box.height) &&
            is_within(at.z, extent.depth, box.depth));
    *memory = make_cudaPitchedPtr(array.base, box.width, box.width, box.height);

    return cudaSuccess;
}

static cudaError_t open_arrays(struct cudaMemcpy3DParms *copy) {
    if (!copy->extent.width || !copy->extent.height || !copy->extent.depth) return cudaSuccess;
    size_t texel = 0;
    REQUIRE(copy->kind == cudaMemcpyHostToHost ||
            !anygpu__cudart_check_array_direction(copy->dstArray, copy->srcArray, copy->kind));
    TRY(open_array(copy->dstArray, &copy->dstPtr, copy->dstPos, copy->extent, &texel));
    TRY(open_array(copy->srcArray, &copy->srcPtr, copy->srcPos, copy->extent, &texel));
    /* The x of a pointer counts texels too. */
    copy->extent.width *= texel;
    REQUIRE(!__builtin_mul_overflow(copy->dstPos.x, texel, &copy->dstPos.x) &&
            !__builtin_mul_overflow(copy->srcPos.x, texel, &copy->srcPos.x));
    REQUIRE((copy->extent.height == 1 && copy->extent.depth == 1) ||
            (copy->extent.width <= copy->dstPtr.pitch && copy->extent.width <= copy->srcPtr.pitch));
    return cudaSuccess;
}

cudaError_t anygpu__cudart_describe_copy_3d(const struct cudaMemcpy3DParms *copy, struct cudart_work *out) {
    REQUIRE(copy);
    struct cudaMemcpy3DParms plain = *copy;
    if (plain.srcArray || plain.dstArray) TRY(open_arrays(&plain));
    struct cudart_copy_work work = {.width = plain.extent.width,
                                    .height = plain.extent.height,
                                    .depth = plain.extent.depth,
                                    .kind = plain.kind};
    TRY(locate_side(plain.dstPtr, plain.dstPos, plain.extent, &work.to));
    TRY(locate_side(plain.srcPtr, plain.srcPos, plain.extent, &work.from));
    return describe(work, out);
}

/* ---- Symbols ---- */

cudaError_t anygpu__cudart_symbol_locate(const void *symbol, void **address, size_t *size) {
    const anygpu_variable *variable = anygpu__cudart_variable_at(symbol);
    if (!variable) return cudaErrorInvalidSymbol;
    return leave(anygpu_variable_get(current_device()->handle, variable, address, size));
}

/* `usual` is the kind that has the symbol on one side and the host on the other. */
static cudaError_t locate_part(const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
                               enum cudaMemcpyKind usual, void **out) {
    *out = NULL;
    if (!size) return cudaSuccess;
    size_t whole;
    TRY(anygpu__cudart_symbol_locate(symbol, out, &whole));
    REQUIRE(offset <= SIZE_MAX - size);
    TRY(check_range(*out, offset + size, false));
    REQUIRE(offset + size <= whole);
    *out = (char *)*out + offset;
    return kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault
               ? cudaSuccess
               : cudaErrorInvalidMemcpyDirection;
}

cudaError_t anygpu__cudart_describe_to_symbol(const void *symbol, const void *from, size_t size,
                                              size_t offset, enum cudaMemcpyKind kind,
                                              struct cudart_work *out) {
    void *to;
    TRY(locate_part(symbol, size, offset, kind, cudaMemcpyHostToDevice, &to));
    return anygpu__cudart_describe_copy(to, from, size, kind, out);
}

cudaError_t anygpu__cudart_describe_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                                enum cudaMemcpyKind kind, struct cudart_work *out) {
    void *from;
    TRY(locate_part(symbol, size, offset, kind, cudaMemcpyDeviceToHost, &from));
    return anygpu__cudart_describe_copy(to, from, size, kind, out);
}

/* ---- Memsets ---- */

cudaError_t anygpu__cudart_describe_fill(const struct cudaMemsetParams *fill, struct cudart_work *out) {
    REQUIRE(fill && (fill->elementSize == 1 || fill->elementSize == 2 || fill->elementSize == 4));
    *out = (struct cudart_work){.kind = CUDART_WORK_FILL, .fill = *fill};
    out->fill.value &= UINT32_MAX >> (32 - 8 * fill->elementSize);
    if (anygpu__cudart_work_is_empty(out)) return cudaSuccess;
    size_t row = 0, span;
    REQUIRE(add_product(&row, fill->width, fill->elementSize) &&
            (uintptr_t)fill->dst % fill->elementSize == 0);
    REQUIRE(fill->height == 1 || (fill->pitch >= row && fill->pitch % fill->elementSize == 0));
    REQUIRE(anygpu__cudart_span(make_cudaExtent(row, fill->height, 1), fill->pitch, 0, &span));
    return check_range(fill->dst, span, false);
}
