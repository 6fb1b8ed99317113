/* Arrays that grow. */
#ifndef ANYGPU_SRC_ARRAY_H
#define ANYGPU_SRC_ARRAY_H

#include "src/error.h"

#include <stdlib.h>
#include <string.h>

#define ARRAY(type)                                                                                          \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

/* Makes room for `extra` more items, so that adding them cannot fail. */
#define RESERVE(array, extra)                                                                                \
    anygpu__reserve(&(array).items, &(array).capacity, (array).count + (extra), sizeof *(array).items)

static inline anygpu_status anygpu__reserve(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    if (wanted <= *capacity) return ANYGPU_OK;
    if (wanted < 2 * *capacity) wanted = 2 * *capacity;
    void *block;
    memcpy(&block, items, sizeof block);
    if (!(block = reallocarray(block, wanted, item_size))) return anygpu__no_memory();
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return ANYGPU_OK;
}

#endif
