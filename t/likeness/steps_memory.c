/* Steps that allocate, free, query and give hints. A program never has 3 MiB of managed memory. */
#include "t/likeness/machine.h"

static const char *const kind_names[] = {"unregistered", "device", "pinned", "managed"};

/* ---- Buffers ---- */

/* None fills its slot, so the byte after a buffer is never another's. */
static size_t some_size(struct machine *m) {
    return ANY(size_t, SMALLEST_BUFFER, 1000, 1000, 4100, MAX_BUFFER);
}

void initialise_buffer(struct machine *m, int buffer, int stream) {
    const struct buffer *b = &m->s.buffers[buffer];
    called(m, anygpu_fill(m->s.streams[stream], b->base, buffer + 1, 1, b->size), "initialise b%d on s%d",
           buffer, stream);
    note_use(m, stream, 1U << buffer);
}

static void make_buffer(struct machine *m, int slot) {
    struct buffer buffer = {.size = some_size(m), .source = ONE_IN(25) ? REGISTERED : ALLOCATED};
    bool made;
    if (buffer.source == REGISTERED) {
        buffer.kind = ANYGPU_MEMORY_PINNED;
        buffer.base = m->host_memory[slot] + ANY(int, 0, 100);
        made = called(m, anygpu_memory_register(m->device, buffer.base, buffer.size), "register b%d size=%zu",
                      slot, buffer.size);
    } else {
        buffer.kind = ANY(int, ANYGPU_MEMORY_DEVICE, ANYGPU_MEMORY_DEVICE, ANYGPU_MEMORY_DEVICE,
                          ANYGPU_MEMORY_PINNED, ANYGPU_MEMORY_MANAGED);
        made = called(m, anygpu_alloc(m->device, buffer.kind, buffer.size, 0, (void **)&buffer.base),
                      "alloc b%d %s size=%zu", slot, kind_names[buffer.kind], buffer.size);
    }
    if (!made) return;
    m->s.buffers[slot] = buffer;
    initialise_buffer(m, slot, HELPER);
}

int some_buffer(struct machine *m) {
    int slot = PICK(BUFFERS);
    if (!m->s.buffers[slot].base && !in_capture(m)) make_buffer(m, slot);
    for (int i = 0; i < BUFFERS; i++)
        if (m->s.buffers[(slot + i) % BUFFERS].base) return (slot + i) % BUFFERS;
    return -1;
}

static void spoil(struct contents *contents, int buffer) {
    contents->spoiled |= contents->uses >> buffer & 1;
}

void forget_buffer(struct machine *m, int buffer) {
    m->s.buffers[buffer].base = NULL;
    for (int i = 0; i < GRAPHS; i++)
        spoil(&m->s.in_graph[i], buffer);
    for (int i = 0; i < EXECUTABLES; i++)
        spoil(&m->s.in_executable[i], buffer);
    spoil(&m->s.in_capture, buffer);
}

static anygpu_status release(struct machine *m, const struct buffer *buffer, size_t offset) {
    return buffer->source == REGISTERED ? anygpu_memory_unregister(m->runtime, buffer->base + offset)
                                        : anygpu_free(m->runtime, buffer->base + offset);
}

static const char *release_name(const struct buffer *buffer) {
    return buffer->source == REGISTERED ? "unregister" : "free";
}

void free_buffer(struct machine *m, int buffer) {
    const struct buffer *b = &m->s.buffers[buffer];
    if (!called(m, release(m, b, 0), "%s b%d", release_name(b), buffer)) return;
    m->s.pools_miscount |= b->source == POOLED;
    forget_buffer(m, buffer);
}

static void query(struct machine *m, const struct buffer *buffer, int slot, size_t offset) {
    char *pointer = buffer->base + offset;
    anygpu_pointer_info info;
    if (!called(m, anygpu_pointer_query(m->runtime, pointer, &info), "pointer_query b%d+%zu", slot, offset))
        return;
    answered(m, "%s device=%d size=%zu base=%d host_pointer=%d device_pointer=%d id=%d",
             kind_names[info.kind], info.device_index, info.size, info.base == buffer->base,
             info.host_pointer == pointer, info.device_pointer == pointer, info.id != 0);
}

