/* Small jobs that between them use every kind of object, written for a machine where anything may run out. */
#ifndef T_STRAIN_JOB_H
#define T_STRAIN_JOB_H

#include <anygpu.h>
#include <stdbool.h>

struct job {
    const char *name;
    const char *spec;
    anygpu_status (*run)(void);
    bool suits_gpu; /* it also runs with the spec "cuda" */
};

extern const struct job jobs[];
extern const size_t job_count;

struct outcome {
    int refusals;   /* calls that failed cleanly for want of a resource */
    bool finished;  /* and gave the right results */
    char flaw[512]; /* the first thing that went wrong in any other way, or "" */
};

/* Opens a runtime, runs the job and closes the runtime. A call that is refused is tried once more, since it
 * must have changed nothing. */
struct outcome run_job(const struct job *job);

#endif
