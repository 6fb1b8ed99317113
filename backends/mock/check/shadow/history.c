/* The access history: for each chunk of a region, the bytes that each operation has read and written. */
#include "backends/mock/check/shadow/history.h"

#include "backends/mock/check/shadow/run_pool.h"
#include "src/base/array.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_SHADOW_PAGES = 256 };

static const char *const actions[MODE_COUNT] = {"read", "write", "write", "free"};

struct history_state {
    struct access_record
        *kept[KEPT_SHADOW_PAGES]; /* a ring of the latest records, which still have their shadow pages */
    size_t next_kept;
};

bool anygpu__check_history_init(struct checker *checker) {
    checker->history = calloc(1, sizeof *checker->history);
    return checker->history != NULL;
}

static bool has_shadow(const struct access_record *record) {
    return record->page || record->runs;
}

void anygpu__check_record_free_shadow(struct checker *checker, const struct access_record *record) {
    anygpu__check_shadow_page_free(checker, record->page, record->length);
    anygpu__check_runs_free(checker, record->runs);
}

struct actor anygpu__check_record_actor(const struct access_record *record, size_t byte) {
    const char *action = actions[record->mode];
    if (!record->first_cell) return anygpu__check_op_actor(record->op, action);
    uint64_t value = has_shadow(record) ? record_cell(record, byte) : record->first_cell;
    struct actor actor = anygpu__check_cell_actor(record->op, value, action);
    bool same_word = has_shadow(record) || byte / WORD_SIZE == record->first_byte / WORD_SIZE;
    actor.has_thread = same_word && cell_own(value) >> byte % WORD_SIZE & 1;
    if (!same_word && !record->one_site) actor.code = NULL;
    return actor;
}

/* A cell's traits say nothing about bytes of its word that only other accesses have touched. */
static uint8_t cell_reach(const struct op *op, uint64_t value) {
    unsigned traits = cell_traits(op->sites, value);
    if (!traits || cell_own(value) != (value & CELL_TOUCHED)) return REACH_UNKNOWN;
    return traits & TRAIT_ATOMIC ? traits & TRAIT_REACH : REACH_SYSTEM;
}

void anygpu__check_record_find_reach(struct access_record *record, uint8_t room[CHUNK_WORDS]) {
    record->least_reach = cell_reach(record->op, record->first_cell);
    for (size_t word = record->bytes.begin / WORD_SIZE; word * WORD_SIZE < record->bytes.end; word++) {
        uint64_t value = cell_get(&record->page[word]);
        if (!value) continue;
        uint8_t reach = cell_reach(record->op, value);
        if (!record->reaches && reach == record->least_reach) continue;
        if (!record->reaches) record->reaches = memset(room, record->least_reach, CHUNK_WORDS);
        room[word] = reach;
        if (reach < record->least_reach) record->least_reach = reach;
    }
}

const struct access_record *anygpu__check_history_mark_at(const struct region_record *region, size_t index,
                                                          size_t byte, const struct op *op) {
    const struct access_record *mark =
        region->chunks ? region->chunks[index].records[MODE_MARKED_FREE] : NULL;
    while (mark && !(mark->op->serial < op->serial && set_has(&mark->bytes, byte)))
        mark = mark->next;
    return mark;
}

static void drop_shadow_page(struct checker *checker, struct access_record *record) {
    if (!record || !has_shadow(record)) return;
    anygpu__check_record_free_shadow(checker, record);
    record->page = NULL;
    record->runs = NULL;
    checker->history->kept[record->kept_at] = NULL;
}

/* ---- The index of a long list ----
 *
 * A launch for each column of a matrix leaves hundreds of records in a chunk, none of which has a byte in
 * common with the next. The index keeps a signature of each in one array, which is far quicker to scan than
 * the list. */

/* A signature's low half has a bit for each line of the chunk that the set touches. Its high half has one for
 * each remainder of its words' numbers by a prime, which tells apart sets that are spread over all lines. */
enum { LINE_SIZE = CHUNK_SIZE / 32, WORD_CLASSES = 31 };

struct index_entry {
    uint64_t signature; /* of the bytes that the record began with */
    struct access_record *record;
};

struct record_index {
    ARRAY(struct index_entry) entries; /* oldest first */
    uint64_t used[SET_WORDS];          /* every byte that any of its records has had */
};

