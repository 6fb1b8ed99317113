/* Keeps a program from racing. Its own events and syncs count, and an edge is added only where they fall
 * short. Every use counts as a write. Captured work has a timeline of its own. */
#include "t/likeness/machine.h"

bool in_capture(const struct machine *m) {
    return m->s.capturing[m->s.origin] != ANYGPU_CAPTURE_NONE;
}

void follow_captures(struct machine *m) {
    static const char *const names[] = {"none", "active", "invalidated"};
    for (int i = 0; i < STREAMS; i++) {
        anygpu_capture_state state = ANYGPU_CAPTURE_NONE;
        anygpu_status status =
            m->s.streams[i].bits ? anygpu_capture_query(m->s.streams[i], &state) : ANYGPU_OK;
        if (status == ANYGPU_OK && state == m->s.capturing[i]) continue;
        /* As part of the answer of the call that changed it. */
        answered(m, " [s%d: %s]", i, status == ANYGPU_OK ? names[state] : anygpu_status_name(status));
        m->s.capturing[i] = state;
    }
}

void join_clock(struct clock *into, const struct clock *from) {
    for (size_t i = 0; i < COUNT(into->ticks); i++)
        if (into->ticks[i] < from->ticks[i]) into->ticks[i] = from->ticks[i];
}

struct timeline *timeline_of(struct machine *m, int stream) {
    return m->s.capturing[stream] == ANYGPU_CAPTURE_NONE ? &m->s.real : &m->s.captured;
}

bool order_streams(struct machine *m, int earlier, int later) {
    anygpu_event event;
    anygpu_status status = anygpu_event_create(m->device, 0, &event);
    if (status == ANYGPU_OK) status = anygpu_event_record(event, m->s.streams[earlier]);
    if (status == ANYGPU_OK) status = anygpu_stream_wait(m->s.streams[later], event);
    bool ordered = called(m, status, "order s%d before s%d", earlier, later);
    anygpu_event_destroy(event);
    struct timeline *timeline = timeline_of(m, earlier);
    if (ordered) join_clock(&timeline->streams[later], &timeline->streams[earlier]);
    follow_captures(m);
    return ordered;
}

bool prepare_use(struct machine *m, int stream, unsigned uses) {
    follow_captures(m);
    if (m->s.capturing[stream] == ANYGPU_CAPTURE_INVALIDATED) return true;
    struct timeline *timeline = timeline_of(m, stream);
    join_clock(&timeline->streams[stream], &timeline->host);
    for (int i = 0; i < RESOURCES; i++) {
        struct use last = timeline->last[i];
        if (!(uses >> i & 1) || timeline->streams[stream].ticks[last.stream] >= last.tick) continue;
        if (timeline_of(m, last.stream) != timeline || !order_streams(m, last.stream, stream)) return false;
    }
    return true;
}

void note_use(struct machine *m, int stream, unsigned uses) {
    struct timeline *timeline = timeline_of(m, stream);
    unsigned tick = ++timeline->streams[stream].ticks[stream];
    for (int i = 0; i < RESOURCES; i++)
        if (uses >> i & 1) timeline->last[i] = (struct use){stream, tick};
    if (timeline == &m->s.captured) m->s.in_capture.uses |= uses;
}

bool sync_stream(struct machine *m, int stream) {
    if (!called(m, anygpu_stream_sync(m->s.streams[stream]), "stream_sync s%d", stream)) return false;
    join_clock(&m->s.real.host, &m->s.real.streams[stream]);
    return true;
}

bool sync_device(struct machine *m) {
    if (!called(m, anygpu_device_sync(m->device), "device_sync")) return false;
    for (int i = 0; i <= STREAMS; i++)
        join_clock(&m->s.real.host, &m->s.real.streams[i]);
    return true;
}
