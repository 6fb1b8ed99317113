/* Copies in three dimensions. */
#include "t/conformance/support.h"
#include "t/likeness/random.h"

#include <anygpu/mock.h>
#include <string.h>

enum { SIZE = 3 * 4096 };
enum { READ = 1, WRITTEN = 2 };

static unsigned char start[SIZE];

static void make_start(void) {
    for (size_t i = 0; i < SIZE; i++)
        start[i] = (unsigned char)(i % 251 + 1);
}

/* Makes the copy byte by byte, between offsets of two arrays. It marks what it touches in `uses`. */
static void imitate(const anygpu_copy_params *box, unsigned char *to, size_t to_offset, size_t from_offset,
                    unsigned char *uses) {
    for (size_t z = 0; z < box->depth; z++)
        for (size_t y = 0; y < box->height; y++)
            for (size_t x = 0; x < box->width; x++) {
                size_t target = to_offset + z * box->to_slice_pitch + y * box->to_pitch + x;
                size_t source = from_offset + z * box->from_slice_pitch + y * box->from_pitch + x;
                to[target] = start[source];
                if (uses) uses[target] |= WRITTEN;
                if (uses) uses[source] |= READ;
            }
}

static anygpu_copy_params sample(void *to, const void *from) {
    return (anygpu_copy_params){to, 16, 80, from, 7, 28, .width = 5, .height = 4, .depth = 3};
}

static void every_direction(void) {
    static const char *const names[] = {"pageable", "device", "pinned", "managed"};
    enum { SPAN = 2 * 80 + 3 * 16 + 5 };
    unsigned char want[SPAN] = {0}, blank[SPAN] = {0}, pageable[2][SPAN];
    unsigned char *memory[2][COUNT(names)] = {{pageable[0]}, {pageable[1]}};
    make_start();
    for (unsigned kind = ANYGPU_MEMORY_DEVICE; kind < COUNT(names); kind++)
        for (int side = 0; side < 2; side++)
            memory[side][kind] = new_memory(kind, SPAN);
    for (unsigned from = 0; from < COUNT(names); from++)
        for (unsigned to = 0; to < COUNT(names); to++) {
            anygpu_copy_params box = sample(memory[1][to], memory[0][from]);
            imitate(&box, want, 0, 0, NULL);
            must(anygpu_copy_blocking(gpu.stream, memory[0][from], start, SPAN));
            must(anygpu_copy_blocking(gpu.stream, memory[1][to], blank, SPAN));
            must(anygpu_copy_3d(gpu.stream, &box));
            holds(memory[1][to], want, SPAN, "%s to %s: rows arrive, and gaps are untouched", names[from],
                  names[to]);
        }
}

static void packed_by_default(void) {
    unsigned char packed[3 * 4 * 5], want[sizeof packed], *device = zeros(SIZE);
    make_start();
    memcpy(packed, start, sizeof packed);
    anygpu_copy_params in = {device, 16, 80, packed, .width = 5, .height = 4, .depth = 3};
    must(anygpu_copy_3d(gpu.stream, &in));
    memset(packed, 0, sizeof packed);
    memcpy(want, start, sizeof want);
    must(anygpu_copy_3d(gpu.stream, &(anygpu_copy_params){packed, 0, 0, device, 16, 80, 5, 4, .depth = 3}));
    holds(packed, want, sizeof want, "pitches of 0 mean no gaps, and a pageable source is read in the call");
}

static void in_graphs(void) {
    unsigned char want[SIZE] = {0};
    anygpu_node_kind kind;
    anygpu_node node;
    make_start();
    unsigned char *from = upload(start, SIZE), *to = zeros(SIZE);
    anygpu_copy_params box = sample(to, from), rows = sample(to + 1000, from), more = sample(to + 2000, from);
    rows.depth = 1;
    must(anygpu_capture_begin(gpu.stream));
    must(anygpu_copy_3d(gpu.stream, &box));
    anygpu_graph graph = end_capture();
    is_int(node_count(graph), 1, "a captured copy is one node");
    must(anygpu_graph_add_copy_3d(graph, NULL, 0, &rows, &node));
    must(anygpu_graph_add_copy_3d(graph, &node, 1, &more, &node));
    must(anygpu_node_get_kind(node, &kind));
    is_int(kind, ANYGPU_NODE_COPY, "an added one is a copy node");
    holds(to, want, SIZE, "none runs");
    replay(instantiate(graph));
    imitate(&box, want, 0, 0, NULL);
    imitate(&rows, want, 1000, 0, NULL);
    imitate(&more, want, 2000, 0, NULL);
    holds(to, want, SIZE, "until the graph does");

    box.from = start;
    INVALID(anygpu_graph_add_copy_3d(graph, NULL, 0, &box, &node), "pageable", "a node with pageable memory");
    more.height = 0;
    INVALID(anygpu_graph_add_copy_3d(graph, NULL, 0, &more, &node), "0|empty", "a node with no rows");
    must(anygpu_capture_begin(gpu.stream));
    gives(anygpu_copy_3d(gpu.stream, &box), ANYGPU_ERROR_CAPTURE_UNSUPPORTED, "pageable memory in a capture");
    anygpu_capture_end(gpu.stream, &graph);
}

