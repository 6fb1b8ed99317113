/* Receives a kernel's signals and fences. signal.h explains when each is checked. */
#include "backends/mock/check/rules/kernel/signal.h"

#include "backends/mock/check/rules/kernel/fast_path.h"
#include "backends/mock/check/rules/kernel/handoff.h"
#include "backends/mock/check/rules/kernel/heap.h"
#include "backends/mock/check/rules/kernel/multicast.h"
#include "backends/mock/check/rules/kernel/read_log.h"
#include "backends/mock/check/rules/kernel/release.h"
#include "backends/mock/check/rules/kernel/rounds.h"
#include "backends/mock/check/rules/kernel/sync.h"
#include "backends/mock/check/rules/kernel/unpack.h"

/* One lock covers the widest aligned access. */
enum { LOCKED_BYTES = 16 };

static enum reach reach_of(enum anygpu_scope scope) {
    switch (scope) {
    case ANYGPU_SCOPE_BLOCK: return REACH_BLOCK;
    case ANYGPU_SCOPE_CLUSTER: return REACH_CLUSTER;
    case ANYGPU_SCOPE_SYSTEM: return REACH_SYSTEM;
    default: return REACH_DEVICE;
    }
}

static bool is_seen_by_other_blocks(const struct block_state *block, const struct area *area) {
    return !area || area->region || block->view->cluster_size > 1;
}

static inline void lock_word(struct block_state *block, const struct target *target) {
    if (!is_seen_by_other_blocks(block, target->area)) return;
    uintptr_t index = target->area->base / CHUNK_SIZE + target->offset / LOCKED_BYTES;
    atomic_bool *lock = &block->launch->word_locks[index % WORD_LOCK_COUNT].is_held;
    spin_lock(lock);
    block->signal.held_lock = lock;
}

static void unlock_word(struct block_state *block) {
    if (block->signal.held_lock) spin_unlock(block->signal.held_lock);
    block->signal.held_lock = NULL;
}

void anygpu__check_signal_abandon(struct block_state *block) {
    block->signal.is_pending = false;
    unlock_word(block);
}

/* ---- What other launches and the host learn ---- */

static bool is_seen_outside(const struct target *target) {
    const struct region_record *region = target->area ? target->area->region : NULL;
    return region ? is_host_visible(region) || region->shared : target->is_pageable;
}

/* Notes how the signal was read, from which the kernel's end infers whom it waited for. An atomic of block
 * or cluster scope cannot wait for another kernel. */
static inline void note_read(struct block_state *block, const struct pending_signal *signal,
                             bool has_changed) {
    const struct target *target = &signal->target;
    if (target->area && target->area->region && (signal->access.traits & TRAIT_REACH) >= REACH_DEVICE) {
        struct shadow_chunk *chunk = &target->area->chunks[target->offset / CHUNK_SIZE];
        unsigned char how = has_changed ? CHUNK_COUNTED : CHUNK_WATCHED;
        if (!(chunk->signals & how)) chunk->signals |= how;
    }
    if (has_changed) return;
    note_activity(&block->has_loaded);
    if (is_seen_outside(target) && !block->launch->watches_outside) block->launch->watches_outside = true;
}

/* Tells the host's side if the host or another process can see the signal that is about to be written. */
static void announce_outside(struct block_state *block, const struct pending_signal *signal) {
    const struct area *area = signal->target.area;
    struct op *op = block->launch->op;
    if (signal->is_flag && (!area || area->region) && !op->publishes) op->publishes = true;
    if (!is_seen_outside(&signal->target)) return;
    /* Another process's kernels are within reach of an atomic that leaves the host out. */
    bool is_for_host = !area || !area->region || is_host_visible(area->region);
    if (is_for_host ? (signal->access.traits & TRAIT_REACH) == REACH_SYSTEM : op->publishes)
        anygpu__check_launch_signals_outside(block->launch);
    else if (op->publishes)
        anygpu__check_launch_sets_flag(block->launch);
}

/* ---- Within the launch. The word is locked. ---- */

/* The end of the words that the signal's lock covers. */
static size_t locked_end(const struct pending_signal *signal) {
    size_t offset = signal->target.offset;
    return smaller(offset + signal->access.size, offset - offset % LOCKED_BYTES + LOCKED_BYTES);
}

static void take_releases(struct block_state *block, const struct pending_signal *signal) {
    enum reach reach = signal->access.traits & TRAIT_REACH;
    for (size_t at = signal->target.offset; at < locked_end(signal); at += WORD_SIZE)
        anygpu__check_release_take(block, signal->access.rank, signal->target.area, at,
                                   signal->acquires ? &reach : NULL);
}

