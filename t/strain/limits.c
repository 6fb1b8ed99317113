/* Real limits on address space, descriptors and stack: a call that meets one fails cleanly. */
#include "t/conformance/harness.h"
#include "t/strain/census.h"
#include "t/strain/job.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FINISHED = 10, REFUSED, FLAWED };

struct trial {
    const struct job *job;
    int resource;
    rlim_t limit;
};

static void run_limited(void *data) {
    const struct trial *trial = data;
    struct rlimit old, low;
    getrlimit(trial->resource, &old);
    low = (struct rlimit){trial->limit, old.rlim_max};
    if (setrlimit(trial->resource, &low) != 0) tap_bail("cannot lower a limit");
    struct outcome limited = run_job(trial->job);
    setrlimit(trial->resource, &old);
    struct outcome after = run_job(trial->job);
    bool flawed = limited.flaw[0] || after.flaw[0] || !after.finished;
    if (flawed) tap_diag("under the limit: %s; after it: %s", limited.flaw, after.flaw);
    exit(flawed ? FLAWED : limited.finished ? FINISHED : REFUSED);
}

/* Raises the limit above `used`, in growing steps, until the job fits. Returns how often it did not. */
static int raise_until_it_fits(const struct job *job, int resource, rlim_t used, rlim_t unit, rlim_t most) {
    int result = REFUSED, refusals = -1;
    rlim_t room = 0;
    for (; result == REFUSED && room <= most; room += unit + room / 2) {
        struct trial trial = {job, resource, used + room};
        int status = join_process(start_process(run_limited, &trial));
        result = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
        refusals++;
    }
    if (!is_int(result, FINISHED, "%s: fails cleanly until there is room", job->name))
        tap_diag("stopped below %llu", (unsigned long long)room);
    return refusals;
}

static bool limits_are_ours(void) {
    if (is_under_tool()) tap_skip("the tool that runs this test needs the same resources");
    return !is_under_tool();
}

static void address_space(void) {
    if (!limits_are_ours()) return;
    int refusals = 0;
    for (size_t i = 0; i < job_count; i++)
        refusals += raise_until_it_fits(&jobs[i], RLIMIT_AS, (rlim_t)take_census().address_kib << 10,
                                        64 << 10, (rlim_t)4 << 30);
    ok(refusals > 0, "the limit was met");
}

static void descriptors(void) {
    if (!limits_are_ours()) return;
    int refusals = 0, lowest_free = dup(STDOUT_FILENO);
    close(lowest_free);
    for (size_t i = 0; i < job_count; i++)
        refusals += raise_until_it_fits(&jobs[i], RLIMIT_NOFILE, (rlim_t)lowest_free, 1, 64);
    ok(refusals > 0, "the limit was met");
}

static void *run_all_jobs(void *data) {
    (void)data;
    for (size_t i = 0; i < job_count; i++) {
        struct outcome outcome = run_job(&jobs[i]);
        if (!ok(outcome.finished && !outcome.flaw[0], "%s", jobs[i].name)) tap_diag("%s", outcome.flaw);
    }
    return NULL;
}

/* As after a low `ulimit -s`. Most of this stack goes to the kernels' thread-local shared memory. */
static void small_stack(void) {
    pthread_attr_t options;
    pthread_t thread;
    if (!limits_are_ours()) return;
    pthread_attr_init(&options);
    pthread_attr_setstacksize(&options, 320 << 10);
    pthread_setattr_default_np(&options);
    if (pthread_create(&thread, &options, run_all_jobs, NULL) != 0) tap_bail("cannot start a thread");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&options);
}

int main(int argc, char **argv) {
    static const struct test_case cases[] = {CASE_WITH(address_space, CASE_BARE, NULL),
                                             CASE_WITH(descriptors, CASE_BARE, NULL),
                                             CASE_WITH(small_stack, CASE_BARE, NULL)};
    setenv("ANYGPU_BACKEND", "mock", 1); /* the jobs choose their own */
    return run_cases(cases, COUNT(cases), argc, argv);
}
