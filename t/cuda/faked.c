#include "t/cuda/faked.h"

#include <anygpu/kernel/abi.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct fake_controls *fake;
anygpu_device devices[FAKE_MOST_DEVICES];

void load_fake(void) {
    char path[PATH_MAX];
    const char *top = getenv("top_builddir");
    snprintf(path, sizeof(path), "%s/t/cuda/fake/libcuda.so.1", top ? top : ".");
    void *library = dlopen(path, RTLD_NOW);
    if (!library) tap_bail("%s", dlerror());
    fake = dlsym(library, "fake_driver");
    setenv("NVTX_INJECTION64_PATH", path, 1);
}

void open_fake(const char *spec) {
    fake->reset();
    snprintf(gpu.spec, sizeof(gpu.spec), "%s", spec);
    gpu_open();
    for (int i = 0; i < gpu.device_count; i++)
        must(anygpu_device_get(gpu.runtime, i, &devices[i]));
}

void close_fake(void) {
    gpu_close(ANYGPU_OK);
    fake->drain();
    /* A thread that was binding may have the last of a multicast object. */
    for (int i = 0; i < 5000 && fake->leak(); i++)
        usleep(1000);
    is_str(fake->leak() ? fake->leak() : "nothing", "nothing", "the driver holds nothing");
    is_str(fake->misuse, "", "and was not misused");
}

void fail_next(const char *entry, CUresult failure) {
    fake->failing_entry = entry;
    fake->failure = failure;
    fake->countdown = 1;
}

void forget_trace(void) {
    *fake->trace = '\0';
}

static uint64_t numbers[3];
static const struct anygpu_abi_parameter parameter = {0, sizeof(void *), ANYGPU_ABI_CLASS_POINTER};
static const struct anygpu_abi_signature signature = {1, sizeof(void *), sizeof(void *), 0, &parameter};

static const struct anygpu_abi_module file = {.source = "fake.cu",
                                              .image = (const unsigned char *)FAKE_PTX,
                                              .image_size = sizeof(FAKE_PTX),
                                              .architectures = "machine code for sm_80",
                                              .number = &numbers[0]};

const anygpu_kernel fake_kernel = {
    ANYGPU_KERNEL_MAGIC,   ANYGPU_OBJECT_VERSION, "exported", &numbers[1], &signature, &file,
    .image_name = "kernel"};

const anygpu_variable fake_variable = {
    ANYGPU_VARIABLE_MAGIC,   ANYGPU_OBJECT_VERSION, "exported", &numbers[2], sizeof(int), &file,
    .image_name = "variable"};
