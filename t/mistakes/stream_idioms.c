/* Correct uses of streams and of the host that look like mistakes. */
#include "t/mistakes/scene.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEVICE ANYGPU_MEMORY_DEVICE
#define PINNED ANYGPU_MEMORY_PINNED
#define MANAGED ANYGPU_MEMORY_MANAGED
#define HALF SHAPE(N / THREADS / 2, THREADS)

static void disjoint_streams(struct scene *s) {
    int *halves = buffer(s, DEVICE), *woven = buffer(s, DEVICE), *columns = buffer(s, DEVICE);
    const int *from = filled(s, PINNED, 1), *other = filled(s, PINNED, 2);
    LAUNCH(s->a, set, HALF, halves, 1);
    LAUNCH(s->b, set, HALF, halves + N / 2, 2);
    LAUNCH(s->a, set_every, HALF, woven, 2, 1);
    LAUNCH(s->b, set_every, HALF, woven + 1, 2, 2);
    MUST(anygpu_copy_2d(s->a, columns, 8, from, 3, 3, BYTES / 8));
    MUST(anygpu_copy_2d(s->b, (char *)columns + 3, 8, other, 5, 5, BYTES / 8));
}

static void disjoint_host(struct scene *s) {
    int *woven = filled(s, MANAGED, 0), *halves = filled(s, PINNED, 0);
    LAUNCH(s->a, set_every, HALF, woven, 2, 1);
    MUST(anygpu_copy(s->a, buffer(s, DEVICE), halves, BYTES / 2));
    for (int i = 1; i < N; i += 2)
        woven[i] = 2;
    halves[N / 2] = 3;
    MUST(anygpu_stream_sync(s->a));
    EXPECT(woven[0] == 1 && woven[1] == 2);
}

static void many_readers(struct scene *s) {
    const int *x = filled(s, MANAGED, 4);
    LAUNCH(s->a, move, ALL, buffer(s, DEVICE), x);
    LAUNCH(s->b, move, ALL, buffer(s, DEVICE), x);
    MUST(anygpu_copy(s->c, buffer(s, DEVICE), x, BYTES));
    EXPECT(x[5] == 4);
}

static void same_value(struct scene *s) {
    int *found = filled(s, DEVICE, 0);
    LAUNCH(s->a, raise_flag, ALL, found);
    LAUNCH(s->b, raise_flag, ALL, found);
    MUST(anygpu_fill(s->c, found, 1, sizeof *found, 1));
}

static void atomics_from_two_streams(struct scene *s) {
    int *total = filled(s, DEVICE, 0);
    LAUNCH(s->a, add_from_blocks, ALL, total, 0);
    LAUNCH(s->b, add_from_blocks, ALL, total, 0);
}

/* Each of these orders a write on stream `a` before a read on `b`, and perhaps one by the host. */

static int *produce(struct scene *s) {
    int *x = buffer(s, MANAGED);
    LAUNCH(s->a, set, ALL, x, 6);
    return x;
}

static void consume(struct scene *s, const int *x, bool on_host_too) {
    EXPECT(!on_host_too || x[N - 1] == 6);
    LAUNCH(s->b, move, ALL, buffer(s, DEVICE), x);
}

static void third_stream(struct scene *s) {
    int *x = produce(s);
    order(s, s->a, s->c);
    order(s, s->c, s->b);
    consume(s, x, false);
    MUST(anygpu_stream_sync(s->b));
    x[0] = 1;
}

static void successful_query(struct scene *s) {
    int *x = produce(s);
    MUST(anygpu_event_record(s->event, s->a));
    while (anygpu_event_query(s->event) == ANYGPU_NOT_READY)
        sched_yield();
    consume(s, x, true);
}

static void *sync_stream(void *data) {
    MUST(anygpu_stream_sync(((const struct scene *)data)->a));
    return NULL;
}

static void other_thread_syncs(struct scene *s) {
    int *x = produce(s);
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, sync_stream, s) == 0 && pthread_join(thread, NULL) == 0);
    consume(s, x, true);
}

static void post(void *semaphore) {
    sem_post(semaphore);
}

static void callback_wakes_host(struct scene *s) {
    int *x = produce(s);
    sem_t done;
    sem_init(&done, 0, 0);
    MUST(anygpu_host_call(s->a, post, &done, NULL));
    EXPECT(sem_wait(&done) == 0);
    consume(s, x, true);
    MUST(anygpu_stream_sync(s->a));
    sem_destroy(&done);
}

static void increment(void *data) {
    ++*(int *)data;
}

/* It forks, joins, and allocates for itself. */
static void graph_replays(struct scene *s) {
    int *result = buffer(s, PINNED), *left = buffer(s, DEVICE), *right = buffer(s, DEVICE);
    anygpu_pool pool = device_pool(s);
    void *scratch;
    anygpu_graph graph;
    anygpu_executable executable;
    MUST(anygpu_capture_begin(s->a));
    MUST(anygpu_pool_alloc(s->a, pool, BYTES, &scratch));
    LAUNCH(s->a, set, ALL, scratch, 6);
    order(s, s->a, s->b);
    LAUNCH(s->a, move, ALL, left, scratch);
    LAUNCH(s->b, move, ALL, right, scratch);
    order(s, s->b, s->a);
    MUST(anygpu_pool_free(s->a, scratch));
    MUST(anygpu_copy(s->a, result, right, BYTES));
    MUST(anygpu_host_call(s->a, increment, result, NULL));
    MUST(anygpu_capture_end(s->a, &graph));
    MUST(anygpu_graph_instantiate(graph, &executable));
    for (int i = 0; i < 4; i++)
        MUST(anygpu_executable_launch(i % 2 ? s->c : s->a, executable));
    MUST(anygpu_stream_sync(s->c));
    EXPECT(result[0] == 7);
}

