/* For the tests that need a real GPU. They use the checks of the conformance suite. */
#ifndef T_CUDA_REAL_H
#define T_CUDA_REAL_H

#include "t/conformance/harness.h"
#include "t/cuda/bare.h"

#include <anygpu/cuda.h>
#include <string.h>

/* Set-up through the driver or the CUDA runtime, for both of which success is 0. */
#define must_natively(call) must_natively_at(__FILE__, __LINE__, (int)(call), #call)

static inline void must_natively_at(const char *file, int line, int result, const char *call) {
    if (result != 0) tap_bail("%s:%d: %s gave %d", file, line, call, result);
}

/* Makes gpu_open() take CUDA and loads `bare`, or skips the whole test. Starts no device. */
static inline void choose_real_gpu(void) {
    anygpu_runtime runtime;
    anygpu_status status = anygpu_open("cuda", &runtime);
    if (status == ANYGPU_ERROR_NO_DRIVER || status == ANYGPU_ERROR_STUB_DRIVER ||
        status == ANYGPU_ERROR_NO_DEVICE)
        tap_skip_all("needs a GPU: %s", anygpu_error_detail());
    must(status);
    must(anygpu_close(runtime));
    strcpy(gpu.spec, "cuda");
    bare_load();
}

static inline CUstream native_stream(anygpu_stream stream) {
    CUstream native;
    must(anygpu_cuda_get_stream(stream, &native));
    return native;
}

static inline CUevent native_event(anygpu_event event) {
    CUevent native;
    must(anygpu_cuda_get_event(event, &native));
    return native;
}

static inline CUfunction native_function(const anygpu_kernel *kernel) {
    CUfunction native;
    must(anygpu_cuda_get_function(gpu.device, kernel, &native));
    return native;
}

/* Each case gets a fresh runtime. */
static inline void run_each(void (*const *cases)(void), size_t count) {
    for (size_t i = 0; i < count; i++) {
        gpu_open();
        cases[i]();
        if (gpu.runtime.bits) gpu_close(ANYGPU_OK);
    }
}

#define RUN_EACH(...)                                                                                        \
    run_each((void (*const[])(void)){__VA_ARGS__}, COUNT(((void (*const[])(void)){__VA_ARGS__})))

#endif