static uint64_t signature_of(const struct byte_set *set) {
    const uint32_t all_classes = (1U << WORD_CLASSES) - 1;
    uint32_t lines = 0, classes = 0;
    for (size_t first = set->begin - set->begin % 64; first < set->end; first += 64) {
        uint64_t bits = set_word(set, first / 64);
        if (bits) lines |= 1U << first / LINE_SIZE;
        while (bits && classes != all_classes) {
            size_t word = (size_t)__builtin_ctzll(bits) / WORD_SIZE;
            classes |= 1U << (first / WORD_SIZE + word) % WORD_CLASSES;
            bits &= ~(((UINT64_C(1) << WORD_SIZE) - 1) << word * WORD_SIZE);
        }
    }
    return (uint64_t)classes << 32 | lines;
}

static bool may_overlap(uint64_t a, uint64_t b) {
    return (uint32_t)(a & b) && (a & b) >> 32;
}

static void free_index(struct record_index *index) {
    if (index) free(index->entries.items);
    free(index);
}

/* Indexes the list's new first record, or all of them if the list has become long. Without memory for that,
 * the list has no index. */
static bool index_first(struct access_record *first) {
    struct record_index *index = first->next ? first->next->index : NULL;
    size_t added = 0;
    for (const struct access_record *record = first; record && !record->index; record = record->next)
        added++;
    if (index)
        first->next->index = NULL;
    else if (added < LONG_LIST)
        return true;
    else
        index = calloc(1, sizeof *index);
    if (!index || !ARRAY_RESERVE(index->entries, added)) {
        free_index(index);
        return false;
    }
    struct index_entry *entry = index->entries.items + (index->entries.count += added);
    for (struct access_record *record = first; added--; record = record->next) {
        *--entry = (struct index_entry){signature_of(&record->bytes), record};
        set_add_to(&record->bytes, index->used);
    }
    first->index = index;
    return true;
}

/* The link to the record at this position of the list's index. */
static struct access_record **link_at(struct access_record **list, size_t position) {
    const struct record_index *index = (*list)->index;
    return position + 1 < index->entries.count ? &index->entries.items[position + 1].record->next : list;
}

struct record_search anygpu__check_history_search(struct access_record **list, const struct byte_set *bytes) {
    struct record_index *index = *list ? (*list)->index : NULL;
    if (index && bytes && first_common_byte(&(struct byte_set){0, CHUNK_SIZE, index->used}, bytes, 0) < 0)
        index = NULL;
    return (struct record_search){.list = list,
                                  .link = list,
                                  .is_gone = true,
                                  .signature = index && bytes ? signature_of(bytes) : UINT64_MAX,
                                  .position = index ? index->entries.count : 0};
}

struct access_record *anygpu__check_history_next(struct record_search *search) {
    const struct record_index *index = *search->list ? (*search->list)->index : NULL;
    if (!index) {
        if (!search->is_gone) search->link = &(*search->link)->next;
        search->is_gone = false;
        return *search->link;
    }
    for (size_t position = search->position; position-- > 0;) {
        if (!may_overlap(index->entries.items[position].signature, search->signature)) continue;
        search->position = position;
        search->link = link_at(search->list, position);
        return index->entries.items[position].record;
    }
    return NULL;
}

const struct access_record *anygpu__check_history_oldest(const struct access_record *list, size_t length) {
    const struct record_index *index = list ? list->index : NULL;
    return index && index->entries.count > length ? index->entries.items[0].record : NULL;
}

void anygpu__check_history_remove_oldest(struct checker *checker, struct access_record **list) {
    anygpu__check_history_remove(checker, &(struct record_search){.list = list, .link = link_at(list, 0)});
}

bool anygpu__check_history_may_cover(const struct chunk_state *chunk, size_t count, uint32_t length) {
    uint64_t lines = 0, wanted = (UINT64_C(1) << (length + LINE_SIZE - 1) / LINE_SIZE) - 1;
    for (enum mode mode = MODE_READ; mode <= MODE_WRITE; mode++) {
        if (!chunk->records[mode]) continue;
        const struct record_index *index = chunk->records[mode]->index;
        if (!index) return true;
        for (size_t i = index->entries.count - smaller(count, index->entries.count); i < index->entries.count;
             i++)
            lines |= index->entries.items[i].signature;
    }
    return (lines & wanted) == wanted;
}

/* ---- Changing a list ---- */

void anygpu__check_history_remove(struct checker *checker, struct record_search *search) {
    ASSERT_HELD(checker->lock);
    struct record_index *index = (*search->list)->index;
    struct access_record *record = *search->link;
    *search->link = record->next;
    search->is_gone = true;
    if (index) {
        struct index_entry *entry = &index->entries.items[search->position];
        memmove(entry, entry + 1, (--index->entries.count - search->position) * sizeof *entry);
    }
    if (*search->list)
        (*search->list)->index = index;
    else
        free_index(index);
    drop_shadow_page(checker, record);
    anygpu__check_op_release(record->op);
    free(record->bytes.bits);
    free(record->reaches);
    free(record);
}

