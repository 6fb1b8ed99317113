/* anygpu: one C API for GPU work, run on a GPU or on a CPU mock that reports mistakes.
 *
 * Each function also has a man page, made from its comment. These rules hold for every function.
 *
 * Errors     A function returns ANYGPU_OK or a status, and anygpu_error_detail() then names the cause.
 *            A failed call clears its outputs and changes nothing, except that it may invalidate a capture.
 *            A device fault is permanent: later work on that device returns it, and a destroy that returns
 *            it has still released the handle.
 * Statuses   Each function lists its own. Any function may also return the general statuses, which it lists
 *            only where they have a special cause. They are ANYGPU_ERROR_INVALID_VALUE for a bad argument,
 *            such as a NULL output or an unknown flag; ANYGPU_ERROR_INVALID_HANDLE;
 *            ANYGPU_ERROR_OUT_OF_MEMORY; ANYGPU_ERROR_NOT_PERMITTED in a callback; ANYGPU_ERROR_FORKED;
 *            ANYGPU_ERROR_SYSTEM or ANYGPU_ERROR_DRIVER if the operating system or the driver fails; and
 *            the device faults, which are ANYGPU_ERROR_ILLEGAL_ADDRESS, ANYGPU_ERROR_MISALIGNED_ADDRESS,
 *            ANYGPU_ERROR_ASSERT, ANYGPU_ERROR_LAUNCH_FAILED and ANYGPU_ERROR_DEVICE_LOST. Any other
 *            refusal by a driver becomes the status that is nearest in meaning.
 * Handles    A stale, zero or foreign handle is ANYGPU_ERROR_INVALID_HANDLE. Destroying a zero handle
 *            succeeds. Everything belongs to a runtime, and ends at the latest when that is closed.
 * Structs    Zero means the default, so start from {0}. Members named `reserved` must be zero.
 * Ownership  Structs, arrays, strings and argument values are copied before a call returns.
 * Blocking   A call that takes a stream queues work and returns, unless it says that it blocks.
 * Threads    Every call is thread-safe. There is no current device and no default stream.
 * Cancelling No call is a cancellation point: pthread_cancel() takes effect after it has returned. The
 *            exceptions are anygpu_event_record(), anygpu_stream_wait() and anygpu_pointer_query(), which do
 *            not disable cancellation while they are inside a GPU's driver.
 * Callbacks  Inside a callback, only anygpu_status_name(), anygpu_error_detail() and the functions that say
 *            so may be called.
 * Fork       In a child forked after an open, every call returns ANYGPU_ERROR_FORKED.
 */
#ifndef ANYGPU_H
#define ANYGPU_H

#include <stddef.h>
#include <stdint.h>

#define ANYGPU_VERSION_MAJOR 0
#define ANYGPU_VERSION_MINOR 2
#define ANYGPU_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses ---- */

/* clang-format off */
#define ANYGPU_STATUS_TABLE(X) \
    X(ANYGPU_OK, 0, "success") \
    X(ANYGPU_NOT_READY, 1, "the work has not completed yet") \
    X(ANYGPU_ERROR_INVALID_VALUE, 2, "an argument is not valid") \
    X(ANYGPU_ERROR_INVALID_HANDLE, 3, "a handle is zero, stale, foreign or unfit for this call") \
    X(ANYGPU_ERROR_INVALID_DEVICE, 4, "there is no such device") \
    X(ANYGPU_ERROR_OUT_OF_MEMORY, 5, "out of memory") \
    X(ANYGPU_ERROR_UNSUPPORTED, 6, "the device or backend cannot do this") \
    X(ANYGPU_ERROR_NOT_PERMITTED, 7, "the call is not permitted here") \
    X(ANYGPU_ERROR_ILLEGAL_STATE, 8, "the object is in the wrong state for this call") \
    X(ANYGPU_ERROR_NOT_FOUND, 9, "there is nothing of that name") \
    X(ANYGPU_ERROR_TIMEOUT, 10, "the wait was given up") \
    X(ANYGPU_ERROR_FORKED, 11, "the process was forked after a runtime was opened") \
    X(ANYGPU_ERROR_SYSTEM, 12, "the operating system refused a request") \
    X(ANYGPU_ERROR_FINDINGS, 13, "the mock reported mistakes that nobody claimed") \
    X(ANYGPU_ERROR_BACKEND_NOT_BUILT, 20, "the library was built without this backend") \
    X(ANYGPU_ERROR_NO_DRIVER, 21, "no driver is installed") \
    X(ANYGPU_ERROR_STUB_DRIVER, 22, "the driver is a stub for linking") \
    X(ANYGPU_ERROR_DRIVER_TOO_OLD, 23, "the driver is too old") \
    X(ANYGPU_ERROR_NO_DEVICE, 24, "no device is visible") \
    X(ANYGPU_ERROR_DRIVER, 25, "the driver failed") \
    X(ANYGPU_ERROR_SYSTEM_NOT_READY, 26, "the links between devices are not ready; try again") \
    X(ANYGPU_ERROR_ALREADY_REGISTERED, 30, "the memory is registered already") \
    X(ANYGPU_ERROR_NOT_REGISTERED, 31, "the memory is not registered") \
    X(ANYGPU_ERROR_PEER_ALREADY_ENABLED, 32, "peer access is enabled already") \
    X(ANYGPU_ERROR_PEER_NOT_ENABLED, 33, "peer access is not enabled") \
    X(ANYGPU_ERROR_INVALID_ARGUMENTS, 40, "the arguments do not match the kernel's parameters") \
    X(ANYGPU_ERROR_INVALID_CLUSTER, 41, "the cluster size is not valid") \
    X(ANYGPU_ERROR_COOPERATIVE_TOO_LARGE, 42, "the blocks of a cooperative launch do not fit at once") \
    X(ANYGPU_ERROR_INVALID_IMAGE, 43, "the code image is damaged or of an unknown format") \
    X(ANYGPU_ERROR_NO_CODE, 44, "there is no code for this device") \
    X(ANYGPU_ERROR_CAPTURE_UNSUPPORTED, 50, "the call is not allowed during a capture") \
    X(ANYGPU_ERROR_CAPTURE_INVALIDATED, 51, "an earlier error invalidated the capture") \
    X(ANYGPU_ERROR_CAPTURE_UNJOINED, 52, "a stream forked in the capture was not joined") \
    X(ANYGPU_ERROR_CAPTURE_ISOLATION, 53, "the dependency would cross the edge of a capture") \
    X(ANYGPU_ERROR_CAPTURE_WRONG_THREAD, 54, "another thread began the capture") \
    X(ANYGPU_ERROR_CAPTURED_EVENT, 55, "the event was last recorded in a capture") \
    X(ANYGPU_ERROR_GRAPH_MISMATCH, 56, "the graph does not have the executable's shape") \
    X(ANYGPU_ERROR_ILLEGAL_ADDRESS, 60, "device fault: an illegal address was accessed") \
    X(ANYGPU_ERROR_MISALIGNED_ADDRESS, 61, "device fault: a misaligned address was accessed") \
    X(ANYGPU_ERROR_ASSERT, 62, "device fault: an assertion failed in a kernel") \
    X(ANYGPU_ERROR_LAUNCH_FAILED, 63, "device fault: a kernel failed") \
    X(ANYGPU_ERROR_DEVICE_LOST, 64, "device fault: the device was lost")
/* clang-format on */

#define ANYGPU_STATUS_ENUMERATOR_(name, number, text) name = (number),
/* Later releases may add statuses. */
typedef enum anygpu_status { ANYGPU_STATUS_TABLE(ANYGPU_STATUS_ENUMERATOR_) } anygpu_status;
#undef ANYGPU_STATUS_ENUMERATOR_

/* Gives the name of a status, such as "ANYGPU_OK".
 *
 * Returns a static string, never NULL. */
const char *anygpu_status_name(anygpu_status status);

/* Describes this thread's last failure in words. Where a device's limit is the cause, they name the device.
 * Where a capture is, they name the stream and the thread that began it. A stream without a label has a
 * number, which counts from 1 as the runtime's streams are created.
 *
 * Returns a string that is valid until the thread's next failing call, or "" if no call has failed. */
const char *anygpu_error_detail(void);

/* Makes `detail` this thread's last failure. It is meant for language bindings that refuse a call
 * themselves, and may be called anywhere.
 *
 * Returns `status`. */
anygpu_status anygpu_error_set(anygpu_status status, const char *detail);

/* ---- Handles ---- */

/* clang-format off */
typedef struct anygpu_runtime    { uint64_t bits; } anygpu_runtime;
typedef struct anygpu_device     { uint64_t bits; } anygpu_device;
typedef struct anygpu_stream     { uint64_t bits; } anygpu_stream;
typedef struct anygpu_event      { uint64_t bits; } anygpu_event;
typedef struct anygpu_pool       { uint64_t bits; } anygpu_pool;
typedef struct anygpu_module     { uint64_t bits; } anygpu_module;
typedef struct anygpu_graph      { uint64_t bits; } anygpu_graph;
typedef struct anygpu_node       { uint64_t bits; } anygpu_node;
typedef struct anygpu_executable { uint64_t bits; } anygpu_executable;
typedef struct anygpu_multicast  { uint64_t bits; } anygpu_multicast;
/* clang-format on */

