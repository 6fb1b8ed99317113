/* The mock's entries in the table of a backend, which says what each does. They take the lock themselves. */
#ifndef ANYGPU_MOCK_OPERATIONS_H
#define ANYGPU_MOCK_OPERATIONS_H

#include "src/backend.h"

/* clang-format off */
#define MOCK_OPERATIONS(X) \
    X(device_free_memory) X(device_sync) \
    X(alloc) X(free) X(register_memory) X(unregister_memory) X(export_memory) X(import_memory) \
    X(pointer_query) \
    X(attach) X(prefetch) X(advise) X(managed_query) \
    X(pool_create) X(pool_destroy) X(pool_alloc) X(pool_free) X(pool_set_threshold) X(pool_trim) \
    X(pool_usage) \
    X(stream_create) X(stream_destroy) X(stream_query) X(stream_sync) X(stream_wait) X(submit) \
    X(event_create) X(event_destroy) X(event_record) X(event_query) X(event_sync) X(event_elapsed) \
    X(module_load) X(module_find) X(module_destroy) X(function_load) X(function_opt_in) \
    X(occupancy_blocks) X(occupancy_clusters) X(variable_get) \
    X(graph_create) X(graph_destroy) X(graph_add_node) X(graph_add_edge) X(graph_set_host) X(graph_list) \
    X(executable_create) X(executable_destroy) X(executable_launch) X(executable_set_host) \
    X(executable_set_args) X(executable_update) \
    X(capture_begin) X(capture_end) X(capture_query) X(capture_dangles) \
    X(multicast_granularity) X(multicast_create) X(multicast_export) X(multicast_import) \
    X(multicast_add_device) X(multicast_map) X(multicast_destroy)
/* clang-format on */

/* anygpu__mock_NAME has the type of the table's NAME. */
#define DECLARE_OPERATION(name) __typeof__(*anygpu__mock_backend.name) anygpu__mock_##name;
MOCK_OPERATIONS(DECLARE_OPERATION)

#endif
