/* Allocating and freeing 1 MiB from a pool, against the driver's plain calls. */
#include "bench/cuda/compare.h"

enum { BYTES = 1 << 20, POOL_PAIRS = 200, PINNED_PAIRS = 5, MANAGED_PAIRS = 50, ROUNDS = 21 };

static anygpu_pool pool;

/* The pool's memory holds what the device stores there. */
static void verify_pool(void) {
    static unsigned stamp;
    unsigned *memory;
    check(anygpu_pool_alloc(bench.stream, pool, BYTES, (void **)&memory));
    unsigned *last = memory + BYTES / sizeof(*memory) - 1;
    check(anygpu_fill(bench.stream, last, ++stamp, sizeof(stamp), 1));
    check(anygpu_stream_sync(bench.stream));
    verify(*last == stamp);
    check(anygpu_pool_free(bench.stream, memory));
}

static double from_pool(void) {
    double start = now_ns();
    for (int i = 0; i < POOL_PAIRS; i++) {
        void *memory;
        check(anygpu_pool_alloc(bench.stream, pool, BYTES, &memory));
        check(anygpu_pool_free(bench.stream, memory));
    }
    double end = now_ns();
    verify_pool();
    return (end - start) / POOL_PAIRS;
}

static double plain_pinned(void) {
    double start = now_ns();
    for (int i = 0; i < PINNED_PAIRS; i++) {
        void *memory;
        verify(bare.MemHostAlloc(&memory, BYTES, 0) == CUDA_SUCCESS);
        verify(bare.MemFreeHost(memory) == CUDA_SUCCESS);
    }
    return (now_ns() - start) / PINNED_PAIRS;
}

static double plain_managed(void) {
    double start = now_ns();
    for (int i = 0; i < MANAGED_PAIRS; i++) {
        CUdeviceptr memory;
        verify(bare.MemAllocManaged(&memory, BYTES, CU_MEM_ATTACH_GLOBAL) == CUDA_SUCCESS);
        verify(bare.MemFree(memory) == CUDA_SUCCESS);
    }
    return (now_ns() - start) / MANAGED_PAIRS;
}

static void compare_pool(anygpu_memory_kind kind, uint64_t capability, const struct comparison *comparison) {
    if (!(bench.capabilities & capability)) {
        printf("%-30s skipped: the driver has no such pool\n", comparison->name);
        return;
    }
    check(anygpu_pool_create(bench.device, kind, &(anygpu_pool_options){.release_threshold = UINT64_MAX},
                             &pool));
    compare(comparison);
    check(anygpu_stream_sync(bench.stream));
    check(anygpu_pool_destroy(pool));
}

void compare_pinned_pool(void) {
    compare_pool(ANYGPU_MEMORY_PINNED, ANYGPU_CAN_PINNED_POOL,
                 &(struct comparison){"1 MiB from a pinned pool", "plain pinned", from_pool, plain_pinned,
                                      ROUNDS, .least_speedup = 300});
}

void compare_managed_pool(void) {
    compare_pool(ANYGPU_MEMORY_MANAGED, ANYGPU_CAN_MANAGED_POOL,
                 &(struct comparison){"1 MiB from a managed pool", "plain managed", from_pool, plain_managed,
                                      ROUNDS, .least_speedup = 5});
}
