/* Sixteen threads on shared runtimes, streams and graphs. Each case counts the calls that succeeded, and
 * finds exactly that much work done. */
#include "t/conformance/harness.h"
#include "t/strain/census.h"
#include "t/strain/kernels.h"

#include <anygpu/mock.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 16, SLOTS = 3, WORDS = 32, DOOMED = 20 };

struct worker {
    int index, round;
    unsigned seed;
};

/* Zeroed for each case. A handle that one thread may replace is kept as its bits. */
static struct common {
    void (*step)(struct worker *worker);
    int rounds;
    pthread_barrier_t start;
    _Atomic uint64_t runtime, streams[SLOTS], events[SLOTS], graphs[SLOTS], executables[SLOTS], pools[SLOTS];
    int *counter, *values;
    void *doomed[DOOMED];
    atomic_int bumps, queued, calls, releases, frees, wrong;
} common;

#define HANDLE(type, slot) ((anygpu_##type){atomic_load(&(slot))})
#define ANY(type, worker) HANDLE(type, common.type##s[pick(worker, SLOTS)])

static int pick(struct worker *worker, int count) {
    return rand_r(&worker->seed) % count;
}

static void *work(void *data) {
    struct worker *worker = data;
    pthread_barrier_wait(&common.start);
    for (; worker->round < common.rounds; worker->round++)
        common.step(worker);
    return NULL;
}

static void run_threads(void (*step)(struct worker *worker), int rounds) {
    pthread_t threads[THREADS];
    struct worker workers[THREADS];
    common.step = step;
    common.rounds = scaled(rounds);
    pthread_barrier_init(&common.start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.index = i, .seed = (unsigned)i + 1};
        if (pthread_create(&threads[i], NULL, work, &workers[i]) != 0) tap_bail("cannot start a thread");
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&common.start);
}

static void set_up(void) {
    common = (struct common){.counter = zeros(sizeof(int))};
    for (int i = 0; i < SLOTS; i++) {
        common.streams[i] = new_stream().bits;
        common.events[i] = new_event(ANYGPU_EVENT_SLEEP).bits;
    }
}

static void check_totals(void) {
    must(anygpu_device_sync(gpu.device));
    ok(common.bumps > 0, "some launches succeeded");
    is_int(read_int(common.counter), common.bumps, "each of them ran once");
    is_int(common.wrong, 0, "every thread saw the right values");
    gpu_close(ANYGPU_OK);
    is_int(common.calls, common.queued, "each callback ran once");
    is_int(common.releases, common.queued, "and was released once");
}

/* Whether a call succeeded, where another thread may have destroyed its handle. Other failures are fatal. */
#define survived(call) survived_at(__LINE__, (call), #call)
static bool survived_at(int line, anygpu_status status, const char *call) {
    if (status != ANYGPU_ERROR_INVALID_HANDLE && status != ANYGPU_NOT_READY)
        must_at(__FILE__, line, status, call);
    return status == ANYGPU_OK;
}

/* The mock is right to report what a case does on purpose; `data` is part of the finding's name. */
static int accept_finding(const anygpu_mock_finding *finding, void *data) {
    if (!strstr(finding->name, data)) common.wrong++;
    return 1;
}

static void accept_stale_handles(anygpu_runtime runtime) {
    if (gpu.is_mock) must(anygpu_mock_finding_set_handler(runtime, accept_finding, "use-after-destroy"));
}

static void count_call(void *data) {
    (void)data;
    common.calls++;
}

static void count_release(void *data) {
    (void)data;
    common.releases++;
}

static anygpu_status bump_on(anygpu_stream stream) {
    anygpu_status status = anygpu_launch(stream, ANYGPU_KERNEL(bump), &single, ANYGPU_ARGS(common.counter));
    if (status == ANYGPU_OK) common.bumps++;
    return status;
}

static anygpu_status call_on(anygpu_stream stream) {
    anygpu_status status = anygpu_host_call(stream, count_call, NULL, count_release);
    if (status == ANYGPU_OK) common.queued++;
    return status;
}

/* ---- Streams and memory ---- */

