/* Fails each of the library's requests to the system in turn. Every call must succeed or fail cleanly, the
 * runtime must close, and nothing may be left behind. */
#include "t/strain/census.h"
#include "t/strain/job.h"
#include "t/strain/shortage.h"
#include "t/tap.h"

#include <stdlib.h>

static void walk(const struct job *job, bool lasting) {
    long requests = 0, refused = 0, flawed = 0;
    struct outcome outcome;
    for (;;) {
        shortage_begin(requests + 1, lasting);
        outcome = run_job(job);
        const char *culprit = shortage_end();
        if (!culprit) break;
        requests++;
        refused += outcome.refusals > 0;
        if (outcome.flaw[0] && flawed++ < 5) tap_diag("request %ld, %s: %s", requests, culprit, outcome.flaw);
    }
    ok(flawed == 0 && refused > 0, "%s: each request fails cleanly, %s", job->name,
       lasting ? "with all after it" : "alone");
    tap_diag("%ld requests, of which %ld made a call fail", requests, refused);
    if (!ok(outcome.finished && !outcome.flaw[0], "%s: and then the job works", job->name))
        tap_diag("%s", outcome.flaw);
}

/* An argument is the index of the only job to run. */
int main(int argc, char **argv) {
    for (size_t i = 0; i < job_count; i++) {
        if (argc > 1 && strtoul(argv[1], NULL, 10) != i) continue;
        /* This comes first, since it alone reaches what a process allocates only once. */
        walk(&jobs[i], true);
        struct census before = take_census();
        walk(&jobs[i], false);
        check_no_growth(&before, jobs[i].name);
    }
    return tap_done();
}
