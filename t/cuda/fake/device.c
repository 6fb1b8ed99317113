/* What a driver exports by name, and its devices. */
#include "t/cuda/fake/ledger.h"

#include <stdio.h>
#include <string.h>

CUresult cuDriverGetVersion(int *version) {
    *version = fake_driver.version;
    return fake_driver.version_result;
}

CUresult cuInit(unsigned flags) {
    return fake_driver.init_result;
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    return fake_GetErrorName(error, pStr);
}

/* Each entry is there at one version only, and for no newer one than the driver's. */
CUresult cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *why) {
#define FAKE_ROW(feature, entry, since) {#entry, since, (void (*)(void))fake_##entry},
    static const struct {
        const char *name;
        int version;
        void (*function)(void);
    } rows[] = {DRIVER_ENTRIES(FAKE_ROW)};
    const char *entry = name + strlen("cu"), *missing = fake_driver.missing_entry;
    *address = NULL;
    if (version > fake_driver.version) return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < sizeof(rows) / sizeof(rows[0]); i++)
        if (strcmp(rows[i].name, entry) == 0 && rows[i].version == version &&
            (!missing || strcmp(missing, entry) != 0))
            memcpy(address, &rows[i].function, sizeof(*address));
    if (why) *why = *address ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

CUresult fake_GetErrorName(CUresult result, const char **name) {
    *name = "CUDA_ERROR_OF_THE_FAKE";
    return CUDA_SUCCESS;
}

CUresult fake_DeviceGetCount(int *count) {
    ENTRY(OUTLIVES_FAULTS);
    *count = fake_driver.device_count;
    return CUDA_SUCCESS;
}

CUresult fake_DeviceGet(CUdevice *device, int ordinal) {
    ENTRY(OUTLIVES_FAULTS);
    EXPECT(ordinal >= 0 && ordinal < fake_driver.device_count);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult fake_DeviceGetName(char *name, int size, CUdevice device) {
    ENTRY(OUTLIVES_FAULTS);
    snprintf(name, size, "Fake %d", device);
    return CUDA_SUCCESS;
}

CUresult fake_DeviceGetPCIBusId(char *id, int size, CUdevice device) {
    ENTRY(OUTLIVES_FAULTS);
    snprintf(id, size, "0000:%02x:00.0", device);
    return CUDA_SUCCESS;
}

CUresult fake_DeviceGetUuid(CUuuid *uuid, CUdevice device) {
    ENTRY(OUTLIVES_FAULTS);
    memset(uuid, device + 1, sizeof(*uuid));
    return CUDA_SUCCESS;
}

CUresult fake_DeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    ENTRY(OUTLIVES_FAULTS);
    *value = fake_driver.attributes[attribute];
    return CUDA_SUCCESS;
}

CUresult fake_DeviceTotalMem(size_t *bytes, CUdevice device) {
    ENTRY(OUTLIVES_FAULTS);
    *bytes = (size_t)1 << 28;
    return CUDA_SUCCESS;
}

CUresult fake_MemGetInfo(size_t *free_bytes, size_t *total) {
    ENTRY(IN_CONTEXT);
    *free_bytes = *total = (size_t)1 << 28;
    return CUDA_SUCCESS;
}

CUresult fake_DeviceCanAccessPeer(int *possible, CUdevice device, CUdevice peer) {
    ENTRY(OUTLIVES_FAULTS);
    *possible = device != peer;
    return CUDA_SUCCESS;
}

CUresult fake_CtxSynchronize(void) {
    ENTRY(IN_CONTEXT);
    trace("device %d", current_device());
    return run_callbacks();
}
