/* Captures and graphs shared with the CUDA runtime on a real GPU, and what attributes reach the driver. */
#include "t/cuda/real.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <unistd.h>

ANYGPU_IMPORT(add);
ANYGPU_IMPORT(nothing);

struct tally {
    atomic_int runs, releases;
};

static void count_run(void *tally) {
    ((struct tally *)tally)->runs++;
}

static void count_release(void *tally) {
    ((struct tally *)tally)->releases++;
}

/* The driver releases on a thread of its own, in its own time. */
static int releases_soon(const struct tally *tally) {
    for (int i = 0; i < 5000 && tally->releases == 0; i++)
        usleep(1000);
    return tally->releases;
}

static void joins_a_native_capture(void) {
    static struct tally tally;
    int *value = zeros(sizeof(int));
    cudaStream_t native;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    anygpu_stream stream;
    anygpu_capture_state state;
    size_t nodes;
    must_natively(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking));
    must_natively(cudaStreamBeginCapture(native, cudaStreamCaptureModeGlobal));
    must(anygpu_cuda_wrap_stream(gpu.device, native, ANYGPU_CUDA_BORROW, &stream));
    must(anygpu_capture_query(stream, &state));
    is_int(state, ANYGPU_CAPTURE_ACTIVE, "we see a capture that native code began");
    LAUNCH_ON(stream, add, 1, 1, value, 5);
    must(anygpu_host_call(stream, count_run, &tally, count_release));
    is_int(cudaStreamEndCapture(native, &graph), cudaSuccess, "loading a kernel does not break it");
    must_natively(cudaGraphGetNodes(graph, NULL, &nodes));
    is_int(nodes, 2, "it has our two nodes and no hidden one");

    must_natively(cudaGraphInstantiate(&executable, graph, 0));
    must_natively(cudaGraphDestroy(graph));
    for (int i = 0; i < 3; i++)
        must_natively(cudaGraphLaunch(executable, native));
    must(anygpu_stream_sync(stream));
    ok(read_int(value) == 15 && tally.runs == 3 && tally.releases == 0, "each native launch runs them");
    must_natively(cudaGraphExecDestroy(executable));
    gpu_close(ANYGPU_OK);
    is_int(releases_soon(&tally), 1, "the callback is released once the native graph is gone");
    must_natively(cudaStreamDestroy(native));
}

static void leaves_a_native_capture_alone(void) {
    cudaStream_t native;
    cudaGraph_t graph;
    must_natively(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking));
    must_natively(cudaStreamBeginCapture(native, cudaStreamCaptureModeGlobal));
    anygpu_event event = new_event(0);
    anygpu_stream stream = new_stream();
    must(launch_1d(stream, ANYGPU_KERNEL(nothing), 1, 1, NULL, 0));
    must(anygpu_event_record(event, stream));
    gpu_close(ANYGPU_OK);
    is_int(cudaStreamEndCapture(native, &graph), cudaSuccess,
           "a capture on another stream survives our set-up, our work and our close");
    must_natively(cudaGraphDestroy(graph));
    must_natively(cudaStreamDestroy(native));
}

static void captures_native_work(void) {
    struct tally tally = {0};
    int *value = zeros(sizeof(int));
    cudaStream_t native = native_stream(gpu.stream);
    anygpu_graph graph;
    anygpu_executable executable;
    anygpu_node nodes[4];
    anygpu_host_params params;
    const anygpu_node_kind kinds[] = {ANYGPU_NODE_FILL, ANYGPU_NODE_KERNEL, ANYGPU_NODE_HOST,
                                      ANYGPU_NODE_OTHER};
    size_t count;
    must(anygpu_capture_begin(gpu.stream));
    must_natively(cudaMemsetAsync(value, 1, sizeof(int), native));
    LAUNCH(add, 1, 1, value, 1);
    must_natively(cudaLaunchHostFunc(native, count_run, &tally));
    must_natively(cudaEventRecordWithFlags(native_event(new_event(0)), native, cudaEventRecordExternal));
    must(anygpu_capture_end(gpu.stream, &graph));

    must(anygpu_graph_get_nodes(graph, nodes, COUNT(nodes), &count));
    is_int(count, COUNT(nodes), "our capture has native work as nodes");
    for (size_t i = 0; i < COUNT(nodes); i++) {
        anygpu_node_kind kind;
        must(anygpu_node_get_kind(nodes[i], &kind));
        is_int(kind, kinds[i], "node %zu has its kind", i);
    }
    ok(anygpu_node_get_host(nodes[2], &params) != ANYGPU_OK, "a native host node has no values of ours");
    must(anygpu_graph_instantiate(graph, &executable));
    must(anygpu_executable_launch(gpu.stream, executable));
    ok(read_int(value) == 0x01010102 && tally.runs == 1, "a launch runs them all");
}

