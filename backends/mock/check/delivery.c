/* Hands findings out, with the checker's lock free, and keeps them until they are claimed. */
#include "backends/mock/check/finding.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local bool delivering;

bool anygpu__findings_delivering(void) {
    return delivering;
}

/* Not through stdio, which the faulting thread may be inside; and in one piece, as ranks share the output. */
static void put(int file, const char *text) {
    if (!text) return;
    ssize_t written = write(file, text, strlen(text));
    (void)written;
}

static void print(struct findings *findings, const anygpu_mock_finding *visible) {
    if (findings->printed++ < findings->max_reports)
        put(STDERR_FILENO, visible->text);
    else if (findings->max_reports && findings->printed == findings->max_reports + 1)
        put(STDERR_FILENO, "anygpu: there are more findings; raise max_reports to see them\n");
}

static void hand_out(struct findings *findings, struct finding *finding) {
    anygpu_mock_finding *visible = &finding->visible;
    finding->text = anygpu__finding_text(visible);
    visible->text = finding->text ? finding->text : visible->summary;
    if (findings->file >= 0) {
        char *line = anygpu__finding_json(visible);
        put(findings->file, line);
        free(line);
    }
    if (findings->found) findings->found(findings->found_data, visible);
    if (findings->handler) {
        struct user_code saved;
        anygpu__user_code_begin(&saved);
        finding->is_handled = findings->handler(visible, findings->handler_data) != 0;
        anygpu__user_code_end(&saved);
    } else {
        print(findings, visible);
    }
    if (findings->halt && !finding->is_handled) abort();
}

static bool is_same_line(const anygpu_mock_operation *a, const anygpu_mock_operation *b) {
    if (!a->place.line) return a->place.address == b->place.address;
    return a->place.line == b->place.line && strcmp(a->place.file, b->place.file) == 0;
}

/* A compiler makes many instructions of one line. */
static struct finding *find_same_lines(const struct findings *findings, const struct finding *finding) {
    const anygpu_mock_operation *a = &finding->visible.operation, *b = &finding->visible.other;
    LIST_EACH(old, &findings->open, finding, link) {
        const anygpu_mock_operation *c = &old->visible.operation, *d = &old->visible.other;
        if (old->kind == finding->kind && !old->same_as &&
            ((is_same_line(a, c) && is_same_line(b, d)) || (is_same_line(a, d) && is_same_line(b, c))))
            return old;
    }
    return NULL;
}

static struct finding *oldest_undelivered(struct checker *checker) {
    pthread_mutex_lock(&checker->lock);
    struct finding *finding = LIST_ITEM(checker->findings.undelivered.first, finding, link);
    if (finding) finding->visible.count = finding->count;
    pthread_mutex_unlock(&checker->lock);
    return finding;
}

void anygpu__findings_deliver(struct checker *checker) {
    struct findings *findings = &checker->findings;
    if (delivering) return;
    pthread_mutex_lock(&findings->delivery_lock);
    delivering = true;
    for (struct finding *finding; (finding = oldest_undelivered(checker));) {
        anygpu_mock_finding *visible = &finding->visible;
        anygpu_mock_place *places[] = {&visible->memory.made, &visible->operation.place,
                                       &visible->operation.queued, &visible->other.place,
                                       &visible->other.queued};
        anygpu__places_resolve(&findings->places, places, sizeof places / sizeof *places);
        struct finding *same = find_same_lines(findings, finding);
        if (!same) hand_out(findings, finding);

        pthread_mutex_lock(&checker->lock);
        finding->same_as = same;
        if (same) same->count += finding->count;
        list_remove(&findings->undelivered, &finding->link);
        list_append(&findings->open, &finding->link);
        pthread_mutex_unlock(&checker->lock);
    }
    delivering = false;
    pthread_mutex_unlock(&findings->delivery_lock);
}

/* ---- Claiming ---- */

static bool is_unclaimed(const struct finding *finding) {
    return !finding->same_as && !finding->is_handled;
}

static void free_finding(struct list *list, struct finding *finding) {
    list_remove(list, &finding->link);
    free(finding->text);
    free(finding);
}

static void claim(struct findings *findings, struct finding *finding) {
    for (struct list_link *link = finding->link.next, *next; link; link = next) {
        struct finding *alias = LIST_ITEM(link, finding, link);
        next = link->next;
        if (alias->same_as == finding) free_finding(&findings->open, alias);
    }
    list_remove(&findings->open, &finding->link);
    list_append(&findings->claimed, &finding->link);
    finding->visible.count = finding->count;
}

const anygpu_mock_finding *anygpu__findings_claim(struct checker *checker, enum finding_kind kind) {
    struct findings *findings = &checker->findings;
    struct finding *oldest = NULL;
    pthread_mutex_lock(&findings->delivery_lock);
    pthread_mutex_lock(&checker->lock);
    LIST_EACH(finding, &findings->open, finding, link) {
        if (!oldest && is_unclaimed(finding) && (kind == FINDING_KIND_COUNT || kind == finding->kind))
            oldest = finding;
    }
    if (oldest) claim(findings, oldest);
    pthread_mutex_unlock(&checker->lock);
    pthread_mutex_unlock(&findings->delivery_lock);
    return oldest ? &oldest->visible : NULL;
}

size_t anygpu__findings_unclaimed(struct checker *checker) {
    size_t count = 0;
    pthread_mutex_lock(&checker->findings.delivery_lock);
    LIST_EACH(finding, &checker->findings.open, finding, link) count += is_unclaimed(finding);
    pthread_mutex_unlock(&checker->findings.delivery_lock);
    return count;
}

/* ---- Closing ---- */

static anygpu_status fail_if_unclaimed(const struct findings *findings) {
    char list[DETAIL_SIZE / 2] = "";
    size_t count = 0, used = 0;
    LIST_EACH(finding, &findings->open, finding, link) {
        if (!is_unclaimed(finding)) continue;
        if (used < sizeof list)
            used += (size_t)snprintf(list + used, sizeof list - used, "%s %s", count ? "," : ":",
                                     finding->visible.name);
        if (used < sizeof list && finding->count > 1)
            used += (size_t)snprintf(list + used, sizeof list - used, " (%" PRIu64 " times)", finding->count);
        count++;
    }
    if (!count && !findings->dropped) return ANYGPU_OK;
    return anygpu__fail(ANYGPU_ERROR_FINDINGS, "%zu finding%s went unclaimed%s%s", count,
                        count == 1 ? "" : "s", list,
                        findings->dropped ? ", and there was no room for more" : "");
}

anygpu_status anygpu__findings_close(struct checker *checker) {
    struct findings *findings = &checker->findings;
    anygpu_status status = fail_if_unclaimed(findings);
    struct list *lists[] = {&findings->undelivered, &findings->open, &findings->claimed};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        while (lists[i]->first)
            free_finding(lists[i], LIST_ITEM(lists[i]->first, finding, link));
    anygpu__places_close(findings->places);
    if (findings->file >= 0) close(findings->file);
    return status;
}