static void reverse_on(anygpu_stream stream, int *values, int tag) {
    int host[WORDS];
    anygpu_launch_config config = {.grid = {.x = 1}, .block = {.x = WORDS}, .shared_bytes = sizeof host};
    for (int i = 0; i < WORDS; i++)
        host[i] = tag + i;
    must(anygpu_copy_blocking(stream, values, host, sizeof host));
    must(anygpu_launch(stream, ANYGPU_KERNEL(reverse), &config, ANYGPU_ARGS(values)));
    must(anygpu_copy_blocking(stream, host, values, sizeof host));
    for (int i = 0; i < WORDS; i++)
        if (host[i] != tag + WORDS - 1 - i) common.wrong++;
}

static void use_streams(struct worker *worker) {
    anygpu_stream stream = ANY(stream, worker);
    must(bump_on(stream));
    must(anygpu_event_record(ANY(event, worker), stream));
    must(anygpu_stream_wait(ANY(stream, worker), ANY(event, worker)));
    must(call_on(ANY(stream, worker)));
    must(anygpu_stream_set_label(stream, worker->round % 2 ? "odd" : "even"));
    survived(anygpu_stream_query(stream));
    if (pick(worker, 4) == 0) must(anygpu_event_sync(ANY(event, worker)));
    reverse_on(stream, common.values + (size_t)worker->index * WORDS, worker->round);
}

static void shared_streams(void) {
    void *launches;
    set_up();
    common.values = zeros(sizeof(int) * THREADS * WORDS);
    run_threads(use_streams, 30);
    must(anygpu_variable_get(gpu.device, ANYGPU_VARIABLE(launches), &launches, NULL));
    is_int(read_int(launches), FIRST_LAUNCH + THREADS * common.rounds, "they share one copy of a variable");
    check_totals();
}

static void use_memory(struct worker *worker) {
    anygpu_stream stream = ANY(stream, worker);
    size_t size = sizeof(int) * WORDS * (size_t)(1 + pick(worker, 64));
    bool pooled = common.pools[0] && pick(worker, 4) != 0;
    anygpu_pointer_info info;
    void *memory;
    if (pooled)
        must(anygpu_pool_alloc(stream, HANDLE(pool, common.pools[0]), size, &memory));
    else
        must(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, size, 0, &memory));
    must(anygpu_pointer_query(gpu.runtime, (char *)memory + size - 1, &info));
    if (info.base != memory || info.size != size) common.wrong++;
    reverse_on(stream, memory, worker->index);
    must(bump_on(stream));
    must(pooled ? anygpu_pool_free(stream, memory) : anygpu_free(gpu.runtime, memory));
}

static uint64_t new_pool(void) {
    anygpu_pool pool = {0};
    if (gpu.properties.capabilities & ANYGPU_CAN_DEVICE_POOL)
        must(anygpu_pool_create(gpu.device, ANYGPU_MEMORY_DEVICE, NULL, &pool));
    return pool.bits;
}

static void shared_memory(void) {
    set_up();
    common.pools[0] = new_pool();
    run_threads(use_memory, 20);
    check_totals();
}

/* ---- Graphs ---- */

static anygpu_status add_bump(anygpu_graph graph, anygpu_node *out) {
    return anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(bump), &single, ANYGPU_ARGS(common.counter),
                                   out);
}

static uint64_t new_graph(void) {
    anygpu_graph graph;
    must(anygpu_graph_create(gpu.device, &graph));
    return graph.bits;
}

/* Each launch of it is one bump. */
static uint64_t new_executable(void) {
    anygpu_graph graph = {new_graph()};
    anygpu_node node;
    anygpu_executable executable;
    must(add_bump(graph, &node));
    must(anygpu_graph_instantiate(graph, &executable));
    must(anygpu_graph_destroy(graph));
    return executable.bits;
}

