/* The driver's virtual memory calls, for memory shared between processes and for multicast. */
#ifndef ANYGPU_CUDA_MAPPING_H
#define ANYGPU_CUDA_MAPPING_H

#include "backends/cuda/internal.h"

/* Physical memory or a multicast object. It lives while a handle, a mapping or a descriptor refers to it. */
struct backing {
    CUmemGenericAllocationHandle handle;
    size_t size;
    size_t alignment; /* for its mappings */
};

struct mapping {
    struct backing backing;
    struct cuda_device *device;
    CUdeviceptr address;
    bool for_peers;
    LIST_ENTRY(mapping) link;
};

/* Takes at least `size` bytes of the device's memory. */
anygpu_status anygpu__cuda_create_backing(const struct cuda_device *device, size_t size, bool exportable,
                                          struct backing *out);

anygpu_status anygpu__cuda_export_handle(CUmemGenericAllocationHandle handle, int *fd);
anygpu_status anygpu__cuda_import_handle(int fd, CUmemGenericAllocationHandle *handle);

/* Maps it for the device and, if `for_peers`, for those with peer access now or later. The handle stays the
 * caller's. */
anygpu_status anygpu__cuda_map(struct cuda_device *device, const struct backing *backing, bool for_peers,
                               struct mapping **out);

/* Does not wait for the device. NULL is allowed. */
void anygpu__cuda_unmap(struct mapping *mapping);

/* With the device's lock held. */
anygpu_status anygpu__cuda_mappings_set_access(struct cuda_device *device, const CUmemAccessDesc *access);

anygpu_status anygpu__cuda_alloc_shareable(struct cuda_device *device, struct allocation *memory);

/* For shareable and imported memory. Does not wait for the device. */
void anygpu__cuda_free_mapped(const struct allocation *memory);

#endif
