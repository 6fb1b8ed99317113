#include "backends/mock/device/visible.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"
#define UUID_PREFIX "GPU-"

static bool uuid_starts_with(const anygpu_device_properties *device, const char *entry, size_t length) {
    char text[sizeof UUID_PREFIX + 2 * sizeof device->uuid + 4] = UUID_PREFIX;
    size_t used = strlen(text);
    for (size_t i = 0; i < sizeof device->uuid; i++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s%02x",
                                 i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", device->uuid[i]);
    return length > strlen(UUID_PREFIX) && length <= used && strncasecmp(text, entry, length) == 0;
}

/* The physical number of the one device that the entry names, or -1. */
static int find_device(const struct options *options, const char *entry, size_t length) {
    while (length && strchr(SPACES, entry[length - 1]))
        length--;
    char *end;
    unsigned long long number = strtoull(entry, &end, 10);
    if (end != entry) return number < options->devices ? (int)number : -1;
    int found = -1;
    for (int i = 0; i < (int)options->devices; i++) {
        if (!uuid_starts_with(&options->profiles[i].properties, entry, length)) continue;
        if (found >= 0) return -1;
        found = i;
    }
    return found;
}

anygpu_status anygpu__mock_visible_devices(const struct options *options, int physical[MOCK_MAX_DEVICES],
                                           int *count) {
    *count = 0;
    for (; !options->visible && *count < (int)options->devices; ++*count)
        physical[*count] = *count;
    uint32_t named_by_number = 0, named_by_uuid = 0;
    for (const char *entry = options->visible; entry;) {
        entry += strspn(entry, SPACES);
        size_t length = strcspn(entry, ",");
        int device = find_device(options, entry, length);
        if (device < 0) break;
        uint32_t *named =
            strncasecmp(entry, UUID_PREFIX, strlen(UUID_PREFIX)) ? &named_by_number : &named_by_uuid;
        if (*named >> device & 1)
            return anygpu__fail(ANYGPU_ERROR_INVALID_DEVICE, "%s is \"%.200s\", which names device %d twice",
                                options->visible_source, options->visible, device);
        if ((named_by_number | named_by_uuid) >> device & 1) break;
        *named |= 1U << device;
        physical[(*count)++] = device;
        entry = entry[length] ? entry + length + 1 : NULL;
    }
    if (*count) return ANYGPU_OK;
    return anygpu__fail(ANYGPU_ERROR_NO_DEVICE,
                        "no device is visible: %s is \"%.200s\", and the mock has devices=%d",
                        options->visible_source, options->visible, (int)options->devices);
}
