/* Runs seeded programs of API calls on two backends, and shrinks each kind of difference to a few calls. */
#include "t/likeness/program.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: likeness compare SPEC SPEC FIRST COUNT   compare the programs with seeds from FIRST\n"
    "       likeness record SPEC FIRST COUNT         print each program's answers on one line\n"
    "       likeness show SPEC FIRST COUNT           print each call and its answer\n"
    "With LIKENESS_FINDINGS set, the mock's findings are printed in full.\n";

enum { MAX_PROGRAMS = 10000000, MAX_KINDS = 200, EXAMPLES_OF_A_KIND = 2, KIND_TEXT = 160 };

/* ---- Answers ---- */

static uint32_t digest(const struct transcript *transcript) {
    uint32_t hash = HASH_START;
    for (const struct answer *a = transcript->answers; a < transcript->answers + transcript->count; a++) {
        hash = hash_bytes(hash, a->call, strlen(a->call));
        hash = hash_bytes(hash, &(unsigned char){a->status}, 1);
        hash = hash_bytes(hash, a->value, strlen(a->value));
    }
    return hash;
}

static const struct transcript *run_seed(struct machine *machine, uint64_t seed) {
    struct program program;
    generate(seed, &program);
    return machine_run(machine, &program);
}

static void print_answer(const char *margin, const struct answer *answer) {
    printf("%s%s ->", margin, answer->call);
    if (answer->status == ANYGPU_OK)
        printf(" ok %s\n", answer->value);
    else
        printf(" %s %s (%s)\n", anygpu_status_name(answer->status), answer->value, answer->detail);
}

static void show(const struct transcript *transcript, uint64_t seed) {
    printf("program %llu\n", (unsigned long long)seed);
    for (size_t i = 0; i < transcript->count; i++)
        print_answer("    ", &transcript->answers[i]);
}

/* The seed, a digest of every call and answer, the number of calls, and CALL:STATUS for each that failed. */
static void record(const struct transcript *transcript, uint64_t seed) {
    printf("%llu %08x %zu", (unsigned long long)seed, digest(transcript), transcript->count);
    for (size_t i = 0; i < transcript->count; i++)
        if (transcript->answers[i].status) printf(" %zu:%d", i, transcript->answers[i].status);
    printf("\n");
}

/* ---- Differences ---- */

struct difference {
    const struct transcript *sides[2];
    size_t at;
    char kind[KIND_TEXT]; /* the call's name and the two statuses */
};

/* Transcripts end in the same call, so two that differ do so before either ends. */
static bool differs(struct machine *const machines[2], const struct program *program, struct difference *d) {
    for (int i = 0; i < 2; i++)
        d->sides[i] = machine_run(machines[i], program);
    for (d->at = 0; d->at < d->sides[0]->count; d->at++) {
        const struct answer *a = &d->sides[0]->answers[d->at], *b = &d->sides[1]->answers[d->at];
        if (a->status == b->status && strcmp(a->call, b->call) == 0 && strcmp(a->value, b->value) == 0)
            continue;
        snprintf(d->kind, sizeof(d->kind), "%.*s: %s and %s", (int)strcspn(a->call, " "), a->call,
                 anygpu_status_name(a->status), anygpu_status_name(b->status));
        return true;
    }
    return false;
}

/* Leaves out runs of steps, halving their length, for as long as the same kind of difference stays. */
static void shrink(struct machine *const machines[2], struct program *program, const char *kind) {
    for (size_t length = program->count / 2; length > 0;) {
        size_t before = program->count;
        for (size_t end = program->count; end >= length; end -= length) {
            struct program shorter = *program;
            struct difference d;
            memmove(shorter.steps + end - length, shorter.steps + end,
                    (shorter.count - end) * sizeof(struct step));
            shorter.count -= length;
            if (differs(machines, &shorter, &d) && strcmp(d.kind, kind) == 0) *program = shorter;
        }
        if (length > 1 || program->count == before) length /= 2;
    }
}

static void print_example(struct machine *const machines[2], struct program *program, const char *kind,
                          uint64_t seed) {
    struct difference d;
    shrink(machines, program, kind);
    printf("program %llu, shrunk to %zu steps: %s\n", (unsigned long long)seed, program->count, kind);
    if (!differs(machines, program, &d)) {
        printf("    it does not differ every time\n");
        return;
    }
    for (size_t i = 0; i < d.at; i++)
        print_answer("    ", &d.sides[0]->answers[i]);
    print_answer("  < ", &d.sides[0]->answers[d.at]);
    print_answer("  > ", &d.sides[1]->answers[d.at]);
}