static void publish_releases(struct block_state *block, const struct pending_signal *signal) {
    enum reach reach = signal->access.traits & TRAIT_REACH;
    for (size_t at = signal->target.offset; at < locked_end(signal); at += WORD_SIZE)
        anygpu__check_release_publish(block, signal->access.rank, signal->target.area, at,
                                      signal->releases ? &reach : NULL);
}

/* Notes a load of what may be a flag. A volatile load is taken to read data if it is in shared memory and no
 * fence came before the store, or if another flag has led the thread to it. */
static void note_load(const struct word_access *word) {
    struct block_state *block = word->block;
    const struct access *access = word->access;
    uint64_t write = cell_in(word, SHADOW_SIGNAL);
    unsigned traits = cell_traits(block->launch->sites, write) | (access->traits & TRAIT_ATOMIC);
    bool is_poll = access->traits & TRAIT_POLL;
    if (word->target->area->region || traits & (TRAIT_ATOMIC | TRAIT_RELEASES))
        anygpu__check_sync_acquire(block, access->rank);
    if (write && block->launch->records && !anygpu__check_is_ordered(block, access->rank, write) &&
        (is_poll || !anygpu__check_handoff_is_meant(word, write)) &&
        (is_poll || traits & TRAIT_RELEASES || !is_same_block(block, write)))
        anygpu__check_handoff_note_read(word, write);
}

static uint64_t site_of(struct block_state *block, const struct access *access) {
    struct site_cache_entry *cached = cache_entry_for(block, access->code);
    if (cached->code == access->code && cached->signal_traits == access->traits)
        return (uint64_t)cached->signal_site << CELL_SITE_SHIFT;
    uint32_t site = anygpu__check_site_index(block->launch->sites, access->code, access->traits);
    if (cached->code == access->code) {
        cached->signal_traits = (uint16_t)access->traits;
        cached->signal_site = (uint16_t)site;
    }
    return (uint64_t)site << CELL_SITE_SHIFT;
}

static inline bool check_quickly(const struct word_access *first) {
    const struct block_state *block = first->block;
    const struct access *access = first->access;
    bool writes = access->kind == SHADOW_SIGNAL;
    if (has_held_races(block) || (!writes && access->traits & TRAIT_UPDATE) ||
        block->last_read - word_address(first) < access->size)
        return false;
    uint64_t self =
        block->stamp | (uint64_t)access->rank << CELL_RANK_SHIFT | first->target->site | CELL_WHOLE;
    struct quick_word word = {
        block,        first->chunk, first->offset % CHUNK_SIZE / WORD_SIZE,
        CELL_TOUCHED, self,         .is_private = is_private(block, first->target->area)};
    for (size_t done = 0; done < access->size; done += WORD_SIZE, word.index++)
        if (!(writes ? store_atomically(word, access->traits) : load_atomically(word, access->traits)))
            return false;
    return true;
}

static void check_signal(struct block_state *block, struct pending_signal *signal) {
    struct access *access = &signal->access;
    struct thread_signals *thread = &block->signals[access->rank];
    const struct word_access word = word_at(block, access, &signal->target, signal->target.offset);
    bool writes = access->kind == SHADOW_SIGNAL, is_volatile = access->traits & TRAIT_VOLATILE;
    bool is_update = access->traits & TRAIT_UPDATE;
    if (writes) {
        if (signal->releases || block->record->first_fence) access->traits |= TRAIT_RELEASES;
        if (signal->is_flag) access->traits |= TRAIT_FLAG;
        if (thread->is_after_fence) access->traits |= TRAIT_AFTER_FENCE;
        if (is_volatile && thread->last_load == word_address(&word)) access->traits |= TRAIT_UPDATE;
    }
    signal->target.site = site_of(block, access);

    /* An atomic that acquires comes after what it takes, if its scope includes the writer. Any other load may
     * race with what it is about to take. */
    uint64_t last_write = cell_in(&word, SHADOW_SIGNAL);
    bool acquires = signal->acquires &&
                    (!last_write || !block->launch->records ||
                     (access->traits & TRAIT_REACH) >= anygpu__check_reach_between(block, last_write));
    if (acquires) take_releases(block, signal);
    if (!signal->is_routine || !check_quickly(&word)) anygpu__check_access(block, access, &signal->target);
    if (!writes) note_load(&word);
    /* An update reads a flag if it polls or exchanges, or if it takes a lock that a store has freed. */
    if (writes && is_update && last_write && !is_same_thread(block, access->rank, last_write) &&
        (access->traits & (TRAIT_FLAG | TRAIT_POLL) ||
         cell_traits(block->launch->sites, last_write) & TRAIT_FLAG))
        anygpu__check_handoff_note_read(&word, last_write);
    if (!acquires && (!writes || is_update) && word.chunk->releases) take_releases(block, signal);
    if (is_volatile) *(writes ? &thread->last_store : &thread->last_load) = word_address(&word);
    if (!writes) return;

    thread->is_after_fence = false;
    if (is_volatile) access->traits &= ~(unsigned)TRAIT_UPDATE;
    anygpu__check_handoff_note_write(&word, signal->is_flag);
    /* A volatile store to shared memory releases only by its fence, but needs a time of its own to be told
     * from the data after it. */
    if (is_volatile && !signal->target.area->region) {
        if (block->record->first_fence) anygpu__check_sync_tick(block);
    } else {
        anygpu__check_sync_release(block, signal->is_flag,
                                   is_seen_by_other_blocks(block, signal->target.area));
    }
    if (is_update) anygpu__check_sync_acquire(block, access->rank);
    if (signal->releases || block->order.has_clocks) publish_releases(block, signal);
}

