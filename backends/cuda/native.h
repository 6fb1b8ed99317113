/* What <anygpu/cuda.h> needs from the backend. Compiles with no toolkit. */
#ifndef ANYGPU_CUDA_NATIVE_H
#define ANYGPU_CUDA_NATIVE_H

#include <anygpu/cuda.h>
#include <stdbool.h>

/* As in struct backend, `self` is the backend's runtime, and each other `void *` one of its objects. */
struct native {
    anygpu_status (*make_current)(void *self, int device);
    anygpu_status (*get_context)(void *self, int device, struct CUctx_st **out);
    struct CUstream_st *(*lend_stream)(void *stream);
    struct CUevent_st *(*lend_event)(void *event);
    struct CUgraph_st *(*lend_graph)(void *graph);
    struct CUfunc_st *(*lend_function)(void *function);

    /* An object is adopted only once it has a handle, so that a failure leaves it the caller's. */
    anygpu_status (*borrow_stream)(void *self, int device, struct CUstream_st *native, bool to_adopt,
                                   int *priority, void **stream);
    anygpu_status (*borrow_event)(void *self, int device, struct CUevent_st *native, void **event);
    void (*adopt_stream)(void *stream);
    void (*adopt_event)(void *event);
};

extern const struct native anygpu__cuda_native; /* only if built */

#endif
