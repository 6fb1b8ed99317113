/* Correct kernels that look like mistakes. */
#include "t/mistakes/scene.h"

#include <stdlib.h>

#define DEVICE ANYGPU_MEMORY_DEVICE
#define ONE_BLOCK SHAPE(1, THREADS)

enum { BLOCKS = N / THREADS };

static void early_return(struct scene *s) {
    int *out = buffer(s, DEVICE);
    LAUNCH(s->a, leave_early, ONE_BLOCK, out, 10);
    EXPECT(fetch(s, out) == THREADS - 1);
}

static void last_block(struct scene *s) {
    int *total = buffer(s, DEVICE), *partial = buffer(s, DEVICE);
    int *count = filled(s, DEVICE, 0), *in = filled(s, DEVICE, 3);
    for (int i = 0; i < 2; i++)
        LAUNCH(s->a, last_block_sum, ALL, total, partial, count, in);
    EXPECT(fetch(s, total) == 3 * N);
}

static void lock(struct scene *s) {
    int *total = filled(s, DEVICE, 0);
    LAUNCH(s->a, add_under_lock, ALL, total, total + 1);
    EXPECT(fetch(s, total) == N / 16);
}

static void scan(struct scene *s) {
    int *prefix = buffer(s, DEVICE), *ready = filled(s, DEVICE, 0);
    LAUNCH(s->a, look_back, ALL, prefix, ready, ready + BLOCKS);
    EXPECT(fetch(s, prefix + BLOCKS - 1) == 2 * BLOCKS);
}

static void grid_syncs(struct scene *s) {
    int *out = buffer(s, DEVICE), *scratch = buffer(s, DEVICE);
    LAUNCH(s->a, exchange_in_grid, SHAPE_WITH(3, THREADS, ANYGPU_ATTRIBUTE_COOPERATIVE, {.flag = 1}), out,
           scratch);
    EXPECT(fetch(s, out) == THREADS + 2);
}

static void padding(struct scene *s) {
    int *from = buffer(s, DEVICE), *to = buffer(s, DEVICE);
    LAUNCH(s->a, set_fields, ONE_BLOCK, from);
    LAUNCH(s->a, move_structs, ONE_BLOCK, to, from);
    LAUNCH(s->a, move_structs, ONE_BLOCK, from, to);
    EXPECT((char)fetch(s, from) == 3);

    /* Bytes that the host never wrote: Valgrind must not blame the checker for looking at them. */
    void *unwritten = malloc(THREADS * sizeof(struct padded));
    MUST(anygpu_copy_blocking(s->a, from, unwritten, THREADS * sizeof(struct padded)));
    LAUNCH(s->a, move_structs, ONE_BLOCK, to, from);
    MUST(anygpu_stream_sync(s->a));
    free(unwritten);
}

static void stored_pointers(struct scene *s) {
    int *targets[] = {buffer(s, DEVICE), buffer(s, DEVICE)}, *table = buffer(s, DEVICE);
    struct span source = {N, filled(s, DEVICE, 5) + N};
    MUST(anygpu_copy(s->a, table, targets, sizeof targets));
    LAUNCH(s->a, set_through, SHAPE(2, THREADS), table, source);
    EXPECT(fetch(s, targets[1]) == 5);
}

static void neighbouring_bytes(struct scene *s) {
    int *bytes = buffer(s, DEVICE);
    LAUNCH(s->a, set_bytes, ALL, bytes);
    LAUNCH(s->a, accumulate, SHAPE(BLOCKS / 4, THREADS), bytes);
    EXPECT(fetch(s, bytes) == 0x04030202);
}

static void exchange_as_first_write(struct scene *s) {
    int *fresh = buffer(s, DEVICE);
    LAUNCH(s->a, exchange_fresh, ALL, fresh);
    LAUNCH(s->a, accumulate, ALL, fresh);
    EXPECT(fetch(s, fresh) == 2);
}

static void loosely_aligned_struct(struct scene *s) {
    LAUNCH(s->a, sum_pairs, ONE_BLOCK, buffer(s, DEVICE), filled(s, DEVICE, 0) + 2);
}

static void swap_loop(struct scene *s) {
    int *most = filled(s, DEVICE, 0);
    LAUNCH(s->a, maximum, ALL, most);
    EXPECT(fetch(s, most) == N - 1);
}

static void variables(struct scene *s) {
    int *out = buffer(s, DEVICE);
    LAUNCH(s->a, use_variables, SHAPE(1, 1), out);
    EXPECT(fetch(s, out) == 1 + 4 + 20);
}

const struct idiom kernel_idioms[] = {
    {"threads that return before a barrier", .run = early_return},
    {"the last-block reduction", .run = last_block},
    {"a lock built on atomicCAS", .run = lock},
    {"a look-back scan", .run = scan},
    {"order through grid syncs", .run = grid_syncs},
    {"copying a struct with padding", .run = padding},
    {"pointers in memory, in a struct and one past the end", .run = stored_pointers},
    {"blocks on the bytes of one word", .run = neighbouring_bytes},
    {"an exchange as the first write", .run = exchange_as_first_write},
    {"a 16-byte struct aligned to 8", .run = loosely_aligned_struct},
    {"a compare-and-swap loop that starts with a plain read", .run = swap_loop},
    {"variables and constant tables", .run = variables},
    {0},
};