/* A word that has no shadow can hold no clock, so only the coarse order is left. */
static void note_unchecked(struct block_state *block, const struct pending_signal *signal) {
    if (signal->access.kind == SHADOW_SIGNAL) {
        if (signal->releases || block->order.has_clocks) block->launch->is_coarse = true;
        anygpu__check_sync_release(block, signal->is_flag, true);
    }
    if (signal->access.needs_value || signal->access.traits & TRAIT_UPDATE)
        anygpu__check_sync_acquire(block, signal->access.rank);
}

/* ---- The executor's calls ---- */

static struct pending_signal describe(const struct block_state *block, enum anygpu_signal kind,
                                      struct anygpu_ordering ordering) {
    static const unsigned traits[] = {
        [ANYGPU_SIGNAL_VOLATILE_LOAD] = TRAIT_VOLATILE,
        [ANYGPU_SIGNAL_VOLATILE_POLL] = TRAIT_VOLATILE | TRAIT_POLL,
        [ANYGPU_SIGNAL_VOLATILE_STORE] = TRAIT_VOLATILE,
        [ANYGPU_SIGNAL_ATOMIC_LOAD] = TRAIT_ATOMIC | TRAIT_POLL,
        [ANYGPU_SIGNAL_ATOMIC_STORE] = TRAIT_ATOMIC,
        [ANYGPU_SIGNAL_ATOMIC_UPDATE] = TRAIT_ATOMIC | TRAIT_UPDATE,
        [ANYGPU_SIGNAL_ATOMIC_EXCHANGE] = TRAIT_ATOMIC | TRAIT_UPDATE,
    };
    /* Such an object says neither which loads poll nor what its atomics order. Its launches are coarse. */
    if (block->launch->exec->kernel->version == 1) {
        if (kind == ANYGPU_SIGNAL_VOLATILE_LOAD) kind = ANYGPU_SIGNAL_VOLATILE_POLL;
        ordering.order = ANYGPU_MEMORY_ORDER_RELAXED;
    }
    bool is_load = kind == ANYGPU_SIGNAL_VOLATILE_LOAD || traits[kind] & TRAIT_POLL;
    bool releases = !is_load && ordering.order >= ANYGPU_MEMORY_ORDER_RELEASE;
    return (struct pending_signal){.access = {.kind = is_load ? SHADOW_READ : SHADOW_SIGNAL,
                                              .action = is_load ? "read" : "write",
                                              .needs_value = is_load || kind == ANYGPU_SIGNAL_ATOMIC_UPDATE,
                                              .traits = traits[kind] | reach_of(ordering.scope)},
                                   .is_flag = releases || !(is_load || kind == ANYGPU_SIGNAL_ATOMIC_UPDATE),
                                   .releases = releases,
                                   .acquires = (is_load || traits[kind] & TRAIT_UPDATE) &&
                                               ordering.order != ANYGPU_MEMORY_ORDER_RELAXED &&
                                               ordering.order != ANYGPU_MEMORY_ORDER_RELEASE};
}

/* Finds the signal's target, and gives it a page of signals. */
static inline void locate(struct block_state *block, struct pending_signal *signal) {
    const struct access *access = &signal->access;
    const struct site_cache_entry *cached = cache_entry_for(block, access->code);
    struct target *target = &signal->target;
    bool was_cached = is_cached(block, access);
    if (was_cached)
        *target = (struct target){.area = cached->area, .offset = access->address - cached->base};
    else
        *target = anygpu__check_heap_locate(block, access);
    if (!target->area) return;
    signal->is_routine = was_cached && access->traits & TRAIT_ATOMIC && access->size >= WORD_SIZE;
    need_cells(block, target->area, target->offset / CHUNK_SIZE);
    /* The page keeps plain accesses off the fast path. It is made first, as that saves the chunk's old
     * values. */
    if (!shadow_page_of(target->area, target->offset / CHUNK_SIZE, SHADOW_SIGNAL) ||
        !(block->order.has_signals || anygpu__check_block_signals(block, access->rank)))
        target->area = NULL;
}

