/* Ways to observe and to hold up a stream, and the kernels that many programs use. */
#ifndef T_CONFORMANCE_SUPPORT_H
#define T_CONFORMANCE_SUPPORT_H

#include "t/conformance/harness.h"

#include <stdatomic.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define INVALID(call, words, name) refuses(call, ANYGPU_ERROR_INVALID_VALUE, words, name)

ANYGPU_IMPORT(nothing);    /* () */
ANYGPU_IMPORT(store);      /* (int *x, int value): x[i] = value, for each thread i */
ANYGPU_IMPORT(add);        /* (int *x, int value): x[i] += value */
ANYGPU_IMPORT(append);     /* (int *x, int digit): x[i] = 10 * x[i] + digit, which shows the order of calls */
ANYGPU_IMPORT(sum_of);     /* (int *to, const int *a, const int *b): to[i] = a[i] + b[i] */
ANYGPU_IMPORT(post);       /* (int *data, int value, int *flag): stores the value, then raises the flag */
ANYGPU_IMPORT(await_flag); /* (int *to, const int *data, int *flag): *to = *data once it is raised, or -1 */

extern const anygpu_launch_config one_thread;

/* Loads a kernel now. Loading it later, while a stream is held, could wait for that stream. */
void preload(const anygpu_kernel *kernel);

/* Keeps the stream's later work from starting until let_go(), which must come within a few seconds. One
 * stream at a time: callbacks may all share a thread, and this takes it. */
void hold(anygpu_stream stream);
void let_go(void);

/* Data for the two callbacks below. It must outlive the runtime, or be waited for. */
struct tally {
    atomic_int calls, releases;
    atomic_int calls_at_release;
};
void count_call(void *tally);
void count_release(void *tally);
anygpu_host_params counting(struct tally *tally);

/* Waits a few seconds at most for the counter to reach a value, with no call of the library. */
bool reaches(const atomic_int *counter, int value);

/* The same for a stream, by queries. */
anygpu_status poll_stream(anygpu_stream stream);

void sleep_ms(long milliseconds);

/* Makes `later` wait for what `earlier` has queued. */
void order(anygpu_stream earlier, anygpu_stream later);

anygpu_device device_at(int index);
anygpu_stream stream_on(anygpu_device device);
anygpu_pointer_info query(const void *pointer);
anygpu_graph new_graph(void);
anygpu_graph end_capture(void); /* of gpu.stream */
anygpu_node add_append(anygpu_graph graph, const anygpu_node *after_or_null, int *x, int digit);
size_t node_count(anygpu_graph graph);
anygpu_executable instantiate(anygpu_graph graph);

/* Launches on gpu.stream, and waits. */
void replay(anygpu_executable executable);

/* As needs(), for a launch attribute. */
bool needs_attribute(anygpu_attribute_id id);

/* Formats the words for refuses(). Valid until the next call. */
const char *words(const char *format, ...) TAP_PRINTF(1);

/* Makes an empty file, which the caller removes. The name has a space in it. */
enum { PATH_SIZE = 512 };
void temporary_file(char path[PATH_SIZE]);

/* The file's text, which the caller frees. */
char *read_file(const char *path, size_t *size_or_null);

#endif
