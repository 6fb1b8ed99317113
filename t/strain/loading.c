/* dlopen and dlclose of a library that uses anygpu, by a program that does not link with it. */
#include "t/strain/census.h"
#include "t/tap.h"

#include <anygpu.h>
#include <dlfcn.h>
#include <unistd.h>

#define PLUGIN "t/strain/.libs/plugin.so"

static struct {
    void *library;
    const char *(*open)(const char *spec, anygpu_runtime *runtime);
    const char *(*work)(anygpu_runtime runtime);
    const char *(*close)(anygpu_runtime runtime);
} plugin;

static void load(void) {
    plugin.library = dlopen(PLUGIN, RTLD_NOW);
    if (!plugin.library) tap_bail("%s", dlerror());
    *(void **)&plugin.open = dlsym(plugin.library, "plugin_open");
    *(void **)&plugin.work = dlsym(plugin.library, "plugin_work");
    *(void **)&plugin.close = dlsym(plugin.library, "plugin_close");
}

static void unload(void) {
    dlclose(plugin.library);
    if (dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD)) tap_bail("the plug-in is still loaded");
}

static void must(const char *problem) {
    if (problem) tap_bail("%s", problem);
}

static void runtime_for_each_load(const char *spec, int rounds) {
    for (int i = 0; i < rounds; i++) {
        anygpu_runtime runtime;
        load();
        must(plugin.open(spec, &runtime));
        must(plugin.work(runtime));
        must(plugin.close(runtime));
        unload();
    }
}

/* The same addresses hold new kernels and variables each time. */
static void one_runtime_for_all(const char *spec, int rounds) {
    anygpu_runtime runtime;
    load();
    must(plugin.open(spec, &runtime));
    for (int i = 0; i < rounds; i++) {
        must(plugin.work(runtime));
        unload();
        load();
    }
    must(plugin.close(runtime));
    unload();
}

static void strain(const char *spec, int rounds) {
    anygpu_runtime keeper;
    load();
    const char *absent = plugin.open(spec, &keeper);
    if (absent && spec[0] == 'c') {
        tap_skip("%s", absent);
        unload();
        return;
    }
    must(absent);
    must(plugin.work(keeper)); /* which keeps a GPU's context up */
    unload();

    runtime_for_each_load(spec, scaled(20));
    one_runtime_for_all(spec, scaled(20));
    struct census before = take_census();
    runtime_for_each_load(spec, rounds);
    one_runtime_for_all(spec, scaled(20));
    check_no_growth(&before, spec);

    load();
    ok(!plugin.close(keeper), "%s: a runtime closes after its kernels have been unloaded", spec);
    unload();
}

int main(void) {
    if (access(PLUGIN, R_OK) != 0) tap_skip_all("shared libraries are not built");
    strain("mock", scaled(1000));
    strain("mock:checks=off", scaled(100));
    strain("cuda", scaled(1000));
    return tap_done();
}
