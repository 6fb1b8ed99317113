/* A thread's asynchronous copy, for the CPU builds. It is done at once, so nothing is left to wait for. */
#ifndef ANYGPU_KERNEL_CUDA_CUDA_PIPELINE_PRIMITIVES_H
#define ANYGPU_KERNEL_CUDA_CUDA_PIPELINE_PRIMITIVES_H

#include "../language.h"

ANYGPU_INLINE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeroed_tail = 0) {
    memcpy(to, from, bytes - zeroed_tail);
    memset(static_cast<char *>(to) + bytes - zeroed_tail, 0, zeroed_tail);
}
ANYGPU_INLINE void __pipeline_commit() {}
ANYGPU_INLINE void __pipeline_wait_prior(size_t) {}

#endif
