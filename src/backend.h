/* The interface between the front and a backend.
 *
 * The front has checked handles, values and ranges against the limits that the backend reported, so a backend
 * answers only for state that it alone knows: pending work, captures, faults, free memory. It fails through
 * anygpu__fail(), changing nothing. Calls come from any thread, with these guarantees:
 *   - nothing is destroyed while a call is using it, and close() comes after every other call and destroy;
 *   - calls on one graph, or on one executable, come one at a time;
 *   - a call that may release a callback's last reference is made with no lock of the front held, unless the
 * front has a reference of its own. A destroy releases its object whatever it returns.
 */
#ifndef ANYGPU_SRC_BACKEND_H
#define ANYGPU_SRC_BACKEND_H

#include "src/base/array.h"
#include "src/base/rows.h"
#include "src/callback.h"
#include "src/error.h"
#include "src/spec.h"

#include <anygpu.h>
#include <stdbool.h>

/* A backend's own objects. These types are never defined: each backend converts them to and from its own
 * structs, so the front cannot look inside one, or pass one for another. */
struct backend_runtime;
struct backend_memory;
struct backend_pool;
struct backend_stream;
struct backend_event;
struct backend_module;
struct backend_function;
struct backend_graph;
struct backend_node;
struct backend_executable;
struct backend_multicast;

/* ---- Devices ---- */

/* Launch features that a device's properties do not show. From both, the front works out which launch
 * attributes the device supports. */
struct launch_features {
    bool preferred_cluster; /* counts only on a device that can launch clusters */
    bool dependent_launch;  /* and programmatic events */
    bool shared_carveout;
    bool link_centric;
};

struct device_description {
    anygpu_device_properties properties; /* the front fills in `index` */
    struct launch_features features;
    uint32_t attributes; /* the front fills it in; bit N: supports the anygpu_attribute_id N */
};

/* ---- Memory ---- */

enum origin {
    ORIGIN_FOREIGN, /* known to the driver, but not made through this runtime */
    ORIGIN_PLAIN,
    ORIGIN_SHAREABLE,
    ORIGIN_IMPORTED,
    ORIGIN_IPC, /* imported by a handle, not by a descriptor */
    ORIGIN_POOL,
    ORIGIN_REGISTERED,
    ORIGIN_VARIABLE,
    ORIGIN_REPLICA,
    ORIGIN_TEAM
};

/* An entry of the pointer table. Where a backend is asked for memory, the front has set `size`, `kind`,
 * `origin`, `device` and `id`, and the backend sets `base` and perhaps `backend`. */
struct allocation {
    char *base;
    char *device_base; /* set by register_memory() and pointer_query(); else the front makes it `base` */
    size_t size;
    uint64_t id; /* the front's have the top bit set, a driver's do not */
    struct backend_memory *backend;
    int16_t device;
    uint8_t kind;            /* anygpu_memory_kind */
    uint8_t origin;          /* enum origin */
    uint8_t physical_device; /* for the mock, whose runtimes may each number the devices differently */
    bool from_launch;        /* for the front: the launch of a graph allocated it */
    bool of_shareable_pool;  /* and not of a capture; the front sets it */
};

/* What an exporter's backend gives to that of a process which imports one of its handles. */
struct ipc_grant {
    uint8_t bytes[80]; /* the backend's own */
    uint64_t size;     /* of memory; the front sets it */
    int fd;            /* or -1; the front closes it, in both processes */
};

/* A part of a shareable allocation that is bound to a multicast object, for the allocation's device. */
struct binding {
    struct allocation memory;
    size_t memory_offset;
    size_t offset, size; /* within the object */
};

/* ---- Kernels ---- */

struct parameter {
    uint32_t size;
    anygpu_arg_class type_class;
};

/* A kernel loaded on one device. It lasts until close(), or until its module is destroyed. */
struct function {
    const char *name;
    const anygpu_kernel *kernel;   /* the descriptor from anygpu-cc; NULL for a module's kernel */
    struct backend_module *module; /* else NULL */
    int device;

    /* Set by function_load(). */
    struct backend_function *backend;
    anygpu_kernel_properties properties; /* the front fills in max_dynamic_shared_bytes */
    const struct parameter *parameters;  /* of a module's kernel, where known; the backend owns them */
    int parameter_count;                 /* of a module's kernel; -1 (as given) to take any arguments */
};

