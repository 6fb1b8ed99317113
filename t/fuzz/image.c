/* A code image loads, or is refused with a cause; no byte outside it is read. */
#include "t/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static anygpu_runtime runtime;
    anygpu_module module;
    if (!runtime.bits) MUST(anygpu_open("mock", &runtime));
    anygpu_status status = anygpu_module_load(runtime, data, size, &module);
    if (status == ANYGPU_OK) {
        MUST(anygpu_module_destroy(module));
    } else {
        DEMAND(status == ANYGPU_ERROR_INVALID_IMAGE || size == 0);
        EXPLAINED(anygpu_module_load);
    }
    return 0;
}
