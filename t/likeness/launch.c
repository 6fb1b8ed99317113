#include "t/likeness/launch.h"

#include "t/likeness/random.h"

#include <stdio.h>
#include <string.h>

ANYGPU_IMPORT(stir);
ANYGPU_IMPORT(stir_bounded);
ANYGPU_IMPORT(stir_in_pairs);

#define DESCRIBE(text, ...) snprintf((text) + strlen(text), LAUNCH_TEXT - strlen(text), __VA_ARGS__)

static const char *const attribute_names[] = {"ignore",
                                              "cooperative",
                                              "cluster",
                                              "preferred_cluster",
                                              "cluster_policy",
                                              "dependent",
                                              "programmatic_event",
                                              "completion_event",
                                              "priority",
                                              "domain",
                                              "domain_map",
                                              "window",
                                              "carveout",
                                              "link_centric",
                                              "sync_policy",
                                              "updatable",
                                              "unknown"};

static anygpu_dim3 draw_cluster(uint64_t *random) {
    if (one_in(random, 2)) return (anygpu_dim3){2, 1, 1};
    return ONE_OF(random, anygpu_dim3, {0, 0, 0}, {1, 1, 1}, {3, 1, 1}, {4, 1, 1}, {4, 1, 1}, {2, 2, 1},
                  {1, 2, 2}, {8, 1, 1}, {12, 1, 1}, {16, 1, 1}, {17, 1, 1}, {0, 1, 1}, {2, 0, 0});
}

static anygpu_access_window draw_window(uint64_t *random, const void *memory, char *text) {
    anygpu_access_window window = {.base = one_in(random, 10) ? NULL : memory};
    window.size = ONE_OF(random, size_t, 0, 40, 40, 40, 1 << 20, 1 << 27, (1 << 27) + 1);
    window.hit_ratio = ONE_OF(random, float, 0, 0.5F, 0.5F, 1, 1, 1, 1.5F, -1);
    window.hit = ONE_OF(random, int, 0, 1, 1, 2, 2, 2, 3);
    window.miss = ONE_OF(random, int, 0, 0, 0, 1, 1, 1, 2, 3);
    DESCRIBE(text, "%s,%zu,%g,%d,%d", window.base ? "memory" : "NULL", window.size, window.hit_ratio,
             window.hit, window.miss);
    return window;
}

/* `count` is the number of valid values, from 0. */
static int32_t draw_choice(uint64_t *random, int count, char *text) {
    int32_t choice = one_in(random, 12) ? count : one_in(random, 2) ? count - 1 : below(random, count);
    DESCRIBE(text, "%d", choice);
    return choice;
}

anygpu_attribute draw_attribute(uint64_t *random, const struct launch_objects *objects, char *text) {
    int id = one_in(random, 4) ? ANYGPU_ATTRIBUTE_CLUSTER_SIZE : below(random, COUNT(attribute_names));
    anygpu_attribute attribute = {.id = id == COUNT(attribute_names) - 1 ? 99 : id};
    anygpu_attribute_value *value = &attribute.value;
    DESCRIBE(text, " %s=", attribute_names[id]);
    switch (attribute.id) {
    case ANYGPU_ATTRIBUTE_CLUSTER_SIZE:
    case ANYGPU_ATTRIBUTE_PREFERRED_CLUSTER_SIZE:
        value->extent = draw_cluster(random);
        DESCRIBE(text, "%ux%ux%u", value->extent.x, value->extent.y, value->extent.z);
        break;
    case ANYGPU_ATTRIBUTE_PROGRAMMATIC_EVENT:
        value->event.at_block_start = below(random, 2);
        DESCRIBE(text, "%d", value->event.at_block_start);
        /* fall through */
    case ANYGPU_ATTRIBUTE_LAUNCH_COMPLETION_EVENT: value->event.event = objects->event; break;
    case ANYGPU_ATTRIBUTE_PRIORITY:
        value->priority = ONE_OF(random, int, -100, -5, -1, 0, 3);
        DESCRIBE(text, "%d", value->priority);
        break;
    case ANYGPU_ATTRIBUTE_SYNC_DOMAIN_MAP:
        value->domain_map.default_domain = draw_choice(random, 4, text);
        DESCRIBE(text, ",");
        value->domain_map.remote_domain = draw_choice(random, 4, text);
        break;
    case ANYGPU_ATTRIBUTE_ACCESS_WINDOW: value->window = draw_window(random, objects->memory, text); break;
    case ANYGPU_ATTRIBUTE_SHARED_CARVEOUT: value->percent = draw_choice(random, 101, text); break;
    case ANYGPU_ATTRIBUTE_CLUSTER_POLICY: value->choice = draw_choice(random, 3, text); break;
    case ANYGPU_ATTRIBUTE_SYNC_POLICY: value->choice = draw_choice(random, 4, text); break;
    default: value->choice = draw_choice(random, 2, text); break;
    }
    return attribute;
}