#define ANYGPU_MAX_RUNTIMES 256     /* open at once */
#define ANYGPU_MAX_HANDLES 16777216 /* alive at once, in the whole process */
#define ANYGPU_MAX_DEVICES 64       /* in a runtime; more are not shown */
#define ANYGPU_MAX_SPEC 4096        /* bytes in a backend specification */
#define ANYGPU_MAX_LABEL 255        /* bytes in a label */
#define ANYGPU_MAX_ATTRIBUTES 64    /* entries in an array of launch attributes */
#define ANYGPU_MAX_ARGS 1024        /* arguments of a kernel */
#define ANYGPU_MAX_ARG_BYTES 32764  /* bytes in all the arguments of a kernel */

/* ---- Runtimes ---- */

/* Opens a runtime on a backend. The backend is the one that `spec` names, else the one in the environment
 * variable ANYGPU_BACKEND, else "auto". The form is NAME[:key=value,...]; case and spaces around words do
 * not matter, and a blank specification counts as absent. "auto" takes a GPU. Only where there is no
 * driver or no device does it take the mock, and it says so on stderr. Its options are the mock's: a
 * GPU ignores them, but a mistyped one is an error there too. Any other name never falls back.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE for an unknown backend or option.
 * - ANYGPU_ERROR_BACKEND_NOT_BUILT, ANYGPU_ERROR_NO_DRIVER or ANYGPU_ERROR_NO_DEVICE if the named backend
 *   is absent.
 * - ANYGPU_ERROR_STUB_DRIVER or ANYGPU_ERROR_DRIVER_TOO_OLD if the driver cannot be used.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet.
 * - ANYGPU_ERROR_SYSTEM if a file that an option names cannot be written. */
anygpu_status anygpu_open(const char *spec, anygpu_runtime *out);

/* Closes a runtime. It blocks until queued work ends, then destroys all that the runtime still owns. The
 * runtime is gone even if the call reports a device fault, findings or a timeout.
 *
 * Returns:
 * - ANYGPU_ERROR_FINDINGS if the mock made a finding that nobody claimed, a leak included.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock.
 * - ANYGPU_ERROR_NOT_PERMITTED for the process-wide runtime, which stays open. */
anygpu_status anygpu_close(anygpu_runtime runtime);

/* Takes a reference to the process-wide runtime. It is for a library that is not handed a runtime, and for
 * parts of a program that are to share streams and events. The first reference opens it, as anygpu_open()
 * would with no specification, and all callers get the same handle until the last is released. Any thread
 * may release a reference, and one may be left at exit.
 *
 * Returns the statuses of anygpu_open(). After a failure there is no reference, and the next call tries
 * again. */
anygpu_status anygpu_process_runtime_retain(anygpu_runtime *out);

/* Releases a reference to the process-wide runtime. Only the last blocks: it closes the runtime, as
 * anygpu_close() closes another. Until then what the caller has made lives on, so destroy that first. A
 * later reference opens a new runtime.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_HANDLE if this is not the process-wide runtime, or no reference is left.
 * - ANYGPU_ERROR_FINDINGS or ANYGPU_ERROR_TIMEOUT, for the last reference, as anygpu_close() does. */
anygpu_status anygpu_process_runtime_release(anygpu_runtime runtime);

/* Gives the name of a runtime's backend, as a static string.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_runtime_get_backend(anygpu_runtime runtime, const char **name);

/* Lists the backend names that anygpu_open() knows. Indices start at 0, and the names are static strings.
 *
 * Returns ANYGPU_ERROR_NOT_FOUND if no backend has that index. */
anygpu_status anygpu_backend_get(int index, const char **name);

/* Gives the version of the library that is running. It may be newer than the ANYGPU_VERSION_ macros that the
 * program was compiled with. This function needs no runtime, and may be called anywhere.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_version_get(int *major, int *minor, int *patch);

/* ---- Devices ---- */

typedef struct anygpu_dim3 {
    uint32_t x, y, z; /* where an extent is given to the library, a y or z of 0 is 1 */
} anygpu_dim3;

/* Bits of anygpu_device_properties.capabilities. */
enum {
    ANYGPU_CAN_MANAGED_MEMORY = 1 << 0,
    ANYGPU_CAN_CONCURRENT_MANAGED_ACCESS = 1 << 1, /* the host may use managed memory while kernels run */
    ANYGPU_CAN_ACCESS_PAGEABLE = 1 << 2,           /* kernels may use memory from malloc() */
    ANYGPU_CAN_COOPERATIVE_LAUNCH = 1 << 3,
    ANYGPU_CAN_CLUSTER_LAUNCH = 1 << 4,
    ANYGPU_CAN_DEVICE_POOL = 1 << 5,
    ANYGPU_CAN_PINNED_POOL = 1 << 6,
    ANYGPU_CAN_MANAGED_POOL = 1 << 7,
    ANYGPU_CAN_SHARE_MEMORY = 1 << 8,
    ANYGPU_CAN_MULTICAST = 1 << 9 /* the device claims it; anygpu_multicast_map() may still fail */
};

typedef struct anygpu_device_properties {
    char name[256];
    char architecture[32]; /* in the vendor's spelling */
    char pci_id[32];       /* domain:bus:device.function */
    uint8_t uuid[16];
    uint64_t capabilities;
    uint64_t total_memory;
    uint64_t l2_cache_bytes;
    uint64_t max_persisting_l2_bytes;
    uint64_t max_access_window_bytes;
    uint64_t default_shared_per_block; /* the limit for a kernel that declares its shared memory statically */
    uint64_t max_shared_per_block;     /* static and dynamic together, with no need to opt in */
    uint64_t reserved_shared_per_block; /* what the system takes on top, for each resident block */
    uint64_t shared_per_multiprocessor;
    int32_t index;
    int32_t least_priority, greatest_priority; /* a lower number is more urgent */
    uint32_t multiprocessors;
    uint32_t warp_size;
    uint32_t max_threads_per_block;
    uint32_t max_threads_per_multiprocessor;
    uint32_t max_blocks_per_multiprocessor;
    anygpu_dim3 max_block, max_grid;
    uint32_t portable_cluster_blocks; /* the cluster size that all devices with clusters take; else 0 */
    uint32_t max_cluster_blocks;      /* the largest for this device, with no need to opt in */
    uint32_t sync_domains;
    uint32_t reserved[33];
} anygpu_device_properties;

/* Gives the number of devices in a runtime.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_device_count(anygpu_runtime runtime, int *count);

/* Gives the device with an index, counted from 0. The handle is the same each time, and needs no
 * destroying.
 *
 * Returns ANYGPU_ERROR_INVALID_DEVICE if there is no such device. */
anygpu_status anygpu_device_get(anygpu_runtime runtime, int index, anygpu_device *out);

/* Gives a device's name, limits and capabilities. It does not start the device.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_device_get_properties(anygpu_device device, anygpu_device_properties *out);

/* Gives the number of bytes of a device's memory that are free.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_device_get_free_memory(anygpu_device device, size_t *bytes);

/* Blocks until all work on a device has ended. That includes the work of other libraries in this process.
 *
 * Returns:
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if a stream of the device is capturing, or this thread has begun a
 *   capture.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_device_sync(anygpu_device device);

/* Tells whether peer access from `device` to `peer` can be enabled. It stores 1 or 0 in *possible. A
 * device is not its own peer.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_peer_query(anygpu_device device, anygpu_device peer, int *possible);

/* Lets kernels on `device` use the device memory of `peer`. The access holds in that direction only.
 * Copies between devices work without it. Memory that a graph allocates keeps the access that was enabled
 * when the allocation was captured.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_DEVICE if the two devices are the same.
 * - ANYGPU_ERROR_UNSUPPORTED if they cannot be peers.
 * - ANYGPU_ERROR_PEER_ALREADY_ENABLED if the access is enabled already. */
anygpu_status anygpu_peer_enable(anygpu_device device, anygpu_device peer);

/* Ends the access that anygpu_peer_enable() gave.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_DEVICE if the two devices are the same.
 * - ANYGPU_ERROR_PEER_NOT_ENABLED if the access is not enabled. */
anygpu_status anygpu_peer_disable(anygpu_device device, anygpu_device peer);

/* ---- Memory ---- */

typedef enum anygpu_memory_kind {
    ANYGPU_MEMORY_UNREGISTERED = 0, /* only as the answer to a query */
    ANYGPU_MEMORY_DEVICE = 1,
    ANYGPU_MEMORY_PINNED = 2,
    ANYGPU_MEMORY_MANAGED = 3
} anygpu_memory_kind;

/* Flags of anygpu_alloc(). */
enum {
    ANYGPU_ALLOC_ATTACH_HOST = 1 << 0, /* managed: starts as ANYGPU_ATTACH_HOST, not ANYGPU_ATTACH_GLOBAL */
    ANYGPU_ALLOC_SHAREABLE = 1 << 1    /* device: anygpu_memory_export() can give it to another process */
};

/* Allocates device, pinned or managed memory. The memory is aligned to 256 bytes at least, and is not
 * cleared. A size of 0 gives NULL. `flags` is 0 or an ANYGPU_ALLOC_ flag that suits the kind.
 *
 * Returns:
 * - ANYGPU_ERROR_OUT_OF_MEMORY if there is not enough memory of that kind.
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks the capability for the kind or the flag.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture. */
anygpu_status anygpu_alloc(anygpu_device device, anygpu_memory_kind kind, size_t size, unsigned flags,
                           void **out);

/* Frees memory from anygpu_alloc(), anygpu_pool_alloc() or anygpu_memory_import(). NULL is allowed. The
 * call blocks until the device's work has ended, so it is safe right after a launch, but it orders nothing
 * else. Memory from a pool is freed without that wait.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if `pointer` is not the start of a live allocation of this runtime.
 * - ANYGPU_ERROR_ILLEGAL_STATE if the memory is bound to a multicast object.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_free(anygpu_runtime runtime, void *pointer);

/* Pins host memory that you own, for all devices. Unregister it, by the same pointer, before you free it.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if a page of the range is not writable.
 * - ANYGPU_ERROR_ALREADY_REGISTERED if part of the range is registered already.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture. */
