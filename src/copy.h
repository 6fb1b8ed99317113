/* Checks that turn a user's copy or fill into work, for a stream or a graph. None may be empty. */
#ifndef ANYGPU_SRC_COPY_H
#define ANYGPU_SRC_COPY_H

#include "src/object.h"

/* Fills in the two kinds. */
anygpu_status anygpu__copy_check(struct runtime *runtime, struct copy *copy);

anygpu_status anygpu__fill_check(struct runtime *runtime, const struct fill *fill);

static inline struct work plain_copy(void *to, const void *from, size_t size) {
    return (struct work){
        .kind = ANYGPU_NODE_COPY,
        .copy = {.to = to, .from = from, .to_pitch = size, .from_pitch = size, .width = size, .height = 1}};
}

static inline bool copies_pageable(const struct copy *copy) {
    return copy->to_kind == ANYGPU_MEMORY_UNREGISTERED || copy->from_kind == ANYGPU_MEMORY_UNREGISTERED;
}

#endif
