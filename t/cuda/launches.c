/* Seeded launches, valid and not, through anygpu and through the bare driver: each takes what the other does.
 * The kernels do nothing, so none can hang. */
#include "t/cuda/verdict.h"

#include <stdio.h>
#include <stdlib.h>

ANYGPU_IMPORT(nothing);
ANYGPU_IMPORT(bounded);
ANYGPU_IMPORT(paired);

enum { LAUNCHES = 20000, MOST_GIVEN = 3, MOST_SHOWN = 30, WINDOW_BYTES = 1 << 20 };

static unsigned seed = 1;
static void *window;
static anygpu_event events[3];

#define PICK(...) ((const uint32_t[]){__VA_ARGS__}[rand_r(&seed) % COUNT(((uint32_t[]){__VA_ARGS__}))])
/* The first value seven times in eight, else one of the others. */
#define MOSTLY(usual, ...) (rand_r(&seed) % 8 ? (uint32_t)(usual) : PICK(__VA_ARGS__))

/* The same request in both spellings, and in words. */
struct request {
    const anygpu_kernel *kernel;
    anygpu_launch_config ours;
    CUlaunchConfig native;
    anygpu_attribute attributes[MOST_GIVEN];
    CUlaunchAttribute native_attributes[MOST_GIVEN];
    char words[512];
};

#define SAY(request, ...)                                                                                    \
    snprintf((request)->words + strlen((request)->words),                                                    \
             sizeof((request)->words) - strlen((request)->words), __VA_ARGS__)

/* Returns the first word of the value. Where the layouts agree, the driver gets the same words. */
static uint32_t pick_value(anygpu_attribute_id id, anygpu_attribute_value *ours, CUlaunchAttribute *native) {
    static const int native_ids[] = {
        [ANYGPU_ATTRIBUTE_COOPERATIVE] = CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
        [ANYGPU_ATTRIBUTE_CLUSTER_SIZE] = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
        [ANYGPU_ATTRIBUTE_PREFERRED_CLUSTER_SIZE] = LAUNCH_PREFERRED_CLUSTER,
        [ANYGPU_ATTRIBUTE_CLUSTER_POLICY] = CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        [ANYGPU_ATTRIBUTE_DEPENDENT_LAUNCH] = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
        [ANYGPU_ATTRIBUTE_PROGRAMMATIC_EVENT] = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT,
        [ANYGPU_ATTRIBUTE_LAUNCH_COMPLETION_EVENT] = CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT,
        [ANYGPU_ATTRIBUTE_PRIORITY] = CU_LAUNCH_ATTRIBUTE_PRIORITY,
        [ANYGPU_ATTRIBUTE_SYNC_DOMAIN] = CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
        [ANYGPU_ATTRIBUTE_SYNC_DOMAIN_MAP] = CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
        [ANYGPU_ATTRIBUTE_ACCESS_WINDOW] = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
        [ANYGPU_ATTRIBUTE_SHARED_CARVEOUT] = LAUNCH_SHARED_CARVEOUT,
        [ANYGPU_ATTRIBUTE_LINK_CENTRIC] = LAUNCH_LINK_CENTRIC,
        [ANYGPU_ATTRIBUTE_SYNC_POLICY] = CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY};
    native->id = (CUlaunchAttributeID)native_ids[id];
    switch (id) {
    case ANYGPU_ATTRIBUTE_CLUSTER_SIZE:
    case ANYGPU_ATTRIBUTE_PREFERRED_CLUSTER_SIZE:
        ours->extent = (anygpu_dim3){PICK(1, 2, 2, 2, 3, 4, 4, 8, 9, 16, 17), MOSTLY(1, 2), MOSTLY(1, 2)};
        break;
    case ANYGPU_ATTRIBUTE_PROGRAMMATIC_EVENT:
    case ANYGPU_ATTRIBUTE_LAUNCH_COMPLETION_EVENT: {
        uint32_t which = MOSTLY(0, 1, 2);
        ours->event.event = events[which];
        native->value.programmaticEvent.event = native_event(events[which]);
        return which;
    }
    case ANYGPU_ATTRIBUTE_SYNC_DOMAIN_MAP:
        ours->domain_map = (anygpu_domain_map){MOSTLY(0, 3, 4), PICK(0, 1, 3, 4)};
        native->value.memSyncDomainMap.default_ = ours->domain_map.default_domain;
        native->value.memSyncDomainMap.remote = ours->domain_map.remote_domain;
        return ours->domain_map.default_domain * 10 + ours->domain_map.remote_domain;
    case ANYGPU_ATTRIBUTE_ACCESS_WINDOW:
        ours->window =
            (anygpu_access_window){window,
                                   MOSTLY(WINDOW_BYTES, 0, gpu.properties.max_access_window_bytes + 1),
                                   ((float)MOSTLY(2, 0, 1, 3, 4) - 1) / 2,
                                   MOSTLY(1, 0, 2),
                                   MOSTLY(0, 1, 2),
                                   0};
        memcpy(&native->value, ours, sizeof(native->value));
        return ours->window.size;
    case ANYGPU_ATTRIBUTE_CLUSTER_POLICY: ours->choice = (int32_t)PICK(0, 1, 2, 3); break;
    case ANYGPU_ATTRIBUTE_SYNC_DOMAIN: ours->choice = (int32_t)PICK(0, 1, 2); break;
    case ANYGPU_ATTRIBUTE_SYNC_POLICY: ours->choice = 1; break;
    case ANYGPU_ATTRIBUTE_PRIORITY: ours->priority = (int32_t)PICK(0, 99, 100, 200) - 100; break;
    case ANYGPU_ATTRIBUTE_SHARED_CARVEOUT: ours->percent = PICK(0, 50, 100, 101); break;
    default: ours->flag = (int32_t)PICK(0, 1, 1); break;
    }
    memcpy(&native->value, ours, sizeof(native->value));
    return ours->percent;
}