anygpu_status anygpu_memory_register(anygpu_device device, void *pointer, size_t size);

/* Unpins memory, given the pointer that was passed to anygpu_memory_register(). It may block until queued
 * work has ended.
 *
 * Returns:
 * - ANYGPU_ERROR_NOT_REGISTERED if the memory is not registered with this runtime.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_memory_unregister(anygpu_runtime runtime, void *pointer);

/* Names the allocation that contains `pointer`, for reports and profilers. If the pointer is in a block that
 * anygpu_mock_mark_block() has marked in use, the mock names that block. A pointer to the allocation's start
 * then names the allocation too, unless that has a name of its own.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if no allocation contains `pointer`.
 * - ANYGPU_ERROR_INVALID_VALUE if the label is longer than ANYGPU_MAX_LABEL. */
anygpu_status anygpu_memory_set_label(anygpu_runtime runtime, const void *pointer, const char *label);

/* Gives a file descriptor through which another process can import an allocation. You close the
 * descriptor. After a failure *fd is -1.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE if `pointer` is not the start of an allocation made with
 * ANYGPU_ALLOC_SHAREABLE. */
anygpu_status anygpu_memory_export(anygpu_runtime runtime, const void *pointer, int *fd);

/* Maps memory that anygpu_memory_export() exported. `size` is what the exporter allocated, and `fd` stays
 * yours. The memory lives until every process has freed it and closed its descriptors.
 *
 * Returns:
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks ANYGPU_CAN_SHARE_MEMORY.
 * - ANYGPU_ERROR_INVALID_VALUE if `size` is not that of the exported memory. */
anygpu_status anygpu_memory_import(anygpu_device device, int fd, size_t size, void **out);

typedef struct anygpu_pointer_info {
    anygpu_memory_kind kind;
    int32_t device_index; /* -1 if unregistered */
    void *host_pointer;   /* the address for the host; NULL for device memory */
    void *device_pointer; /* the address for kernels; NULL if unregistered */
    void *base;           /* the start of the allocation; NULL if unregistered */
    size_t size;
    uint64_t id; /* never reused in this process; 0 if unregistered */
    uint64_t reserved[2];
} anygpu_pointer_info;

/* Tells what kind of memory an address is in, and in which allocation. It answers for any address, memory
 * from other libraries included, and never reads through it. An unknown address is no error: its kind is
 * ANYGPU_MEMORY_UNREGISTERED.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_pointer_query(anygpu_runtime runtime, const void *pointer, anygpu_pointer_info *info);

/* Tells whether kernels on a device can use the memory at `pointer` now, and at what address. *address is
 * NULL if they cannot, which is no error. Another device's memory needs peer access, and pageable memory
 * needs ANYGPU_CAN_ACCESS_PAGEABLE. It answers for any address, memory from other libraries included, and
 * never reads through it. An unknown address counts as pageable. The call may start the device.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_device_get_address(anygpu_device device, const void *pointer, void **address);

/* ---- Managed memory ----
 * Prefetches and advice are hints: one that the device cannot apply succeeds and does nothing. If all
 * devices have ANYGPU_CAN_ACCESS_PAGEABLE, pageable memory takes them too, but cannot be queried. */

/* A location is a device's index, or one of these. */
enum { ANYGPU_LOCATION_HOST = -1, ANYGPU_LOCATION_NONE = -2 };

typedef enum anygpu_attachment {
    ANYGPU_ATTACH_GLOBAL = 0, /* any stream may use the memory */
    ANYGPU_ATTACH_HOST = 1,   /* a device without concurrent managed access does not use it */
    ANYGPU_ATTACH_STREAM = 2  /* only this stream uses it; the host may use it while the stream is idle */
} anygpu_attachment;

typedef enum anygpu_advice {
    ANYGPU_ADVISE_SET_READ_MOSTLY = 1,
    ANYGPU_ADVISE_UNSET_READ_MOSTLY = 2,
    ANYGPU_ADVISE_SET_PREFERRED_LOCATION = 3,
    ANYGPU_ADVISE_UNSET_PREFERRED_LOCATION = 4,
    ANYGPU_ADVISE_SET_ACCESSED_BY = 5,
    ANYGPU_ADVISE_UNSET_ACCESSED_BY = 6
} anygpu_advice;

/* Each field has a value only if all pages of the range agree. Otherwise it is 0, or ANYGPU_LOCATION_NONE. */
typedef struct anygpu_managed_info {
    int32_t read_mostly;
    int32_t preferred_location;
    int32_t last_prefetch_location;
    int32_t accessed_by_host;
    uint64_t accessed_by_devices; /* bit N for device N */
    uint64_t reserved[4];
} anygpu_managed_info;

/* Changes which streams may use a managed allocation. The change applies to the whole allocation that
 * starts at `pointer`, in stream order, so the host may rely on it only after a sync. When a stream is
 * destroyed, memory that is attached to it reverts to the attachment that it was allocated with.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if `pointer` is not the start of managed memory.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if the stream is capturing, or this thread has begun a capture. */
anygpu_status anygpu_managed_attach(anygpu_stream stream, void *pointer, anygpu_attachment attachment);

/* Queues the migration of a range of managed memory to a device or to the host.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the range is not memory that takes hints.
 * - ANYGPU_ERROR_INVALID_DEVICE if `location` is neither the host nor a device.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if the stream is capturing. */
anygpu_status anygpu_managed_prefetch(anygpu_stream stream, const void *pointer, size_t size, int location);

/* Tells the system how a range of managed memory will be used. `location` is read only when setting the
 * preferred location, and when setting or unsetting accessed-by.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the range is not memory that takes hints.
 * - ANYGPU_ERROR_INVALID_DEVICE if `location` is read and is neither the host nor a device. */
anygpu_status anygpu_managed_advise(anygpu_runtime runtime, const void *pointer, size_t size,
                                    anygpu_advice advice, int location);

/* Reads back the advice and the last prefetch of a range of managed memory.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE if the range is not within a managed allocation. */
anygpu_status anygpu_managed_query(anygpu_runtime runtime, const void *pointer, size_t size,
                                   anygpu_managed_info *info);

/* ---- Launch attributes ----
 * An attribute marked [meaning] changes what a launch does, so a device that lacks it refuses it with
 * ANYGPU_ERROR_UNSUPPORTED, unless its value is zero. One marked [hint] affects only speed, and a device that
 * lacks it ignores it. One marked [stream] may also be given to anygpu_stream_create(), as the default for
 * that stream's launches. The word after the marks names the member of anygpu_attribute_value to set. If two
 * entries have the same id, the later one counts. */

typedef enum anygpu_attribute_id {
    /* The entry is skipped, and has no value. */
    ANYGPU_ATTRIBUTE_IGNORE = 0,
    /* [meaning] flag: all blocks are resident together, and may synchronise as a grid. */
    ANYGPU_ATTRIBUTE_COOPERATIVE = 1,
    /* [meaning] extent: blocks in a cluster, which must divide the grid. All zero: no clusters. */
    ANYGPU_ATTRIBUTE_CLUSTER_SIZE = 2,
    /* [hint] extent: a multiple of the cluster size with the same z, which the device may use in its
     * place. Not for a cooperative launch. */
    ANYGPU_ATTRIBUTE_PREFERRED_CLUSTER_SIZE = 3,
    /* [hint] choice: an anygpu_cluster_policy. */
    ANYGPU_ATTRIBUTE_CLUSTER_POLICY = 4,
    /* [meaning] flag: the kernel may start once the stream's previous kernel has triggered its completion. It
     * must itself wait for that kernel before it uses that kernel's results. */
    ANYGPU_ATTRIBUTE_DEPENDENT_LAUNCH = 5,
    /* [meaning] event: recorded when all blocks have triggered their completion. A kernel that waits for
     * the event must also wait in its own code, as after a dependent launch. The event must be untimed. */
    ANYGPU_ATTRIBUTE_PROGRAMMATIC_EVENT = 6,
    /* [meaning] event: recorded when all blocks have started, as a best effort. Work that waits for it may
     * start before they all have, or only after the kernel has ended, so neither may depend on the other's
     * progress. It orders no memory. The event must have no flags. */
    ANYGPU_ATTRIBUTE_LAUNCH_COMPLETION_EVENT = 7,
    /* [hint] [stream] priority: clamped to the device's range. It never orders work. */
    ANYGPU_ATTRIBUTE_PRIORITY = 8,
    /* [hint] [stream] choice: an anygpu_sync_domain. */
    ANYGPU_ATTRIBUTE_SYNC_DOMAIN = 9,
    /* [hint] [stream] domain_map: which of the device's domains each anygpu_sync_domain stands for. */
    ANYGPU_ATTRIBUTE_SYNC_DOMAIN_MAP = 10,
    /* [hint] [stream] window: how the L2 cache treats accesses to a range of memory. */
    ANYGPU_ATTRIBUTE_ACCESS_WINDOW = 11,
    /* [hint] percent: the preferred percentage of the L1 cache to use as shared memory. A cooperative launch
     * ignores it. */
    ANYGPU_ATTRIBUTE_SHARED_CARVEOUT = 12,
    /* [hint] [stream] flag: place blocks so as to even out the use of links between devices. */
    ANYGPU_ATTRIBUTE_LINK_CENTRIC = 13,
    /* [hint] [stream] choice: an anygpu_sync_policy. Only a stream takes it; a launch refuses it. */
    ANYGPU_ATTRIBUTE_SYNC_POLICY = 14,
    /* [meaning] flag: kernels may change this graph node. No backend supports it. */
    ANYGPU_ATTRIBUTE_DEVICE_UPDATABLE = 15
} anygpu_attribute_id;

