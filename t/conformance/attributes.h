/* Shorthands for launch attributes. */
#ifndef T_CONFORMANCE_ATTRIBUTES_H
#define T_CONFORMANCE_ATTRIBUTES_H

#include <anygpu.h>

/* clang-format off */
#define ATTRIBUTE(name, member, ...) {.id = ANYGPU_ATTRIBUTE_##name, .value.member = __VA_ARGS__}
#define FLAG(name) ATTRIBUTE(name, flag, 1)
#define CLUSTER(x, y, z) ATTRIBUTE(CLUSTER_SIZE, extent, {x, y, z})

/* A pointer to the configuration of a one-dimensional launch with these attributes. */
#define WITH(blocks, threads, ...) \
    (&(anygpu_launch_config){.grid.x = (blocks), .block.x = (threads), \
                             .attributes = (anygpu_attribute[]){__VA_ARGS__}, \
                             .attribute_count = sizeof((anygpu_attribute[]){__VA_ARGS__}) / sizeof(anygpu_attribute)})
/* clang-format on */

#endif
