/* The front's objects, and how a public function gets from a handle to one. A backend's own public
 * functions (interop, mock controls) use this too:
 *
 *     ENTER();
 *     USE(stream, it, handle);            // struct stream *it, released when it leaves scope
 *     return BACKEND(it, stream_sync, it->object.token);
 */
#ifndef ANYGPU_SRC_OBJECT_H
#define ANYGPU_SRC_OBJECT_H

#include "src/backend.h"
#include "src/pointer_table.h"

#include <pthread.h>
#include <stdatomic.h>

/* In the order in which close destroys them. */
enum object_kind {
    KIND_NONE,
    KIND_executable,
    KIND_graph,
    KIND_node,
    KIND_multicast,
    KIND_stream,
    KIND_event,
    KIND_pool,
    KIND_module,
    KIND_device,
    KIND_runtime,
    KIND_COUNT
};

/* The first member of everything that has a handle. */
struct object {
    uint64_t handle;
    struct runtime *runtime;
    struct device *device; /* NULL where it has none */
    void *token;           /* the backend's object */
    anygpu_status (*destroy)(struct object *object);
    struct object *previous, *next; /* among the runtime's objects of this kind */
};

/* Runtimes are never freed, only used again, so that a pointer query needs no hold on one. */
struct runtime {
    struct object object;
    _Atomic uint64_t open_handle; /* 0 unless open */
    struct pointer_table pointers;
    const char *backend_name;
    const struct backend *backend;
    struct device *devices;
    int device_count;
    pthread_mutex_t lock; /* for all below, and for labels */
    pthread_cond_t object_gone;
    struct object *objects[KIND_COUNT]; /* those with a handle */
    size_t alive[KIND_COUNT];           /* with those that have lost theirs, but that a call still uses */
    atomic_bool closing;
    struct module_kernel *module_kernels;
};

struct device {
    struct object object;
    int index;
    struct device_description description;
    pthread_mutex_t kernel_lock;
    struct kernel_index *_Atomic kernels;
};

struct stream {
    struct object object;
    int priority;
    char *label;
    struct capture *capture; /* one that began here */
    uint64_t forked_in;      /* 1 + the id of the last capture that it was forked into */
};

struct event {
    struct object object;
    unsigned flags;
};

static inline const struct backend *backend_of(const struct object *object) {
    return object->runtime->backend;
}
static inline void *self_of(const struct object *object) {
    return object->runtime->object.token;
}

/* The head of a new object that lives on `device`. */
static inline struct object object_on(struct device *device, void *token,
                                      anygpu_status (*destroy)(struct object *)) {
    return (struct object){
        .runtime = device->object.runtime, .device = device, .token = token, .destroy = destroy};
}

/* An object is not destroyed while it is acquired. A failure gives NULL, with the detail set. */
void *anygpu__acquire(uint64_t handle, enum object_kind kind, const char *parameter);
void anygpu__release(struct object *object);
/* The same, but a failure leaves no trace. */
void *anygpu__try_acquire(uint64_t handle);
static inline void anygpu__release_variable(void *variable) {
    struct object *object;
    __builtin_memcpy(&object, variable, sizeof(void *));
    if (object) anygpu__release(object);
}

/* Declares `struct KIND *name`, acquired from the parameter `handle` until its scope ends, or returns. */
#define USE(kind, name, handle)                                                                              \
    __attribute__((cleanup(anygpu__release_variable))) struct kind *name =                                   \
        anygpu__acquire((handle).bits, KIND_##kind, #handle);                                                \
    TRY((name) ? ANYGPU_OK : ANYGPU_ERROR_INVALID_HANDLE)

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

/* Refuses a device that lacks a capability. `what` completes "the device cannot ...". */
anygpu_status anygpu__check_capability(const struct device *device, uint64_t capability, const char *what);

/* Refuses `other`, the parameter of that name, unless it has the runtime of `object`. */
anygpu_status anygpu__check_same_runtime(const struct object *object, const struct object *other,
                                         const char *parameter);

/* Gives a handle to an object whose other members are set. On failure it destroys the object. */
anygpu_status anygpu__publish(struct object *object, enum object_kind kind, uint64_t *handle);

/* The body of a public destroy function. The object goes now, or when the last call using it returns. */
anygpu_status anygpu__destroy(uint64_t handle, enum object_kind kind);

/* The same for a handle that its owner ends, and that may be gone already. */
void anygpu__retire_handle(uint64_t handle);

/* Takes the runtime's handle, destroys all its objects, and waits until no call uses any of them. */
anygpu_status anygpu__destroy_runtime(uint64_t handle, struct runtime **out);

/* Where runtimes live. A handle holds its runtime's index. */
extern struct runtime anygpu__runtimes[ANYGPU_MAX_RUNTIMES];
enum { HANDLE_RUNTIME_SHIFT = 28 };
static inline struct runtime *runtime_of_handle(uint64_t handle) {
    return &anygpu__runtimes[(handle >> HANDLE_RUNTIME_SHIFT) % ANYGPU_MAX_RUNTIMES];
}

/* Tells the backend of a mistake whose detail has been set, and returns `status`. */
anygpu_status anygpu__refuse(struct runtime *runtime, anygpu_status status, const struct refusal *refusal);

/* The same, for a runtime known only by a handle, which may be stale. */
void anygpu__refuse_by_handle(uint64_t runtime, const struct refusal *refusal);

/* Give handles to a backend's stream or event. On failure they destroy it. */
anygpu_status anygpu__stream_adopt(struct device *device, void *token, int priority, anygpu_stream *out);
anygpu_status anygpu__event_adopt(struct device *device, void *token, unsigned flags, anygpu_event *out);

/* Gives a label to the backend's object, and replaces the front's own copy in *kept. */
anygpu_status anygpu__set_label(struct runtime *runtime, enum label_target target, const void *token,
                                const char *label, char **kept);

/* Loads a kernel on a device, once. */
anygpu_status anygpu__function_get(struct device *device, const anygpu_kernel *kernel,
                                   const struct function **out);

/* Free what a closed runtime knows of kernels. */
void anygpu__functions_free(struct device *device);
void anygpu__module_kernels_free(struct runtime *runtime);

/* Passes on the status of a backend call, noting it if it is the first cause of a capture's failure. */
void anygpu__capture_blame(void);
static inline anygpu_status anygpu__capture_note(anygpu_status status) {
    if (status != ANYGPU_OK && status != ANYGPU_NOT_READY) anygpu__capture_blame();
    return status;
}

/* Calls an operation of the backend that `owner`, a pointer to one of the structs above, belongs to. */
#define BACKEND(owner, operation, ...)                                                                       \
    anygpu__capture_note(backend_of(&(owner)->object)->operation(__VA_ARGS__))

#endif