typedef enum anygpu_cluster_policy {
    ANYGPU_CLUSTER_DEFAULT = 0,
    ANYGPU_CLUSTER_SPREAD = 1,
    ANYGPU_CLUSTER_LOAD_BALANCE = 2
} anygpu_cluster_policy;

typedef enum anygpu_sync_domain { ANYGPU_DOMAIN_DEFAULT = 0, ANYGPU_DOMAIN_REMOTE = 1 } anygpu_sync_domain;

/* How a host thread waits for the stream. */
typedef enum anygpu_sync_policy {
    ANYGPU_SYNC_AUTO = 0,
    ANYGPU_SYNC_SPIN = 1,
    ANYGPU_SYNC_YIELD = 2,
    ANYGPU_SYNC_SLEEP = 3
} anygpu_sync_policy;

typedef enum anygpu_access_policy {
    ANYGPU_ACCESS_NORMAL = 0,
    ANYGPU_ACCESS_STREAMING = 1,
    ANYGPU_ACCESS_PERSISTING = 2
} anygpu_access_policy;

/* The policy `hit` applies to the fraction `hit_ratio` (0 to 1) of the range, and `miss` to the rest. */
typedef struct anygpu_access_window {
    const void *base;
    size_t size;
    float hit_ratio;
    anygpu_access_policy hit;
    anygpu_access_policy miss; /* not ANYGPU_ACCESS_PERSISTING */
    uint32_t reserved;
} anygpu_access_window;

/* Maps each anygpu_sync_domain to a domain of the device, which is a number below its sync_domains. */
typedef struct anygpu_domain_map {
    uint32_t default_domain, remote_domain;
} anygpu_domain_map;

typedef struct anygpu_launch_event {
    anygpu_event event;
    int32_t at_block_start; /* programmatic event: each block triggers as it starts */
    uint32_t reserved;
} anygpu_launch_event;

typedef union anygpu_attribute_value {
    uint64_t padding[8]; /* first, so that {0} clears it all */
    int32_t flag;        /* 0 or 1 */
    int32_t choice;
    int32_t priority;
    uint32_t percent;
    anygpu_dim3 extent;
    anygpu_launch_event event;
    anygpu_domain_map domain_map;
    anygpu_access_window window;
} anygpu_attribute_value;

typedef struct anygpu_attribute {
    anygpu_attribute_id id;
    anygpu_attribute_value value;
} anygpu_attribute;

/* Tells whether a device supports a launch attribute. It stores 1 or 0 in *supported.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_device_supports_attribute(anygpu_device device, anygpu_attribute_id id, int *supported);

/* ---- Streams and events ---- */

typedef struct anygpu_stream_options {
    int priority; /* clamped to the device's range */
    const anygpu_attribute *attributes;
    size_t attribute_count;
    uint64_t reserved[4];
} anygpu_stream_options;

/* Creates a stream, which is a queue of work that runs in order on a device. `options` may be NULL for the
 * defaults.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE if an attribute is not valid, or is not one that a stream takes. */
anygpu_status anygpu_stream_create(anygpu_device device, const anygpu_stream_options *options,
                                   anygpu_stream *out);

/* Destroys a stream. It does not wait: queued work still runs.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_stream_destroy(anygpu_stream stream);

/* Gives the device that a stream belongs to.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_stream_get_device(anygpu_stream stream, anygpu_device *out);

/* Gives a stream's priority, as clamped to the device's range.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_stream_get_priority(anygpu_stream stream, int *priority);

/* Gives a stream's value of a launch attribute that is marked [stream]. One that was never set, or that the
 * device lacks, has its default. That is zero, except that a device with several sync domains maps
 * ANYGPU_DOMAIN_REMOTE to its domain 1.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE if the attribute is not one that a stream takes. */
anygpu_status anygpu_stream_get_attribute(anygpu_stream stream, anygpu_attribute_id id,
                                          anygpu_attribute *out);

/* Changes a launch attribute of a stream. It holds for the launches that follow, captured ones too. Work
 * that is queued already keeps the old value.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE if the attribute is not valid, or is not one that a stream takes. */
anygpu_status anygpu_stream_set_attribute(anygpu_stream stream, const anygpu_attribute *attribute);

/* Names a stream, for reports and profilers.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE if the label is longer than ANYGPU_MAX_LABEL. */
anygpu_status anygpu_stream_set_label(anygpu_stream stream, const char *label);

/* Tells whether all work queued on a stream has completed.
 *
 * Returns:
 * - ANYGPU_OK if it has.
 * - ANYGPU_NOT_READY if it has not.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if the stream is capturing, or this thread has begun a capture. */
anygpu_status anygpu_stream_query(anygpu_stream stream);

/* Blocks until all work queued on a stream has completed.
 *
 * Returns:
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if the stream is capturing, or this thread has begun a capture.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_stream_sync(anygpu_stream stream);

/* Makes later work on a stream wait for an event. It waits for the event's latest record, made on any
 * device of the runtime. An event that has not been recorded yet orders nothing.
 *
 * Returns:
 * - ANYGPU_ERROR_CAPTURE_ISOLATION if the stream is capturing and the event was recorded outside that
 *   capture.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated.
 * - ANYGPU_ERROR_INVALID_VALUE if the event was recorded in a capture that is over. */
anygpu_status anygpu_stream_wait(anygpu_stream stream, anygpu_event event);

/* Flags of anygpu_event_create(). */
enum {
    ANYGPU_EVENT_TIMING = 1 << 0,   /* for anygpu_event_elapsed(); slower */
    ANYGPU_EVENT_SLEEP = 1 << 1,    /* anygpu_event_sync() sleeps rather than spins */
    ANYGPU_EVENT_SHAREABLE = 1 << 3 /* for anygpu_ipc_export_event(); not with ANYGPU_EVENT_TIMING */
};

/* Creates an event, which marks a point in a stream. `flags` is 0 or a combination of the ANYGPU_EVENT_
 * flags.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_event_create(anygpu_device device, unsigned flags, anygpu_event *out);

/* Destroys an event. It does not wait, and streams that wait for the event stay ordered.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_event_destroy(anygpu_event event);

/* Names an event, for reports and profilers.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE if the label is longer than ANYGPU_MAX_LABEL. */
anygpu_status anygpu_event_set_label(anygpu_event event, const char *label);

/* Makes an event stand for all work queued so far on a stream.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_HANDLE if the stream is not on the event's device.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated. */
anygpu_status anygpu_event_record(anygpu_event event, anygpu_stream stream);

/* Tells whether the work that an event stands for has completed.
 *
 * Returns:
 * - ANYGPU_OK if it has, or if the event was never recorded.
 * - ANYGPU_NOT_READY if it has not.
 * - ANYGPU_ERROR_CAPTURED_EVENT if the event was last recorded in a capture.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture. */
anygpu_status anygpu_event_query(anygpu_event event);

/* Blocks until the work that an event stands for has completed.
 *
 * Returns:
 * - ANYGPU_ERROR_CAPTURED_EVENT if the event was last recorded in a capture.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_event_sync(anygpu_event event);

/* Gives the time between two events. The time is negative if `end` came first.
 *
 * Returns:
 * - ANYGPU_NOT_READY until both have completed.
 * - ANYGPU_ERROR_INVALID_HANDLE if one lacks ANYGPU_EVENT_TIMING or was never recorded, or if they are on
 *   different devices.
 * - ANYGPU_ERROR_CAPTURED_EVENT if one was last recorded in a capture. */
anygpu_status anygpu_event_elapsed(anygpu_event start, anygpu_event end, float *milliseconds);

/* ---- Sharing between processes ----
 * A handle of plain bytes names device memory or an event for the other processes of the same user, on the
 * same machine and backend. It may travel by any means, such as an MPI message, and needs no destroying. The
 * processes must share a network namespace, and their devices need ANYGPU_CAN_SHARE_MEMORY.
 *
 * An import asks the exporting process, in which a thread of the library answers, and blocks until that has
 * answered or ended. A handle is stale once its memory is freed, its event is destroyed or their runtime is
 * closed. What was imported from it may then only be closed or destroyed. */

#define ANYGPU_IPC_HANDLE_SIZE 64

typedef struct anygpu_ipc_handle {
    uint8_t bytes[ANYGPU_IPC_HANDLE_SIZE];
} anygpu_ipc_handle;

/* Gives a handle for a pointer to device memory. The pointer may be anywhere within an allocation, which may
 * be that of another runtime or, on a GPU, of another library. The importer gets the whole allocation. The
 * call does not wait for the device, and gives the same handle each time.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if `pointer` is not in device memory.
 * - ANYGPU_ERROR_UNSUPPORTED if the memory was imported, belongs to a variable or a multicast object, or is
 *   from a pool that anygpu_pool_create_shareable() did not make.
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks ANYGPU_CAN_SHARE_MEMORY. */
anygpu_status anygpu_ipc_export_memory(anygpu_runtime runtime, const void *pointer, anygpu_ipc_handle *out);

/* Maps the memory that a handle names, and gives the address here of the pointer that was exported. It counts
 * as memory of `device`. Imports of one allocation on one device share a mapping, whatever their offsets.
 * End each import with anygpu_ipc_close_memory().
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_HANDLE if the handle is damaged, stale or an event's, or is from another backend,
 *   machine, user or version of the library.
 * - ANYGPU_ERROR_ILLEGAL_STATE if this process exported it.
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks ANYGPU_CAN_SHARE_MEMORY, or cannot reach the exporter's. */
anygpu_status anygpu_ipc_import_memory(anygpu_device device, const anygpu_ipc_handle *handle, void **out);

