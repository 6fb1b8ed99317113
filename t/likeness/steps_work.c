/* Steps that queue work: launches, copies, fills and callbacks. */
#include "t/likeness/machine.h"

#include <stdio.h>

static void step_launch(struct machine *m) {
    int stream = some_stream(m), buffer = some_buffer(m), event = some_event(m), salt = PICK(100);
    if (stream < 0 || buffer < 0 || event < 0 || !prepare_use(m, stream, 1U << buffer)) return;
    char *memory = m->s.buffers[buffer].base;
    struct drawn_launch launch;
    draw_launch(&m->random, &(struct launch_objects){m->s.events[event].handle, memory}, &launch);
    anygpu_stream handle = m->s.streams[stream];
    if (ONE_IN(40)) {
        called(m, anygpu_launch(handle, launch.kernel, &launch.config, STIR_ARGS(memory, 1.0F)),
               "launch s%d with a float, %s", stream, launch.text);
        return;
    }
    if (!called(m, anygpu_launch(handle, launch.kernel, &launch.config, STIR_ARGS(memory, salt)),
                "launch s%d b%d e%d %s", stream, buffer, event, launch.text))
        return;
    note_use(m, stream, 1U << buffer);
    /* An event that a launch records orders no memory. */
    for (size_t i = 0; i < launch.config.attribute_count; i++)
        if (launch.attributes[i].id == ANYGPU_ATTRIBUTE_PROGRAMMATIC_EVENT ||
            launch.attributes[i].id == ANYGPU_ATTRIBUTE_LAUNCH_COMPLETION_EVENT)
            m->s.events[event].clock = (struct clock){0};
}

static void step_occupancy(struct machine *m) {
    struct drawn_launch launch;
    anygpu_kernel_properties p;
    uint32_t answer, threads = ANY(uint32_t, 0, 1, 32, 33, 96, 128, 200, 256, 700, 1024, 1025);
    size_t shared = ANY(size_t, 0, 0, 1, 7000, 20000, 49153, 100000, 115712, 115713, 232448, 232449);
    draw_launch(&m->random, &(struct launch_objects){0}, &launch);
    if (called(m, anygpu_occupancy_blocks(m->device, launch.kernel, threads, shared, &answer),
               "occupancy_blocks threads=%u shared=%zu of %s", threads, shared, launch.text))
        answered(m, "%u", answer);
    if (called(m, anygpu_occupancy_block_size(m->device, launch.kernel, shared, &answer),
               "occupancy_block_size"))
        answered(m, "%u", answer);
    /* The number of clusters depends on how one chip's multiprocessors happen to be grouped. */
    if (called(m, anygpu_occupancy_clusters(m->device, launch.kernel, &launch.config, &answer),
               "occupancy_clusters"))
        answered(m, "%s", answer ? "some" : "none");
    if (called(m, anygpu_kernel_get_properties(m->device, launch.kernel, &p), "kernel_get_properties"))
        answered(m, "static=%zu dynamic=%zu threads=%u cluster=%u", (size_t)p.static_shared_bytes,
                 (size_t)p.max_dynamic_shared_bytes, p.max_threads_per_block, p.cluster.x);
}

/* The start is always within the buffer: any other address would be taken for pageable memory. */
static bool draw_range(struct machine *m, struct range *range) {
    range->buffer = some_buffer(m);
    if (range->buffer < 0) return false;
    const struct buffer *buffer = &m->s.buffers[range->buffer];
    range->offset = ANY(size_t, 0, 0, 0, 4, 4, 20, 1, 2);
    range->pointer = buffer->base + range->offset;
    range->size = buffer->size - range->offset;
    return true;
}

static size_t some_length(struct machine *m, size_t room) {
    return ONE_IN(10) ? ANY(size_t, 0, room + 1) : ANY(size_t, 1, 4, room / 2, room);
}

bool draw_copy(struct machine *m, struct drawn_copy *copy) {
    struct range *to = &copy->to, *from = &copy->from;
    if (!draw_range(m, to) || !draw_range(m, from)) return false;
    to->size = from->size = some_length(m, to->size < from->size ? to->size : from->size);
    copy->uses = 1U << to->buffer | 1U << from->buffer;
    snprintf(copy->text, sizeof(copy->text), "b%d+%zu to b%d+%zu size=%zu", from->buffer, from->offset,
             to->buffer, to->offset, to->size);
    return true;
}