static anygpu_graph graph_of(anygpu_copy_params box) {
    must(anygpu_capture_begin(gpu.stream));
    must(anygpu_copy_3d(gpu.stream, &box));
    return end_capture();
}

#define CANNOT_TAKE(member, value, name)                                                                     \
    do {                                                                                                     \
        anygpu_copy_params changed = box;                                                                    \
        changed.member = (value);                                                                            \
        refuses(anygpu_executable_update(executable, graph_of(changed)), ANYGPU_ERROR_GRAPH_MISMATCH,        \
                "memory or size", name);                                                                     \
    } while (0)

static void update_with_depth(size_t depth) {
    unsigned char want[SIZE] = {0};
    make_start();
    unsigned char *from = upload(start, SIZE), *to = zeros(SIZE);
    anygpu_copy_params box = sample(to, from),
                       row = {.to = to, .from = from, .width = 5, .height = 1, .depth = 1};
    box.depth = depth;
    anygpu_executable executable = instantiate(graph_of(box));
    succeeds(anygpu_executable_update(executable, graph_of(box)), "an update may leave rows as they are");
    CANNOT_TAKE(to, to + 1024, "but cannot move their target");
    CANNOT_TAKE(from, from + 512, "or their source");
    CANNOT_TAKE(width, 4, "or change their width");
    CANNOT_TAKE(height, 3, "or their number");
    CANNOT_TAKE(depth, depth + 1, "or the depth");
    CANNOT_TAKE(to_pitch, 8, "or a pitch");
    gives(anygpu_executable_update(executable, graph_of(row)), ANYGPU_ERROR_GRAPH_MISMATCH,
          "or make one row of them");
    gives(anygpu_executable_update(instantiate(graph_of(row)), graph_of(box)), ANYGPU_ERROR_GRAPH_MISMATCH,
          "nor the reverse");
    replay(executable);
    imitate(&box, want, 0, 0, NULL);
    holds(to, want, SIZE, "the executable is as it was");
}

static void updated_in_2d(void) {
    update_with_depth(1);
}

static void updated_in_3d(void) {
    update_with_depth(3);
}

static void bad_boxes(void) {
    enum { SPAN = 2 * 80 + 3 * 16 + 5 };
    const anygpu_copy_params good = sample(zeros(SPAN), zeros(SPAN));
    anygpu_copy_params bad;
#define REFUSED(member, value, words, name)                                                                  \
    bad = good;                                                                                              \
    bad.member = value;                                                                                      \
    INVALID(anygpu_copy_3d(gpu.stream, &bad), words, name)
    REFUSED(from_pitch, 4, "from_pitch|4|5", "a pitch below the width");
    REFUSED(to_slice_pitch, 48, "to_slice_pitch|48|16", "slices that overlap");
    REFUSED(from_slice_pitch, 29, "from_slice_pitch|29|7", "a slice pitch that is not whole rows");
    REFUSED(depth, SIZE_MAX / 8, "depth|overflow", "a depth that overflows");
    REFUSED(reserved[2], 1, "reserved", "a reserved word");
    REFUSED(to, NULL, "to|NULL", "no target");
    REFUSED(width, 6, words("%d|%d", SPAN + 1, SPAN), "a last row that passes the end");
#undef REFUSED
    claim("copy-overrun");
    INVALID(anygpu_copy_3d(gpu.stream, NULL), "params", "no struct");
    succeeds(anygpu_copy_3d(gpu.stream, &(anygpu_copy_params){.width = 1, .height = 1}), "no slices");
}