/* Ends one import of the allocation that contains `pointer`. NULL is allowed. The call that ends the last
 * blocks until the device's work has ended, as anygpu_free() does, and then unmaps the memory.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if `pointer` is not in memory that this runtime has imported by a handle.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_ipc_close_memory(anygpu_runtime runtime, void *pointer);

/* Gives a handle for an event that was made with ANYGPU_EVENT_SHAREABLE. Such an event cannot be used in a
 * capture or a launch attribute.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_HANDLE if the event lacks that flag, or was imported.
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks ANYGPU_CAN_SHARE_MEMORY. */
anygpu_status anygpu_ipc_export_event(anygpu_event event, anygpu_ipc_handle *out);

/* Gives an event on `device` that is one with the event that a handle names. Destroy it as any other. Any
 * process may record it. A wait, query or sync is for the latest record that any process had made at the time
 * of the call, so a process must tell the others once it has recorded. On the mock, a wait for a process that
 * ends before its record completes faults the device with ANYGPU_ERROR_DEVICE_LOST.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_HANDLE if the handle is damaged, stale or for memory, or is from another backend,
 *   machine, user or version of the library.
 * - ANYGPU_ERROR_ILLEGAL_STATE if this process exported it.
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks ANYGPU_CAN_SHARE_MEMORY, or cannot reach the exporter's. */
anygpu_status anygpu_ipc_import_event(anygpu_device device, const anygpu_ipc_handle *handle,
                                      anygpu_event *out);

/* ---- Copies and fills ----
 * The direction follows from the pointers, and the ranges must not overlap. A copy with pageable
 * (unregistered) memory may block, and is refused in a capture. A pageable source has been read when the call
 * returns, perhaps before earlier work has run. A pageable target is valid after a sync. Outside a capture, a
 * copy from pinned to pinned memory blocks until the stream's earlier work and the copy itself are done,
 * unless one side is from a pool. */

/* Queues a copy of `size` bytes.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the ranges overlap, or one runs past its allocation.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED for pageable memory in a capture.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_copy(anygpu_stream stream, void *to, const void *from, size_t size);

/* Queues a copy of `height` rows of `width` bytes. A pitch is the distance in bytes from one row to the
 * next.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the ranges overlap, or one runs past its allocation.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED for pageable memory in a capture.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_copy_2d(anygpu_stream stream, void *to, size_t to_pitch, const void *from,
                             size_t from_pitch, size_t width, size_t height);

/* A copy of `depth` slices of `height` rows of `width` bytes. A pitch is the distance in bytes from one row
 * to the next, and 0 stands for the width. A slice pitch is the distance from one slice to the next. It is a
 * multiple of the pitch, and 0 stands for `height` rows. */
typedef struct anygpu_copy_params {
    void *to;
    size_t to_pitch, to_slice_pitch;
    const void *from;
    size_t from_pitch, from_slice_pitch;
    size_t width, height, depth;
    uint64_t reserved[3];
} anygpu_copy_params;

/* Queues a copy in three dimensions. If the width, the height or the depth is 0, it does nothing.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the two sides share a byte, or one runs past its allocation.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED for pageable memory in a capture.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_copy_3d(anygpu_stream stream, const anygpu_copy_params *params);

/* Copies after the stream's earlier work, and blocks until the copy has completed.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the ranges overlap, or one runs past its allocation.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if the stream is capturing, or this thread has begun a capture.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_copy_blocking(anygpu_stream stream, void *to, const void *from, size_t size);

/* Queues a store of `value` to each of `count` elements. The elements have 1, 2 or 4 bytes, and are
 * aligned to their size.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the value does not fit an element, or the memory is pageable, misaligned
 *   or too short.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated. */
anygpu_status anygpu_fill(anygpu_stream stream, void *to, uint32_t value, size_t element_size, size_t count);

/* ---- Host callbacks ---- */

typedef void (*anygpu_host_fn)(void *data);

/* Queues a call of fn(data) on the host. It runs in stream order on another thread, never after a device
 * fault, and perhaps one at a time with other streams' callbacks. `release` may be NULL. Otherwise, if
 * this call succeeds, release(data) runs once, on any thread, when `fn` can no longer run. That is by the
 * end of anygpu_close(), unless a native graph still holds the callback.
 *
 * Returns ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated. */
anygpu_status anygpu_host_call(anygpu_stream stream, anygpu_host_fn fn, void *data, anygpu_host_fn release);

/* ---- Kernels ----
 * A file compiled by anygpu-cc exports a kernel with ANYGPU_EXPORT(name), and a variable with
 * ANYGPU_EXPORT_VARIABLE(name). Each is a C function, anygpu_export_NAME or anygpu_export_variable_NAME,
 * that returns a descriptor good for every runtime. */

typedef struct anygpu_kernel anygpu_kernel;
typedef struct anygpu_variable anygpu_variable;

typedef enum anygpu_arg_class {
    ANYGPU_ARG_UNKNOWN = 0, /* a struct, say: only its size is checked */
    ANYGPU_ARG_INTEGER = 1,
    ANYGPU_ARG_FLOATING = 2,
    ANYGPU_ARG_POINTER = 3
} anygpu_arg_class;

typedef struct anygpu_arg {
    const void *value; /* the address of the argument, also where that is itself a pointer */
    size_t size;
    anygpu_arg_class type_class;
    uint32_t reserved;
} anygpu_arg;

typedef struct anygpu_launch_config {
    anygpu_dim3 grid, block;
    size_t shared_bytes; /* dynamic shared memory for each block */
    const anygpu_attribute *attributes;
    size_t attribute_count;
    uint64_t reserved[2];
} anygpu_launch_config;

/* Queues a kernel on a stream. ANYGPU_KERNEL(name) gives `kernel`, and ANYGPU_ARGS(...) gives `args` and
 * `count`. A kernel's first use on a device loads it, which may block. A fault in the kernel is reported
 * by a later call.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_ARGUMENTS if the arguments' count, sizes or known classes differ from the
 *   kernel's parameters.
 * - ANYGPU_ERROR_INVALID_VALUE if the grid, block or shared memory exceeds a limit.
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks an attribute that is not a hint, or an attribute's event
 *   has flags that it must not have.
 * - ANYGPU_ERROR_INVALID_CLUSTER if the cluster is too large or does not divide the grid.
 * - ANYGPU_ERROR_COOPERATIVE_TOO_LARGE if the blocks of a cooperative launch do not fit at once.
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated.
 * - ANYGPU_ERROR_UNSUPPORTED in a capture, if both event attributes are given. */
anygpu_status anygpu_launch(anygpu_stream stream, const anygpu_kernel *kernel,
                            const anygpu_launch_config *config, const anygpu_arg *args, size_t count);

/* Gives the name under which a kernel was exported, or found in its module. The string lasts as long as the
 * descriptor.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_HANDLE if the kernel's module has been destroyed.
 * - ANYGPU_ERROR_INVALID_IMAGE if the kernel's object is of an unknown format. */
anygpu_status anygpu_kernel_get_name(const anygpu_kernel *kernel, const char **name);

/* What a launch requires of one anygpu_arg. */
typedef struct anygpu_parameter {
    size_t size;
    anygpu_arg_class type_class; /* ANYGPU_ARG_UNKNOWN for a struct, and for any parameter in a module */
    uint32_t reserved[5];
} anygpu_parameter;

/* Lists a kernel's parameters, so that a dynamic language can convert its arguments. It stores their number
 * in *count, and the first `capacity` of them in `parameters`. An exported kernel needs no code for the
 * device. A module's kernel is loaded on the device, which may block.
 *
 * Returns:
 * - ANYGPU_ERROR_UNSUPPORTED for a module's kernel if the backend cannot tell, as the mock cannot.
 * - ANYGPU_ERROR_NO_CODE if the module has no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_kernel_get_parameters(anygpu_device device, const anygpu_kernel *kernel,
                                           anygpu_parameter *parameters, size_t capacity, size_t *count);

typedef struct anygpu_kernel_properties {
    uint64_t static_shared_bytes;
    uint64_t max_dynamic_shared_bytes;
    uint64_t local_bytes;           /* for each thread; 0 on the mock */
    uint32_t registers;             /* for each thread; 0 on the mock */
    uint32_t max_threads_per_block; /* after launch bounds and registers */
    anygpu_dim3 cluster;            /* compiled in, or all zero */
    uint32_t reserved[13];
} anygpu_kernel_properties;