static void lends_a_graph(void) {
    static struct tally tally;
    anygpu_graph graph;
    anygpu_node node;
    cudaGraph_t native;
    cudaGraphExec_t executable;
    must(anygpu_graph_create(gpu.device, &graph));
    must(anygpu_graph_add_host(graph, NULL, 0, &(anygpu_host_params){count_run, &tally, count_release, {0}},
                               &node));
    must(anygpu_cuda_get_graph(graph, &native));
    must_natively(cudaGraphInstantiate(&executable, native, 0));
    gpu_close(ANYGPU_OK);

    must_natively(cudaGraphLaunch(executable, NULL));
    must_natively(cudaDeviceSynchronize());
    ok(tally.runs == 1 && tally.releases == 0, "a native executable keeps our callback past close");
    must_natively(cudaGraphExecDestroy(executable));
    is_int(releases_soon(&tally), 1, "and releases it in the end");
}

static CUlaunchAttributeValue attribute_of(anygpu_graph graph, CUlaunchAttributeID id) {
    CUgraph native;
    CUgraphNode node;
    CUlaunchAttributeValue value = {0};
    must(anygpu_cuda_get_graph(graph, &native));
    must_natively(bare.GraphGetNodes(native, &node, &(size_t){1}));
    must_natively(bare.GraphKernelNodeGetAttribute(node, id, &value));
    return value;
}

static void has_attributes(anygpu_graph graph, const void *window, const char *how) {
#define VALUE(name) attribute_of(graph, CU_LAUNCH_ATTRIBUTE_##name)
    is_int(VALUE(COOPERATIVE).cooperative, 1, "a %s node is cooperative", how);
    is_int(VALUE(CLUSTER_DIMENSION).clusterDim.y, 2, "has its cluster size");
    is_int(VALUE(CLUSTER_SCHEDULING_POLICY_PREFERENCE).clusterSchedulingPolicyPreference,
           CU_CLUSTER_SCHEDULING_POLICY_SPREAD, "its cluster policy");
    is_int(VALUE(PRIORITY).priority, -1, "its priority");
    is_int(VALUE(MEM_SYNC_DOMAIN).memSyncDomain, CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE, "its sync domain");
    is_int(VALUE(MEM_SYNC_DOMAIN_MAP).memSyncDomainMap.remote, 3, "its domain map");
    ok(VALUE(ACCESS_POLICY_WINDOW).accessPolicyWindow.base_ptr == window, "and its access window");
}

static void passes_attributes_on(void) {
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    void *window = zeros(4096);
    const anygpu_attribute attributes[] = {
        {ANYGPU_ATTRIBUTE_SYNC_DOMAIN, {.choice = ANYGPU_DOMAIN_REMOTE}},
        {ANYGPU_ATTRIBUTE_SYNC_DOMAIN_MAP, {.domain_map = {0, 3}}},
        {ANYGPU_ATTRIBUTE_ACCESS_WINDOW, {.window = {window, 4096, 1, .hit = ANYGPU_ACCESS_STREAMING}}},
        {ANYGPU_ATTRIBUTE_PRIORITY, {.priority = -1}},
        {ANYGPU_ATTRIBUTE_LINK_CENTRIC, {.flag = 1}},
        {ANYGPU_ATTRIBUTE_SHARED_CARVEOUT, {.percent = 50}},
        {ANYGPU_ATTRIBUTE_COOPERATIVE, {.flag = 1}},
        {ANYGPU_ATTRIBUTE_CLUSTER_SIZE, {.extent = {1, 2, 1}}},
        {ANYGPU_ATTRIBUTE_CLUSTER_POLICY, {.choice = ANYGPU_CLUSTER_SPREAD}}};
    anygpu_launch_config config = {
        .grid = {1, 2, 1}, .block.x = 1, .attributes = attributes, .attribute_count = COUNT(attributes)};
    anygpu_graph graph;
    anygpu_node node;
    must(anygpu_capture_begin(gpu.stream));
    must(anygpu_launch(gpu.stream, ANYGPU_KERNEL(nothing), &config, NULL, 0));
    must(anygpu_capture_end(gpu.stream, &graph));
    has_attributes(graph, window, "captured");
    must(anygpu_graph_create(gpu.device, &graph));
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(nothing), &config, NULL, 0, &node));
    has_attributes(graph, window, "built");

    anygpu_stream stream;
    CUlaunchAttributeValue value;
    must(anygpu_stream_create(
        gpu.device, &(anygpu_stream_options){.attributes = attributes, .attribute_count = 5}, &stream));
    must_natively(BARE_ENTRY(StreamGetAttribute, 11000)(native_stream(stream),
                                                        CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, &value));
    ok(value.accessPolicyWindow.base_ptr == window, "a stream has its default attributes");
}

int main(void) {
    choose_real_gpu();
    must_natively(cudaSetDevice(0));
    RUN_EACH(joins_a_native_capture, leaves_a_native_capture_alone, captures_native_work, lends_a_graph,
             passes_attributes_on);
    return tap_done();
}