/* ---- Random boxes within one array ---- */

struct trial {
    anygpu_copy_params box;
    unsigned char want[SIZE], uses[SIZE];
    bool overlaps;
};

/* Gives the side's offset. */
static size_t choose_side(uint64_t *random, const anygpu_copy_params *box, size_t *pitch,
                          size_t *slice_pitch) {
    *pitch = box->width + below(random, 200);
    *slice_pitch = *pitch * (box->height + below(random, 7));
    return below(random, SIZE - box->depth * *slice_pitch);
}

static void choose(uint64_t *random, unsigned char *array, struct trial *out) {
    anygpu_copy_params *box = &out->box;
    *out = (struct trial){0};
    box->width = 1 + below(random, 60);
    box->height = 1 + below(random, 4);
    box->depth = 1 + below(random, 4);
    size_t to = choose_side(random, box, &box->to_pitch, &box->to_slice_pitch);
    size_t from = choose_side(random, box, &box->from_pitch, &box->from_slice_pitch);
    box->to = array + to;
    box->from = array + from;
    memcpy(out->want, start, SIZE);
    imitate(box, out->want, to, from, out->uses);
    out->overlaps = memchr(out->uses, READ | WRITTEN, SIZE);
}

static void random_boxes(void) {
    static struct trial trial;
    static unsigned char got[SIZE];
    unsigned char *array = zeros(SIZE);
    uint64_t random = 1;
    int wrong = 0, refused = 0;
    make_start();
    for (int i = 0; i < 200; i++) {
        choose(&random, array, &trial);
        must(anygpu_copy_blocking(gpu.stream, array, start, SIZE));
        anygpu_status status = anygpu_copy_3d(gpu.stream, &trial.box);
        download(got, array, SIZE);
        refused += trial.overlaps;
        wrong += status != (trial.overlaps ? ANYGPU_ERROR_INVALID_VALUE : ANYGPU_OK) ||
                 memcmp(got, trial.overlaps ? start : trial.want, SIZE) != 0;
    }
    is_int(wrong, 0, "a copy is right, or is refused because its sides share a byte");
    ok(refused > 5 && refused < 100, "both happen: %d of 200 are refused", refused);
}

static bool claim_any(void) {
    const anygpu_mock_finding *finding;
    bool found = false;
    do {
        must(anygpu_mock_finding_claim(gpu.runtime, NULL, &finding));
        found |= finding != NULL;
    } while (finding);
    return found;
}

/* A free waits for the device's work but is no sync. So the race below is never one between two threads. */
static void wait_without_order(void) {
    void *memory;
    must(anygpu_alloc(gpu.device, ANYGPU_MEMORY_DEVICE, 1, 0, &memory));
    must(anygpu_free(gpu.runtime, memory));
}

/* Another stream writes the bytes that the copy leaves, and in every other trial one that it uses. */
static void checked_exactly(void) {
    if (!needs_mock("it has the checker")) return;
    if (strstr(gpu.spec, "checks=off")) {
        tap_skip("checks are off");
        return;
    }
    static struct trial trial;
    unsigned char *array = zeros(SIZE);
    anygpu_stream other = new_stream();
    uint64_t random = 2;
    int wrong = 0;
    make_start();
    for (int i = 0; i < 40; i++) {
        do
            choose(&random, array, &trial);
        while (trial.overlaps);
        size_t used = below(&random, SIZE);
        while (!trial.uses[used])
            used = (used + 1) % SIZE;
        if (i % 2) trial.uses[used] = 0;
        must(anygpu_copy_blocking(gpu.stream, array, start, SIZE));
        must(anygpu_copy_3d(gpu.stream, &trial.box));
        wait_without_order();
        for (size_t begin = 0, end = 0; begin < SIZE; begin = ++end) {
            while (end < SIZE && !trial.uses[end])
                end++;
            must(anygpu_fill(other, array + begin, 0, 1, end - begin));
        }
        must(anygpu_device_sync(gpu.device));
        wrong += claim_any() != i % 2;
    }
    is_int(wrong, 0, "a race is found on the bytes copied, and on no others");
}

CONFORMANCE(CASE(every_direction), CASE(packed_by_default), CASE(in_graphs), CASE(updated_in_2d),
            CASE(updated_in_3d), CASE(bad_boxes), CASE(random_boxes), CASE(checked_exactly))
