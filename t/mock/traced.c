/* usage: traced PATH
 * Writes a trace with two streams, a graph of two unordered nodes, awkward labels and a finding. */
#include "t/mock/support.h"

int main(int argc, char **argv) {
    anygpu_graph graph;
    anygpu_executable executable;
    anygpu_node node;
    void *leaked;
    int calls = 0;
    if (argc != 2) return 2;
    open_mock("schedule=late,trace=\"%s\"", argv[1]);
    int *words = new_memory(ANYGPU_MEMORY_PINNED, 2 * sizeof(int));
    anygpu_stream second = new_stream(0);
    anygpu_event event = new_event();
    must(anygpu_stream_set_label(second, "\"a\\b\"\n\xc3\xa9 \xed\xa0"));
    must(anygpu_event_set_label(event, "filled"));

    must(anygpu_fill(stream, words, 0, 1, 2 * sizeof(int)));
    must(anygpu_event_record(event, stream));
    must(anygpu_stream_wait(second, event));
    must(anygpu_host_call(second, increment, &calls, NULL));
    must(anygpu_stream_sync(second));

    const anygpu_launch_config config = {.grid = {1}, .block = {1}};
    must(anygpu_graph_create(device, &graph));
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(store), &config, ANYGPU_ARGS(&words[0], 1),
                                 &node));
    must(anygpu_graph_add_kernel(graph, NULL, 0, ANYGPU_KERNEL(await_one), &config,
                                 ANYGPU_ARGS(&words[0], &words[1]), &node));
    must(anygpu_node_set_label(node, "consumer"));
    must(anygpu_graph_instantiate(graph, &executable));
    must(anygpu_executable_launch(stream, executable));

    must(anygpu_alloc(device, ANYGPU_MEMORY_DEVICE, 1, 0, &leaked));
    close_mock(ANYGPU_ERROR_FINDINGS);
    return 0;
}