static void step_query(struct machine *m) {
    int slot = some_buffer(m);
    if (slot < 0) return;
    const struct buffer *buffer = &m->s.buffers[slot];
    query(m, buffer, slot, ANY(size_t, 0, 1, buffer->size - 1, buffer->size));
}

/* A stale pointer is used only at once: later its address may be another allocation's. */
static void step_free(struct machine *m) {
    int slot = some_buffer(m);
    if (slot < 0) return;
    struct buffer buffer = m->s.buffers[slot];
    if (ONE_IN(8)) called(m, release(m, &buffer, 8), "%s b%d+8", release_name(&buffer), slot);
    struct use last = m->s.real.last[slot];
    bool idle = m->s.real.host.ticks[last.stream] >= last.tick;
    if (buffer.source != ALLOCATED && !idle && !sync_device(m)) return;
    free_buffer(m, slot);
    if (m->s.buffers[slot].base) return;
    if (ONE_IN(3)) query(m, &buffer, slot, 0);
    if (ONE_IN(8)) called(m, release(m, &buffer, 0), "%s b%d again", release_name(&buffer), slot);
}

static void step_odd_alloc(struct machine *m) {
    if (m->s.unfreed) return;
    int kind = ANY(int, 0, 1, 1, 2, 2, 3, 3, 4);
    unsigned flags = ANY(unsigned, 0, 0, 0, 0, ANYGPU_ALLOC_ATTACH_HOST, ANYGPU_ALLOC_SHAREABLE, 64);
    size_t size = ANY(size_t, 0, 1, 1000);
    if (kind == ANYGPU_MEMORY_DEVICE && !flags && ONE_IN(4)) size = ANY(size_t, (size_t)1 << 42, SIZE_MAX);
    struct buffer buffer = {0};
    if (!called(m, anygpu_alloc(m->device, kind, size, flags, (void **)&buffer.base),
                "alloc b%d kind=%d size=%zu flags=%u", BUFFERS, kind, size, flags))
        return;
    query(m, &buffer, BUFFERS, 0);
    if (!called(m, anygpu_free(m->runtime, buffer.base), "free b%d", BUFFERS)) m->s.unfreed = buffer.base;
}

static void step_misuse_registration(struct machine *m) {
    int slot = some_buffer(m);
    if (slot < 0) return;
    const struct buffer *buffer = &m->s.buffers[slot];
    size_t size = ANY(size_t, 0, 8, buffer->size);
    if (ONE_IN(2))
        called(m, anygpu_memory_register(m->device, buffer->base, size), "register b%d again size=%zu", slot,
               size);
    else if (buffer->source == REGISTERED)
        called(m, anygpu_free(m->runtime, buffer->base + 8), "free b%d+8", slot);
    else
        called(m, anygpu_memory_unregister(m->runtime, buffer->base), "unregister b%d", slot);
}

const struct action memory_actions[] = {{step_query, 5, false},
                                        {step_free, 5, true},
                                        {step_odd_alloc, 2, true},
                                        {step_misuse_registration, 1, true},
                                        {0}};

/* ---- Hints ---- */

enum { HINTED = 2 << 20, QUARTER = HINTED / 4 };

