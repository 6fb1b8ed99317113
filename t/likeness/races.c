/* The checker reports a generated program of streams exactly when a reference model says that it races.
 * Each program is made race-free, and then run whole and with one of its edges left out. */
#include "t/conformance/harness.h"
#include "t/likeness/random.h"

#include <anygpu/mock.h>
#include <string.h>

ANYGPU_IMPORT(mix_word);

/* Cells are neighbouring words of one allocation. A set of operations is a word of bits. */
enum { PROGRAMS = 300, STREAMS = 4, CELLS = 4, MAX_OPERATIONS = 64, NONE = -1 };

enum kind { KERNEL, FILL, COPY_IN, COPY_OUT, RECORD, WAIT, STREAM_SYNC, EVENT_SYNC };

struct operation {
    enum kind kind;
    int stream, reads, writes;
    int record; /* the operation whose event a WAIT or EVENT_SYNC is for */
    bool left_out;
};

struct program {
    struct operation operations[MAX_OPERATIONS];
    int count;
};

/* ---- The model ---- */

static bool conflict(const struct operation *a, const struct operation *b) {
    return (a->writes != NONE && (a->writes == b->writes || a->writes == b->reads)) ||
           (b->writes != NONE && b->writes == a->reads);
}

/* The later operation of the first pair that races, or NONE. *earlier is then the other. */
static int first_race(const struct program *program, int *earlier) {
    uint64_t up_to[MAX_OPERATIONS], streams[STREAMS] = {0}, host = 0;
    for (int i = 0; i < program->count; i++) {
        const struct operation *op = &program->operations[i];
        if (op->left_out) continue;
        if (op->kind == STREAM_SYNC || op->kind == EVENT_SYNC) {
            host |= op->kind == STREAM_SYNC ? streams[op->stream] : up_to[op->record];
            continue;
        }
        streams[op->stream] |= host | (op->kind == WAIT ? up_to[op->record] : 0) | (uint64_t)1 << i;
        up_to[i] = streams[op->stream];
        for (*earlier = 0; *earlier < i; ++*earlier)
            if (!(up_to[i] >> *earlier & 1) && conflict(&program->operations[*earlier], op)) return i;
    }
    return NONE;
}

/* ---- The generator ---- */

static int append(struct program *program, enum kind kind, int stream, int record) {
    program->operations[program->count] = (struct operation){kind, stream, NONE, NONE, record, false};
    return program->count++;
}

static void add_edge(uint64_t *random, struct program *program, int from, int to) {
    int way = below(random, 6);
    if (way == 0)
        append(program, STREAM_SYNC, from, NONE);
    else
        append(program, way == 1 ? EVENT_SYNC : WAIT, to, append(program, RECORD, from, NONE));
}

static void generate(uint64_t random, struct program *program) {
    enum { ROOM_FOR_A_STEP = 2 * STREAMS + 1 };
    program->count = 0;
    while (program->count + ROOM_FOR_A_STEP <= MAX_OPERATIONS && !one_in(&random, 30)) {
        struct operation work = {.kind = below(&random, COPY_OUT + 1), .reads = NONE, .writes = NONE};
        work.stream = below(&random, STREAMS);
        if (work.kind == KERNEL || work.kind == COPY_OUT) work.reads = below(&random, CELLS);
        if (work.kind != COPY_OUT) work.writes = below(&random, CELLS);
        /* Edges that nothing needs yet give chains, and edges that can be left out safely. */
        if (one_in(&random, 4)) add_edge(&random, program, below(&random, STREAMS), work.stream);
        for (int earlier;;) {
            program->operations[program->count++] = work;
            if (first_race(program, &earlier) == NONE) break;
            program->count--;
            add_edge(&random, program, program->operations[earlier].stream, work.stream);
        }
    }
}

static void leave_out_an_edge(uint64_t random, struct program *program) {
    int edges[MAX_OPERATIONS], count = 0;
    for (int i = 0; i < program->count; i++)
        if (program->operations[i].kind >= WAIT) edges[count++] = i;
    if (count > 0) program->operations[edges[below(&random, count)]].left_out = true;
}