/* Launch attributes, checked: at most one of each id, only what the device supports, no zero flags and no
 * zero extents. A value counts only if its bit is in `given`. */
struct attributes {
    uint32_t given; /* bit N: the anygpu_attribute_id N */
    anygpu_dim3 cluster, preferred_cluster;
    anygpu_cluster_policy cluster_policy;
    struct backend_event *programmatic_event, *completion_event;
    bool trigger_at_block_start;
    int priority; /* clamped */
    anygpu_sync_domain sync_domain;
    anygpu_domain_map domain_map;
    anygpu_access_window window;
    uint32_t carveout;
    anygpu_sync_policy sync_policy;
};

static inline bool has_attribute(const struct attributes *attributes, anygpu_attribute_id id) {
    return attributes->given >> id & 1U;
}

/* ---- Work: what a stream runs and what a graph node is. It is copied before the call returns. ---- */

struct launch {
    const struct function *function;
    anygpu_dim3 grid, block; /* no zeros */
    size_t shared_bytes;
    struct attributes attributes; /* a compiled-in cluster size is in the function's properties, not here */
    const anygpu_arg *args;
    size_t arg_count;
};

/* The device and the origin of the allocation on one side of a copy. */
struct memory_source {
    int16_t device;
    uint8_t origin;
};

/* Never empty. A plain copy has a height and a depth of 1, and pitches equal to its width. */
struct copy {
    void *to;
    const void *from;
    size_t to_pitch, from_pitch, width, height, depth;
    size_t to_slice_pitch, from_slice_pitch; /* multiples of the pitches; 0 if the depth is 1 */
    anygpu_memory_kind to_kind, from_kind;
    struct memory_source to_source, from_source;
};

/* Whether the copy has two or three dimensions. */
static inline bool has_rows(const struct copy *copy) {
    return copy->height > 1 || copy->depth > 1;
}

/* The distance in rows from one slice to the next, on the side of the copy that has these pitches. */
static inline size_t rows_in_slice(const struct copy *copy, size_t pitch, size_t slice_pitch) {
    return copy->depth > 1 ? slice_pitch / pitch : copy->height;
}

static inline struct rows rows_of_target(const struct copy *copy) {
    return (struct rows){copy->width, copy->to_pitch, copy->height * copy->depth,
                         copy->depth > 1 ? copy->height : 0, copy->to_slice_pitch};
}

static inline struct rows rows_of_source(const struct copy *copy) {
    return (struct rows){copy->width, copy->from_pitch, copy->height * copy->depth,
                         copy->depth > 1 ? copy->height : 0, copy->from_slice_pitch};
}

struct fill {
    void *to;
    uint32_t value;
    size_t element_size, count; /* never empty */
    int device;                 /* whose device memory `to` is; -1 for other kinds */
    size_t pitch, height;       /* of rows of `count` elements. Only the mock is given more than one. */
};

struct work {
    anygpu_node_kind kind; /* KERNEL, COPY, FILL or HOST; for a graph also EMPTY or CHILD */
    union {
        struct launch launch;
        struct copy copy;
        struct fill fill;
        struct callback *callback;   /* on success, the backend retains it for as long as it may run it */
        struct backend_graph *child; /* a graph, to be copied */
    };
};

/* ---- Graphs ---- */

struct listed_node {
    struct backend_node *node;
    anygpu_node_kind kind;
    const char *name;                /* of a kernel or stand-in, or NULL; lasts as long as the graph */
    const struct function *function; /* KERNEL: NULL if another library launched it */
    struct callback *callback;       /* HOST: NULL if another library queued it; the graph retains it */
    struct allocation memory;        /* ALLOC: base, size, kind, device and backend. FREE: base */
};

struct listed_edge {
    size_t from, to; /* indices into the nodes */
};

/* A captured graph. The front frees the two arrays. Nodes come oldest first, so edges point forward. */
struct graph_listing {
    struct listed_node *nodes;
    struct listed_edge *edges;
    size_t node_count, edge_count;
};

/* The values of a kernel or fill node that an update of an executable may not change. A driver accepts a new
 * cluster size or element size and may then run the node with the old one, so the front compares them. */
struct fixed_values {
    anygpu_dim3 cluster;   /* of a kernel, given or compiled in; all zero counts as 1x1x1 */
    int priority;          /* of a kernel */
    unsigned element_size; /* of a fill */
};

