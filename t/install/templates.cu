#include <anygpu.h>

#include <cstdio>

template <class T> __global__ void add(T *sum, T a, T b) {
    *sum = a + b;
}

// A step that fails leaves the result at zero.
template <class T> T add_on(anygpu_runtime runtime, T a, T b) {
    anygpu_device device;
    anygpu_stream stream;
    void *memory;
    T sum = 0;
    anygpu_launch_config config = {{1}, {1}};
    anygpu_device_get(runtime, 0, &device);
    anygpu_stream_create(device, nullptr, &stream);
    anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, sizeof sum, 0, &memory);
    anygpu_launch(stream, ANYGPU_KERNEL_OF(add<T>), &config, ANYGPU_ARGS(memory, a, b));
    anygpu_copy_blocking(stream, &sum, memory, sizeof sum);
    anygpu_free(runtime, memory);
    return sum;
}

int main() {
    anygpu_runtime runtime;
    anygpu_open(nullptr, &runtime);
    std::printf("%d and %g\n", add_on(runtime, 40, 2), add_on(runtime, 2.0, 0.5));
    std::puts(anygpu_error_detail());
    return anygpu_close(runtime);
}
