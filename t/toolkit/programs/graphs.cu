// Graphs that are built node by node, and their executables.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <unistd.h>

#define SHOW(what, call) printf("%s: %s\n", what, cudaGetErrorName(call))
#define MUST(call) must(call, __LINE__)

static void must(cudaError_t error, int line) {
    if (error != cudaSuccess) printf("line %d: %s\n", line, cudaGetErrorName(error));
}

__device__ int table[4];

__global__ void add(int *x, int n) {
    x[threadIdx.x] += n;
}

__global__ void multiply(int *x, int n) {
    x[threadIdx.x] *= n;
}

static cudaStream_t stream;
static int *x;

static cudaGraph_t new_graph() {
    cudaGraph_t graph;
    MUST(cudaGraphCreate(&graph, 0));
    return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
    cudaGraphExec_t executable = nullptr;
    MUST(cudaGraphInstantiateWithFlags(&executable, graph, flags));
    return executable;
}

struct Kernel : cudaKernelNodeParams {
    int *data, number;
    void *arguments[2] = {&data, &number};
    Kernel(void (*function)(int *, int), int *pointer, int n)
        : cudaKernelNodeParams(), data(pointer), number(n) {
        func = (void *)function;
        gridDim = dim3(1);
        blockDim = dim3(4);
        kernelParams = arguments;
    }
};

static cudaGraphNode_t kernel(cudaGraph_t graph, cudaGraphNode_t after, void (*function)(int *, int),
                              int *data, int n) {
    cudaGraphNode_t node = nullptr;
    Kernel params(function, data, n);
    MUST(cudaGraphAddKernelNode(&node, graph, after ? &after : nullptr, after != nullptr, &params));
    return node;
}

static cudaGraphNode_t fill(cudaGraph_t graph, cudaGraphNode_t after, int *data, unsigned value) {
    cudaGraphNode_t node = nullptr;
    cudaMemsetParams params = {data, 0, value, 4, 4, 1};
    MUST(cudaGraphAddMemsetNode(&node, graph, after ? &after : nullptr, after != nullptr, &params));
    return node;
}