/* Small managed allocations share pages, and so advice. Only the hinted memory, b5, is read back. */
static bool draw_hinted(struct machine *m, struct range *range, bool buffers_too) {
    if (buffers_too && ONE_IN(4)) {
        int slot = some_buffer(m);
        if (slot < 0) return false;
        *range = (struct range){slot, 0, m->s.buffers[slot].size, m->s.buffers[slot].base};
        return true;
    }
    if (!m->s.hinted && !in_capture(m))
        called(m, anygpu_alloc(m->device, ANYGPU_MEMORY_MANAGED, HINTED, 0, (void **)&m->s.hinted),
               "alloc b%d managed size=%d", BUFFERS + 1, HINTED);
    if (!m->s.hinted) return false;
    range->buffer = BUFFERS + 1;
    range->offset = ANY(size_t, 0, 0, 0, QUARTER, 2 * QUARTER);
    range->size = ANY(size_t, QUARTER, 2 * QUARTER, HINTED - range->offset);
    if (ONE_IN(15)) range->size = ANY(size_t, 0, HINTED + 1);
    range->pointer = m->s.hinted + range->offset;
    return true;
}

static int some_location(struct machine *m) {
    return ONE_IN(12) ? ANY(int, ANYGPU_LOCATION_NONE, 70) : ANY(int, 0, ANYGPU_LOCATION_HOST);
}

static void step_prefetch(struct machine *m) {
    struct range r;
    int stream = some_stream(m), location = some_location(m);
    if (stream < 0 || !draw_hinted(m, &r, true)) return;
    /* Prefetches of the hinted memory are ordered as if they wrote the first journal. */
    unsigned uses = 1U << (r.buffer < BUFFERS ? r.buffer : BUFFERS);
    if (prepare_use(m, stream, uses) &&
        called(m, anygpu_managed_prefetch(m->s.streams[stream], r.pointer, r.size, location),
               "prefetch s%d b%d+%zu size=%zu to=%d", stream, r.buffer, r.offset, r.size, location))
        note_use(m, stream, uses);
}

static void step_advise(struct machine *m) {
    struct range r;
    int advice = ANY(int, 1, 1, 2, 3, 3, 4, 5, 5, 6, 7), location = some_location(m);
    if (draw_hinted(m, &r, true))
        called(m, anygpu_managed_advise(m->runtime, r.pointer, r.size, advice, location),
               "advise b%d+%zu size=%zu advice=%d location=%d", r.buffer, r.offset, r.size, advice, location);
}

static void step_read_hints(struct machine *m) {
    struct range r;
    anygpu_managed_info info;
    if (!draw_hinted(m, &r, false)) return;
    /* Of a range that starts inside its allocation, a driver may answer for the first part alone, and may
     * have forgotten a prefetch. */
    if (r.offset > 0 && r.size > QUARTER && r.size <= HINTED) r.size = QUARTER;
    if (sync_device(m) && called(m, anygpu_managed_query(m->runtime, r.pointer, r.size, &info),
                                 "managed_query b%d+%zu size=%zu", r.buffer, r.offset, r.size))
        answered(m, "read_mostly=%d preferred=%d prefetched=%d by_host=%d by_devices=%d", info.read_mostly,
                 info.preferred_location, r.offset ? 0 : info.last_prefetch_location, info.accessed_by_host,
                 (int)info.accessed_by_devices);
}

static void step_attach(struct machine *m) {
    struct range r;
    int stream = some_stream(m), attachment = ANY(int, 0, 0, 1, 1, 2, 2, 3);
    if (stream >= 0 && draw_hinted(m, &r, false))
        called(m, anygpu_managed_attach(m->s.streams[stream], r.pointer, attachment),
               "attach s%d b%d+%zu attachment=%d", stream, r.buffer, r.offset, attachment);
}

const struct action hint_actions[] = {{step_prefetch, 2, true},
                                      {step_advise, 4, true},
                                      {step_read_hints, 3, true},
                                      {step_attach, 1, true},
                                      {0}};

/* ---- Pools. A managed one would take 32 MiB, so there is none. ---- */

static int some_pool(struct machine *m) {
    int slot = ONE_IN(5);
    if (m->s.pools[slot].bits) return slot;
    anygpu_pool_options options = {.release_threshold = ANY(uint64_t, 0, UINT64_MAX, UINT64_MAX)};
    anygpu_memory_kind kind = m->s.pool_kinds[slot] =
        ONE_IN(40) ? ANYGPU_MEMORY_PINNED : ANYGPU_MEMORY_DEVICE;
    return called(m, anygpu_pool_create(m->device, kind, &options, &m->s.pools[slot]),
                  "pool_create p%d %s keep=%d", slot, kind_names[kind], options.release_threshold != 0)
               ? slot
               : -1;
}

