/* Steps on streams, events and captures. */
#include "t/likeness/machine.h"

#include <string.h>

/* ---- Streams ---- */

int some_stream(struct machine *m) {
    int slot = in_capture(m) && ONE_IN(2) ? m->s.origin : PICK(STREAMS), priority;
    if (m->s.streams[slot].bits) return slot;
    char text[LAUNCH_TEXT] = "";
    anygpu_attribute attribute;
    anygpu_stream_options options = {.priority = ANY(int, 0, 0, -1, -100, 5), .attributes = &attribute};
    if (ONE_IN(5)) {
        attribute = draw_attribute(&m->random, &(struct launch_objects){.memory = m->keepers[0]}, text);
        options.attribute_count = 1;
    }
    if (!called(m, anygpu_stream_create(m->device, &options, &m->s.streams[slot]),
                "stream_create s%d priority=%d%s", slot, options.priority, text))
        return -1;
    if (anygpu_stream_get_priority(m->s.streams[slot], &priority) == ANYGPU_OK)
        answered(m, "priority=%d", priority);
    return slot;
}

static void step_destroy_stream(struct machine *m) {
    int slot = some_stream(m);
    if (slot < 0 || m->s.capturing[slot] || !order_streams(m, slot, HELPER)) return;
    struct timeline *real = &m->s.real;
    for (int i = 0; i < RESOURCES; i++)
        if (real->last[i].stream == slot && real->last[i].tick) note_use(m, HELPER, 1U << i);
    called(m, anygpu_stream_destroy(m->s.streams[slot]), "stream_destroy s%d", slot);
    if (ONE_IN(8)) called(m, anygpu_stream_query(m->s.streams[slot]), "stream_query s%d, destroyed", slot);
    m->s.streams[slot].bits = 0;
    /* The slot's next stream knows nothing of the others. It goes on from this one's ticks, which no
     * resource refers to any more. */
    unsigned own = real->streams[slot].ticks[slot];
    real->streams[slot] = (struct clock){0};
    real->streams[slot].ticks[slot] = own;
}

static void step_sync(struct machine *m) {
    int slot = some_stream(m);
    if (slot < 0) return;
    if (ONE_IN(3))
        called(m, ready_or_not(anygpu_stream_query(m->s.streams[slot])), "stream_query s%d", slot);
    else if (ONE_IN(4) ? sync_device(m) : sync_stream(m, slot))
        called(m, anygpu_stream_query(m->s.streams[slot]), "stream_query s%d, synced", slot);
}

/* ---- Events ---- */

int some_event(struct machine *m) {
    int slot = ANY(int, 0, 0, 1, 2);
    if (m->s.events[slot].handle.bits) return slot;
    unsigned flags = ONE_IN(40) ? 4 : ANY(unsigned, 0, 0, 0, 1, 1, 2, 3);
    m->s.events[slot] = (struct event){0};
    return called(m, anygpu_event_create(m->device, flags, &m->s.events[slot].handle),
                  "event_create e%d flags=%u", slot, flags)
               ? slot
               : -1;
}

static unsigned capture_of(const struct machine *m, int stream) {
    return m->s.capturing[stream] ? m->s.captures : 0;
}

static void record(struct machine *m, int slot) {
    int stream = some_stream(m);
    if (stream < 0 || slot < 0) return;
    struct event *event = &m->s.events[slot];
    if (!called(m, anygpu_event_record(event->handle, m->s.streams[stream]), "record e%d s%d", slot, stream))
        return;
    event->clock = timeline_of(m, stream)->streams[stream];
    event->capture = capture_of(m, stream);
}

static void step_record(struct machine *m) {
    record(m, some_event(m));
}

static void step_wait(struct machine *m) {
    int stream = some_stream(m), slot = some_event(m);
    if (stream < 0 || slot < 0) return;
    const struct event *event = &m->s.events[slot];
    if (!called(m, anygpu_stream_wait(m->s.streams[stream], event->handle), "wait s%d e%d", stream, slot))
        return;
    follow_captures(m);
    if (event->capture == capture_of(m, stream))
        join_clock(&timeline_of(m, stream)->streams[stream], &event->clock);
}

