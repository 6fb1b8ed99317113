/* anygpu beside native CUDA code in one process.
 *
 * Needs no toolkit. The pointer types below are the ones that CUDA's headers call CUstream and cudaStream_t,
 * CUevent and cudaEvent_t, and so on, so values pass without a cast.
 *
 * The rules at the top of <anygpu.h> hold here too. For an object of any other backend, and so always in a
 * library built without CUDA, the functions return ANYGPU_ERROR_UNSUPPORTED.
 */
#ifndef ANYGPU_CUDA_H
#define ANYGPU_CUDA_H

#include <anygpu.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUctx_st;
struct CUstream_st;
struct CUevent_st;
struct CUgraph_st;
struct CUfunc_st;

/* The CUresult behind this thread's last failure, or 0 if that did not come from the driver. Like
 * anygpu_error_detail(), it changes only when a call fails, and may be called anywhere. */
int anygpu_cuda_last_result(void);

/* Makes the device this thread's current one, for libraries that use it; as cudaSetDevice() does. No other
 * call of anygpu changes the current context. The first use of a device starts it, which blocks. */
anygpu_status anygpu_cuda_make_current(anygpu_device device);

/* ---- Lending our objects ----
 * Each is valid for as long as the handle is. Do not destroy it. */

/* The device's primary context, which the CUDA runtime uses too. Valid until the runtime is closed. */
anygpu_status anygpu_cuda_get_context(anygpu_device device, struct CUctx_st **out);

anygpu_status anygpu_cuda_get_stream(anygpu_stream stream, struct CUstream_st **out);
anygpu_status anygpu_cuda_get_event(anygpu_event event, struct CUevent_st **out);

/* Read it, clone it, instantiate it or make it a child, but do not change it. What you make from it holds
 * its host callbacks, and may outlive the runtime. */
anygpu_status anygpu_cuda_get_graph(anygpu_graph graph, struct CUgraph_st **out);

/* Loads the kernel on the device, which may block. Valid until the runtime is closed, or the kernel's module
 * is destroyed. Raise its attributes if you need to, but never lower them. */
anygpu_status anygpu_cuda_get_function(anygpu_device device, const anygpu_kernel *kernel,
                                       struct CUfunc_st **out);

/* ---- Using your objects ----
 * They must belong to the device's primary context. After a failure they are still yours. */

typedef enum anygpu_cuda_ownership {
    ANYGPU_CUDA_BORROW = 0, /* you destroy it, after the handle is destroyed or the runtime closed */
    ANYGPU_CUDA_ADOPT = 1   /* destroying the handle destroys it */
} anygpu_cuda_ownership;

/* The stream may be capturing. NULL, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD name the device's default
 * streams, with their implicit synchronisation, and can only be borrowed. */
anygpu_status anygpu_cuda_wrap_stream(anygpu_device device, struct CUstream_st *native,
                                      anygpu_cuda_ownership ownership, anygpu_stream *out);

/* The driver cannot be asked how an event was made, so `flags` says it, in those of anygpu_event_create():
 * ANYGPU_EVENT_TIMING unless it was made with timing disabled. */
anygpu_status anygpu_cuda_wrap_event(anygpu_device device, struct CUevent_st *native, unsigned flags,
                                     anygpu_cuda_ownership ownership, anygpu_event *out);

#ifdef __cplusplus
}
#endif

#endif
