/* A piece of work that a stream can run or a graph can hold. It has been validated, and owns nothing. */
#ifndef ANYGPU_TOOLKIT_RUNTIME_WORK_H
#define ANYGPU_TOOLKIT_RUNTIME_WORK_H

#include "toolkit/runtime/context.h"

enum cudart_work_kind {
    CUDART_WORK_KERNEL,
    CUDART_WORK_COPY,
    CUDART_WORK_FILL,
    CUDART_WORK_HOST,
    CUDART_WORK_LIBRARY
};

struct cudart_kernel_work {
    const void *function; /* as the program names it */
    const anygpu_kernel *kernel;
    anygpu_launch_config config;
    void *const *arguments; /* one pointer for each parameter */
};

/* `depth` slices of `height` rows of `width` bytes. */
struct cudart_copy_work {
    struct cudart_copy_side {
        char *base;
        size_t pitch, slice_pitch;
    } to, from;
    size_t width, height, depth;
    enum cudaMemcpyKind kind;
    bool is_2d_call; /* a graph that has captured such rows cannot be updated */
};

/* A call to a GPU library: a host function that runs as work of the device, as for
 * anygpu_mock_library_call(). A graph runs it at each launch, so it must not use up its data. If submitting
 * it succeeds, `release` runs once, when it can no longer run. Neither function may call the runtime. */
struct cudart_library_work {
    const char *name;
    anygpu_host_params function;
    const anygpu_mock_range *ranges; /* what it reads and writes */
    size_t range_count;
};

struct cudart_work {
    enum cudart_work_kind kind;
    union {
        struct cudart_kernel_work kernel;
        struct cudart_copy_work copy;
        struct cudaMemsetParams fill;
        anygpu_host_params host;
        struct cudart_library_work library;
    };
};

/* Whether it is a copy or a fill of no bytes. */
bool anygpu__cudart_work_is_empty(const struct cudart_work *work);
anygpu_status anygpu__cudart_work_queue(const struct cudart_work *work, anygpu_stream stream);
/* Fills in one of `args` for each of the kernel's parameters, and returns their number. */
size_t anygpu__cudart_work_args(const struct cudart_kernel_work *work, anygpu_arg *args);

#endif
