#include "t/strain/shortage.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>

static atomic_long blocks, requests, first_refused, last_refused;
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

long count_heap_blocks(void) {
    return blocks;
}

static bool refuse(const char *function, int error) {
    long number = ++requests;
    if (number < first_refused || number > last_refused) return false;
    if (number == first_refused) culprit = function;
    errno = error;
    return true;
}

void real_free(void *block) __asm__("__real_free");
void wrap_free(void *block) __asm__("__wrap_free");
void wrap_free(void *block) {
    blocks -= block != NULL;
    real_free(block);
}

/* Makefile.inc reads the names from these lines. */
#define WRAP(name, new_blocks, type, failure, error, parameters, ...)                                        \
    type real_##name parameters __asm__("__real_" #name);                                                    \
    type wrap_##name parameters __asm__("__wrap_" #name);                                                    \
    type wrap_##name parameters {                                                                            \
        if (refuse(#name, error)) return failure;                                                            \
        blocks += (new_blocks);                                                                              \
        return real_##name(__VA_ARGS__);                                                                     \
    }

/* clang-format off */
WRAP(malloc, 1, void *, NULL, ENOMEM, (size_t size), size)
WRAP(calloc, 1, void *, NULL, ENOMEM, (size_t count, size_t size), count, size)
WRAP(realloc, !old, void *, NULL, ENOMEM, (void *old, size_t size), old, size)
WRAP(reallocarray, !old, void *, NULL, ENOMEM, (void *old, size_t count, size_t size), old, count, size)
WRAP(aligned_alloc, 1, void *, NULL, ENOMEM, (size_t alignment, size_t size), alignment, size)
WRAP(posix_memalign, 1, int, ENOMEM, ENOMEM, (void **out, size_t alignment, size_t size), out, alignment, size)
WRAP(strdup, 1, char *, NULL, ENOMEM, (const char *text), text)
WRAP(strndup, 1, char *, NULL, ENOMEM, (const char *text, size_t size), text, size)
WRAP(open_memstream, 1, FILE *, NULL, ENOMEM, (char **text, size_t *size), text, size)
WRAP(tsearch, 0, void *, NULL, ENOMEM, (const void *key, void **root, int (*compare)(const void *, const void *)),
     key, root, compare)
WRAP(fopen, 0, FILE *, NULL, EMFILE, (const char *path, const char *mode), path, mode)
WRAP(memfd_create, 0, int, -1, EMFILE, (const char *name, unsigned flags), name, flags)
WRAP(pwrite, 0, ssize_t, -1, ENOSPC, (int fd, const void *data, size_t size, off_t offset), fd, data, size, offset)
WRAP(ftruncate, 0, int, -1, ENOSPC, (int fd, off_t size), fd, size)
WRAP(mmap, 0, void *, MAP_FAILED, ENOMEM, (void *at, size_t size, int access, int flags, int fd, off_t offset),
     at, size, access, flags, fd, offset)
WRAP(pthread_create, 0, int, EAGAIN, EAGAIN,
     (pthread_t *thread, const pthread_attr_t *options, void *(*body)(void *), void *data),
     thread, options, body, data)
/* clang-format on */
