/* Runs a problem through anygpu. */
#include "bench/mock/bench.h"

ANYGPU_IMPORT(nothing);

struct state {
    struct session session;
    void *a, *b, *out;
};

struct session open_session(const char *spec) {
    struct session session;
    check(anygpu_open(spec, &session.runtime));
    check(anygpu_device_get(session.runtime, 0, &session.device));
    check(anygpu_stream_create(session.device, NULL, &session.stream));
    return session;
}

void launch_nothing(anygpu_stream stream) {
    const anygpu_launch_config config = {.grid = {1}, .block = {1}};
    check(anygpu_launch(stream, ANYGPU_KERNEL(nothing), &config, NULL, 0));
}

static void *upload(const struct session *session, const float *from, size_t count) {
    void *to;
    check(anygpu_alloc(session->device, ANYGPU_MEMORY_DEVICE, count * sizeof *from, 0, &to));
    check(anygpu_copy_blocking(session->stream, to, from, count * sizeof *from));
    return to;
}

static void *open_problem(const struct problem *problem, const char *spec) {
    struct state *state = malloc(sizeof *state);
    if (!state) give_up("malloc", "out of memory");
    state->session = open_session(spec);
    state->a = upload(&state->session, problem->a, problem->input_count);
    state->b = upload(&state->session, problem->b, problem->input_count);
    state->out = upload(&state->session, problem->out, problem->output_count);
    return state;
}

static double run_problem(void *data, const struct problem *problem) {
    const struct state *state = data;
    const anygpu_launch_config config = {.grid = {problem->grid[0], problem->grid[1]},
                                         .block = {problem->block[0], problem->block[1]}};
    anygpu_stream stream = state->session.stream;
    size_t bytes = problem->output_count * sizeof(float);
    check(anygpu_copy_blocking(stream, state->out, problem->out, bytes));
    double start = now_ms();
    check(anygpu_launch(stream, problem->workload->kernel(), &config,
                        ANYGPU_ARGS(problem->n, state->a, state->b, state->out)));
    check(anygpu_stream_sync(stream));
    double ms = now_ms() - start;
    check(anygpu_copy_blocking(stream, problem->out, state->out, bytes));
    return ms;
}

static void close_problem(void *data) {
    struct state *state = data;
    check(anygpu_free(state->session.runtime, state->a));
    check(anygpu_free(state->session.runtime, state->b));
    check(anygpu_free(state->session.runtime, state->out));
    check(anygpu_close(state->session.runtime));
    free(state);
}

const struct runner anygpu_runner = {open_problem, run_problem, close_problem};