/* Gives the resources that a kernel uses on a device, and its limits there. The call loads the kernel on
 * the device, which may block.
 *
 * Returns:
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_kernel_get_properties(anygpu_device device, const anygpu_kernel *kernel,
                                           anygpu_kernel_properties *out);

/* Gives the number of blocks of a size that fit on one multiprocessor at once. The number is 0 if none
 * fits. Multiplied by the number of multiprocessors, it is the size of the largest cooperative launch. The
 * call loads the kernel on the device, which may block.
 *
 * Returns:
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_occupancy_blocks(anygpu_device device, const anygpu_kernel *kernel,
                                      uint32_t block_threads, size_t shared_bytes, uint32_t *blocks);

/* Gives the largest block size that keeps the most threads resident. The size is 0 if no block fits. The
 * call loads the kernel on the device, which may block.
 *
 * Returns:
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_occupancy_block_size(anygpu_device device, const anygpu_kernel *kernel,
                                          size_t shared_bytes, uint32_t *block_threads);

/* Gives the number of clusters of a launch configuration that fit on the device at once. The call loads
 * the kernel on the device, which may block.
 *
 * Returns:
 * - ANYGPU_ERROR_UNSUPPORTED if the device has no clusters.
 * - ANYGPU_ERROR_INVALID_CLUSTER if the cluster size is not valid, or neither `config` nor the kernel has
 *   one.
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_occupancy_clusters(anygpu_device device, const anygpu_kernel *kernel,
                                        const anygpu_launch_config *config, uint32_t *clusters);

/* Gives the address and size of a device's copy of an exported variable. The address is device memory, for
 * copies, fills and kernels; do not free it. `size` may be NULL. A __managed__ variable is managed memory
 * instead, with one address for all devices, and belongs to the first runtime that uses it until that closes.
 *
 * Returns:
 * - ANYGPU_ERROR_UNSUPPORTED on the mock if the variable's file was compiled for the GPU only, and for a
 *   __managed__ variable if another runtime has it or the device has no managed memory.
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_variable_get(anygpu_device device, const anygpu_variable *variable, void **address,
                                  size_t *size);

#define ANYGPU_MAX_IMAGE 1073741824 /* bytes in a module's image */

/* Loads GPU code from memory, in one of the GPU's own formats. The mock checks the format, and runs in
 * place of each kernel the stand-in that anygpu_mock_kernel_register() registered under its name.
 *
 * Returns:
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_module_load(anygpu_runtime runtime, const void *image, size_t size, anygpu_module *out);

/* Loads GPU code from a file, as anygpu_module_load() does from memory.
 *
 * Returns:
 * - ANYGPU_ERROR_NOT_FOUND if there is no such file.
 * - ANYGPU_ERROR_SYSTEM if it cannot be read.
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_module_load_file(anygpu_runtime runtime, const char *path, anygpu_module *out);

/* Finds a kernel in a module by its name. The descriptor is for the module's runtime only. Once the module
 * is destroyed it is refused, and once the runtime is closed it must not be passed to anything.
 *
 * Returns:
 * - ANYGPU_ERROR_NOT_FOUND if the module has no such kernel or, on the mock, no stand-in has that name.
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver. */
anygpu_status anygpu_module_get_kernel(anygpu_module module, const char *name, const anygpu_kernel **out);

/* Unloads a module. Work and graphs that use its kernels must have ended.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_module_destroy(anygpu_module module);

/* ---- Pools: allocation in stream order ---- */

typedef struct anygpu_pool_usage {
    uint64_t used_bytes, peak_used_bytes;
    uint64_t held_bytes, peak_held_bytes; /* taken from the system, whether in use or not */
    uint64_t release_threshold;
    uint64_t reserved[4];
} anygpu_pool_usage;

typedef struct anygpu_pool_options {
    uint64_t release_threshold; /* at a sync, the pool gives back unused memory above this many bytes */
    uint64_t reserved[7];
} anygpu_pool_options;

/* Creates a pool of device, pinned or managed memory. `options` may be NULL for the defaults.
 *
 * Returns ANYGPU_ERROR_UNSUPPORTED if the device lacks the capability for that kind of pool. */
anygpu_status anygpu_pool_create(anygpu_device device, anygpu_memory_kind kind,
                                 const anygpu_pool_options *options, anygpu_pool *out);

/* Creates a pool of device memory that anygpu_ipc_export_memory() accepts. Importers may use an allocation
 * only after the stream has reached it, and must close it before it is freed. A GPU may keep the unused
 * memory of such a pool until the runtime is closed. What a capture allocates from it cannot be exported.
 *
 * Returns ANYGPU_ERROR_UNSUPPORTED if the device lacks ANYGPU_CAN_DEVICE_POOL or ANYGPU_CAN_SHARE_MEMORY. */
anygpu_status anygpu_pool_create_shareable(anygpu_device device, const anygpu_pool_options *options,
                                           anygpu_pool *out);

/* Destroys a pool. It does not wait, and memory allocated from the pool stays valid until it is freed.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_pool_destroy(anygpu_pool pool);

/* Allocates memory from a pool, in stream order. The memory may be used by work ordered after this point
 * of the stream, and by the host once that point is known to be complete. A size of 0 gives NULL. In a
 * capture, each launch of the graph allocates the memory, at the address returned.
 *
 * Returns:
 * - ANYGPU_ERROR_OUT_OF_MEMORY if there is not enough memory of that kind.
 * - ANYGPU_ERROR_UNSUPPORTED in a capture, unless the pool is of device memory.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture that the stream is not part of.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated. */
anygpu_status anygpu_pool_alloc(anygpu_stream stream, anygpu_pool pool, size_t size, void **out);

/* Frees memory from any pool, in stream order. All uses of the memory must be ordered before this point of
 * the stream. Pointer queries forget it at once. NULL is allowed. A capture can free only memory that a
 * capture allocated; if an earlier launch has allocated it, it stays valid until the new graph is
 * launched.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if `pointer` is not the start of a live allocation.
 * - ANYGPU_ERROR_UNSUPPORTED if the memory is not from a pool.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if this thread has begun a capture that the stream is not part of.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if the stream's capture has been invalidated. */
anygpu_status anygpu_pool_free(anygpu_stream stream, void *pointer);

/* Sets how many bytes a pool may keep. At a sync, the pool gives unused memory above that amount back to
 * the system.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_pool_set_release_threshold(anygpu_pool pool, uint64_t bytes);

/* Gives a pool's unused memory back to the system. It stops before the pool would hold less than
 * `keep_bytes`.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_pool_trim(anygpu_pool pool, size_t keep_bytes);

/* Gives the bytes that a pool has handed out and holds, and their peaks.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_pool_get_usage(anygpu_pool pool, anygpu_pool_usage *out);

/* ---- Graphs ----
 * A graph describes work, and an executable is a snapshot of it that can be launched many times. Nodes with
 * no path between them are unordered. A new node runs after the `after_count` nodes in `after`, and `out`
 * may point into that array. A node's handle lives as long as its graph, and also names that node in the
 * executables made from the graph. */

typedef enum anygpu_node_kind {
    ANYGPU_NODE_OTHER = 0, /* captured, and of no kind below */
    ANYGPU_NODE_EMPTY = 1,
    ANYGPU_NODE_KERNEL = 2,
    ANYGPU_NODE_COPY = 3,
    ANYGPU_NODE_FILL = 4,
    ANYGPU_NODE_HOST = 5,
    ANYGPU_NODE_CHILD = 6,
    ANYGPU_NODE_ALLOC = 7,
    ANYGPU_NODE_FREE = 8
} anygpu_node_kind;

/* A callback, as for anygpu_host_call(). `fn` runs on every launch. `release` runs once for each successful
 * call that was given this struct, after the last graph, executable and launch that holds it. */
typedef struct anygpu_host_params {
    anygpu_host_fn fn;
    void *data;
    anygpu_host_fn release; /* or NULL */
    uint64_t reserved[2];
} anygpu_host_params;

#define ANYGPU_MAX_GRAPH_NODES 4194304 /* nodes added to a graph, those of its children included */

/* Creates an empty graph. Nodes added to it run on `device`.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_graph_create(anygpu_device device, anygpu_graph *out);

/* Destroys a graph and its nodes. Executables made from the graph, and graphs that have it as a child,
 * stay valid.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_graph_destroy(anygpu_graph graph);

/* Adds a node that does nothing. It serves to join dependencies.
 *
 * Returns ANYGPU_ERROR_INVALID_HANDLE if a node in `after` belongs to another graph. */
anygpu_status anygpu_graph_add_empty(anygpu_graph graph, const anygpu_node *after, size_t after_count,
                                     anygpu_node *out);

/* Adds a node that launches a kernel, as anygpu_launch() does. Dependent launch and the two event
 * attributes relate work on streams, so a node cannot be given them: capture such launches instead.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_ARGUMENTS if the arguments' count, sizes or known classes differ from the
 *   kernel's parameters.
 * - ANYGPU_ERROR_INVALID_VALUE if the grid, block or shared memory exceeds a limit.
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks an attribute that is not a hint, or an attribute's event
 *   has flags that it must not have.
 * - ANYGPU_ERROR_INVALID_CLUSTER if the cluster is too large or does not divide the grid.
 * - ANYGPU_ERROR_COOPERATIVE_TOO_LARGE if the blocks of a cooperative launch do not fit at once.
 * - ANYGPU_ERROR_NO_CODE if there is no code for the device.
 * - ANYGPU_ERROR_INVALID_IMAGE if the code is damaged or of an unknown format.
 * - ANYGPU_ERROR_DRIVER_TOO_OLD if the code is too new for the driver.
 * - ANYGPU_ERROR_INVALID_HANDLE if a node in `after` belongs to another graph. */
anygpu_status anygpu_graph_add_kernel(anygpu_graph graph, const anygpu_node *after, size_t after_count,
                                      const anygpu_kernel *kernel, const anygpu_launch_config *config,
                                      const anygpu_arg *args, size_t count, anygpu_node *out);

/* Adds a node that copies `size` bytes. The memory must not be pageable, and the size must not be 0.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the ranges overlap, or one runs past its allocation.
 * - ANYGPU_ERROR_INVALID_HANDLE if a node in `after` belongs to another graph. */
anygpu_status anygpu_graph_add_copy(anygpu_graph graph, const anygpu_node *after, size_t after_count,
                                    void *to, const void *from, size_t size, anygpu_node *out);

/* Adds a node that copies in two or three dimensions, as anygpu_copy_3d() does. The memory must not be
 * pageable, and the width, height and depth must not be 0.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the two sides share a byte, or one runs past its allocation.
 * - ANYGPU_ERROR_INVALID_HANDLE if a node in `after` belongs to another graph. */