void anygpu__check_on_signal(void *data, const void *address, size_t size, enum anygpu_signal kind,
                             struct anygpu_ordering ordering, const void *code, uint32_t rank) {
    struct block_state *block = data;
    struct launch_state *launch = block->launch;
    settle_accesses(block);
    stop_logging(block);
    struct pending_signal *signal = &block->signal;
    struct access *access = &signal->access;
    struct target *target = &signal->target;
    *signal = describe(block, kind, ordering);
    access->address = (uintptr_t)address;
    access->size = size;
    access->code = code;
    access->rank = rank;
    signal->wait_count = block->view->waits[rank].count;
    access->must_align = size <= sizeof(uint64_t);
    locate(block, signal);

    bool is_load = access->kind == SHADOW_READ, is_volatile = access->traits & TRAIT_VOLATILE;
    bool is_shared = target->area && !target->area->region;
    if (is_shared && block->view->cluster_size == 1) target->area->unlogged_until = UINT64_MAX;
    if (is_load) note_read(block, signal, false);
    if (is_load && is_volatile && !is_shared && !launch->has_polled) launch->has_polled = true;
    if ((is_load || access->traits & TRAIT_UPDATE) && size >= sizeof(uintptr_t) &&
        !launch->has_polled_pointer && !(is_shared && is_volatile))
        launch->has_polled_pointer = true;
    if (!is_load) announce_outside(block, signal);
    if (access->traits & TRAIT_UPDATE && (target->area || target->is_pageable)) {
        if (target->area) lock_word(block, target);
        signal->old_value = peek(access->address, size);
    } else if (target->area && !(is_load && is_volatile)) {
        lock_word(block, target);
    }

    if (!target->area) note_unchecked(block, signal);
    if (is_load || !is_volatile) {
        signal->is_pending = target->area || target->is_pageable;
    } else if (target->area) {
        if (is_shared) announce_store(block, access->address);
        check_signal(block, signal);
        unlock_word(block);
    }
}

void anygpu__check_on_signal_done(void *data, const void *address, size_t size, bool stored, uint32_t rank) {
    (void)rank;
    struct block_state *block = data;
    struct pending_signal *signal = &block->signal;
    if (!signal->is_pending) return;
    signal->is_pending = false;
    if (signal->access.traits & TRAIT_UPDATE) {
        bool has_changed = stored && peek((uintptr_t)address, size) != signal->old_value;
        note_read(block, signal, has_changed);
        if (!has_changed) signal->access.traits |= TRAIT_POLL;
        if (!stored) signal->access.kind = SHADOW_READ;
    }
    if (signal->target.area) check_signal(block, signal);
    unlock_word(block);
}

void anygpu__check_signal_finish_load(struct block_state *block) {
    struct pending_signal *signal = &block->signal;
    signal->is_pending = false;
    if (!signal->target.area) return;
    /* A load just before a waiting loop is often that loop's first try. */
    if (signal->access.traits && signal->wait_count != block->view->waits[signal->access.rank].count)
        signal->access.traits |= TRAIT_POLL;
    if (!block->signal.held_lock) lock_word(block, &signal->target);
    if (signal->access.traits)
        check_signal(block, signal);
    else
        take_releases(block, signal);
    unlock_word(block);
}

void anygpu__check_signal_note_plain_read(struct block_state *block, const struct access *access,
                                          const struct target *target) {
    if (!target->area || block->launch->checker->strict ||
        !target->area->chunks[target->offset / CHUNK_SIZE].releases)
        return;
    if (anygpu__check_block_signals(block, access->rank))
        block->signal = (struct pending_signal){.is_pending = true, .access = *access, .target = *target};
}

void anygpu__check_on_fence(void *data, enum anygpu_scope scope, uint32_t rank) {
    struct block_state *block = data;
    settle_accesses(block);
    stop_logging(block);
    anygpu__check_team_fence(block->launch, scope);
    anygpu__check_sync_release(block, true, scope != ANYGPU_SCOPE_BLOCK);
    if (!block->record->first_fence) block->record->first_fence = block->order.now;
    struct thread_signals *thread = anygpu__check_block_signals(block, rank);
    if (thread) {
        thread->is_after_fence = true;
        anygpu__check_release_fence(block, rank, reach_of(scope));
    }
    if (scope == ANYGPU_SCOPE_SYSTEM) anygpu__check_launch_signals_outside(block->launch);
}