/* One entry for each kernel and fill, those in child graphs too. Graphs of one shape list them in one order.
 */
struct fixed_value_list {
    ARRAY(struct fixed_values) nodes;
};

struct capture_info {
    anygpu_capture_state state;
    uint64_t id;            /* while active: the same for all streams of one capture, and not reused */
    uint64_t stream_number; /* what the backend's own reports call the stream, or 0 if it makes none */
};

/* ---- Mistakes that the front refuses, of which a checker wants to know ---- */

enum mistake {
    MISTAKE_BAD_FREE, /* `pointer` is not the start of a live allocation: freed twice, interior, wild */
    MISTAKE_OVERRUN,  /* a copy or fill of `size` bytes at `pointer` passes the end of its allocation */
    MISTAKE_CALL_IN_CALLBACK, /* reported on the thread that runs the user's code */
    MISTAKE_ARGUMENTS,        /* they do not match the parameters of `kernel_name` */
    MISTAKE_STALE_HANDLE,     /* a destroyed `object_kind` ("stream", "event", ...) was used */
    MISTAKE_COOPERATIVE_TOO_LARGE,
    MISTAKE_LAUNCH_ERROR_UNREAD, /* only a layer above reports this */
    MISTAKE_SYNC_IN_CAPTURE /* the backend itself has refused a sync or a query, with a capture's status */
};

struct refusal {
    enum mistake mistake;
    const void *pointer;
    size_t size;
    const char *kernel_name;
    const char *object_kind;
    bool is_from_layer; /* see anygpu_mock_finding_report() */
};

enum label_target { LABEL_STREAM, LABEL_EVENT, LABEL_NODE, LABEL_MEMORY };

struct labelled_memory {
    struct allocation memory;
    const void *pointer; /* the program's, somewhere within it */
};

/* ---- The table ---- */

struct backend {
    /* Starts nothing on a device. Refuses options that it does not know. */
    anygpu_status (*open)(const struct spec *spec, struct backend_runtime **self, int *device_count);
    /* Only the mock has this. Refuses the options that open() would, but reads and makes no file. */
    anygpu_status (*validate_options)(const struct spec *spec);
    /* Waits for all work, but not for captures, which it abandons. Frees the memory that is left. */
    anygpu_status (*close)(struct backend_runtime *self, const struct allocation *left, size_t left_count);
    /* May be NULL. Hears of a mistake that the front has refused; anygpu_error_detail() describes it. */
    void (*refused)(struct backend_runtime *self, const struct refusal *refusal);
    /* Copies `label`. For LABEL_MEMORY the object is a const struct labelled_memory. */
    anygpu_status (*set_label)(struct backend_runtime *self, enum label_target target, const void *object,
                               const char *label);

    anygpu_status (*device_describe)(struct backend_runtime *self, int device,
                                     struct device_description *out);
    anygpu_status (*device_free_memory)(struct backend_runtime *self, int device, size_t *bytes);
    anygpu_status (*device_sync)(struct backend_runtime *self, int device);
    anygpu_status (*peer_query)(struct backend_runtime *self, int device, int peer, bool *possible);
    /* Covers plain, shareable, imported and pool memory, whenever it is allocated. The front keeps the state:
     * each call changes it, and calls for one `peer` come one at a time. */
    anygpu_status (*peer_set)(struct backend_runtime *self, int device, int peer, bool enabled);

    /* Allocates plain or shareable memory, as `memory->origin` says. */
    anygpu_status (*alloc)(struct backend_runtime *self, struct allocation *memory, unsigned flags);
    /* Frees plain, shareable, imported or pool memory. The front forgets the memory on success and after a
     * device fault, and keeps it after any other failure. The same holds for unregister_memory() and
     * pool_free(). */
    anygpu_status (*free)(struct backend_runtime *self, const struct allocation *memory);
    /* Here the front has set `base` too. It has refused overlaps with its own table. */
    anygpu_status (*register_memory)(struct backend_runtime *self, struct allocation *memory);
    anygpu_status (*unregister_memory)(struct backend_runtime *self, const struct allocation *memory);
    anygpu_status (*export_memory)(struct backend_runtime *self, const struct allocation *memory, int *fd);
    anygpu_status (*import_memory)(struct backend_runtime *self, int fd, struct allocation *memory);
    /* For plain, shareable or foreign device memory, or that of a shareable pool. With a NULL `grant` the
     * program is exporting it. Else an importer asks for it, and the call comes from a thread of the front.
     * free() ends an import. */
    anygpu_status (*ipc_export_memory)(struct backend_runtime *self, const struct allocation *memory,
                                       struct ipc_grant *grant);
    anygpu_status (*ipc_import_memory)(struct backend_runtime *self, const struct ipc_grant *grant,
                                       struct allocation *memory);
    /* For an address that is not in the pointer table. `memory` comes zeroed, which means unregistered. */
    anygpu_status (*pointer_query)(struct backend_runtime *self, const void *pointer,
                                   struct allocation *memory);
    /* Asked about memory of another library or runtime, and device memory of another device. *address comes
     * as what follows from this runtime's peer access, and the backend corrects it where it knows better. */
    anygpu_status (*pointer_reach)(struct backend_runtime *self, int device, const struct allocation *memory,
                                   const void *pointer, void **address);

