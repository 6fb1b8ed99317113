/* A graph as Graphviz DOT. */
#include "src/graph.h"

#include <errno.h>
#include <stdio.h>

/* The length of the well-formed UTF-8 sequence of several bytes at `text`, or 0. */
static size_t sequence_length(const unsigned char *text) {
    if (*text < 0xc2 || *text > 0xf4) return 0;
    size_t length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80) return 0;
    return length;
}

/* In a quoted label Graphviz reads backslash escapes and HTML entities, and expects UTF-8. */
static void write_text(FILE *file, const char *label) {
    for (const unsigned char *text = (const unsigned char *)label; *text; text++) {
        size_t length = sequence_length(text);
        if (length)
            text += fwrite(text, length, 1, file) ? length - 1 : 0;
        else if (*text == '"' || *text == '\\')
            fprintf(file, "\\%c", *text);
        else if (*text == '\n')
            fputs("\\n", file);
        else if (*text == '&')
            fputs("&amp;", file);
        else
            fputc(*text < ' ' ? ' ' : *text > '~' ? '?' : *text, file);
    }
}

static void write_graph(FILE *file, struct graph *graph) {
    LOCK(&graph->lock);
    fputs("digraph anygpu {\n  node [shape=box];\n", file);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node_record *node = &graph->nodes.items[i];
        fprintf(file, "  n%zu [label=\"", i);
        if (node->label) {
            write_text(file, node->label);
            fputs("\\n", file);
        }
        fputs(anygpu__node_kind_name(node->values.kind), file);
        if (node->name) {
            fputc(' ', file);
            write_text(file, node->name);
        }
        fputs("\"];\n", file);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct vertex *vertex = &graph->dag.vertices.items[i];
        for (size_t j = 0; j < vertex->neighbours[BEFORE].count; j++)
            fprintf(file, "  n%u -> n%zu;\n", vertex->neighbours[BEFORE].items[j], i);
    }
    fputs("}\n", file);
}

anygpu_status anygpu_graph_write_dot(anygpu_graph graph, const char *path) {
    ENTER();
    USE(graph, it, graph);
    REQUIRE(path);
    FILE *file = fopen(path, "we");
    if (!file) return anygpu__fail_system(errno, path);
    write_graph(file, it);
    bool failed = ferror(file);
    return fclose(file) != 0 || failed ? anygpu__fail_system(errno, path) : ANYGPU_OK;
}