static void host_polls_flag(struct scene *s) {
    int *data = buffer(s, PINNED), *flag = filled(s, PINNED, 0), *earlier = produce(s);
    LAUNCH(s->a, set_and_flag, SHAPE(1, THREADS), data, flag);
    while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
        sched_yield();
    EXPECT(data[N - 1] == 9);
    consume(s, earlier, true);
    LAUNCH(s->b, move, ALL, buffer(s, DEVICE), data);
}

static void kernel_polls_kernel(struct scene *s) {
    int *data = buffer(s, DEVICE), *flag = filled(s, DEVICE, 0), *out = buffer(s, DEVICE);
    LAUNCH(s->a, move_when_flagged, SHAPE(1, THREADS), out, data, flag);
    LAUNCH(s->b, set_and_flag, SHAPE(1, THREADS), data, flag);
    EXPECT(fetch(s, out) == 9);
}

static void kernel_polls_host(struct scene *s) {
    int *data = buffer(s, DEVICE), *flag = filled(s, PINNED, 0), *out = buffer(s, DEVICE);
    LAUNCH(s->a, move_when_flagged, SHAPE(1, THREADS), out, data, flag);
    LAUNCH(s->b, set, ALL, data, 8);
    MUST(anygpu_stream_sync(s->b));
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    EXPECT(fetch(s, out) == 8);
}

static void copy_partly_unwritten(struct scene *s) {
    int *from = buffer(s, DEVICE), *to = buffer(s, DEVICE), host[N];
    LAUNCH(s->a, set, HALF, from, 1);
    MUST(anygpu_copy(s->a, to, from, BYTES));
    LAUNCH(s->a, move, HALF, from, to);
    MUST(anygpu_copy_blocking(s->a, host, to, BYTES));
}

static void system_calls(struct scene *s) {
    int *managed = produce(s), *pinned = filled(s, PINNED, 0), *input = filled(s, PINNED, 0);
    FILE *file = tmpfile();
    EXPECT(file);
    MUST(anygpu_stream_sync(s->a));
    EXPECT(fwrite(managed, 1, BYTES, file) == BYTES && fflush(file) == 0);
    EXPECT(pread(fileno(file), pinned, BYTES, 0) == BYTES && pinned[N - 1] == 6);
    /* Also while other work only reads the memory, or uses the rest of its page. */
    MUST(anygpu_copy(s->a, buffer(s, DEVICE), pinned, BYTES));
    EXPECT(write(fileno(file), pinned, BYTES) == BYTES);
    LAUNCH(s->a, set, HALF, input, 1);
    EXPECT(pread(fileno(file), input + N / 2, BYTES / 2, 0) == BYTES / 2);
    fclose(file);
}

static void free_after_launch(struct scene *s) {
    for (anygpu_memory_kind kind = DEVICE; kind <= MANAGED; kind++) {
        void *x;
        MUST(anygpu_alloc(s->device, kind, BYTES, 0, &x));
        LAUNCH(s->a, set, ALL, x, 1);
        MUST(anygpu_free(s->runtime, x));
    }
}

static void pageable_where_allowed(struct scene *s) {
    int *x = malloc(BYTES);
    EXPECT(x);
    LAUNCH(s->a, set, ALL, x, 3);
    MUST(anygpu_stream_sync(s->a));
    EXPECT(x[N - 1] == 3);
    free(x);
}

static void callback_between_kernels(struct scene *s) {
    int *x = produce(s);
    MUST(anygpu_host_call(s->a, increment, x, NULL));
    LAUNCH(s->a, accumulate, ALL, x);
    MUST(anygpu_stream_sync(s->a));
    EXPECT(x[0] == 8);
}

const struct idiom stream_idioms[] = {
    {"two streams on disjoint bytes", .run = disjoint_streams},
    {"the host and a stream on disjoint bytes", .run = disjoint_host},
    {"many readers", .run = many_readers},
    {"many writers of one value", .run = same_value},
    {"atomics from two streams", .run = atomics_from_two_streams},
    {"order through a third stream", .run = third_stream},
    {"order through a query", .run = successful_query},
    {"order through another thread's sync", .run = other_thread_syncs},
    {"order through a callback that wakes the host", .run = callback_wakes_host},
    {"order through a graph's edges", .run = graph_replays},
    {"the host polling a flag", .run = host_polls_flag},
    {"a kernel polling another's flag", .run = kernel_polls_kernel},
    {"a kernel polling the host's flag", .run = kernel_polls_host},
    {"a copy of partly unwritten memory", .run = copy_partly_unwritten},
    {"system calls on pinned and managed memory", .run = system_calls},
    {"a free right after a launch", .run = free_after_launch},
    {"addresses that are used again", .run = free_after_launch, .options = "reuse=on"},
    {"pageable memory on a device that can use it", .run = pageable_where_allowed,
     .options = "profile=grace-hopper"},
    {"a callback between kernels, without concurrent access", .run = callback_between_kernels,
     .options = "profile=jetson"},
    {0},
};