/* ---- The mock ---- */

struct memory {
    unsigned cells[CELLS];
    unsigned own[MAX_OPERATIONS]; /* the other side of each copy */
};

static anygpu_event events[MAX_OPERATIONS];
static anygpu_stream streams[STREAMS];

static int keep_quiet(const anygpu_mock_finding *finding, void *unused) {
    (void)finding;
    (void)unused;
    return 0;
}

/* A finding of any other kind stays unclaimed, and fails the close. */
static bool claim_races(void) {
    static const char *const names[] = {"cross-stream-raw", "cross-stream-war", "cross-stream-waw",
                                        "wrong-event"};
    bool found = false;
    for (size_t i = 0; i < COUNT(names);) {
        const anygpu_mock_finding *finding;
        must(anygpu_mock_finding_claim(gpu.runtime, names[i], &finding));
        found |= finding != NULL;
        i += finding == NULL;
    }
    return found;
}

/* No two writes store one value, which would excuse them. */
static unsigned value_of(int operation) {
    return 0x01010101U * (operation + 1);
}

static anygpu_status submit(const struct operation *op, int index, struct memory *memory) {
    anygpu_stream stream = streams[op->stream];
    unsigned *cells = memory->cells, *own = &memory->own[index];
    switch (op->kind) {
    case KERNEL:
        return launch_1d(stream, ANYGPU_KERNEL(mix_word), 1, 1,
                         ANYGPU_ARGS(cells + op->writes, cells + op->reads, 12345U * value_of(index) + 1));
    case FILL: return anygpu_fill(stream, cells + op->writes, value_of(index), sizeof(unsigned), 1);
    case COPY_IN: return anygpu_copy(stream, cells + op->writes, own, sizeof(unsigned));
    case COPY_OUT: return anygpu_copy(stream, own, cells + op->reads, sizeof(unsigned));
    case RECORD: return anygpu_event_record(events[index], stream);
    case WAIT: return anygpu_stream_wait(stream, events[op->record]);
    case STREAM_SYNC: return anygpu_stream_sync(stream);
    default: return anygpu_event_sync(events[op->record]);
    }
}

static bool is_reported(const struct program *program, struct memory *memory) {
    struct memory start = {0};
    for (int i = 0; i < MAX_OPERATIONS; i++)
        start.own[i] = value_of(i);
    must(anygpu_copy_blocking(gpu.stream, memory, &start, sizeof(start)));
    for (int i = 0; i < program->count; i++)
        if (!program->operations[i].left_out) must(submit(&program->operations[i], i, memory));
    must(anygpu_device_sync(gpu.device));
    return claim_races();
}

static void agrees_with_the_model(void) {
    if (!needs_mock("a GPU reports no races")) return;
    struct memory *memory = new_memory(ANYGPU_MEMORY_DEVICE, sizeof(*memory));
    int racing = 0, wrong = 0, earlier;
    must(anygpu_mock_finding_set_handler(gpu.runtime, keep_quiet, NULL));
    for (int i = 0; i < STREAMS; i++)
        streams[i] = new_stream();
    for (int i = 0; i < MAX_OPERATIONS; i++)
        events[i] = new_event(0);
    for (int seed = 0; seed < PROGRAMS; seed++) {
        struct program program;
        generate(seed, &program);
        for (int cut = 0; cut < 2; cut++) {
            if (cut) leave_out_an_edge(seed, &program);
            bool races = first_race(&program, &earlier) != NONE;
            racing += races;
            if (is_reported(&program, memory) == races) continue;
            wrong++;
            tap_diag("seed %d, %s: %s", seed, cut ? "less an edge" : "whole",
                     races ? "missed" : "a false report");
        }
    }
    ok(racing > PROGRAMS / 5 && racing < PROGRAMS, "of %d programs less an edge, %d race", PROGRAMS, racing);
    is_int(wrong, 0, "those are reported, and no others");
}

/* With the idle start, work may overlap in time, which can hide a race between two writes. */
CONFORMANCE(CASE_WITH(agrees_with_the_model, 0, "idle=off"))
