/* The front's stated limits and its text functions, which are the same on every backend. */
#include "t/tap.h"

#include <anygpu.h>
#include <string.h>

static void runtimes(void) {
    static anygpu_runtime open[ANYGPU_MAX_RUNTIMES];
    int count = 0;
    while (count < ANYGPU_MAX_RUNTIMES && anygpu_open("mock:checks=off", &open[count]) == ANYGPU_OK)
        count++;
    is_int(count, ANYGPU_MAX_RUNTIMES, "the stated number of runtimes open at once");
    anygpu_runtime extra, closed = open[0];
    is_int(anygpu_open("mock", &extra), ANYGPU_ERROR_OUT_OF_MEMORY, "one more is refused");
    has_str(anygpu_error_detail(), "limit of 256", "naming the limit");
    anygpu_close(closed);
    is_int(anygpu_open("mock", &open[0]), ANYGPU_OK, "a close makes room");
    anygpu_pointer_info info;
    is_int(anygpu_pointer_query(closed, &info, &info), ANYGPU_ERROR_INVALID_HANDLE,
           "and the old handle does not reach the new runtime");
    while (count)
        anygpu_close(open[--count]);
}

/* Nests a graph in a new one until that is refused. */
static int levels_until_refused(anygpu_device device) {
    anygpu_graph inner, outer;
    anygpu_node node;
    anygpu_graph_create(device, &inner);
    for (int level = 0; level < 100; level++, inner = outer) {
        anygpu_graph_create(device, &outer);
        if (anygpu_graph_add_child(outer, NULL, 0, inner, &node) != ANYGPU_OK) return level;
        anygpu_graph_destroy(inner);
    }
    return -1;
}

static void graphs(void) {
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_open("mock", &runtime);
    anygpu_device_get(runtime, 0, &device);
    is_int(levels_until_refused(device), ANYGPU_MAX_GRAPH_DEPTH, "children nest to the stated depth");
    has_str(anygpu_error_detail(), "limit of 32", "and the refusal names it");

    anygpu_graph graph;
    anygpu_node last;
    anygpu_graph_create(device, &graph);
    anygpu_graph_add_empty(graph, NULL, 0, &last);
    anygpu_node first = last;
    is_int(anygpu_graph_add_empty(graph, &last, 1, &last), ANYGPU_OK, "out may be one of after");
    is_int(anygpu_graph_add_edge(graph, last, first), ANYGPU_ERROR_INVALID_VALUE, "and the edge is made");
    is_int(anygpu_graph_add_empty(graph, &first, SIZE_MAX, &last), ANYGPU_ERROR_INVALID_VALUE,
           "an absurd after_count is refused unread");
    is_int(anygpu_close(runtime), ANYGPU_OK, "close destroys the graphs");
}

static void texts(void) {
    is_str(anygpu_status_name(ANYGPU_ERROR_TIMEOUT), "ANYGPU_ERROR_TIMEOUT", "a status has its name");
    is_str(anygpu_status_name((anygpu_status)19), "ANYGPU_UNKNOWN_STATUS", "and so has an unknown one");
    is_int(anygpu_error_set(ANYGPU_ERROR_NOT_FOUND, "100%s"), ANYGPU_ERROR_NOT_FOUND, "a binding can fail");
    is_str(anygpu_error_detail(), "100%s", "with its own words");
    anygpu_error_set(ANYGPU_ERROR_NOT_FOUND, anygpu_error_detail() + 1);
    is_str(anygpu_error_detail(), "00%s", "which may quote the old ones");
    char flood[5000] = "";
    anygpu_error_set(ANYGPU_ERROR_NOT_FOUND, memset(flood, 'x', sizeof flood - 1));
    has_str(anygpu_error_detail(), "x...", "a long detail shows where it was cut");
}

int main(void) {
    runtimes();
    graphs();
    texts();
    return tap_done();
}
