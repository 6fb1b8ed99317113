/* What the tests of the mock share: one runtime at a time, opened with the options under test. */
#ifndef T_MOCK_SUPPORT_H
#define T_MOCK_SUPPORT_H

#include "t/tap.h"

#include <anygpu/mock.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MIB ((size_t)1 << 20)

extern anygpu_runtime runtime;
extern anygpu_device device; /* the first */
extern anygpu_stream stream; /* on that device */

void open_mock(const char *options, ...) TAP_PRINTF(1);
/* Frees what new_memory() gave, and checks that closing gives `want`. */
void close_mock(anygpu_status want);

/* For set-up: ends the test if the call fails. */
#define must(call) must_at(__FILE__, __LINE__, (call))
void must_at(const char *file, int line, anygpu_status status);

/* The call gives the status, and its detail holds `words`, which also name the check. */
#define refuses(call, status, words) refuses_at(__FILE__, __LINE__, (call), (status), (words))
void refuses_at(const char *file, int line, anygpu_status got, anygpu_status want, const char *words);

/* Pinned and managed memory is zeroed. */
void *new_memory(anygpu_memory_kind kind, size_t size);
anygpu_device device_at(int index);
anygpu_stream new_stream(int priority);
anygpu_event new_event(void);
/* Later work on `waiter` comes after the work so far on `source`. */
void order(anygpu_stream source, anygpu_stream waiter);
anygpu_mock_counters counters(void);

/* Waits, with no call of the library, for a value that is bound to come. False if it took absurdly long. */
bool becomes(const volatile int *word, int value);

/* A callback that adds one to an int. */
void increment(void *word);

/* Launches one thread. */
#define RUN(on, kernel, ...)                                                                                 \
    anygpu_launch(on, ANYGPU_KERNEL(kernel), &(anygpu_launch_config){.grid = {1}, .block = {1}},             \
                  ANYGPU_ARGS(__VA_ARGS__))

ANYGPU_IMPORT(store);     /* (int *word, int value) */
ANYGPU_IMPORT(append);    /* (int *log, int value): log[0] counts the entries that follow it */
ANYGPU_IMPORT(await_one); /* (int *flag, int *done): spins until the flag is 1, and then sets `done` */
/* (int *flag, int *result, int steps): computes for `steps` between looks at the flag, until it is 1 */
ANYGPU_IMPORT(await_slowly);
/* (int *flag, int *result, int steps, int *done): as await_one, but computes for `steps` before `done` */
ANYGPU_IMPORT(relay);

#endif