    anygpu_status (*attach)(struct backend_stream *stream, const struct allocation *memory,
                            anygpu_attachment attachment);
    /* The front makes the next three calls only if every device concerned takes hints. For the first two, the
     * range may also be pageable, or not mapped, if all devices can access pageable memory. */
    anygpu_status (*prefetch)(struct backend_stream *stream, const void *pointer, size_t size, int location);
    anygpu_status (*advise)(struct backend_runtime *self, const void *pointer, size_t size,
                            anygpu_advice advice, int location);
    anygpu_status (*managed_query)(struct backend_runtime *self, const void *pointer, size_t size,
                                   anygpu_managed_info *info);

    anygpu_status (*pool_create)(struct backend_runtime *self, int device, anygpu_memory_kind kind,
                                 bool is_shareable, struct backend_pool **pool);
    anygpu_status (*pool_destroy)(struct backend_pool *pool);
    anygpu_status (*pool_alloc)(struct backend_stream *stream, struct backend_pool *pool,
                                struct allocation *memory);
    anygpu_status (*pool_free)(struct backend_stream *stream, const struct allocation *memory);
    anygpu_status (*pool_set_threshold)(struct backend_pool *pool, uint64_t bytes);
    anygpu_status (*pool_trim)(struct backend_pool *pool, size_t keep_bytes);
    anygpu_status (*pool_usage)(struct backend_pool *pool, anygpu_pool_usage *usage);

    /* `defaults` always has a priority. */
    anygpu_status (*stream_create)(struct backend_runtime *self, int device,
                                   const struct attributes *defaults, struct backend_stream **stream);
    /* The stream may be capturing: a capture that began on it is abandoned. */
    anygpu_status (*stream_destroy)(struct backend_stream *stream);
    /* The device supports the attribute. The first adds it to `out`, if the stream has it, and is not asked
     * for the priority. To the second, an attribute that `values` lacks is turned off. */
    anygpu_status (*stream_get_attribute)(struct backend_stream *stream, anygpu_attribute_id id,
                                          struct attributes *out);
    anygpu_status (*stream_set_attribute)(struct backend_stream *stream, anygpu_attribute_id id,
                                          const struct attributes *values);
    anygpu_status (*stream_query)(struct backend_stream *stream);
    anygpu_status (*stream_sync)(struct backend_stream *stream);
    anygpu_status (*stream_wait)(struct backend_stream *stream, struct backend_event *event);
    anygpu_status (*submit)(struct backend_stream *stream, const struct work *work);

    anygpu_status (*event_create)(struct backend_runtime *self, int device, unsigned flags,
                                  struct backend_event **event);
    anygpu_status (*event_destroy)(struct backend_event *event);
    anygpu_status (*event_record)(struct backend_event *event, struct backend_stream *stream);
    anygpu_status (*event_query)(struct backend_event *event);
    anygpu_status (*event_sync)(struct backend_event *event);
    /* As for memory. The event was made with ANYGPU_EVENT_SHAREABLE. */
    anygpu_status (*ipc_export_event)(struct backend_event *event, struct ipc_grant *grant);
    anygpu_status (*ipc_import_event)(struct backend_runtime *self, int device, const struct ipc_grant *grant,
                                      struct backend_event **event);
    /* Both events were made with ANYGPU_EVENT_TIMING, on one device. */
    anygpu_status (*event_elapsed)(struct backend_event *start, struct backend_event *end,
                                   float *milliseconds);

