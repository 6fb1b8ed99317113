/* A group's copy, for the CPU builds. Each thread copies a share at once, so the wait is a barrier. */
#ifndef ANYGPU_KERNEL_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define ANYGPU_KERNEL_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../../groups/tile.h"

namespace cooperative_groups {

template <class Group, class Element>
ANYGPU_INLINE void memcpy_async(const Group &group, Element *to, const Element *from, size_t bytes) {
    const size_t share = (bytes + group.size() - 1) / group.size(), begin = share * group.thread_rank();
    if (begin >= bytes) return;
    memcpy(static_cast<char *>(static_cast<void *>(to)) + begin,
           static_cast<const char *>(static_cast<const void *>(from)) + begin,
           share < bytes - begin ? share : bytes - begin);
}

template <class Group, class Element>
ANYGPU_INLINE void memcpy_async(const Group &group, Element *to, size_t to_count, const Element *from,
                                size_t from_count) {
    memcpy_async(group, to, from, sizeof(Element) * (to_count < from_count ? to_count : from_count));
}

template <class Group> ANYGPU_INLINE void wait(const Group &group, anygpu::site where = anygpu::here()) {
    group.sync(where);
}
template <unsigned Pending, class Group>
ANYGPU_INLINE void wait_prior(const Group &group, anygpu::site where = anygpu::here()) {
    group.sync(where);
}

} // namespace cooperative_groups

#endif
