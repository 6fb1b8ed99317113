// What the interprocess calls answer. The program starts itself again as the importer, which reads the
// handles from its standard input. Stale and damaged handles are left out, since CUDA does not define their
// result.
#include <stdio.h>
#include <stdlib.h>

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define VALUE(...) printf("%s: %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
#define MUST(...) ((__VA_ARGS__) == cudaSuccess ? 0 : printf("failed: %s\n", #__VA_ARGS__))

enum { SIZE = 4096, LAZY = cudaIpcMemLazyEnablePeerAccess };

struct handles {
    cudaIpcMemHandle_t start, inside;
    cudaIpcEventHandle_t event;
};

__global__ void store(int *to, int value) {
    *to = value;
}

__global__ void double_into_next(int *x) {
    x[1] = 2 * x[0];
}

static void import_memory(const handles &given) {
    void *memory, *again, *other;
    cudaIpcMemHandle_t handle;
    cudaPointerAttributes is;
    SHOW(cudaIpcOpenMemHandle(&other, given.start, 2));
    SHOW(cudaIpcOpenMemHandle(&memory, given.start, LAZY));
    SHOW(cudaIpcOpenMemHandle(&again, given.inside, LAZY));
    VALUE(again == memory);
    MUST(cudaPointerGetAttributes(&is, memory));
    VALUE(is.type);
    VALUE(is.devicePointer == memory);
    SHOW(cudaIpcGetMemHandle(&handle, memory));
    SHOW(cudaIpcCloseMemHandle(again));
    double_into_next<<<1, 1>>>((int *)memory);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaIpcCloseMemHandle(memory));
    SHOW(cudaIpcCloseMemHandle(memory));
    SHOW(cudaIpcOpenMemHandle(&other, given.start, 0));
}

static int run_importer() {
    handles given;
    cudaEvent_t event;
    cudaIpcEventHandle_t handle;
    float ms;
    if (fread(&given, sizeof given, 1, stdin) != 1) return 1;
    SHOW(cudaIpcOpenEventHandle(&event, given.event));
    SHOW(cudaStreamWaitEvent(0, event));
    import_memory(given);
    SHOW(cudaEventQuery(event));
    SHOW(cudaEventElapsedTime(&ms, event, event));
    SHOW(cudaIpcGetEventHandle(&handle, event));
    SHOW(cudaEventRecord(event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventDestroy(event));
    return 0;
}

static void refuse_exports() {
    cudaIpcMemHandle_t handle;
    cudaIpcEventHandle_t event_handle;
    cudaEvent_t plain;
    void *pinned, *managed, *pooled;
    MUST(cudaMallocHost(&pinned, SIZE));
    MUST(cudaMallocManaged(&managed, SIZE));
    MUST(cudaMallocAsync(&pooled, SIZE, 0));
    MUST(cudaEventCreateWithFlags(&plain, cudaEventDisableTiming));
    SHOW(cudaIpcGetMemHandle(&handle, NULL));
    SHOW(cudaIpcGetMemHandle(&handle, &handle));
    SHOW(cudaIpcGetMemHandle(&handle, pinned));
    SHOW(cudaIpcGetMemHandle(&handle, managed));
    SHOW(cudaIpcGetMemHandle(&handle, pooled));
    SHOW(cudaIpcGetEventHandle(&event_handle, plain));
}

int main(int argc, char **argv) {
    if (argc > 1) return run_importer();
    refuse_exports();

    handles made;
    cudaEvent_t event, own_event;
    int *x, result = 0;
    void *own_memory;
    MUST(cudaMalloc(&x, SIZE));
    MUST(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    SHOW(cudaIpcGetMemHandle(&made.start, x));
    SHOW(cudaIpcGetMemHandle(&made.inside, x + 9));
    SHOW(cudaIpcGetEventHandle(&made.event, event));
    SHOW(cudaIpcOpenMemHandle(&own_memory, made.start, LAZY));
    SHOW(cudaIpcOpenEventHandle(&own_event, made.event));
    store<<<1, 1>>>(x, 7);
    MUST(cudaEventRecord(event));

    fflush(stdout);
    setenv("PROGRAM", argv[0], 1);
    FILE *importer = popen("\"$PROGRAM\" import", "w");
    if (!importer || fwrite(&made, sizeof made, 1, importer) != 1 || pclose(importer) != 0) return 1;
    MUST(cudaMemcpy(&result, x + 1, sizeof result, cudaMemcpyDeviceToHost));
    VALUE(result);
    return 0;
}
