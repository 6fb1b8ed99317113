#include "t/strain/shortage.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>

static atomic_long requests, first_refused, last_refused;
static _Atomic(const char *) culprit;

void shortage_begin(long nth, bool lasting) {
    requests = 0;
    culprit = NULL;
    first_refused = nth;
    last_refused = lasting ? LONG_MAX : nth;
}

const char *shortage_end(void) {
    last_refused = 0;
    return culprit;
}

static bool refuse(const char *function, int error) {
    long number = ++requests;
    if (number < first_refused || number > last_refused) return false;
    if (number == first_refused) culprit = function;
    errno = error;
    return true;
}

/* Makefile.inc reads the names from these lines. */
#define WRAP(name, type, failure, error, parameters, ...)                                                    \
    type real_##name parameters __asm__("__real_" #name);                                                    \
    type wrap_##name parameters __asm__("__wrap_" #name);                                                    \
    type wrap_##name parameters {                                                                            \
        return refuse(#name, error) ? (failure) : real_##name(__VA_ARGS__);                                  \
    }

/* clang-format off */
WRAP(malloc, void *, NULL, ENOMEM, (size_t size), size)
WRAP(calloc, void *, NULL, ENOMEM, (size_t count, size_t size), count, size)
WRAP(realloc, void *, NULL, ENOMEM, (void *old, size_t size), old, size)
WRAP(reallocarray, void *, NULL, ENOMEM, (void *old, size_t count, size_t size), old, count, size)
WRAP(aligned_alloc, void *, NULL, ENOMEM, (size_t alignment, size_t size), alignment, size)
WRAP(posix_memalign, int, ENOMEM, ENOMEM, (void **out, size_t alignment, size_t size), out, alignment, size)
WRAP(strdup, char *, NULL, ENOMEM, (const char *text), text)
WRAP(strndup, char *, NULL, ENOMEM, (const char *text, size_t size), text, size)
WRAP(open_memstream, FILE *, NULL, ENOMEM, (char **text, size_t *size), text, size)
WRAP(tsearch, void *, NULL, ENOMEM, (const void *key, void **root, int (*compare)(const void *, const void *)),
     key, root, compare)
WRAP(fopen, FILE *, NULL, EMFILE, (const char *path, const char *mode), path, mode)
WRAP(memfd_create, int, -1, EMFILE, (const char *name, unsigned flags), name, flags)
WRAP(pwrite, ssize_t, -1, ENOSPC, (int fd, const void *data, size_t size, off_t offset), fd, data, size, offset)
WRAP(ftruncate, int, -1, ENOSPC, (int fd, off_t size), fd, size)
WRAP(mmap, void *, MAP_FAILED, ENOMEM, (void *at, size_t size, int access, int flags, int fd, off_t offset),
     at, size, access, flags, fd, offset)
WRAP(pthread_create, int, EAGAIN, EAGAIN,
     (pthread_t *thread, const pthread_attr_t *options, void *(*body)(void *), void *data),
     thread, options, body, data)
/* clang-format on */