/* Memory that is used and freed within the step, which a capture can hold too. */
static void use_scratch(struct machine *m, int stream, int pool) {
    anygpu_stream handle = m->s.streams[stream];
    int target = some_buffer(m);
    void *scratch;
    if (target < 0 || !prepare_use(m, stream, 1U << target) ||
        !called(m, anygpu_pool_alloc(handle, m->s.pools[pool], 1000, &scratch), "pool_alloc scratch s%d p%d",
                stream, pool))
        return;
    if (called(m, anygpu_fill(handle, scratch, PICK(256), 1, 1000), "fill s%d scratch", stream) &&
        called(m, anygpu_copy(handle, m->s.buffers[target].base, scratch, 8), "copy s%d scratch to b%d",
               stream, target))
        note_use(m, stream, 1U << target);
    called(m, anygpu_pool_free(handle, scratch), "pool_free s%d scratch", stream);
}

static void step_pool_alloc(struct machine *m) {
    int stream = some_stream(m), pool = some_pool(m), slot = PICK(BUFFERS);
    if (stream < 0 || pool < 0) return;
    if (m->s.buffers[slot].base || m->s.capturing[stream]) {
        use_scratch(m, stream, pool);
        return;
    }
    struct buffer buffer = {.size = some_size(m), .kind = m->s.pool_kinds[pool], .source = POOLED};
    if (!called(m,
                anygpu_pool_alloc(m->s.streams[stream], m->s.pools[pool], buffer.size, (void **)&buffer.base),
                "pool_alloc b%d s%d p%d size=%zu", slot, stream, pool, buffer.size))
        return;
    m->s.buffers[slot] = buffer;
    initialise_buffer(m, slot, stream);
}

static void step_pool_free(struct machine *m) {
    int stream = some_stream(m), slot = some_buffer(m);
    for (int i = 0; i < BUFFERS; i++)
        if (m->s.buffers[i].base && m->s.buffers[i].source == POOLED) slot = i;
    if (stream < 0 || slot < 0 || !prepare_use(m, stream, 1U << slot)) return;
    struct buffer buffer = m->s.buffers[slot];
    if (!called(m, anygpu_pool_free(m->s.streams[stream], buffer.base), "pool_free s%d b%d", stream, slot))
        return;
    forget_buffer(m, slot);
    query(m, &buffer, slot, 0);
}

static void step_pool_upkeep(struct machine *m) {
    int slot = some_pool(m);
    if (slot < 0) return;
    anygpu_pool *pool = &m->s.pools[slot];
    anygpu_pool_usage usage;
    size_t bytes = ANY(size_t, 0, 1 << 30);
    switch (PICK(5)) {
    case 0: called(m, anygpu_pool_trim(*pool, bytes), "pool_trim p%d %zu", slot, bytes); break;
    case 1:
        called(m, anygpu_pool_set_release_threshold(*pool, bytes), "pool_threshold p%d %zu", slot, bytes);
        break;
    case 2:
        called(m, anygpu_pool_destroy(*pool), "pool_destroy p%d", slot);
        pool->bits = 0;
        break;
    default:
        if (!sync_device(m) || !called(m, anygpu_pool_get_usage(*pool, &usage), "pool_usage p%d", slot))
            break;
        answered(m, "threshold=%zu", (size_t)usage.release_threshold);
        if (!m->s.pools_miscount) answered(m, " used=%zu", (size_t)usage.used_bytes);
    }
}

const struct action pool_actions[] = {
    {step_pool_alloc, 5, false}, {step_pool_free, 3, true}, {step_pool_upkeep, 2, true}, {0}};