static struct kind {
    char text[KIND_TEXT];
    size_t programs;
} kinds[MAX_KINDS];

/* The last place takes all that find no other. */
static size_t count_kind(const char *text) {
    struct kind *kind = kinds;
    while (kind->programs && strcmp(kind->text, text) != 0 && kind < &kinds[MAX_KINDS - 1])
        kind++;
    snprintf(kind->text, sizeof(kind->text), "%s", text);
    return ++kind->programs;
}

static void explain(struct machine *const machines[2], uint64_t seed) {
    struct program program;
    struct difference d;
    generate(seed, &program);
    if (!differs(machines, &program, &d)) {
        if (count_kind("not on a second run") <= EXAMPLES_OF_A_KIND)
            printf("program %llu differed, but not on a second run\n", (unsigned long long)seed);
    } else if (count_kind(d.kind) <= EXAMPLES_OF_A_KIND) {
        print_example(machines, &program, d.kind, seed);
    }
}

/* ---- Comparing ---- */

struct sweep {
    struct machine *machine;
    uint64_t first, count;
    uint32_t *digests;
    size_t calls, refused;
};

static void *run_sweep(void *data) {
    struct sweep *sweep = data;
    for (uint64_t i = 0; i < sweep->count; i++) {
        const struct transcript *transcript = run_seed(sweep->machine, sweep->first + i);
        sweep->digests[i] = digest(transcript);
        sweep->calls += transcript->count;
        for (size_t a = 0; a < transcript->count; a++)
            sweep->refused += transcript->answers[a].status != ANYGPU_OK;
    }
    return NULL;
}

static bool compare(char *const specs[2], uint64_t first, uint64_t count) {
    struct machine *machines[2];
    struct sweep sweeps[2];
    pthread_t thread;
    for (int i = 0; i < 2; i++) {
        machines[i] = machine_open(specs[i]);
        sweeps[i] = (struct sweep){machines[i], first, count, calloc(count + 1, sizeof(uint32_t)), 0, 0};
        if (!sweeps[i].digests) abort();
        printf("%c %s: %s\n", "<>"[i], specs[i], machine_name(machines[i]));
    }
    if (pthread_create(&thread, NULL, run_sweep, &sweeps[1])) abort();
    run_sweep(&sweeps[0]);
    pthread_join(thread, NULL);

    unsigned long long agreeing = 0;
    for (uint64_t i = 0; i < count; i++)
        if (sweeps[0].digests[i] == sweeps[1].digests[i])
            agreeing++;
        else
            explain(machines, first + i);
    for (size_t i = 0; i < MAX_KINDS && kinds[i].programs; i++)
        printf("%6zu differ at %s\n", kinds[i].programs, kinds[i].text);
    printf("%llu of %llu programs agree; they have %zu calls, of which %zu are refused\n", agreeing,
           (unsigned long long)count, sweeps[0].calls, sweeps[0].refused);
    for (int i = 0; i < 2; i++) {
        machine_close(machines[i]);
        free(sweeps[i].digests);
    }
    return agreeing == count;
}

static void print_each(const char *spec, uint64_t first, uint64_t count,
                       void (*print)(const struct transcript *, uint64_t)) {
    struct machine *machine = machine_open(spec);
    printf("# %s\n", machine_name(machine));
    for (uint64_t i = 0; i < count; i++)
        print(run_seed(machine, first + i), first + i);
    machine_close(machine);
}

static bool read_number(const char *text, uint64_t *number) {
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

int main(int argc, char **argv) {
    uint64_t first, count;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc >= 5 && read_number(argv[argc - 2], &first) && read_number(argv[argc - 1], &count) &&
        count <= MAX_PROGRAMS) {
        if (argc == 6 && strcmp(argv[1], "compare") == 0) return !compare(argv + 2, first, count);
        if (argc == 5 && (strcmp(argv[1], "record") == 0 || strcmp(argv[1], "show") == 0)) {
            print_each(argv[2], first, count, strcmp(argv[1], "show") == 0 ? show : record);
            return EXIT_SUCCESS;
        }
    }
    fputs(usage, stderr);
    return 2;
}
