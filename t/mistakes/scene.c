#include "t/mistakes/scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_VALGRIND
#include <valgrind/valgrind.h>
#else
#define RUNNING_ON_VALGRIND 0
#endif

bool is_under_valgrind(void) {
    return RUNNING_ON_VALGRIND;
}

void must(anygpu_status status, const char *file, int line) {
    if (status != ANYGPU_OK)
        tap_bail("%s:%d: %s: %s", file, line, anygpu_status_name(status), anygpu_error_detail());
}

void scene_open(struct scene *scene, const char *options, const char *more_options) {
    char spec[512];
    snprintf(spec, sizeof spec, "mock:%s%s%s", options, more_options ? "," : "",
             more_options ? more_options : "");
    *scene = (struct scene){0};
    MUST(anygpu_open(spec, &scene->runtime));
    MUST(anygpu_device_get(scene->runtime, 0, &scene->device));
    MUST(anygpu_stream_create(scene->device, NULL, &scene->a));
    MUST(anygpu_stream_create(scene->device, NULL, &scene->b));
    MUST(anygpu_stream_create(scene->device, NULL, &scene->c));
    MUST(anygpu_event_create(scene->device, 0, &scene->event));
}

anygpu_status scene_end(struct scene *scene) {
    anygpu_status status = anygpu_device_sync(scene->device);
    while (scene->buffer_count) {
        anygpu_status freed = anygpu_free(scene->runtime, scene->buffers[--scene->buffer_count]);
        if (status == ANYGPU_OK) MUST(freed);
    }
    return status;
}

bool line_has(const anygpu_mock_place *place, const char *text) {
    FILE *file = fopen(place->file, "r");
    if (!file) return false;
    char line[256] = "";
    uint32_t number = 0;
    while (number < place->line && fgets(line, sizeof line, file))
        number++;
    fclose(file);
    return number == place->line && strstr(line, text);
}

int *buffer(struct scene *scene, anygpu_memory_kind kind) {
    EXPECT(scene->buffer_count < MOST_BUFFERS);
    void **pointer = &scene->buffers[scene->buffer_count++];
    MUST(anygpu_alloc(scene->device, kind, BYTES, 0, pointer));
    return *pointer;
}

int *filled(struct scene *scene, anygpu_memory_kind kind, int value) {
    int *pointer = buffer(scene, kind);
    MUST(anygpu_fill(scene->c, pointer, (uint32_t)value, sizeof value, N));
    MUST(anygpu_stream_sync(scene->c));
    return pointer;
}

int fetch(struct scene *scene, const int *pointer) {
    int value;
    MUST(anygpu_copy_blocking(scene->a, &value, pointer, sizeof value));
    return value;
}

void order(struct scene *scene, anygpu_stream earlier, anygpu_stream later) {
    MUST(anygpu_event_record(scene->event, earlier));
    MUST(anygpu_stream_wait(later, scene->event));
}

anygpu_pool device_pool(struct scene *scene) {
    anygpu_pool pool;
    MUST(anygpu_pool_create(scene->device, ANYGPU_MEMORY_DEVICE, NULL, &pool));
    return pool;
}