/* Copies a set, giving `to` bits of its own. Returns false when out of memory. */
static bool assign_set(struct checker *checker, struct byte_set *to, const struct byte_set *from) {
    uint64_t *bits = to->bits;
    if (!from->bits) {
        free(bits);
        *to = *from;
        return true;
    }
    if (!bits && !(bits = anygpu__check_checker_calloc(checker, SET_WORDS, sizeof *bits))) return false;
    *to = (struct byte_set){from->begin, from->end, memcpy(bits, from->bits, SET_WORDS * sizeof *bits)};
    return true;
}

/* A region's chunks fall into as many equal parts as `used_parts` has bits. */
static size_t part_chunks(const struct region_record *region) {
    return chunk_count(region->memory.size) / 64 + 1;
}

static size_t part_of(const struct region_record *region, size_t index) {
    return index / part_chunks(region);
}

void anygpu__check_history_insert(struct region_record *region, size_t index,
                                  const struct access_record *record) {
    struct checker *checker = region->checker;
    ASSERT_HELD(checker->lock);
    struct access_record **list = &region->chunks[index].records[record->mode];
    region->used_parts |= UINT64_C(1) << part_of(region, index);
    /* glibc's calloc() skips the thread's cache, where the record that was just removed lies. */
    struct access_record *copy = malloc(sizeof *copy);
    if (!copy) anygpu__check_checker_give_up(checker);
    struct byte_set bytes = {0};
    uint8_t *reaches = record->reaches ? anygpu__check_checker_calloc(checker, 1, CHUNK_WORDS) : NULL;
    if (!copy || (record->reaches && !reaches) || !assign_set(checker, &bytes, &record->bytes)) {
        free(reaches);
        free(copy);
        anygpu__check_record_free_shadow(checker, record);
        return;
    }
    *copy = *record;
    copy->bytes = bytes;
    if (record->runs && !(copy->runs = anygpu__check_runs_keep(record->runs)))
        anygpu__check_checker_give_up(checker);
    copy->overrun = NULL;
    copy->start_block = NULL;
    copy->reaches = reaches ? memcpy(reaches, record->reaches, CHUNK_WORDS) : NULL;
    copy->next = *list;
    copy->index = NULL;
    *list = copy;
    if (!index_first(copy)) anygpu__check_checker_give_up(checker);
    op_retain(copy->op);
    if (!has_shadow(copy)) return;
    copy->kept_at = checker->history->next_kept++ % KEPT_SHADOW_PAGES;
    drop_shadow_page(checker, checker->history->kept[copy->kept_at]);
    checker->history->kept[copy->kept_at] = copy;
}

bool anygpu__check_history_subtract(struct checker *checker, struct access_record *record,
                                    const struct byte_set *bytes) {
    struct byte_set *own = &record->bytes;
    if (!bytes->bits && bytes->begin <= own->begin && bytes->end >= own->end) return false;
    if (first_common_byte(own, bytes, 0) < 0) return true;
    uint64_t bits[SET_WORDS] = {0};
    for (size_t word = own->begin / 64; word * 64 < own->end; word++)
        bits[word] = set_word(own, word) & ~set_word(bytes, word);
    struct byte_set rest = set_of_bits(bits);
    return rest.end && assign_set(checker, own, &rest);
}

void anygpu__check_history_erase(struct region_record *region, size_t index, enum mode mode,
                                 const struct byte_set *bytes) {
    if (!region->chunks) return;
    struct record_search search = anygpu__check_history_search(&region->chunks[index].records[mode], bytes);
    for (struct access_record *record; (record = anygpu__check_history_next(&search));)
        if (!anygpu__check_history_subtract(region->checker, record, bytes))
            anygpu__check_history_remove(region->checker, &search);
}

void anygpu__check_history_clear(struct region_record *region) {
    anygpu__check_clock_release(region->forgotten_records);
    region->forgotten_records = NULL;
    size_t chunks = region->chunks ? chunk_count(region->memory.size) : 0;
    for (size_t index = 0; index < chunks; index++) {
        if (!(region->used_parts >> part_of(region, index) & 1)) {
            index += part_chunks(region) - 1;
            continue;
        }
        for (int mode = 0; mode < MODE_COUNT; mode++) {
            if (!region->chunks[index].records[mode]) continue;
            struct record_search search =
                anygpu__check_history_search(&region->chunks[index].records[mode], NULL);
            while (anygpu__check_history_next(&search))
                anygpu__check_history_remove(region->checker, &search);
        }
    }
}
