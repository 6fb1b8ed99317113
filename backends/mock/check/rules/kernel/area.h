/* An area is a piece of memory that a running kernel uses, together with its shadow pages. */
#ifndef ANYGPU_MOCK_CHECK_RULES_KERNEL_AREA_H
#define ANYGPU_MOCK_CHECK_RULES_KERNEL_AREA_H

#include "backends/mock/check/core/spin_lock.h"
#include "backends/mock/check/rules/kernel/launch.h"
#include "backends/mock/check/shadow/run_pool.h"
#include "src/base/array.h"

/* The kinds of shadow page. The first three have the values of `enum mode`. The early ones hold a second copy
 * of the accesses that a dependent kernel makes before it waits for its dependencies. */
enum shadow_kind {
    SHADOW_READ,
    SHADOW_WRITE,
    SHADOW_SIGNAL,
    SHADOW_EARLY_READ,
    SHADOW_EARLY_WRITE,
    /* The rest do not outlast the kernel. */
    SHADOW_OTHER_READ,        /* a second read, which is not ordered after the first */
    SHADOW_SIGNAL_READ,       /* an atomic or volatile load since the last signal was written */
    SHADOW_OTHER_SIGNAL_READ, /* and a second one */
    SHADOW_COUNT,
    SHADOW_LASTING_COUNT = SHADOW_OTHER_READ
};

/* How atomics and volatiles have read a chunk. */
enum {
    CHUNK_WATCHED = 1, /* without changing it, as a thread does that waits */
    CHUNK_COUNTED = 2  /* to compute its next value */
};

/* How a chunk's accesses are recorded. It only ever moves down this list: see runs.h. */
enum chunk_form { FORM_RUNS, FORM_UNPACKING, FORM_CELLS };

/* What the kernel may do in a chunk without taking the checker's lock first. */
enum { PREPARED_TO_READ = 1, PREPARED_TO_WRITE };

struct shadow_chunk {
    cell *_Atomic pages[SHADOW_COUNT];
    struct run_list *_Atomic runs[SHADOW_WRITE + 1];
    struct word_release **_Atomic releases; /* a list for each word, once one has any: see release.c */
    atomic_uchar form;                      /* enum chunk_form */
    atomic_bool is_locked;                  /* protects `runs`. Only run_pool.c takes a lock under it. */
    atomic_uchar prepared;                  /* PREPARED_*, or 0; may be set ahead of any use */
    atomic_bool was_written;                /* wholly, before this kernel */
    atomic_uchar signals;                   /* CHUNK_* */
    atomic_uchar full;                      /* bit N: shadow page N is known to have every byte */
    atomic_uchar one_site;                  /* bit N: and all of them from one instruction */
    /* Its bytes before the kernel's first write, if the host can see them or an unordered operation wrote
     * them. */
    unsigned char *old_values;
    uint64_t old_serial;
};

/* An allocation within one launch, or a shared variable within one block. */
struct area {
    struct area *next, *next_in_region;
    struct launch_state *launch;
    struct region_record *region; /* NULL for shared memory */
    const char *name;
    bool is_scratch; /* shared memory of which a library reads unwritten bytes, and does not use them */
    uintptr_t base;
    size_t size;
    struct shadow_chunk *_Atomic chunks;     /* NULL until it is accessed */
    ARRAY(size_t) used;                      /* of a region, the chunks that have been prepared */
    bool has_unlisted_chunks;                /* there was no memory to add one to `used` */
    atomic_bool is_given;                    /* the kernel has had a pointer to it */
    struct held_blocks *_Atomic held_blocks; /* NULL unless it is a slab with labels: see user_blocks.h */
    bool has_allocated;     /* the kernel has allocated from this bin of the heap, and so opened it */
    struct actor first_use; /* the kernel's first access and its offset, for a later report */
    size_t first_offset;
    struct race *_Atomic saved_race; /* these two are for verdict.c */
    atomic_bool races_by_design;
    /* For shared memory: see read_log.h. */
    uint64_t unlogged_until, logged_in; /* epochs */
    size_t written_up_to;               /* the block has written every byte before this */
};

/* Finds or makes the launch's area for a region. Returns NULL when out of memory. The lock must be held. */
struct area *anygpu__check_area_of(struct launch_state *launch, struct region_record *region);
/* These two are the slow halves of prepare_chunk() and shadow_page_of(). */
void anygpu__check_chunk_prepare(struct area *area, size_t index, enum shadow_kind kind);
cell *anygpu__check_shadow_page_make(struct area *area, size_t chunk, enum shadow_kind kind);
/* Frees an area of a region, whose shadow pages are gone. The lock must be held. */
void anygpu__check_area_free(struct area *area);
/* A report on one byte of the area, with no kind or actors yet. */
struct report anygpu__check_area_report(const struct area *area, int64_t offset);

/* Call it before a chunk's first run of this kind, which is SHADOW_READ or SHADOW_WRITE. */
static inline void prepare_chunk(struct area *area, size_t index, enum shadow_kind kind) {
    unsigned needed = kind == SHADOW_WRITE ? PREPARED_TO_WRITE : PREPARED_TO_READ;
    if (area->chunks[index].prepared < needed) anygpu__check_chunk_prepare(area, index, kind);
}

/* Finds or makes a shadow page. Returns NULL if the checker has given up. */
static inline cell *shadow_page_of(struct area *area, size_t index, enum shadow_kind kind) {
    cell *cells = area->chunks[index].pages[kind];
    return cells ? cells : anygpu__check_shadow_page_make(area, index, kind);
}

static inline enum chunk_form chunk_form(const struct shadow_chunk *chunk) {
    return atomic_load_explicit(&chunk->form, memory_order_acquire);
}

static inline void lock_runs(struct shadow_chunk *chunk) {
    spin_lock(&chunk->is_locked);
}

static inline void unlock_runs(struct shadow_chunk *chunk) {
    spin_unlock(&chunk->is_locked);
}

#endif
