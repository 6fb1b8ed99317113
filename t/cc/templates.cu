/* Host code that launches kernel templates with no export line, and kernels that wait for each other. */
#include <anygpu.h>

template <class T, int Factor> static __global__ void multiply(T *value) {
    *value *= Factor;
}

template <int Factor, class T> static anygpu_status launch_multiply(anygpu_stream stream, T *value) {
    anygpu_launch_config config = {};
    config.grid.x = config.block.x = 1;
    return anygpu_launch(stream, ANYGPU_KERNEL_OF(multiply<T, Factor>), &config, ANYGPU_ARGS(value));
}

extern "C" anygpu_status multiply_both(anygpu_stream stream, int *whole, double *real) {
    anygpu_status status = launch_multiply<3>(stream, whole);
    return status != ANYGPU_OK ? status : launch_multiply<5>(stream, real);
}

extern "C" int host_code_sees_an_architecture() {
#ifdef __CUDA_ARCH__
    return 1;
#else
    return 0;
#endif
}

__device__ int own;
ANYGPU_EXPORT_VARIABLE(own);

__global__ void set_own(int value) {
    own = value;
}
ANYGPU_EXPORT(set_own);

/* Only for the mock, which bounds the wait. */
__global__ void take_turns(volatile int *turn, int player) {
    for (int round = 0; round < 3; round++) {
        while (*turn != 2 * round + player) {
        }
        own = own + 1;
        __threadfence_system();
        *turn = 2 * round + player + 1;
    }
}
ANYGPU_EXPORT(take_turns);
