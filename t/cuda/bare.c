#include "t/cuda/bare.h"

#include <dlfcn.h>

struct driver bare;

void *bare_find(const char *name, int version) {
    void *address = NULL, *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    PFN_cuGetProcAddress_v12000 get_address =
        __extension__(PFN_cuGetProcAddress_v12000) dlsym(library, "cuGetProcAddress_v2");
    get_address(name, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL);
    return address;
}

void bare_load(void) {
#define FIND(feature, name, version) bare.name = BARE_ENTRY(name, version);
    DRIVER_ENTRIES(FIND)
}