static void step_ask_event(struct machine *m) {
    int slot = some_event(m);
    if (slot < 0) return;
    const struct event *event = &m->s.events[slot];
    if (ONE_IN(2)) {
        called(m, ready_or_not(anygpu_event_query(event->handle)), "event_query e%d", slot);
    } else if (called(m, anygpu_event_sync(event->handle), "event_sync e%d", slot)) {
        if (!event->capture) join_clock(&m->s.real.host, &event->clock);
        called(m, anygpu_event_query(event->handle), "event_query e%d, synced", slot);
    }
}

static void step_elapsed(struct machine *m) {
    int start = some_event(m), end = some_event(m);
    float milliseconds;
    if (!ONE_IN(4)) record(m, start);
    if (!ONE_IN(4)) record(m, end);
    follow_captures(m);
    if (start >= 0 && end >= 0 && (in_capture(m) || sync_device(m)))
        called(m,
               ready_or_not(
                   anygpu_event_elapsed(m->s.events[start].handle, m->s.events[end].handle, &milliseconds)),
               "elapsed e%d e%d", start, end);
}

static void step_destroy_event(struct machine *m) {
    int slot = some_event(m);
    if (slot < 0) return;
    called(m, anygpu_event_destroy(m->s.events[slot].handle), "event_destroy e%d", slot);
    m->s.events[slot].handle.bits = 0;
}

const struct action stream_actions[] = {{step_destroy_stream, 1, false}, {step_sync, 2, true},
                                        {step_record, 5, false},         {step_wait, 4, false},
                                        {step_ask_event, 2, true},       {step_elapsed, 1, true},
                                        {step_destroy_event, 1, false},  {0}};

/* ---- Captures ---- */

static void begin_capture(struct machine *m) {
    int stream = some_stream(m);
    /* Nothing can be allocated once it has begun. */
    some_buffer(m);
    some_buffer(m);
    if (stream < 0 || (in_capture(m) && !m->s.capturing[stream]) ||
        !called(m, anygpu_capture_begin(m->s.streams[stream]), "capture_begin s%d", stream))
        return;
    m->s.origin = stream;
    m->s.captures++;
    memset(&m->s.captured, 0, sizeof(m->s.captured));
    memset(&m->s.in_capture, 0, sizeof(m->s.in_capture));
}

void end_capture(struct machine *m, int stream) {
    anygpu_graph graph;
    int slot = m->s.captures % GRAPHS;
    bool ended =
        called(m, anygpu_capture_end(m->s.streams[stream], &graph), "capture_end s%d g%d", stream, slot);
    follow_captures(m);
    if (!ended) return;
    destroy_graph(m, slot);
    m->s.graphs[slot] = graph;
    list_nodes(m, slot, &m->s.in_capture);
}

static void step_fork(struct machine *m) {
    int stream = some_stream(m);
    if (stream >= 0 && in_capture(m)) order_streams(m, m->s.origin, stream);
}

/* A few pieces of work come with the beginning, or most captures would be empty. */
static void begin_with_work(struct machine *m) {
    begin_capture(m);
    follow_captures(m);
    for (int left = PICK(6); left > 0 && in_capture(m); left--) {
        if (ONE_IN(3)) step_fork(m);
        queue_some_work(m);
        follow_captures(m);
    }
}

static void step_begin_or_end(struct machine *m) {
    if (!in_capture(m)) {
        begin_with_work(m);
        return;
    }
    if (ONE_IN(2)) return;
    for (int i = 0; i < STREAMS; i++)
        if (i != m->s.origin && m->s.capturing[i] == ANYGPU_CAPTURE_ACTIVE && !ONE_IN(6))
            order_streams(m, i, m->s.origin);
    end_capture(m, m->s.origin);
    if (m->s.graphs[m->s.captures % GRAPHS].bits) run_graph(m, m->s.captures % GRAPHS);
}

static void step_begin_or_end_anywhere(struct machine *m) {
    int stream = some_stream(m);
    if (ONE_IN(2))
        begin_capture(m);
    else if (stream >= 0)
        end_capture(m, stream);
}

const struct action capture_actions[] = {
    {step_begin_or_end, 8, false}, {step_fork, 5, false}, {step_begin_or_end_anywhere, 1, false}, {0}};