static void draw_shape(uint64_t *random, anygpu_launch_config *config) {
    config->grid = ONE_OF(random, anygpu_dim3, {1, 0, 0}, {2, 1, 1}, {2, 1, 1}, {4, 1, 1}, {4, 1, 1},
                          {4, 2, 1}, {6, 1, 1}, {2, 2, 2}, {16, 1, 1});
    config->block = ONE_OF(random, anygpu_dim3, {1, 0, 0}, {1, 1, 1}, {5, 1, 1}, {32, 1, 1}, {3, 2, 2});
    if (one_in(random, 12))
        config->grid = ONE_OF(random, anygpu_dim3, {0, 1, 1}, {1, 65536, 1}, {1, 1, 65536}, {1U << 31, 1, 1},
                              {17, 1, 1}, {12, 1, 1});
    if (one_in(random, 10))
        config->block = ONE_OF(random, anygpu_dim3, {0, 1, 1}, {128, 1, 1}, {129, 1, 1}, {1024, 1, 1},
                               {1025, 1, 1}, {32, 33, 1}, {1, 1, 64}, {1, 1, 65});
    if (one_in(random, 6))
        config->shared_bytes = ONE_OF(random, size_t, 1, 48128, 49152, 49153, 231424, 231425, 232448, 232449);
}

void draw_launch(uint64_t *random, const struct launch_objects *objects, struct drawn_launch *launch) {
    static const char *const names[] = {"stir", "stir_bounded", "stir_in_pairs"};
    const anygpu_kernel *kernels[] = {ANYGPU_KERNEL(stir), ANYGPU_KERNEL(stir_bounded),
                                      ANYGPU_KERNEL(stir_in_pairs)};
    int which = ONE_OF(random, int, 0, 0, 0, 0, 1, 2);
    anygpu_launch_config *config = &launch->config;
    *launch = (struct drawn_launch){.kernel = kernels[which], .config.attributes = launch->attributes};
    draw_shape(random, config);
    bool too_large_to_cooperate = one_in(random, 60);
    if (too_large_to_cooperate) config->grid = (anygpu_dim3){6000, 1, 1};
    DESCRIBE(launch->text, "%s grid=%ux%ux%u block=%ux%ux%u shared=%zu", names[which], config->grid.x,
             config->grid.y, config->grid.z, config->block.x, config->block.y, config->block.z,
             config->shared_bytes);

    config->attribute_count = ONE_OF(random, size_t, 0, 0, 0, 1, 1, 1, 2, MAX_DRAWN_ATTRIBUTES);
    if (too_large_to_cooperate) {
        config->attribute_count = 1;
        launch->attributes[0] = (anygpu_attribute){.id = ANYGPU_ATTRIBUTE_COOPERATIVE, .value.flag = 1};
        DESCRIBE(launch->text, " cooperative=1");
        return;
    }
    for (size_t i = 0; i < config->attribute_count; i++)
        launch->attributes[i] = draw_attribute(random, objects, launch->text);
}
