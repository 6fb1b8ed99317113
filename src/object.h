/* The front's objects, and how a public function gets from a handle to one. A backend's own public
 * functions (interop, mock controls) use this too:
 *
 *     ENTER();
 *     USE(stream, it, handle);            // struct stream *it, released when it leaves scope
 *     return backend_of(&it->object)->stream_sync(it->object.token);
 */
#ifndef ANYGPU_SRC_OBJECT_H
#define ANYGPU_SRC_OBJECT_H

#include "src/backend.h"

#include <pthread.h>
#include <stdatomic.h>

/* In the order in which close destroys them. */
enum object_kind {
    KIND_NONE,
    KIND_executable,
    KIND_node,
    KIND_graph,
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

struct runtime {
    struct object object;
    const char *backend_name;
    const struct backend *backend;
    struct device *devices;
    int device_count;
    pthread_mutex_t lock; /* for all below, and for labels */
    pthread_cond_t object_gone;
    struct object *objects[KIND_COUNT];
    bool closing;
    struct capture *captures;
    struct kernel_cache *kernels;
};

struct device {
    struct object object;
    int index;
    struct device_description description;
};

struct stream {
    struct object object;
    int priority;
    char *label;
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

/* Begins a public function: notes the call for details and reports, and refuses it in a forked child or in a
 * callback. Clear the outputs first. A public function never calls another. */
anygpu_status anygpu__enter(const char *name, const void *site);
#define ENTER() TRY(anygpu__enter(__func__, __builtin_return_address(0)))

/* Refuses a NULL pointer parameter by its name. */
#define REQUIRE(pointer)                                                                                     \
    TRY((pointer) ? ANYGPU_OK : anygpu__fail(ANYGPU_ERROR_INVALID_VALUE, "%s is NULL", #pointer))

/* Zeroes an output parameter, if there is one. */
#define CLEAR(pointer) anygpu__clear(pointer, sizeof(__typeof__(*(pointer))))
static inline void anygpu__clear(void *output, size_t size) {
    if (output) __builtin_memset(output, 0, size);
}

/* An object is not destroyed while it is acquired. A failure gives NULL, with the detail set. */
void *anygpu__acquire(uint64_t handle, enum object_kind kind, const char *parameter);
void anygpu__release(struct object *object);
static inline void anygpu__release_variable(void *variable) {
    struct object *object;
    __builtin_memcpy(&object, variable, sizeof(void *));
    if (object) anygpu__release(object);
}

/* Declares `struct KIND *name`, acquired from the parameter `handle` until the end of the scope, or returns.
 */
#define USE(kind, name, handle)                                                                              \
    __attribute__((cleanup(anygpu__release_variable))) struct kind *name =                                   \
        anygpu__acquire((handle).bits, KIND_##kind, #handle);                                                \
    TRY((name) ? ANYGPU_OK : ANYGPU_ERROR_INVALID_HANDLE)

/* Refuses `other`, the parameter of that name, unless it has the runtime of `object`. */
anygpu_status anygpu__check_same_runtime(const struct object *object, const struct object *other,
                                         const char *parameter);

/* Gives a handle to an object whose other members are set. On failure it destroys the object. */
anygpu_status anygpu__publish(struct object *object, enum object_kind kind, uint64_t *handle);

/* The body of a public destroy function. The object goes now, or when the last call using it returns. */
anygpu_status anygpu__destroy(uint64_t handle, enum object_kind kind);

/* Tells the backend of a mistake whose detail has been set, and returns `status`. */
anygpu_status anygpu__refuse(struct runtime *runtime, anygpu_status status, const struct refusal *refusal);

/* Give handles to a backend's stream or event. On failure they destroy it. */
anygpu_status anygpu__stream_adopt(struct device *device, void *token, int priority, anygpu_stream *out);
anygpu_status anygpu__event_adopt(struct device *device, void *token, unsigned flags, anygpu_event *out);

/* Loads a kernel on a device, once. */
anygpu_status anygpu__function_get(struct device *device, const anygpu_kernel *kernel,
                                   const struct function **out);

/* Passes on the status of a backend call, noting it if it is the first cause of a capture's failure. */
anygpu_status anygpu__capture_note(struct runtime *runtime, anygpu_status status);

#endif