static void grow_graph(struct worker *worker) {
    anygpu_graph graph = HANDLE(graph, common.graphs[0]);
    anygpu_node oldest, node;
    anygpu_executable snapshot;
    size_t count;
    must(add_bump(graph, &node));
    must(anygpu_node_set_label(node, "bump"));
    must(anygpu_graph_get_nodes(graph, &oldest, 1, &count));
    if (oldest.bits != node.bits) must(anygpu_graph_add_edge(graph, oldest, node));
    if (pick(worker, 4) != 0) return;
    must(anygpu_graph_instantiate(graph, &snapshot));
    must(anygpu_executable_destroy(snapshot));
}

static void launch_and_update(struct worker *worker) {
    anygpu_executable executable = HANDLE(executable, common.executables[0]);
    anygpu_graph graph = HANDLE(graph, common.graphs[0]);
    anygpu_node oldest;
    size_t count;
    must(anygpu_graph_get_nodes(graph, &oldest, 1, &count));
    must(anygpu_executable_set_args(executable, oldest, ANYGPU_ARGS(common.counter)));
    must(anygpu_executable_launch(ANY(stream, worker), executable));
    must(anygpu_executable_update(executable, graph));
    common.bumps += (int)count;
}

static void shared_graphs(void) {
    anygpu_executable executable;
    size_t count;
    set_up();
    common.graphs[0] = new_graph();
    run_threads(grow_graph, 4);
    must(anygpu_graph_get_nodes(HANDLE(graph, common.graphs[0]), NULL, 0, &count));
    is_int(count, THREADS * common.rounds, "the graph has every thread's nodes");
    must(anygpu_graph_instantiate(HANDLE(graph, common.graphs[0]), &executable));
    common.executables[0] = executable.bits;
    run_threads(launch_and_update, 2);
    check_totals();
}

static void capture_and_replay(struct worker *worker) {
    anygpu_stream own = new_stream();
    anygpu_graph graph;
    anygpu_executable executable;
    must(anygpu_capture_begin(own));
    must(bump_on(own));
    must(call_on(own));
    must(anygpu_capture_end(own, &graph));
    must(anygpu_graph_instantiate(graph, &executable));
    must(anygpu_executable_launch(ANY(stream, worker), executable));
    must(anygpu_executable_destroy(executable));
    must(anygpu_graph_destroy(graph));
    must(anygpu_stream_destroy(own));
    must(anygpu_stream_sync(ANY(stream, worker)));
}

static void captures_side_by_side(void) {
    set_up();
    run_threads(capture_and_replay, 10);
    check_totals();
}

/* ---- Destroying what others use ---- */