bool draw_fill(struct machine *m, struct drawn_fill *fill) {
    if (!draw_range(m, &fill->to)) return false;
    fill->element_size = ONE_IN(20) ? 3 : ANY(size_t, 1, 2, 4);
    fill->value = ONE_IN(6) ? 0x10203 : PICK(256);
    fill->count = some_length(m, fill->to.size / fill->element_size);
    snprintf(fill->text, sizeof(fill->text), "b%d+%zu value=%u element=%zu count=%zu", fill->to.buffer,
             fill->to.offset, fill->value, fill->element_size, fill->count);
    return true;
}

static void step_copy(struct machine *m) {
    struct drawn_copy c;
    int stream = some_stream(m);
    if (stream >= 0 && draw_copy(m, &c) && prepare_use(m, stream, c.uses) &&
        called(m, anygpu_copy(m->s.streams[stream], c.to.pointer, c.from.pointer, c.to.size), "copy s%d %s",
               stream, c.text))
        note_use(m, stream, c.uses);
}

static void step_copy_2d(struct machine *m) {
    struct drawn_copy c;
    int stream = some_stream(m);
    size_t width = ANY(size_t, 0, 1, 3, 3, 4, 8), height = ANY(size_t, 0, 1, 2, 3, 3, 70);
    size_t to_pitch = ANY(size_t, 3, 8, 8, 16), from_pitch = ANY(size_t, 4, 8, 9, 16);
    if (stream >= 0 && draw_copy(m, &c) && prepare_use(m, stream, c.uses) &&
        called(m,
               anygpu_copy_2d(m->s.streams[stream], c.to.pointer, to_pitch, c.from.pointer, from_pitch, width,
                              height),
               "copy_2d s%d b%d+%zu pitch=%zu to b%d+%zu pitch=%zu, %zu by %zu", stream, c.from.buffer,
               c.from.offset, from_pitch, c.to.buffer, c.to.offset, to_pitch, width, height))
        note_use(m, stream, c.uses);
}

static void step_fill(struct machine *m) {
    struct drawn_fill f;
    int stream = some_stream(m);
    if (stream >= 0 && draw_fill(m, &f) && prepare_use(m, stream, 1U << f.to.buffer) &&
        called(m, anygpu_fill(m->s.streams[stream], f.to.pointer, f.value, f.element_size, f.count),
               "fill s%d %s", stream, f.text))
        note_use(m, stream, 1U << f.to.buffer);
}

static void step_upload(struct machine *m) {
    struct range to;
    unsigned char pageable[SMALLEST_BUFFER / 2];
    int stream = some_stream(m);
    for (size_t i = 0; i < sizeof(pageable); i++)
        pageable[i] = PICK(256);
    if (stream >= 0 && draw_range(m, &to) && prepare_use(m, stream, 1U << to.buffer) &&
        called(m, anygpu_copy(m->s.streams[stream], to.pointer, pageable, sizeof(pageable)),
               "copy s%d pageable to b%d+%zu", stream, to.buffer, to.offset))
        note_use(m, stream, 1U << to.buffer);
}

void read_buffer(struct machine *m, int buffer, int stream) {
    unsigned char bytes[MAX_BUFFER];
    const struct buffer *b = &m->s.buffers[buffer];
    if (!prepare_use(m, stream, 1U << buffer) ||
        !called(m, anygpu_copy_blocking(m->s.streams[stream], bytes, b->base, b->size), "read b%d on s%d",
                buffer, stream))
        return;
    answered(m, "bytes %08x", hash_bytes(HASH_START, bytes, b->size));
    join_clock(&m->s.real.host, &m->s.real.streams[stream]);
}

static void step_read(struct machine *m) {
    int stream = some_stream(m), buffer = some_buffer(m);
    if (stream >= 0 && buffer >= 0) read_buffer(m, buffer, stream);
}

static void step_callback(struct machine *m) {
    int stream = some_stream(m), journal = PICK(JOURNALS);
    unsigned uses = 1U << (BUFFERS + journal);
    anygpu_host_params params = some_callback(m, journal);
    if (stream < 0 || !prepare_use(m, stream, uses) ||
        !called(m, anygpu_host_call(m->s.streams[stream], params.fn, params.data, params.release),
                "host_call s%d j%d%s", stream, journal, params.fn ? "" : " NULL"))
        return;
    callback_taken(m);
    note_use(m, stream, uses);
}

void queue_some_work(struct machine *m) {
    static void (*const steps[])(struct machine *) = {step_launch, step_launch,  step_launch,  step_copy,
                                                      step_fill,   step_copy_2d, step_callback};
    steps[PICK(COUNT(steps))](m);
}

const struct action work_actions[] = {
    {step_launch, 9, false},  {step_occupancy, 1, false}, {step_copy, 3, false},
    {step_copy_2d, 1, false}, {step_fill, 2, false},      {step_upload, 1, true},
    {step_read, 1, true},     {step_callback, 3, false},  {0}};