static void run(const char *what, cudaGraphExec_t executable, const int *result = x) {
    int value = -1;
    MUST(cudaGraphLaunch(executable, stream));
    MUST(cudaStreamSynchronize(stream));
    MUST(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
    printf("%s: %d\n", what, value);
}

static void shape() {
    cudaGraph_t graph = new_graph(), other = new_graph(), clone;
    cudaGraphNode_t a, b, c, foreign, found, list[4], to[4];
    cudaGraphExec_t executable;
    SHOW("create with flags", cudaGraphCreate(&clone, 1));
    MUST(cudaGraphAddEmptyNode(&a, graph, nullptr, 0));
    MUST(cudaGraphAddEmptyNode(&b, graph, &a, 1));
    MUST(cudaGraphAddEmptyNode(&c, graph, &b, 1));
    MUST(cudaGraphAddEmptyNode(&foreign, other, nullptr, 0));
    cudaGraphNode_t twice[] = {a, a};
    SHOW("a dependency twice", cudaGraphAddEmptyNode(&found, graph, twice, 2));
    SHOW("a dependency of another graph", cudaGraphAddEmptyNode(&found, graph, &foreign, 1));
    SHOW("an edge again", cudaGraphAddDependencies(graph, &a, &b, nullptr, 1));
    SHOW("an edge to itself", cudaGraphAddDependencies(graph, &a, &a, nullptr, 1));
    SHOW("remove a missing edge", cudaGraphRemoveDependencies(graph, &a, &c, nullptr, 1));
    SHOW("close a cycle", cudaGraphAddDependencies(graph, &c, &a, nullptr, 1));
    cudaGraphInstantiateParams params = {};
    SHOW("instantiate a cycle", cudaGraphInstantiateWithParams(&executable, graph, &params));
    printf("  result: %d\n", params.result_out);
    SHOW("open the cycle", cudaGraphRemoveDependencies(graph, &c, &a, nullptr, 1));
    size_t count = 4;
    memset(list, 1, sizeof list);
    MUST(cudaGraphGetNodes(graph, list, &count));
    printf("nodes: %zu, oldest first %d, the rest cleared %d\n", count, list[0] == a && list[2] == c,
           !list[3]);
    count = 1;
    MUST(cudaGraphGetNodes(graph, list, &count));
    printf("nodes with room for one: %zu\n", count);
    count = 4;
    MUST(cudaGraphGetRootNodes(graph, list, &count));
    printf("roots: %zu %d\n", count, list[0] == a);
    count = 4;
    MUST(cudaGraphGetEdges(graph, list, to, nullptr, &count));
    printf("edges: %zu %d\n", count, list[0] == a && to[0] == b && list[1] == b && to[1] == c);
    MUST(cudaGraphClone(&clone, graph));
    MUST(cudaGraphNodeFindInClone(&found, b, clone));
    SHOW("find a foreign node in the clone", cudaGraphNodeFindInClone(list, foreign, clone));
    MUST(cudaGraphDestroyNode(b));
    MUST(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
    printf("edges without the middle node: %zu\n", count);
    MUST(cudaGraphNodeGetDependencies(found, nullptr, nullptr, &count));
    printf("dependencies in the clone: %zu\n", count);
    MUST(cudaGraphNodeGetDependentNodes(found, nullptr, nullptr, &count));
    printf("dependents in the clone: %zu\n", count);
    SHOW("draw", cudaGraphDebugDotPrint(graph, "/dev/null", cudaGraphDebugDotFlagsVerbose));
    SHOW("draw nowhere", cudaGraphDebugDotPrint(graph, "/dev/null/graph.dot", 0));
    SHOW("upload flag without a stream",
         cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagUpload));
    SHOW("instantiate as in CUDA 11", cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    SHOW("upload", cudaGraphUpload(executable, stream));
    MUST(cudaGraphDestroy(graph));
    SHOW("launch without the graph", cudaGraphLaunch(executable, stream));
    MUST(cudaGraphExecDestroy(executable));
    SHOW("destroy no graph", cudaGraphDestroy(nullptr));
    SHOW("launch no executable", cudaGraphLaunch(nullptr, stream));
}

static void changes() {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t first = fill(graph, nullptr, x, 3), second = kernel(graph, first, add, x, 4), node;
    cudaGraphExec_t executable = instantiate(graph);
    run("fill and add", executable);
    cudaKernelNodeParams read;
    MUST(cudaGraphKernelNodeGetParams(second, &read));
    printf("read back: %d %u %d\n", read.func == (void *)add, read.blockDim.x, *(int *)read.kernelParams[1]);
    SHOW("kernel parameters of a fill", cudaGraphKernelNodeGetParams(first, &read));
    Kernel times(multiply, x, 5);
    MUST(cudaGraphKernelNodeSetParams(second, &times));
    run("the graph has changed", executable);
    MUST(cudaGraphExecKernelNodeSetParams(executable, second, &times));
    run("the executable has changed", executable);
    cudaMemsetParams two = {x, 0, 2, 4, 4, 1};
    MUST(cudaGraphExecMemsetNodeSetParams(executable, first, &two));
    run("another value to fill", executable);
    unsigned is_enabled = 9;
    MUST(cudaGraphNodeSetEnabled(executable, second, 0));
    run("kernel disabled", executable);
    cudaGraphExecUpdateResultInfo info;
    SHOW("update", cudaGraphExecUpdate(executable, graph, &info));
    MUST(cudaGraphNodeGetEnabled(executable, second, &is_enabled));
    printf("enabled after the update: %u\n", is_enabled);
    MUST(cudaGraphNodeSetEnabled(executable, second, 1));
    run("updated", executable);

    cudaGraph_t other = new_graph();
    cudaGraphNode_t odd = kernel(other, nullptr, add, x, 1);
    kernel(other, odd, add, x, 1);
    SHOW("update with another type", cudaGraphExecUpdate(executable, other, &info));
    printf("  result: %d, node named %d\n", info.result, info.errorNode == odd);
    SHOW("set a foreign node", cudaGraphExecKernelNodeSetParams(executable, odd, &times));
    kernel(other, odd, add, x, 1);
    SHOW("update with more nodes", cudaGraphExecUpdate(executable, other, &info));
    printf("  result: %d\n", info.result);
    two.elementSize = 2;
    SHOW("another size of element", cudaGraphExecMemsetNodeSetParams(executable, first, &two));
    two.elementSize = 3;
    SHOW("elements of 3 bytes", cudaGraphAddMemsetNode(&node, other, nullptr, 0, &two));
    SHOW("a copy of nothing",
         cudaGraphAddMemcpyNode1D(&node, other, nullptr, 0, x, x + 4, 0, cudaMemcpyDefault));
    times.blockDim.x = 2048;
    SHOW("too large a block", cudaGraphAddKernelNode(&node, other, nullptr, 0, &times));

    cudaKernelNodeAttrValue value = {};
    value.cooperative = 1;
    MUST(cudaGraphKernelNodeSetAttribute(second, cudaKernelNodeAttributeCooperative, &value));
    times.blockDim.x = 4;
    MUST(cudaGraphKernelNodeSetParams(second, &times));
    value.cooperative = 9;
    MUST(cudaGraphKernelNodeGetAttribute(second, cudaKernelNodeAttributeCooperative, &value));
    printf("cooperative after new parameters: %d\n", value.cooperative);
    SHOW("update to cooperative", cudaGraphExecUpdate(executable, graph, &info));
    printf("  result: %d\n", info.result);
    MUST(cudaGraphKernelNodeCopyAttributes(odd, second));
    MUST(cudaGraphKernelNodeGetAttribute(odd, cudaKernelNodeAttributeCooperative, &value));
    printf("attributes copy to the first node: %d\n", value.cooperative);
    SHOW("a stream's attribute",
         cudaGraphKernelNodeGetAttribute(odd, cudaLaunchAttributeSynchronizationPolicy, &value));
}

static void children() {
    cudaGraph_t graph = new_graph(), child = new_graph(), inner;
    kernel(child, kernel(child, nullptr, add, x, 1), multiply, x, 2);
    cudaGraphNode_t first = fill(graph, nullptr, x, 1), node, again;
    MUST(cudaGraphAddChildGraphNode(&node, graph, &first, 1, child));
    MUST(cudaGraphAddChildGraphNode(&again, graph, &node, 1, child));
    kernel(child, nullptr, add, x + 4, 1);
    cudaGraphExec_t executable = instantiate(graph);
    run("a child twice", executable);
    SHOW("a child of another shape", cudaGraphExecChildGraphNodeSetParams(executable, node, child));
    SHOW("disable a child", cudaGraphNodeSetEnabled(executable, node, 0));
    cudaGraph_t other = new_graph();
    kernel(other, kernel(other, nullptr, add, x, 9), multiply, x, 3);
    MUST(cudaGraphExecChildGraphNodeSetParams(executable, node, other));
    run("another child", executable);
    MUST(cudaGraphChildGraphNodeGetGraph(again, &inner));
    size_t count;
    MUST(cudaGraphGetNodes(inner, nullptr, &count));
    printf("nodes in the copy of the child: %zu\n", count);
}

static void double_it(void *data) {
    usleep(50000); // A GPU may start this while the launch still reads the pageable source of a later copy.
    *(int *)data *= 2;
}

// A small pageable source is read as the graph is launched, before the host node has changed it.
static void copies_and_events() {
    static int host[4] = {5, 6, 7, 8}, rows[2][2];
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node, call, last;
    cudaEvent_t event;
    cudaHostNodeParams function = {double_it, host};
    MUST(cudaEventCreate(&event));
    MUST(cudaGraphAddHostNode(&call, graph, nullptr, 0, &function));
    MUST(cudaGraphAddMemcpyNodeToSymbol(&node, graph, &call, 1, table, host, sizeof host, 0,
                                        cudaMemcpyHostToDevice));
    MUST(cudaGraphAddMemcpyNodeFromSymbol(&last, graph, &node, 1, x, table, sizeof host, 0,
                                          cudaMemcpyDeviceToDevice));
    cudaMemcpy3DParms column = {};
    column.srcPtr = {x, 8, 8, 2};
    column.dstPtr = {rows, 8, 8, 2};
    column.dstPos.x = 4;
    column.extent = {4, 2, 1};
    column.kind = cudaMemcpyDeviceToHost;
    MUST(cudaGraphAddMemcpyNode(&node, graph, &last, 1, &column));
    MUST(cudaGraphAddEventRecordNode(&last, graph, &node, 1, event));
    cudaGraphExec_t executable = instantiate(graph);
    for (int i = 0; i < 2; i++) {
        MUST(cudaGraphLaunch(executable, stream));
        MUST(cudaEventSynchronize(event));
        printf("rows: %d %d %d %d\n", rows[0][0], rows[0][1], rows[1][0], rows[1][1]);
    }
    function.userData = host + 2;
    MUST(cudaGraphExecHostNodeSetParams(executable, call, &function));
    run("another host function", executable, x + 2);

    cudaGraph_t waiter = new_graph();
    MUST(cudaGraphAddEventWaitNode(&node, waiter, nullptr, 0, event));
    kernel(waiter, node, add, x, 1);
    cudaGraphExec_t second = instantiate(waiter);
    MUST(cudaGraphLaunch(executable, cudaStreamPerThread));
    run("after an event of another graph", second);
    MUST(cudaDeviceSynchronize());
}

static void memory() {
    cudaGraph_t graph = new_graph(), freeing = new_graph(), clone;
    cudaGraphNode_t allocation, node;
    cudaMemAllocNodeParams params = {};
    params.poolProps.allocType = cudaMemAllocationTypePinned;
    params.poolProps.location.type = cudaMemLocationTypeDevice;
    params.bytesize = 16;
    MUST(cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &params));
    int *data = (int *)params.dptr;
    cudaGraphNode_t filled = fill(graph, allocation, data, 6);
    SHOW("clone with memory", cudaGraphClone(&clone, graph));
    SHOW("nest with memory", cudaGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, graph));
    SHOW("free plain memory", cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, x));
    MUST(cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, data));
    SHOW("free twice", cudaGraphAddMemFreeNode(&node, freeing, nullptr, 0, data));
    cudaGraphExec_t executable = instantiate(graph), second, frees = instantiate(freeing);
    SHOW("a second executable", cudaGraphInstantiate(&second, graph));
    run("allocated", executable, data);
    SHOW("allocate again", cudaGraphLaunch(executable, stream));
    SHOW("free in a stream", cudaFreeAsync(data, stream));
    run("allocated", executable, data);
    SHOW("free in a graph", cudaGraphLaunch(frees, stream));
    run("allocated", executable, data);
    SHOW("free at once", cudaFree(data));
    MUST(cudaGraphExecDestroy(executable));
    executable = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    run("freed on launch", executable, data);
    run("freed on launch", executable, data);
    MUST(cudaFree(data));
    SHOW("destroy a node beside memory", cudaGraphDestroyNode(filled));
}

