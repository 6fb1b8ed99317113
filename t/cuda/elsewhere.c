/* <anygpu/cuda.h> with a runtime of another backend. It is the same in a build with no CUDA. */
#include "t/conformance/harness.h"

#include <anygpu/cuda.h>
#include <string.h>

#define unsupported(call) refuses(call, ANYGPU_ERROR_UNSUPPORTED, "mock|not cuda", #call)

int main(void) {
    /* Outputs start as something else than NULL. */
    void *junk = &junk;
    struct CUctx_st *context = junk;
    struct CUstream_st *stream = junk;
    struct CUevent_st *event = junk;
    struct CUgraph_st *graph = junk;
    struct CUfunc_st *function = junk;
    anygpu_stream wrapped_stream = {1};
    anygpu_event wrapped_event = {1};
    anygpu_graph ours;
    strcpy(gpu.spec, "mock");
    gpu_open();
    must(anygpu_graph_create(gpu.device, &ours));

    unsupported(anygpu_cuda_make_current(gpu.device));
    unsupported(anygpu_cuda_get_context(gpu.device, &context));
    unsupported(anygpu_cuda_get_stream(gpu.stream, &stream));
    unsupported(anygpu_cuda_get_event(new_event(0), &event));
    unsupported(anygpu_cuda_get_graph(ours, &graph));
    unsupported(anygpu_cuda_get_function(gpu.device, NULL, &function));
    unsupported(anygpu_cuda_wrap_stream(gpu.device, junk, ANYGPU_CUDA_ADOPT, &wrapped_stream));
    unsupported(anygpu_cuda_wrap_event(gpu.device, junk, 0, ANYGPU_CUDA_ADOPT, &wrapped_event));
    ok(!context && !stream && !event && !graph && !function && !wrapped_stream.bits && !wrapped_event.bits,
       "each clears its output");
    is_int(anygpu_cuda_last_result(), 0, "no driver's code stands behind these failures");
    gives(anygpu_cuda_get_stream((anygpu_stream){0}, &stream), ANYGPU_ERROR_INVALID_HANDLE,
          "a zero handle is refused as such");
    gpu_close(ANYGPU_OK);
    return tap_done();
}