/* The old object goes while its slot still names it. Two threads may both destroy it; one fills the slot. */
#define REPLACE(type, worker, fresh)                                                                         \
    do {                                                                                                     \
        _Atomic uint64_t *slot = &common.type##s[pick(worker, SLOTS)];                                       \
        if (survived(anygpu_##type##_destroy(HANDLE(type, *slot)))) *slot = (fresh);                         \
    } while (0)

static void use_or_destroy(struct worker *worker) {
    anygpu_node node;
    anygpu_node_kind kind;
    void *memory;
    int choice = pick(worker, 10);
    if (choice == 0) REPLACE(stream, worker, new_stream().bits);
    if (choice == 1) REPLACE(event, worker, new_event(ANYGPU_EVENT_SLEEP).bits);
    if (choice == 2) REPLACE(graph, worker, new_graph());
    if (choice == 3) REPLACE(executable, worker, new_executable());
    if (choice == 4) REPLACE(pool, worker, new_pool());

    survived(bump_on(ANY(stream, worker)));
    survived(call_on(ANY(stream, worker)));
    survived(anygpu_event_record(ANY(event, worker), ANY(stream, worker)));
    survived(anygpu_stream_wait(ANY(stream, worker), ANY(event, worker)));
    if (survived(add_bump(ANY(graph, worker), &node))) survived(anygpu_node_get_kind(node, &kind));
    if (survived(anygpu_executable_launch(ANY(stream, worker), ANY(executable, worker)))) common.bumps++;
    if (survived(anygpu_pool_alloc(gpu.stream, ANY(pool, worker), WORDS, &memory)))
        must(anygpu_pool_free(gpu.stream, memory));
    if (choice == 5) survived(anygpu_stream_sync(ANY(stream, worker)));
    if (choice == 6) survived(anygpu_event_sync(ANY(event, worker)));
}

static void destroying_handles_in_use(void) {
    set_up();
    accept_stale_handles(gpu.runtime);
    for (int i = 0; i < SLOTS; i++) {
        common.graphs[i] = new_graph();
        common.executables[i] = new_executable();
        common.pools[i] = new_pool();
    }
    run_threads(use_or_destroy, 40);
    check_totals();
}

static bool is_shareable(int doomed) {
    return doomed % 4 == 0;
}

/* All threads free each of these, and one of them succeeds. */
static void free_together(struct worker *worker) {
    void *memory = common.doomed[worker->round];
    anygpu_pointer_info info;
    must(bump_on(ANY(stream, worker)));
    must(anygpu_pointer_query(gpu.runtime, memory, &info));
    /* While it is being freed the driver answers, which knows only the rounded size of shareable memory. */
    bool has_size = is_shareable(worker->round) ? info.size >= WORDS : info.size == WORDS;
    if (info.base && (info.base != memory || !has_size)) common.wrong++;
    anygpu_status labelled = anygpu_memory_set_label(gpu.runtime, memory, "doomed");
    int fd;
    anygpu_status exported = anygpu_memory_export(gpu.runtime, memory, &fd);
    anygpu_status freed = anygpu_free(gpu.runtime, memory);
    if (exported == ANYGPU_OK ? close(fd) != 0 : exported != ANYGPU_ERROR_INVALID_VALUE) common.wrong++;
    if (labelled != ANYGPU_OK && labelled != ANYGPU_ERROR_INVALID_VALUE) common.wrong++;
    if (freed != ANYGPU_OK && freed != ANYGPU_ERROR_INVALID_VALUE) common.wrong++;
    common.frees += freed == ANYGPU_OK;
}

static void freeing_together(void) {
    set_up();
    if (gpu.is_mock) must(anygpu_mock_finding_set_handler(gpu.runtime, accept_finding, "free"));
    for (int i = 0; i < DOOMED; i++)
        must(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, WORDS,
                          is_shareable(i) ? ANYGPU_ALLOC_SHAREABLE : 0, &common.doomed[i]));
    run_threads(free_together, DOOMED);
    is_int(common.frees, common.rounds, "each is freed once");
    for (int i = common.rounds; i < DOOMED; i++)
        must(anygpu_free(gpu.runtime, common.doomed[i]));
    check_totals();
}

static uint64_t new_runtime(void) {
    anygpu_runtime runtime;
    must(anygpu_open(gpu.spec, &runtime));
    accept_stale_handles(runtime);
    return runtime.bits;
}

static void use_or_close(struct worker *worker) {
    anygpu_runtime runtime = HANDLE(runtime, common.runtime);
    anygpu_device device;
    anygpu_stream stream;
    anygpu_pointer_info info;
    must(bump_on(ANY(stream, worker)));
    if (pick(worker, 12) == 0) {
        survived(anygpu_close((anygpu_runtime){atomic_exchange(&common.runtime, new_runtime())}));
        return;
    }
    if (!survived(anygpu_device_get(runtime, 0, &device))) return;
    if (!survived(anygpu_stream_create(device, NULL, &stream))) return;
    survived(anygpu_launch(stream, ANYGPU_KERNEL(nothing), &single, NULL, 0));
    survived(call_on(stream));
    survived(anygpu_pointer_query(runtime, &info, &info));
    survived(anygpu_stream_sync(stream));
    if (pick(worker, 2) == 0) survived(anygpu_stream_destroy(stream));
}

static void closing_a_runtime_in_use(void) {
    set_up();
    common.runtime = new_runtime();
    run_threads(use_or_close, 20);
    succeeds(anygpu_close(HANDLE(runtime, common.runtime)), "the last runtime closes");
    check_totals();
}

CONFORMANCE(CASE(shared_streams), CASE(shared_memory), CASE(shared_graphs), CASE(captures_side_by_side),
            CASE(destroying_handles_in_use), CASE(freeing_together), CASE(closing_a_runtime_in_use))