    /* The next seven calls may come during a capture, and must not disturb it. */
    /* `image` is unchecked, and has a zero byte after its `size` bytes. It lasts as long as the module. */
    anygpu_status (*module_load)(struct backend_runtime *self, const void *image, size_t size,
                                 struct backend_module **module);
    /* ANYGPU_ERROR_NOT_FOUND if the module, or the mock's list of stand-ins, has no such name. Starts nothing
     * on a device. */
    anygpu_status (*module_find)(struct backend_module *module, const char *name);
    anygpu_status (*function_load)(struct backend_runtime *self, struct function *function);
    /* Lets launches take that much dynamic shared memory, and clusters above the portable size. Calls for one
     * function come one at a time, and never ask for less than before. */
    anygpu_status (*function_opt_in)(const struct function *function, size_t shared_bytes,
                                     bool large_clusters);
    anygpu_status (*occupancy_blocks)(const struct function *function, uint32_t block_threads,
                                      size_t shared_bytes, uint32_t *blocks);
    anygpu_status (*occupancy_clusters)(const struct launch *launch, uint32_t *clusters);
    /* Sets `base` and `size`, the same each time. The memory lasts until close(). For a managed variable it
     * is called once, and close() calls anygpu__front_managed_release(). */
    anygpu_status (*variable_get)(struct backend_runtime *self, const anygpu_variable *variable,
                                  struct allocation *memory);
    anygpu_status (*module_destroy)(struct backend_module *module);

    /* The front keeps the shape of each graph, and has refused cycles, repeats and mismatches. */
    anygpu_status (*graph_create)(struct backend_runtime *self, int device, struct backend_graph **graph);
    anygpu_status (*graph_destroy)(struct backend_graph *graph);
    anygpu_status (*graph_add_node)(struct backend_graph *graph, const struct work *work,
                                    struct backend_node *const *after, size_t after_count,
                                    struct backend_node **node);
    anygpu_status (*graph_add_edge)(struct backend_graph *graph, struct backend_node *from,
                                    struct backend_node *to);
    /* Releases the old callback. */
    anygpu_status (*graph_set_host)(struct backend_graph *graph, struct backend_node *node,
                                    struct callback *callback);
    /* For a kernel node of ours. Fills in the grid, the block and the shared bytes, and of the attributes at
     * least those in `wanted`, a set of bits as in struct attributes. */
    anygpu_status (*graph_get_launch)(struct backend_graph *graph, struct backend_node *node, uint32_t wanted,
                                      struct launch *out);
    /* Takes that launch back. The attributes in `changed` are new, or turned off if it lacks them. */
    anygpu_status (*graph_set_attributes)(struct backend_graph *graph, struct backend_node *node,
                                          uint32_t changed, const struct launch *launch);
    anygpu_status (*graph_list)(struct backend_graph *graph, struct graph_listing *listing);
    /* Appends to `out`, whose array the front frees, after a failure too. */
    anygpu_status (*graph_fixed_values)(struct backend_graph *graph, struct fixed_value_list *out);

    anygpu_status (*executable_create)(struct backend_graph *graph, struct backend_executable **executable);
    anygpu_status (*executable_destroy)(struct backend_executable *executable);
    /* Refuses a stream that is capturing. */
    anygpu_status (*executable_launch)(struct backend_stream *stream, struct backend_executable *executable);
    /* `node` is in the graph that the executable was made from, which is still alive. The other values of
     * the node stay as the executable has them, which after an update is not as that graph has them. */
    anygpu_status (*executable_set_host)(struct backend_executable *executable, struct backend_node *node,
                                         struct callback *callback);
    anygpu_status (*executable_set_args)(struct backend_executable *executable, struct backend_node *node,
                                         const anygpu_arg *args, size_t count);
    /* Nodes pair up in the order in which they were made. The front has compared the shapes and the fixed
     * values. The backend refuses what its driver would: a node that moves to another device, or that changes
     * whether it is cooperative or link-centric. */
    anygpu_status (*executable_update)(struct backend_executable *executable, struct backend_graph *graph);

    /* The backend applies the rules of capture to every call above. The front adds the first cause to the
     * detail of a failed end, and names an unjoined stream. */
    anygpu_status (*capture_begin)(struct backend_stream *stream);
    anygpu_status (*capture_end)(struct backend_stream *stream, struct backend_graph **graph);
    anygpu_status (*capture_query)(struct backend_stream *stream, struct capture_info *info);
    /* Says whether ending the capture now would leave work of `stream` unjoined. Both streams are in it. */
    bool (*capture_dangles)(struct backend_stream *origin, struct backend_stream *stream);

