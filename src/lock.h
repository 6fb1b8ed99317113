#ifndef ANYGPU_SRC_LOCK_H
#define ANYGPU_SRC_LOCK_H

#include <pthread.h>

/* Holds a mutex until the end of the scope. Put it after every USE, since a release may take locks. */
#define LOCK(mutex) LOCK_ON_LINE(mutex, __LINE__)
#define LOCK_ON_LINE(mutex, line) LOCK_NAMED(mutex, line)
#define LOCK_NAMED(mutex, line)                                                                              \
    __attribute__((cleanup(anygpu__unlock), unused)) pthread_mutex_t *locked_##line = anygpu__lock(mutex)
static inline pthread_mutex_t *anygpu__lock(pthread_mutex_t *mutex) {
    pthread_mutex_lock(mutex);
    return mutex;
}
static inline void anygpu__unlock(pthread_mutex_t **mutex) {
    pthread_mutex_unlock(*mutex);
}

#endif