static int destroyed;

static void note_destroyed(void *) {
    __atomic_add_fetch(&destroyed, 1, __ATOMIC_SEQ_CST);
}

static void user_objects() {
    cudaUserObject_t object;
    cudaGraph_t graph = new_graph();
    fill(graph, nullptr, x, 1);
    SHOW("an object without the flag", cudaUserObjectCreate(&object, nullptr, note_destroyed, 1, 0));
    MUST(cudaUserObjectCreate(&object, &destroyed, note_destroyed, 1, cudaUserObjectNoDestructorSync));
    MUST(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t executable = instantiate(graph);
    MUST(cudaGraphDestroy(graph));
    run("with an object", executable);
    printf("destroyed while an executable holds it: %d\n", __atomic_load_n(&destroyed, __ATOMIC_SEQ_CST));
    MUST(cudaGraphExecDestroy(executable));
    MUST(cudaDeviceSynchronize());
    for (int i = 0; i < 5000 && !__atomic_load_n(&destroyed, __ATOMIC_SEQ_CST); i++)
        usleep(1000);
    printf("destroyed after that: %d\n", __atomic_load_n(&destroyed, __ATOMIC_SEQ_CST));
}

static cudaMemcpy3DParms rows_at(char *to, size_t height, size_t depth) {
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(x, 4, 4, 2);
    copy.dstPtr = make_cudaPitchedPtr(to, 8, 8, 2);
    copy.extent = make_cudaExtent(3, height, depth);
    copy.kind = cudaMemcpyDeviceToDevice;
    return copy;
}

enum made_by { A_NODE, CAPTURED_3D, CAPTURED_2D };

static cudaGraph_t graph_of_copy(made_by way, cudaMemcpy3DParms copy) {
    cudaGraph_t graph;
    cudaGraphNode_t node;
    if (way == A_NODE) {
        MUST(cudaGraphAddMemcpyNode(&node, graph = new_graph(), nullptr, 0, &copy));
        return graph;
    }
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    MUST(way == CAPTURED_3D ? cudaMemcpy3DAsync(&copy, stream)
                            : cudaMemcpy2DAsync(copy.dstPtr.ptr, copy.dstPtr.pitch, x, copy.srcPtr.pitch,
                                                copy.extent.width, copy.extent.height, copy.kind, stream));
    MUST(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void update_rows(const char *what, made_by way, char *to, size_t height, size_t depth) {
    cudaMemcpy3DParms same = rows_at(to, height, depth), moved = rows_at(to + 64, height, depth),
                      row = rows_at(to, 1, 1);
    cudaGraph_t graph = graph_of_copy(way, same);
    cudaGraphExec_t executable = instantiate(graph);
    cudaGraphExecUpdateResultInfo info;
    cudaGraphNode_t node;
    size_t count = 1;
    MUST(cudaGraphGetNodes(graph, &node, &count));
    puts(what);
    SHOW("  update to the same", cudaGraphExecUpdate(executable, graph_of_copy(way, same), &info));
    SHOW("  set the same", cudaGraphExecMemcpyNodeSetParams(executable, node, &same));
    SHOW("  update to another target", cudaGraphExecUpdate(executable, graph_of_copy(way, moved), &info));
    printf("  result: %d\n", info.result);
    SHOW("  set another target", cudaGraphExecMemcpyNodeSetParams(executable, node, &moved));
    SHOW("  set one row", cudaGraphExecMemcpyNodeSetParams(executable, node, &row));
}

static void updates_of_rows() {
    char *to;
    MUST(cudaMalloc(&to, 128));
    update_rows("a node of one row", A_NODE, to, 1, 1);
    update_rows("a node of two rows", A_NODE, to, 2, 1);
    update_rows("a node of two slices", A_NODE, to, 2, 2);
    update_rows("a 3D copy of two rows", CAPTURED_3D, to, 2, 1);
    update_rows("a 3D copy of two slices", CAPTURED_3D, to, 2, 2);
    update_rows("a 2D copy of one row", CAPTURED_2D, to, 1, 1);
    update_rows("a 2D copy of two rows", CAPTURED_2D, to, 2, 1);
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    MUST(cudaStreamCreate(&stream));
    MUST(cudaMalloc(&x, 8 * sizeof *x));
    shape();
    changes();
    children();
    copies_and_events();
    user_objects();
    memory();
    updates_of_rows();
}