anygpu_status anygpu_graph_add_copy_3d(anygpu_graph graph, const anygpu_node *after, size_t after_count,
                                       const anygpu_copy_params *params, anygpu_node *out);

/* Adds a node that fills memory, as anygpu_fill() does. `count` must not be 0.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the value does not fit an element, or the memory is pageable, misaligned
 *   or too short.
 * - ANYGPU_ERROR_INVALID_HANDLE if a node in `after` belongs to another graph. */
anygpu_status anygpu_graph_add_fill(anygpu_graph graph, const anygpu_node *after, size_t after_count,
                                    void *to, uint32_t value, size_t element_size, size_t count,
                                    anygpu_node *out);

/* Adds a node that calls a function on the host.
 *
 * Returns ANYGPU_ERROR_INVALID_HANDLE if a node in `after` belongs to another graph. */
anygpu_status anygpu_graph_add_host(anygpu_graph graph, const anygpu_node *after, size_t after_count,
                                    const anygpu_host_params *params, anygpu_node *out);

#define ANYGPU_MAX_GRAPH_DEPTH 32 /* levels of child graphs within child graphs */

/* Adds a node that runs a copy of the graph `child` as it is now.
 *
 * Returns:
 * - ANYGPU_ERROR_UNSUPPORTED if `child` has nodes that allocate or free.
 * - ANYGPU_ERROR_INVALID_HANDLE if a node in `after` belongs to another graph.
 * - ANYGPU_ERROR_INVALID_VALUE if ANYGPU_MAX_GRAPH_DEPTH would be exceeded. */
anygpu_status anygpu_graph_add_child(anygpu_graph graph, const anygpu_node *after, size_t after_count,
                                     anygpu_graph child, anygpu_node *out);

/* Makes the node `to` run after the node `from`.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the edge is there already, or would close a cycle.
 * - ANYGPU_ERROR_INVALID_HANDLE if a node belongs to another graph. */
anygpu_status anygpu_graph_add_edge(anygpu_graph graph, anygpu_node from, anygpu_node to);

/* Lists the nodes of a graph. It stores their number in *count, and the first `capacity` of them, oldest
 * first, in `nodes`.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_graph_get_nodes(anygpu_graph graph, anygpu_node *nodes, size_t capacity, size_t *count);

/* Writes a graph to a file, in Graphviz's DOT format.
 *
 * Returns ANYGPU_ERROR_SYSTEM if the file cannot be written. */
anygpu_status anygpu_graph_write_dot(anygpu_graph graph, const char *path);

/* Gives the kind of work that a node does.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_node_get_kind(anygpu_node node, anygpu_node_kind *kind);

/* Names a node, for reports, profilers and DOT files.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE if the label is longer than ANYGPU_MAX_LABEL. */
anygpu_status anygpu_node_set_label(anygpu_node node, const char *label);

/* Gives a kernel node's value of a launch attribute. A captured node has its stream's values too, and the
 * cluster size may be the one that is compiled in. Defaults are as for anygpu_stream_get_attribute(). A hint
 * that a GPU's driver does not keep on nodes has its default.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the node is of another kind, or the attribute is not one that a node takes.
 * - ANYGPU_ERROR_UNSUPPORTED if the node was captured from another library. */
anygpu_status anygpu_node_get_attribute(anygpu_node node, anygpu_attribute_id id, anygpu_attribute *out);

/* Changes a launch attribute of a kernel node. The launch is checked again, as by anygpu_graph_add_kernel().
 * This changes the graph alone, not executables made from it.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the node is of another kind, or the attribute is not one that a node takes.
 * - ANYGPU_ERROR_UNSUPPORTED if the node was captured from another library, or the device lacks an attribute
 *   that is not a hint.
 * - ANYGPU_ERROR_INVALID_CLUSTER if the cluster is too large or does not divide the grid.
 * - ANYGPU_ERROR_COOPERATIVE_TOO_LARGE if the blocks of a cooperative launch do not fit at once. */
anygpu_status anygpu_node_set_attribute(anygpu_node node, const anygpu_attribute *attribute);

/* Gives the function and data of a host node.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the node is of another kind.
 * - ANYGPU_ERROR_UNSUPPORTED if it was captured from another library. */
anygpu_status anygpu_node_get_host(anygpu_node node, anygpu_host_params *out);

/* Replaces the function and data of a host node. This changes the graph alone, not executables made from
 * it.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the node is of another kind.
 * - ANYGPU_ERROR_UNSUPPORTED if it was captured from another library. */
anygpu_status anygpu_node_set_host(anygpu_node node, const anygpu_host_params *params);

/* Makes an executable from a graph as it is now.
 *
 * Returns ANYGPU_ERROR_ILLEGAL_STATE if the graph has nodes that allocate or free, and has an executable
 * already. */
anygpu_status anygpu_graph_instantiate(anygpu_graph graph, anygpu_executable *out);

/* Queues all the work of an executable on a stream. Launches of one executable run one after another, even
 * on different streams.
 *
 * Returns:
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if the stream is capturing, which invalidates its capture.
 * - ANYGPU_ERROR_INVALID_VALUE if the graph allocates memory that has not been freed since its last launch,
 *   or frees memory that is not allocated. */
anygpu_status anygpu_executable_launch(anygpu_stream stream, anygpu_executable executable);

/* Destroys an executable. It does not wait: queued launches still run.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_executable_destroy(anygpu_executable executable);

/* Gives the function and data that a host node has in an executable.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_HANDLE if the node is not from the executable's graph.
 * - ANYGPU_ERROR_INVALID_VALUE if the node is of another kind.
 * - ANYGPU_ERROR_UNSUPPORTED if it was captured from another library. */
anygpu_status anygpu_executable_get_host(anygpu_executable executable, anygpu_node node,
                                         anygpu_host_params *out);

/* Replaces the function and data of a host node in an executable. This changes the executable alone, for
 * later launches: those already queued keep the old values.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_HANDLE if the node is not from the executable's graph.
 * - ANYGPU_ERROR_INVALID_VALUE if the node is of another kind.
 * - ANYGPU_ERROR_UNSUPPORTED if it was captured from another library. */
anygpu_status anygpu_executable_set_host(anygpu_executable executable, anygpu_node node,
                                         const anygpu_host_params *params);

/* Replaces the arguments of a kernel node in an executable. This changes the executable alone, for later
 * launches: those already queued keep the old values.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_ARGUMENTS if the arguments' count, sizes or known classes differ from the
 *   kernel's parameters.
 * - ANYGPU_ERROR_INVALID_HANDLE if the node is not from the executable's graph.
 * - ANYGPU_ERROR_INVALID_VALUE if the node is of another kind.
 * - ANYGPU_ERROR_UNSUPPORTED if it was captured from another library. */
anygpu_status anygpu_executable_set_args(anygpu_executable executable, anygpu_node node,
                                         const anygpu_arg *args, size_t count);

/* Gives every node of an executable the values that it has in another graph. The graph must have the same
 * device and shape: the same kinds of node and the same edges, made in the same order. Each fill node must
 * keep its element size, and each kernel node its cluster size and its cooperative, priority and
 * link-centric attributes. A copy of more than one row must stay as it is, with its addresses. No node's
 * kernel or memory may move to another device. Nodes are still named by the first graph's handles.
 *
 * Returns:
 * - ANYGPU_ERROR_GRAPH_MISMATCH if the graph breaks one of these rules.
 * - ANYGPU_ERROR_UNSUPPORTED if the executable has nodes that allocate or free. */
anygpu_status anygpu_executable_update(anygpu_executable executable, anygpu_graph graph);

/* ---- Capture ----
 * Work given to a capturing stream becomes nodes instead of running. Another stream forks off by waiting
 * for an event recorded in the capture, and must be joined the same way. Syncing or querying the capture's
 * streams, events or device invalidates it. On the thread that began the capture, so does any other sync or
 * query, and any allocation, free or registration of memory that is not captured.
 */

typedef enum anygpu_capture_state {
    ANYGPU_CAPTURE_NONE = 0,
    ANYGPU_CAPTURE_ACTIVE = 1,
    ANYGPU_CAPTURE_INVALIDATED = 2 /* it must still be ended */
} anygpu_capture_state;

/* Begins to capture a stream's work into a graph.
 *
 * Returns ANYGPU_ERROR_ILLEGAL_STATE if the stream is capturing already. */
anygpu_status anygpu_capture_begin(anygpu_stream stream);

/* Ends a capture, and gives you its graph to own. Call it on the thread and stream that began the capture.
 * A capture that was invalidated or not joined is over all the same, and the detail repeats the first
 * cause or names the stream that was not joined.
 *
 * Returns:
 * - ANYGPU_ERROR_ILLEGAL_STATE if no capture began on this stream.
 * - ANYGPU_ERROR_CAPTURE_WRONG_THREAD if another thread began it.
 * - ANYGPU_ERROR_CAPTURE_INVALIDATED if an earlier error invalidated it.
 * - ANYGPU_ERROR_CAPTURE_UNJOINED if a forked stream was not joined.
 * - ANYGPU_ERROR_UNSUPPORTED if native code gave the graph an edge from a later node to an earlier one. */
anygpu_status anygpu_capture_end(anygpu_stream stream, anygpu_graph *out);

/* Tells whether a stream is capturing. It also sees a capture that another library began.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_capture_query(anygpu_stream stream, anygpu_capture_state *state);

/* ---- Multicast ----
 * An object gives each device of a team a replica of one buffer, and a team pointer through which the
 * anygpu_multicast_* functions of a kernel reach all replicas at once. A device either maps a replica that
 * the object owns, or binds memory of your own in its place.
 *
 * No GPU with multicast has run any of this. Its tests have run on the mock, and against a fake driver. */

