/* A lock for a few instructions, which a kernel's thread may take on its own stack. */
#ifndef ANYGPU_MOCK_CHECK_CORE_SPIN_LOCK_H
#define ANYGPU_MOCK_CHECK_CORE_SPIN_LOCK_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

/* For a loop that waits for another worker, and has gone round `spins` times. */
static inline void wait_a_little(unsigned spins) {
    enum { MOST_SPINS = 200 };
    if (spins > MOST_SPINS) sched_yield();
}

static inline void spin_lock(atomic_bool *lock) {
    while (atomic_exchange_explicit(lock, true, memory_order_acquire))
        for (unsigned spins = 0; atomic_load_explicit(lock, memory_order_relaxed); spins++)
            wait_a_little(spins);
}

static inline void spin_unlock(atomic_bool *lock) {
    atomic_store_explicit(lock, false, memory_order_release);
}

#endif