static void pick_attributes(struct request *request) {
    uint32_t given = 0;
    for (uint32_t tries = PICK(0, 1, 1, 2, 2, 3); tries > 0; tries--) {
        size_t i = request->ours.attribute_count;
        anygpu_attribute_id id = PICK(0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 10, 11, 11, 12, 13, 14);
        int supported;
        must(anygpu_device_supports_attribute(gpu.device, id, &supported));
        if (!supported || given >> id & 1U) continue;
        given |= 1U << id;
        /* The bare driver can fault the device with these two, so anygpu drops the hint. */
        if (given >> ANYGPU_ATTRIBUTE_COOPERATIVE & given >> ANYGPU_ATTRIBUTE_SHARED_CARVEOUT & 1U) return;
        anygpu_attribute *ours = &request->attributes[i];
        ours->id = id;
        uint32_t word = pick_value(id, &ours->value, &request->native_attributes[i]);
        SAY(request, ", attribute %d = %u", id, word);
        if (id == ANYGPU_ATTRIBUTE_CLUSTER_SIZE || id == ANYGPU_ATTRIBUTE_PREFERRED_CLUSTER_SIZE)
            SAY(request, "x%ux%u", ours->value.extent.y, ours->value.extent.z);
        if (id == ANYGPU_ATTRIBUTE_ACCESS_WINDOW)
            SAY(request, " %g %d %d", ours->value.window.hit_ratio, ours->value.window.hit,
                ours->value.window.miss);
        request->native.numAttrs = ++request->ours.attribute_count;
    }
}

static void pick_request(struct request *request, const anygpu_kernel *const *kernels) {
    const anygpu_device_properties *limits = &gpu.properties;
    uint32_t kernel = PICK(0, 0, 0, 1, 2), full = limits->multiprocessors * 2;
    anygpu_dim3 grid = {PICK(1, 2, 4, 6, 16, 48, 48, full, full + 8), MOSTLY(2, 1, limits->max_grid.y + 1),
                        MOSTLY(2, 1, limits->max_grid.z + 1)};
    if (grid.x >= full) grid.y = grid.z = 1;
    grid.x = MOSTLY(grid.x, 0, 1, 1, limits->max_grid.x + 1);
    anygpu_dim3 block = {MOSTLY(PICK(1, 32, 128, 1024), 0, 129, 1025), MOSTLY(1, 2, 33, 1024, 1025),
                         MOSTLY(1, 2, 64, 65)};
    uint32_t shared = MOSTLY(0, 1000, 49153, limits->max_shared_per_block, limits->max_shared_per_block + 1);
    *request = (struct request){.kernel = kernels[kernel],
                                .ours = {grid, block, shared, .attributes = request->attributes},
                                .native = {grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                                           native_stream(gpu.stream), .attrs = request->native_attributes}};
    SAY(request, "kernel %u, grid %ux%ux%u, block %ux%ux%u, shared %u", kernel, grid.x, grid.y, grid.z,
        block.x, block.y, block.z, shared);
    pick_attributes(request);
}

/* anygpu opts in for its user, so the driver is asked as by one who has. */
static void opt_in(const anygpu_kernel *kernel) {
    CUfunction function = native_function(kernel);
    must_natively(bare.FuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        (int)gpu.properties.max_shared_per_block));
    must_natively(bare.FuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
}

static void compare_launches(void) {
    if (!needs(ANYGPU_CAN_CLUSTER_LAUNCH)) return;
    const anygpu_kernel *kernels[] = {ANYGPU_KERNEL(nothing), ANYGPU_KERNEL(bounded), ANYGPU_KERNEL(paired)};
    must(anygpu_cuda_make_current(gpu.device));
    for (size_t i = 0; i < COUNT(kernels); i++)
        opt_in(kernels[i]);
    window = zeros(WINDOW_BYTES);
    events[0] = new_event(0);
    events[1] = new_event(ANYGPU_EVENT_TIMING);
    events[2] = new_event(ANYGPU_EVENT_SLEEP);

    int taken = 0, refused = 0, too_strict = 0, too_lax = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        struct request request;
        pick_request(&request, kernels);
        anygpu_status ours = by_the_front(anygpu_launch(gpu.stream, request.kernel, &request.ours, NULL, 0));
        CUresult driver = bare.LaunchKernelEx(&request.native, native_function(request.kernel), NULL, NULL);
        if (driver == CUDA_SUCCESS && anygpu_stream_sync(gpu.stream) != ANYGPU_OK)
            tap_bail("%s: %s", request.words, anygpu_error_detail());
        if ((ours == ANYGPU_OK) == (driver == CUDA_SUCCESS))
            ++*(ours == ANYGPU_OK ? &taken : &refused);
        else if (ours == ANYGPU_OK ? too_lax++ < MOST_SHOWN : too_strict++ < MOST_SHOWN)
            tap_diag("%s: the driver gives %d, the front %s", request.words, driver,
                     ours == ANYGPU_OK ? "passes it on" : anygpu_error_detail());
    }
    ok(taken > LAUNCHES / 5 && refused > LAUNCHES / 5, "both took %d launches and refused %d", taken,
       refused);
    is_int(too_strict, 0, "the driver refuses each launch that the front refuses");
    is_int(too_lax, 0, "the front refuses each launch that the driver refuses, so the mock does too");
}

int main(void) {
    choose_real_gpu();
    RUN_EACH(compare_launches);
    return tap_done();
}
