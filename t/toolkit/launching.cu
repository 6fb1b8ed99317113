// Launches, streams and events that only the mock can try. The first argument names the case.
#include <assert.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

extern "C" unsigned long long default_stream_of_c_file(void);

__global__ void store(int *place) {
    if (threadIdx.x == 0) *place = 1;
}

static int *place;
__managed__ int named_by_no_kernel;

static void *launch_too_large(void *) {
    store<<<1, 2048>>>(place); // refused
    return NULL;
}

static void two_devices() {
    cudaStream_t first;
    cudaEvent_t on_first, on_second;
    float time;
    int device = -1;
    cudaStreamCreate(&first);
    cudaEventCreate(&on_first);
    cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 100);
    cudaSetDevice(1);
    cudaEventCreate(&on_second);
    cudaFuncAttributes attributes;
    assert(!cudaFuncGetAttributes(&attributes, store) && attributes.maxDynamicSharedSizeBytes == 49152);
    assert(!cudaStreamGetDevice(first, &device) && device == 0);
    assert(!cudaStreamGetDevice(0, &device) && device == 1);
    store<<<1, 1, 0, first>>>(place);
    assert(cudaGetLastError() == cudaErrorInvalidResourceHandle);
    assert(cudaEventRecord(on_first) == cudaErrorInvalidResourceHandle);
    assert(!cudaEventRecord(on_first, first) && !cudaStreamWaitEvent(0, on_first));
    assert(!cudaEventRecord(on_second) && !cudaEventSynchronize(on_second));
    assert(cudaEventElapsedTime(&time, on_first, on_second) == cudaErrorInvalidResourceHandle);
}

static void say_status(cudaStream_t, cudaError_t status, void *) {
    usleep(50000); // so that a sync which does not wait for it returns first
    printf("callback: %s\n", cudaGetErrorName(status));
}

static sem_t has_begun, may_end;
static cudaError_t download_status;

static void hold_stream(void *) {
    sem_post(&has_begun);
    sem_wait(&may_end);
}

// The callback is deferred until the copy, which blocks, needs it.
static void *download(void *stream) {
    int value;
    cudaLaunchHostFunc((cudaStream_t)stream, hold_stream, NULL);
    download_status = cudaMemcpyAsync(&value, place, sizeof value, cudaMemcpyDefault, (cudaStream_t)stream);
    return NULL;
}

static void destroy_under_a_call(cudaStream_t stream) {
    pthread_t thread;
    sem_init(&has_begun, 0, 0);
    sem_init(&may_end, 0, 0);
    store<<<1, 1, 0, stream>>>(place);
    pthread_create(&thread, NULL, download, stream);
    sem_wait(&has_begun);
    assert(!cudaStreamDestroy(stream));
    sem_post(&may_end);
    pthread_join(thread, NULL);
    assert(!download_status && !cudaMemset(place, 0, sizeof *place));
}

static void use_short_lived_streams(int count, bool syncs_stream) {
    for (int i = 0; i < count; i++) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cudaMemsetAsync(place, 0, sizeof *place, stream);
        assert(!(syncs_stream ? cudaStreamSynchronize(stream) : cudaDeviceSynchronize()));
        cudaStreamDestroy(stream);
    }
}

static size_t heap_bytes() {
#if __GLIBC_PREREQ(2, 33)
    return mallinfo2().uordblks;
#else
    return mallinfo().uordblks;
#endif
}

static void check_growth(bool syncs_stream) {
    use_short_lived_streams(1000, syncs_stream);
    size_t before = heap_bytes();
    use_short_lived_streams(2000, syncs_stream);
    assert(heap_bytes() < before + 100000);
}

// The default stream waits for each, though nothing has synced and they are gone.
static void follow_destroyed_streams() {
    enum { COUNT = 3 };
    int *places, values[COUNT];
    cudaMalloc(&places, sizeof values);
    for (int i = 0; i < COUNT; i++) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cudaMemsetAsync(places + i, 0, sizeof *places, stream);
        cudaStreamSynchronize(stream);
        store<<<1, 1, 0, stream>>>(places + i);
        cudaStreamDestroy(stream);
    }
    assert(!cudaMemcpy(values, places, sizeof values, cudaMemcpyDefault));
    assert(values[0] == 1 && values[1] == 1 && values[2] == 1);
}

static void unmap_under_a_copy(cudaStream_t stream) {
    enum { SIZE = 1 << 20 };
    void *buffer = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cudaHostRegister(buffer, SIZE, 0);
    cudaMemcpyAsync(place, (char *)buffer + SIZE / 2, sizeof *place, cudaMemcpyDefault, stream);
    munmap(buffer, SIZE);
}

int main(int, char **argv) {
    auto is = [argv](const char *name) { return strcmp(argv[1], name) == 0; };
    cudaStream_t stream;
    cudaEvent_t event;
    cudaMalloc(&place, sizeof *place);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    if (is("unread") || is("read")) {
        launch_too_large(NULL);
        if (is("read")) cudaPeekAtLastError();
    } else if (is("other-thread")) {
        pthread_t thread;
        pthread_create(&thread, NULL, launch_too_large, NULL);
        pthread_join(thread, NULL);
        cudaGetLastError();
    } else if (is("empty")) {
        store<<<0, 32>>>(place);
    } else if (is("cuda12")) {
        void *arguments[] = {&place};
        store<<<0, 32>>>(place);
        assert(cudaGetLastError() == cudaErrorInvalidConfiguration);
        assert(cudaLaunchKernel(store, 1, 2048, arguments) == cudaErrorInvalidConfiguration);
    } else if (is("cooperative")) {
        void *arguments[] = {&place};
        cudaLaunchCooperativeKernel(store, 100000, 32, arguments);
    } else if (is("race")) {
        cudaMemset(place, 0, sizeof *place);
        store<<<1, 1, 0, stream>>>(place);
    } else if (is("stale")) {
        cudaStreamDestroy(stream);
        cudaEventDestroy(event);
        assert(cudaStreamSynchronize(stream) == cudaErrorInvalidResourceHandle);
        assert(cudaEventRecord(event) == cudaErrorInvalidResourceHandle);
    } else if (is("in-use")) {
        destroy_under_a_call(stream);
    } else if (is("growth")) {
        check_growth(true);
        check_growth(false);
    } else if (is("destroyed")) {
        follow_destroyed_streams();
    } else if (is("unmapped")) {
        unmap_under_a_copy(stream);
    } else if (is("fault")) {
        store<<<1, 1>>>(NULL);
        cudaStreamAddCallback(0, say_status, NULL, 0);
        assert(cudaStreamSynchronize(0) == cudaErrorIllegalAddress);
        puts("synced");
    } else if (is("managed")) {
        cudaPointerAttributes attributes;
        assert(!cudaPointerGetAttributes(&attributes, &named_by_no_kernel));
        store<<<1, 1>>>(&named_by_no_kernel);
        assert(!cudaDeviceSynchronize() && named_by_no_kernel == 1 &&
               attributes.type == cudaMemoryTypeManaged);
    } else if (is("devices")) {
        two_devices();
    } else if (is("mixed")) {
        unsigned long long own, per_thread;
        assert(!cudaStreamGetId(0, &own) && !cudaStreamGetId(cudaStreamPerThread, &per_thread));
        assert(default_stream_of_c_file() == per_thread && own != per_thread);
    } else {
        return 2;
    }
    cudaDeviceSynchronize();
}
