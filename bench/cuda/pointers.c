/* Pointer queries. */
#include "bench/cuda/compare.h"

#include <cuda_runtime_api.h>
#include <pthread.h>

enum { LIVE = 10000, BYTES = 4096, THREADS = 8, ROUNDS = 41, THREAD_ROUNDS = 9 };

/* Threads start some microseconds apart, so the faster side needs more passes to overlap as much. */
enum { OUR_THREAD_PASSES = 50 };

/* A round has several, so that most do not find the caches as the other side left them. */
enum { PASSES = 10 };

static char *allocations[LIVE];
static const char *addresses[LIVE];
static pthread_barrier_t gate;

/* Points into each allocation once, in random order. */
static void shuffle(void) {
    unsigned seed = 1;
    for (int i = 0; i < LIVE; i++) {
        int other = rand_r(&seed) % (i + 1);
        addresses[i] = addresses[other];
        addresses[other] = allocations[i] + rand_r(&seed) % BYTES;
    }
}

static double query_all(anygpu_memory_kind kind) {
    double start = now_ns();
    for (int i = 0; i < LIVE; i++) {
        anygpu_pointer_info info;
        check(anygpu_pointer_query(bench.runtime, addresses[i], &info));
        verify(info.kind == kind);
    }
    return (now_ns() - start) / LIVE;
}

static double our_hits(void) {
    return query_all(ANYGPU_MEMORY_DEVICE);
}

static double our_misses(void) {
    return query_all(ANYGPU_MEMORY_UNREGISTERED);
}

static double peer_hits(void) {
    double start = now_ns();
    for (int i = 0; i < LIVE; i++) {
        struct cudaPointerAttributes info;
        verify(cudaPointerGetAttributes(&info, addresses[i]) == cudaSuccess);
        verify(info.type == cudaMemoryTypeDevice);
    }
    return (now_ns() - start) / LIVE;
}

/* Asks for what an anygpu_pointer_info holds. */
static double peer_misses(void) {
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                                   CU_POINTER_ATTRIBUTE_BUFFER_ID};
    unsigned type;
    uint64_t rest[6];
    void *answers[] = {&type, &rest[0], &rest[1], &rest[2], &rest[3], &rest[4], &rest[5]};
    double start = now_ns();
    for (int i = 0; i < LIVE; i++) {
        verify(bare.PointerGetAttributes(7, asked, answers, to_address(addresses[i])) == CUDA_SUCCESS);
        verify(type == 0);
    }
    return (now_ns() - start) / LIVE;
}

static double repeat(side_fn *pass, int passes) {
    double sum = 0;
    for (int i = 0; i < passes; i++)
        sum += pass();
    return sum / passes;
}

static double our_thread(void) {
    return repeat(our_hits, PASSES);
}

static double peer_thread(void) {
    return repeat(peer_hits, PASSES);
}

struct worker {
    pthread_t thread;
    side_fn *pass;
    int passes;
    double nanoseconds;
};

static void *work(void *data) {
    struct worker *worker = data;
    check(anygpu_cuda_make_current(bench.device));
    pthread_barrier_wait(&gate);
    worker->nanoseconds = repeat(worker->pass, worker->passes);
    return NULL;
}

/* The mean of what a query costs each thread. */
static double in_threads(side_fn *pass, int passes) {
    struct worker workers[THREADS];
    double sum = 0;
    pthread_barrier_init(&gate, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.pass = pass, .passes = passes};
        verify(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        sum += workers[i].nanoseconds;
    }
    pthread_barrier_destroy(&gate);
    return sum / THREADS;
}

static double our_threads(void) {
    return in_threads(our_hits, OUR_THREAD_PASSES);
}

static double peer_threads(void) {
    return in_threads(peer_hits, 1);
}

void compare_pointers(void) {
    for (int i = 0; i < LIVE; i++)
        check(anygpu_alloc(bench.device, ANYGPU_MEMORY_DEVICE, BYTES, 0, (void **)&allocations[i]));
    shuffle();
    compare(&(struct comparison){"pointer query, 10,000 live", "cudaPointerGetAttributes", our_thread,
                                 peer_thread, ROUNDS, .least_speedup = 10});
    compare(&(struct comparison){"the same from 8 threads", "cudaPointerGetAttributes", our_threads,
                                 peer_threads, THREAD_ROUNDS, .least_speedup = 100});

    char *heap = malloc(LIVE);
    verify(heap != NULL);
    for (int i = 0; i < LIVE; i++)
        addresses[i] = heap + i;
    compare(&(struct comparison){"pointer query, malloc memory", "cuPointerGetAttributes", our_misses,
                                 peer_misses, ROUNDS, .most_ratio = 1.25});
    free(heap);
    for (int i = 0; i < LIVE; i++)
        check(anygpu_free(bench.runtime, allocations[i]));
}
