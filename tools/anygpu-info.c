/* Lists the backends, their devices and limits, and why a backend is unavailable. */
#include <anygpu.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: anygpu-info [--json]\n"
                            "Lists each backend's devices, or why it is unavailable. The backend that\n"
                            "ANYGPU_BACKEND names is opened with the options given there.\n"
                            "  --json     print one JSON object\n"
                            "  --help     print this\n"
                            "  --version  print the version\n";

/* ---- Output: nested members, as JSON or as indented lines ---- */

static bool json, needs_comma;
static int depth;

static void print_string(const char *text) {
    if (!json) {
        fputs(text, stdout);
        return;
    }
    putchar('"');
    for (; *text; text++)
        printf((unsigned char)*text < ' ' || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
    putchar('"');
}

/* An item of a list has no name. */
static void begin_member(const char *name) {
    if (json) {
        printf("%s\n%*s", needs_comma ? "," : "", 2 * depth + 2, "");
        if (name) printf("\"%s\": ", name);
    } else if (name) {
        printf("%*s%-*s ", depth, "", 38 - depth, name);
    }
    needs_comma = true;
}

static void end_member(void) {
    if (!json) putchar('\n');
}

static void open_group(const char *name, char bracket) {
    if (json) {
        begin_member(name);
        putchar(bracket);
    }
    needs_comma = false;
    depth++;
}

static void close_group(char bracket) {
    depth--;
    if (json) printf("\n%*s%c", 2 * depth + 2, "", bracket);
    needs_comma = true;
}

static void text_member(const char *name, const char *text) {
    begin_member(name);
    print_string(text);
    end_member();
}

static void number_member(const char *name, int64_t number) {
    begin_member(name);
    printf("%" PRId64, number);
    end_member();
}

static void flag_member(const char *name, bool flag) {
    begin_member(name);
    fputs(json ? (flag ? "true" : "false") : (flag ? "yes" : "no"), stdout);
    end_member();
}

static void extent_member(const char *name, anygpu_dim3 extent) {
    begin_member(name);
    printf("[%" PRIu32 ", %" PRIu32 ", %" PRIu32 "]", extent.x, extent.y, extent.z);
    end_member();
}

/* ---- Devices ---- */

static void print_features(anygpu_device device, uint64_t capabilities) {
    /* By bit, and by id from 1. */
    static const char *const capability_names[] = {"managed_memory",  "concurrent_managed_access",
                                                   "access_pageable", "cooperative_launch",
                                                   "cluster_launch",  "device_pool",
                                                   "pinned_pool",     "managed_pool",
                                                   "share_memory",    "multicast"};
    static const char *const attribute_names[] = {
        "cooperative",      "cluster_size",       "preferred_cluster_size",  "cluster_policy",
        "dependent_launch", "programmatic_event", "launch_completion_event", "priority",
        "sync_domain",      "sync_domain_map",    "access_window",           "shared_carveout",
        "link_centric",     "sync_policy",        "device_updatable"};

    if (!json) printf("%*scapabilities\n", depth, "");
    open_group("capabilities", '{');
    for (size_t bit = 0; bit < sizeof capability_names / sizeof *capability_names; bit++)
        flag_member(capability_names[bit], capabilities >> bit & 1);
    close_group('}');

    if (!json) printf("%*sattributes\n", depth, "");
    open_group("attributes", '{');
    for (size_t i = 0; i < sizeof attribute_names / sizeof *attribute_names; i++) {
        int supported;
        anygpu_device_supports_attribute(device, (anygpu_attribute_id)(i + 1), &supported);
        flag_member(attribute_names[i], supported);
    }
    close_group('}');
}

static void print_device(anygpu_device device, const anygpu_device_properties *properties) {
    char uuid[40], *end = uuid;
    for (int i = 0; i < 16; i++)
        end += sprintf(end, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", properties->uuid[i]);
#define NUMBER(member) number_member(#member, (int64_t)properties->member)
    if (!json) printf("%*sdevice %d\n", depth, "", properties->index);
    open_group(NULL, '{');
    if (json) NUMBER(index);
    text_member("name", properties->name);
    text_member("architecture", properties->architecture);
    text_member("pci_id", properties->pci_id);
    text_member("uuid", uuid);
    NUMBER(total_memory);
    NUMBER(multiprocessors);
    NUMBER(warp_size);
    NUMBER(max_threads_per_block);
    NUMBER(max_threads_per_multiprocessor);
    NUMBER(max_blocks_per_multiprocessor);
    extent_member("max_block", properties->max_block);
    extent_member("max_grid", properties->max_grid);
    NUMBER(default_shared_per_block);
    NUMBER(max_shared_per_block);
    NUMBER(reserved_shared_per_block);
    NUMBER(shared_per_multiprocessor);
    NUMBER(l2_cache_bytes);
    NUMBER(max_persisting_l2_bytes);
    NUMBER(max_access_window_bytes);
    NUMBER(portable_cluster_blocks);
    NUMBER(max_cluster_blocks);
    NUMBER(sync_domains);
    NUMBER(least_priority);
    NUMBER(greatest_priority);
    print_features(device, properties->capabilities);
    close_group('}');
}

static void print_devices(anygpu_runtime runtime) {
    anygpu_device device;
    anygpu_device_properties properties;
    open_group("devices", '[');
    for (int index = 0; anygpu_device_get(runtime, index, &device) == ANYGPU_OK; index++)
        if (anygpu_device_get_properties(device, &properties) == ANYGPU_OK) print_device(device, &properties);
    close_group(']');
}

static void print_backend(const char *name, anygpu_runtime chosen) {
    const char *chosen_name = NULL;
    bool is_chosen =
        anygpu_runtime_get_backend(chosen, &chosen_name) == ANYGPU_OK && strcmp(chosen_name, name) == 0;
    anygpu_runtime runtime = chosen;
    anygpu_status status = is_chosen ? ANYGPU_OK : anygpu_open(name, &runtime);

    if (!json) printf("backend %s\n", name);
    open_group(NULL, '{');
    if (json) text_member("name", name);
    flag_member("available", status == ANYGPU_OK);
    if (status == ANYGPU_OK) {
        print_devices(runtime);
    } else {
        text_member("status", anygpu_status_name(status));
        text_member("reason", anygpu_error_detail());
    }
    close_group('}');
    if (!is_chosen) anygpu_close(runtime);
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {NULL, 0, NULL, 0}};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') return fputs(usage, stdout) < 0;
        if (option == 'v') return puts("anygpu-info " PACKAGE_VERSION) < 0;
        if (option != 'j') return fputs(usage, stderr), 2;
        json = true;
    }
    if (optind < argc) {
        fprintf(stderr, "anygpu-info: unexpected argument '%s'\n%s", argv[optind], usage);
        return 2;
    }

    anygpu_runtime chosen = {0};
    bool failed = getenv("ANYGPU_BACKEND") && anygpu_open(NULL, &chosen) != ANYGPU_OK;
    if (failed) fprintf(stderr, "anygpu-info: %s\n", anygpu_error_detail());

    if (json) putchar('{');
    text_member("version", PACKAGE_VERSION);
    if (json) open_group("backends", '[');
    const char *name;
    for (int index = 0; anygpu_backend_get(index, &name) == ANYGPU_OK; index++)
        print_backend(name, chosen);
    if (json) {
        close_group(']');
        puts("\n}");
    }
    anygpu_close(chosen);
    if (fflush(stdout) == 0) return failed;
    perror("anygpu-info");
    return 1;
}
