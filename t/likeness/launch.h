/* Random launches, most of them valid. */
#ifndef T_LIKENESS_LAUNCH_H
#define T_LIKENESS_LAUNCH_H

#include <anygpu.h>

enum { MAX_DRAWN_ATTRIBUTES = 3, LAUNCH_TEXT = 200 };

/* The kernel takes (unsigned *x, unsigned words, unsigned salt). `config` points into the struct. */
struct drawn_launch {
    const anygpu_kernel *kernel;
    anygpu_launch_config config;
    anygpu_attribute attributes[MAX_DRAWN_ATTRIBUTES];
    char text[LAUNCH_TEXT];
};

/* What attributes may refer to. */
struct launch_objects {
    anygpu_event event;
    const void *memory;
};

void draw_launch(uint64_t *random, const struct launch_objects *objects, struct drawn_launch *launch);

/* Appends a description to `text`, which has LAUNCH_TEXT bytes. */
anygpu_attribute draw_attribute(uint64_t *random, const struct launch_objects *objects, char *text);

#endif