/* Bits of anygpu_multicast_properties.handle_types. */
enum {
    ANYGPU_HANDLE_FD = 1 << 0,    /* a file descriptor, for processes on one machine */
    ANYGPU_HANDLE_FABRIC = 1 << 1 /* plain bytes, for all machines whose devices are linked */
};

typedef struct anygpu_fabric_handle {
    uint8_t bytes[64];
} anygpu_fabric_handle;

#define ANYGPU_MAX_TEAM 1024 /* devices in a team; a backend may take fewer */

typedef struct anygpu_multicast_properties {
    uint32_t device_count; /* of the whole team, in all processes: 2 or more */
    uint32_t handle_types; /* how it can be exported */
    size_t size;           /* of one replica: a multiple of the minimum granularity */
    uint64_t flags;        /* must be zero */
    uint64_t reserved[4];
} anygpu_multicast_properties;

/* Gives the minimum and the recommended granularity of a replica's size. It ignores properties->size.
 *
 * Returns ANYGPU_ERROR_UNSUPPORTED if no device of the runtime has multicast. */
anygpu_status anygpu_multicast_get_granularity(anygpu_runtime runtime,
                                               const anygpu_multicast_properties *properties, size_t *minimum,
                                               size_t *recommended);

/* Creates a multicast object, whose team has no devices yet.
 *
 * Returns:
 * - ANYGPU_ERROR_UNSUPPORTED if no device of the runtime has multicast, or the driver lacks a handle type.
 * - ANYGPU_ERROR_NOT_PERMITTED for ANYGPU_HANDLE_FABRIC, if the system does not let this process use it.
 * - ANYGPU_ERROR_OUT_OF_MEMORY if the size is more than any device has.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet, in which case the call can
 *   be tried again. */
anygpu_status anygpu_multicast_create(anygpu_runtime runtime, const anygpu_multicast_properties *properties,
                                      anygpu_multicast *out);

/* Gives a file descriptor through which another process can import a multicast object. You close the
 * descriptor. After a failure *fd is -1.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the object was made without ANYGPU_HANDLE_FD.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet, in which case the call can
 *   be tried again. */
anygpu_status anygpu_multicast_export(anygpu_multicast multicast, int *fd);

/* Opens a multicast object that anygpu_multicast_export() exported. `properties` must be those that it was
 * created with, and `fd` stays yours.
 *
 * Returns:
 * - ANYGPU_ERROR_UNSUPPORTED if no device of the runtime has multicast.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet, in which case the call can
 *   be tried again. */
anygpu_status anygpu_multicast_import(anygpu_runtime runtime, int fd,
                                      const anygpu_multicast_properties *properties, anygpu_multicast *out);

/* Gives a handle through which another process can import a multicast object. You may send its bytes in any
 * way. They are valid until `multicast` is destroyed. The mock's are for processes of one user on one
 * machine.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the object was made without ANYGPU_HANDLE_FABRIC.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet, in which case the call can
 *   be tried again. */
anygpu_status anygpu_multicast_export_fabric(anygpu_multicast multicast, anygpu_fabric_handle *out);

/* Opens a multicast object that anygpu_multicast_export_fabric() exported. `properties` must be those that it
 * was created with.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the handle is stale or damaged, or from another backend.
 * - ANYGPU_ERROR_UNSUPPORTED if no device of the runtime has multicast, or the driver lacks such handles.
 * - ANYGPU_ERROR_NOT_PERMITTED if the system does not let this process use the exporter's fabric.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet, in which case the call can
 *   be tried again. */
anygpu_status anygpu_multicast_import_fabric(anygpu_runtime runtime, const anygpu_fabric_handle *handle,
                                             const anygpu_multicast_properties *properties,
                                             anygpu_multicast *out);

/* Adds a device to the team of a multicast object.
 *
 * Returns:
 * - ANYGPU_ERROR_UNSUPPORTED if the device lacks ANYGPU_CAN_MULTICAST, or cannot be a peer of those that
 *   have been added.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet, in which case the call can
 *   be tried again. */
anygpu_status anygpu_multicast_add_device(anygpu_multicast multicast, anygpu_device device);

/* Gives a device its replica and its team pointer. It blocks until the whole team has been added.
 * `replica` is ordinary device memory; `team` is not for plain loads, stores or copies. Both last until
 * the object is destroyed, and mapping again gives the same two. Use `team` only once every device has
 * mapped.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the device has not been added.
 * - ANYGPU_ERROR_ILLEGAL_STATE if memory has been bound for the device.
 * - ANYGPU_ERROR_TIMEOUT if the team was not complete in time.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet, in which case the call can
 *   be tried again. */
anygpu_status anygpu_multicast_map(anygpu_multicast multicast, anygpu_device device, void **replica,
                                   void **team);

#define ANYGPU_MAX_BINDINGS 256 /* ranges of one multicast object that a device has bound at once */

/* Makes your own memory a part of its device's replica. The `size` bytes at `memory` keep their values, and
 * become those at `offset` in the object. They lie in an allocation made with ANYGPU_ALLOC_SHAREABLE, which
 * cannot be freed while a part is bound. `offset`, `size` and the place of `memory` in its allocation are
 * multiples of the minimum granularity. The call blocks until the whole team has been added.
 *
 * *team is the device's team pointer for offset 0. It is the same for each binding, and lasts until the
 * object is destroyed. Use it only at offsets where every device has memory.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if the memory's device has not been added, or has memory bound in that range.
 * - ANYGPU_ERROR_ILLEGAL_STATE if anygpu_multicast_map() has given the device a replica.
 * - ANYGPU_ERROR_TIMEOUT if the team was not complete in time.
 * - ANYGPU_ERROR_SYSTEM_NOT_READY if the links between devices are not up yet, in which case the call can
 *   be tried again. */
anygpu_status anygpu_multicast_bind(anygpu_multicast multicast, size_t offset, void *memory, size_t size,
                                    void **team);

/* Ends the binding that a device has at `offset`. The memory keeps its values. The call first syncs the
 * devices that were added through this handle. Other processes must have finished with that range.
 *
 * Returns:
 * - ANYGPU_ERROR_INVALID_VALUE if no binding of the device starts at `offset`.
 * - ANYGPU_ERROR_CAPTURE_UNSUPPORTED if a stream of those devices is capturing, or this thread has begun a
 *   capture.
 * - ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_multicast_unbind(anygpu_multicast multicast, anygpu_device device, size_t offset);

/* Destroys a multicast object, in any state. It frees its replicas and ends its bindings. It blocks until the
 * work has ended on the devices that were mapped or bound through this handle. On the mock, a mapped object
 * that is left for anygpu_close() is a leak.
 *
 * Returns ANYGPU_ERROR_TIMEOUT if the mock gives up a wait as a deadlock. */
anygpu_status anygpu_multicast_destroy(anygpu_multicast multicast);

/* ---- Callers ----
 *
 * These are for language bindings and for libraries built over anygpu. Findings show the call stack of each
 * call, which for such a layer would begin in the layer or in an interpreter. With these functions it shows
 * the code of the layer's user. */

/* A call stack. It belongs to the process, never changes and needs no destroying. Zero is no stack. Making
 * the same stack again gives the same value and takes no more memory. */
/* clang-format off */
typedef struct anygpu_stack { uint64_t bits; } anygpu_stack;
/* clang-format on */

#define ANYGPU_MAX_CALL_TEXT 4096 /* bytes in the name of a function or a file */

/* Whom a thread's calls are made for. All zero, as a thread starts, means the code that makes them. */
typedef struct anygpu_caller {
    const char *name; /* of the layer's function, which errors and findings give in place of anygpu's */
    /* That function's return address, as from __builtin_return_address(0). Stacks then begin there, and so
     * leave out the layer's frames. */
    const void *return_address;
    anygpu_stack stack; /* if not zero, the calls have this stack, and `return_address` is not used */
    uint64_t reserved[2];
} anygpu_caller;

/* Says whom this thread's following calls are made for. It holds until it is set again, but not within the
 * callbacks that the thread runs. A `caller` of NULL changes nothing. Unless `previous` is NULL, it gets what
 * held before, which a layer sets again as it returns; its name lasts as long as the process. This function
 * may be called anywhere.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE for a name longer than ANYGPU_MAX_CALL_TEXT. */
anygpu_status anygpu_caller_set(const anygpu_caller *caller, anygpu_caller *previous);

/* Gives the stack that a call made here would have, for a layer that makes that call later. It follows
 * anygpu_caller_set(). The stack is zero if the runtime makes no findings, as on a GPU.
 *
 * Returns only the general statuses. */
anygpu_status anygpu_stack_take(anygpu_runtime runtime, anygpu_stack *out);

/* Gives a stack with one more call than `callers`, described in words. Start from a zero stack and the
 * outermost call. `function` and `file` may be NULL, and `line` 0. If the process has no room for more
 * stacks, the result has this call alone or is zero. This function may be called anywhere.
 *
 * Returns ANYGPU_ERROR_INVALID_VALUE for text longer than ANYGPU_MAX_CALL_TEXT. */
anygpu_status anygpu_stack_push(anygpu_stack callers, const char *function, const char *file, uint32_t line,
                                anygpu_stack *out);

#ifdef __cplusplus
}
#endif

/* ANYGPU_IMPORT, ANYGPU_KERNEL, ANYGPU_ARGS and their like. */
#include <anygpu/macros.h>

#endif