    /* The front refuses a device that lacks the capability, that it has added before or that is one too many
     * for this process, and maps each device once. */
    anygpu_status (*multicast_granularity)(struct backend_runtime *self,
                                           const anygpu_multicast_properties *properties, size_t *minimum,
                                           size_t *recommended);
    anygpu_status (*multicast_create)(struct backend_runtime *self,
                                      const anygpu_multicast_properties *properties,
                                      struct backend_multicast **multicast);
    anygpu_status (*multicast_export)(struct backend_multicast *multicast, int *fd);
    anygpu_status (*multicast_import)(struct backend_runtime *self, int fd,
                                      const anygpu_multicast_properties *properties,
                                      struct backend_multicast **multicast);
    anygpu_status (*multicast_export_fabric)(struct backend_multicast *multicast, anygpu_fabric_handle *out);
    anygpu_status (*multicast_import_fabric)(struct backend_runtime *self, const anygpu_fabric_handle *handle,
                                             const anygpu_multicast_properties *properties,
                                             struct backend_multicast **multicast);
    anygpu_status (*multicast_add_device)(struct backend_multicast *multicast, int device);
    /* Other threads may add and map other devices meanwhile. The wait for the team must have a bound. */
    anygpu_status (*multicast_map)(struct backend_multicast *multicast, struct allocation *replica,
                                   struct allocation *team);
    /* Waits as a map does, and gives the same `team` each time. A device is either mapped or bound, and calls
     * for one device come one at a time. The memory lasts until it is unbound or the object is destroyed. */
    anygpu_status (*multicast_bind)(struct backend_multicast *multicast, const struct binding *binding,
                                    struct allocation *team);
    /* The front has synced the devices. */
    anygpu_status (*multicast_unbind)(struct backend_multicast *multicast, const struct binding *binding);
    anygpu_status (*multicast_destroy)(struct backend_multicast *multicast);
    /* May be NULL. The program has left the object for anygpu_close(), which destroys it next. */
    void (*multicast_left)(struct backend_multicast *multicast);
};

/* For declaring a backend's functions and filling its table. Each backend adds the
 * members that may be NULL, by name. */
/* clang-format off */
#define BACKEND_OPERATIONS(X) \
    X(open) X(close) X(set_label) \
    X(device_describe) X(device_free_memory) X(device_sync) X(peer_query) X(peer_set) \
    X(alloc) X(free) X(register_memory) X(unregister_memory) X(export_memory) X(import_memory) \
    X(pointer_query) X(pointer_reach) X(attach) X(prefetch) X(advise) X(managed_query) \
    X(pool_create) X(pool_destroy) X(pool_alloc) X(pool_free) X(pool_set_threshold) X(pool_trim) X(pool_usage) \
    X(stream_create) X(stream_destroy) X(stream_query) X(stream_sync) X(stream_wait) X(submit) \
    X(stream_get_attribute) X(stream_set_attribute) \
    X(event_create) X(event_destroy) X(event_record) X(event_query) X(event_sync) X(event_elapsed) \
    X(ipc_export_memory) X(ipc_import_memory) X(ipc_export_event) X(ipc_import_event) \
    X(module_load) X(module_find) X(module_destroy) X(function_load) X(function_opt_in) \
    X(occupancy_blocks) X(occupancy_clusters) X(variable_get) \
    X(graph_create) X(graph_destroy) X(graph_add_node) X(graph_add_edge) X(graph_set_host) X(graph_list) \
    X(graph_fixed_values) X(graph_get_launch) X(graph_set_attributes) \
    X(executable_create) X(executable_destroy) X(executable_launch) X(executable_set_host) \
    X(executable_set_args) X(executable_update) \
    X(capture_begin) X(capture_end) X(capture_query) X(capture_dangles) \
    X(multicast_granularity) X(multicast_create) X(multicast_export) X(multicast_import) \
    X(multicast_export_fabric) X(multicast_import_fabric) \
    X(multicast_add_device) X(multicast_map) X(multicast_bind) X(multicast_unbind) X(multicast_destroy)
/* clang-format on */

extern const struct backend anygpu__cuda_backend; /* only if built */
extern const struct backend anygpu__mock_backend;

#endif
