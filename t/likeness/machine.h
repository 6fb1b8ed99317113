/* What the steps of a program work on. A slot is empty while its handle or pointer is zero. */
#ifndef T_LIKENESS_MACHINE_H
#define T_LIKENESS_MACHINE_H

#include "t/likeness/launch.h"
#include "t/likeness/program.h"
#include "t/likeness/random.h"

#include <stdatomic.h>

enum {
    STREAMS = 3,
    HELPER = STREAMS, /* one more stream, which never captures */
    EVENTS = 3,
    POOLS = 2,
    GRAPHS = 2,
    EXECUTABLES = 2,
    MAX_NODES = 24,
    /* Resources are what work may race on: the buffers, and then the journals that callbacks write. */
    BUFFERS = 4,
    JOURNALS = 2,
    RESOURCES = BUFFERS + JOURNALS,
    NOTES = 16,
    MAX_BUFFER = 20000,
    SMALLEST_BUFFER = 40
};

/* ---- Order, by vector clocks ---- */

struct clock {
    unsigned ticks[STREAMS + 1];
};

struct timeline {
    struct clock streams[STREAMS + 1], host;
    struct use {
        int stream;
        unsigned tick;
    } last[RESOURCES];
};

/* ---- Objects ---- */

enum source { ALLOCATED, REGISTERED, POOLED };

struct buffer {
    char *base;
    size_t size;
    anygpu_memory_kind kind;
    enum source source;
};

struct event {
    anygpu_event handle;
    struct clock clock;
    unsigned capture; /* the number of the capture that `clock` is of, or 0 */
};

struct node {
    anygpu_node handle;
    anygpu_node_kind kind;
    unsigned uses; /* bit N: resource N */
    int target;    /* the one resource of a kernel or host node that we added, else -1 */
};

/* Of a graph or an executable. */
struct contents {
    struct node nodes[MAX_NODES];
    size_t count;
    unsigned uses;
    bool spoiled; /* it uses memory that has been freed */
};

/* A callback's data. */
struct note {
    struct machine *machine;
    int journal;
    uint32_t number;
};

struct machine {
    const char *spec;
    anygpu_runtime runtime;
    anygpu_device device;
    anygpu_device_properties properties;
    void *keepers[3];
    unsigned runs;
    struct note notes[JOURNALS][NOTES];
    atomic_long unreleased;
    struct transcript transcript;
    uint64_t random;
    _Alignas(4096) char host_memory[BUFFERS][MAX_BUFFER + 480]; /* to register: whole pages each */

    /* All zero when a program starts. */
    struct state {
        anygpu_stream streams[STREAMS + 1];
        anygpu_capture_state capturing[STREAMS + 1];
        struct event events[EVENTS];
        struct buffer buffers[BUFFERS];
        char *hinted;  /* managed memory with pages of its own, for reading advice back */
        char *unfreed; /* a capture has refused its free */
        uint32_t journals[JOURNALS];
        anygpu_pool pools[POOLS];
        anygpu_memory_kind pool_kinds[POOLS];
        bool pools_miscount; /* a driver goes on counting pool memory after a plain free */
        anygpu_graph graphs[GRAPHS];
        anygpu_executable executables[EXECUTABLES];
        struct contents in_graph[GRAPHS], in_executable[EXECUTABLES], in_capture;
        struct timeline real, captured;
        unsigned captures; /* begun so far; there is one at a time */
        int origin;
    } s;
};

/* ---- Steps ---- */

struct action {
    void (*run)(struct machine *m);
    int weight;
    bool breaks_capture; /* so it is mostly left out during one */
};

/* Each ends with an action whose `run` is NULL. */
extern const struct action memory_actions[], hint_actions[], pool_actions[], work_actions[], stream_actions[],
    graph_actions[], capture_actions[];

#define PICK(limit) below(&m->random, limit)
#define ONE_IN(odds) one_in(&m->random, odds)
#define ANY(Type, ...) ONE_OF(&m->random, Type, __VA_ARGS__)

/* ---- The transcript (machine.c) ---- */

/* Records a call's status, and says whether it succeeded. */
bool called(struct machine *m, anygpu_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds to the last call what it answered. */
void answered(struct machine *m, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For a query whose answer depends on timing. */
anygpu_status ready_or_not(anygpu_status status);

/* ---- Order (order.c) ---- */

bool in_capture(const struct machine *m);
void follow_captures(struct machine *m);
void join_clock(struct clock *into, const struct clock *from);
struct timeline *timeline_of(struct machine *m, int stream);
bool order_streams(struct machine *m, int earlier, int later);

/* Orders the stream after the last use of each resource in `uses`; false if that cannot be done now. */
bool prepare_use(struct machine *m, int stream, unsigned uses);
void note_use(struct machine *m, int stream, unsigned uses);

bool sync_stream(struct machine *m, int stream);
bool sync_device(struct machine *m);

/* ---- Operands. Each returns a slot, filling it first if need be, or -1. ---- */

int some_stream(struct machine *m);
int some_event(struct machine *m);
int some_buffer(struct machine *m);
anygpu_host_params some_callback(struct machine *m, int journal);

/* Call it when a call has taken a callback, which must then be released. */
void callback_taken(struct machine *m);

/* ---- Shared between kinds of step ---- */

struct range {
    int buffer;
    size_t offset, size;
    char *pointer;
};

struct drawn_copy {
    struct range to, from;
    unsigned uses;
    char text[ANSWER_TEXT / 2];
};

struct drawn_fill {
    struct range to;
    uint32_t value;
    size_t element_size, count;
    char text[ANSWER_TEXT / 2];
};

bool draw_copy(struct machine *m, struct drawn_copy *copy);
bool draw_fill(struct machine *m, struct drawn_fill *fill);

enum { STIRRED_WORDS = SMALLEST_BUFFER / 4 };
#define STIR_ARGS(pointer, salt) ANYGPU_ARGS(pointer, STIRRED_WORDS, salt)

void queue_some_work(struct machine *m);
void initialise_buffer(struct machine *m, int buffer, int stream);
void forget_buffer(struct machine *m, int buffer);
void free_buffer(struct machine *m, int buffer);
void read_buffer(struct machine *m, int buffer, int stream);
void destroy_graph(struct machine *m, int graph);
void destroy_executable(struct machine *m, int executable);
void list_nodes(struct machine *m, int graph, const struct contents *captured);
void run_graph(struct machine *m, int graph);
void end_capture(struct machine *m, int stream);

#endif
