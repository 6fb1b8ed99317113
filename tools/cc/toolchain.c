#include "tools/cc/toolchain.h"

#include "tools/cc/cccl.h"
#include "tools/cc/process.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_ARCHITECTURE = 90 };

const char *const pass_names[PASS_COUNT] = {"fast", "checked", "host"};

/* Relative to this program, so that an installed tree can move. The second place is the build tree's. */
static const char *find_headers(void) {
    static const char *const places[] = {BINDIR_TO_INCLUDEDIR, "../include"};
    char program[PATH_MAX], found[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) fail("cannot find this program's own file: is /proc mounted?");
    *strrchr(program, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (realpath(format("%s/%s/anygpu.h", program, places[i]), found))
            return substring(found, (size_t)(strrchr(found, '/') - found));
    fail("cannot find anygpu's headers in '%s/%s'", program, places[0]);
}

/* The target's own tool, which matters with a cross compiler. */
static const char *find_binutil(const struct toolchain *tools, const struct options *options,
                                const char *name) {
    struct words command = {0};
    words_join(&command, &tools->cxx);
    ADD(&command, format("-print-prog-name=%s", name));
    const char *answer = output_of(&command),
               *path = answer ? find_program(substring(answer, strcspn(answer, "\n"))) : NULL;
    if (!path) fail("cannot find '%s' for '%s': install GNU binutils", name, options->cxx);
    return path;
}

static struct words cxx_words(const struct options *options) {
    struct words words = {0};
    if (!find_program(options->cxx)) return split(options->cxx, " \t");
    ADD(&words, options->cxx);
    return words;
}

struct toolchain find_toolchain(const struct options *options) {
    struct toolchain tools = {.cxx = cxx_words(options), .headers = find_headers()};
    if (!tools.cxx.count || !find_program(tools.cxx.items[0]))
        fail("cannot find the C++ compiler '%s': install g++ or clang, or name one with --cxx", options->cxx);
    words_join(&tools.cxx, &options->target_flags);

    struct words command = {0};
    words_join(&command, &tools.cxx);
    ADD(&command, "-w", "-dM", "-E", "-x", "c", "/dev/null");
    const char *macros = output_of(&command);
    if (!macros) fail("'%s' does not work", options->cxx);
    if (!strstr(macros, "__ELF__") || !strstr(macros, "__LP64__") ||
        !strstr(macros, "__BYTE_ORDER__ __ORDER_LITTLE"))
        fail("'%s' does not make 64-bit little-endian ELF objects", options->cxx);
    tools.is_clang = strstr(macros, "__clang__");
    tools.is_x86_64 = strstr(macros, "__x86_64__");
    tools.is_aarch64 = strstr(macros, "__aarch64__");
    tools.page_size = tools.is_x86_64 ? 4096 : 65536;
    tools.ld = find_binutil(&tools, options, "ld.bfd");
    tools.objcopy = find_binutil(&tools, options, "objcopy");
    return tools;
}

int newest_architecture(const struct options *options) {
    long newest = options->architectures.count ? 0 : DEFAULT_ARCHITECTURE;
    EACH(name, options->architectures) {
        long number = strtol(*name, NULL, 10);
        if (number > newest) newest = number;
    }
    return (int)newest;
}

/* ---- Flags. What comes before the user's is a default; the object's layout depends on what follows. ---- */

static const char *small_cccl(const struct toolchain *tools) {
    return format("%s/anygpu/kernel/small_cccl", tools->headers);
}

/* Ours hide NVIDIA's other headers, which may lie beside its CCCL. */
static void add_libraries(struct words *command, const struct toolchain *tools,
                          const struct options *options) {
    if (options->is_whole_program) ADD(command, "-isystem", format("%s/anygpu/kernel/cuda", tools->headers));
    if (options->is_whole_program && !options->cccl.count) ADD(command, "-isystem", small_cccl(tools));
    add_cccl_folders(command, &options->cccl);
}

/* As with nvcc, host code is not optimised unless that is asked for. */
static void add_program_defaults(struct words *command, const struct toolchain *tools,
                                 const struct options *options, enum pass pass) {
    if (pass != PASS_HOST) ADD(command, pass == PASS_FAST ? "-O3" : "-O2");
    ADD(command, "-DANYGPU_WHOLE_PROGRAM", format("-D__CUDA_ARCH_LIST__=%d0", newest_architecture(options)),
        "-I", options->toolkit_headers, "-I", tools->headers, "-include",
        format("%s/anygpu/kernel/prelude.h", tools->headers));
}

static void add_defaults(struct words *command, const struct toolchain *tools, const struct options *options,
                         enum pass pass) {
    ADD(command, "-std=gnu++17", "-g1", "-DANYGPU_CPU_BUILD", "-D__CUDACC__");
    if (!options->is_whole_program && options->cccl.count)
        ADD(command, "-DANYGPU_WITH_CCCL", format("-D__CUDA_ARCH_LIST__=%d0", newest_architecture(options)),
            "-I", options->toolkit_headers);
    if (options->is_whole_program)
        add_program_defaults(command, tools, options, pass);
    else
        ADD(command, "-O3", "-DANYGPU_CC", "-I", tools->headers, "-I",
            format("%s/anygpu/kernel/cuda", tools->headers), "-include", "anygpu/kernel/prelude.h");
    if (!options->is_whole_program && !options->cccl.count) ADD(command, "-I", small_cccl(tools));
    /* Up to this size, in KiB, gcc's collections cost time and free little. */
    if (!tools->is_clang) ADD(command, "--param=ggc-min-heapsize=786432");
    /* nvcc takes both, where C++17 does not. */
    ADD(command, "-Wno-register", "-Wno-narrowing");
    if (pass == PASS_HOST) return;
    /* Kernels pun types freely, and a GPU has neither errno nor floating-point traps. */
    ADD(command, format("-D__CUDA_ARCH__=%d0", newest_architecture(options)), "-fno-strict-aliasing",
        "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=off", "-fstack-clash-protection",
        "-ftls-model=local-dynamic");
    /* Vectorises more guards, of the form `i > 0 && i < n`. */
    if (!tools->is_clang) ADD(command, "--param=logical-op-non-short-circuit=0");
}

static void add_device_flags(struct words *command, const struct toolchain *tools) {
    ADD(command, "-fvisibility=hidden", "-fno-threadsafe-statics", "-fno-sanitize=vptr");
    /* In a kernel, new gives a null pointer when the heap is full. */
    ADD(command, "-fcheck-new");
    /* Kernels switch stacks by themselves, which a shadow stack or a signed return address would not survive.
     */
    if (tools->is_x86_64) ADD(command, "-fcf-protection=none");
    if (tools->is_aarch64) ADD(command, "-mbranch-protection=none");
    if (tools->is_clang) {
        ADD(command, "-fno-sanitize=function");
        return;
    }
    ADD(command, "-fno-extern-tls-init", "-fno-section-anchors");
    /* With gcc's other dialect, thread-local addresses are wrong after `ld -r`. */
    if (tools->is_x86_64) ADD(command, "-mtls-dialect=gnu");
}

static void add_checked_flags(struct words *command, const struct toolchain *tools) {
    ADD(command, "-DANYGPU_CHECKED_BUILD", "-fno-sanitize=address,leak", "-fsanitize=thread",
        "-fsanitize=alignment", "-fsanitize-recover=alignment", "-fno-builtin-memcpy", "-fno-builtin-memmove",
        "-fno-builtin-memset");
    /* A finding takes its line from a return address, which a tail call to free() would not leave. */
    ADD(command, "-fno-optimize-sibling-calls");
    /* It takes its callers from the chain of frames. */
    ADD(command, "-fno-omit-frame-pointer");
    /* Its switch of stacks pushes words that the compiler does not know of. */
    if (tools->is_x86_64) ADD(command, "-mno-red-zone");
    if (tools->is_clang) {
        ADD(command, "-mllvm", "-tsan-distinguish-volatile", "-mllvm", "-tsan-instrument-read-before-write",
            "-fno-sanitize-thread-func-entry-exit", "-fno-sanitize=memory,fuzzer,fuzzer-no-link",
            "-fno-sanitize-trap=alignment", "-fno-vectorize", "-fno-slp-vectorize");
        /* The accesses of two equal branches must keep their own lines. */
        ADD(command, "-mllvm", "-enable-tail-merge=false");
        return;
    }
    ADD(command, "--param=tsan-distinguish-volatile=1", "--param=tsan-instrument-func-entry-exit=0",
        "-fno-sanitize=pointer-compare,pointer-subtract", "-fno-sanitize-undefined-trap-on-error",
        "-fno-tree-vectorize");
    /* The hooks must see the source's own accesses, with none split, merged or made ahead of its condition.
     */
    ADD(command, "-fno-tree-sra", "-fno-ipa-sra", "-fno-hoist-adjacent-loads", "-fno-allow-store-data-races",
        "-fno-expensive-optimizations");
    /* A finding must name its own kernel's line, and not that of an equal kernel or an equal branch. */
    ADD(command, "-fno-ipa-icf", "-fno-crossjumping", "-fno-tree-tail-merge");
    /* A function that is split in two would be in a stack twice. */
    ADD(command, "-fno-partial-inlining");
    /* Profiles of values go through libgcov's own variables, which the checker would take for the host's
     * memory. */
    ADD(command, "-fno-profile-values");
}

struct words pass_command(const struct toolchain *tools, const struct options *options, enum pass pass) {
    struct words command = cxx_words(options);
    add_defaults(&command, tools, options, pass);
    words_join(&command, &options->cpu_flags);
    if (pass == PASS_HOST) words_join(&command, &options->host_flags);
    add_libraries(&command, tools, options);
    /* The device code that used these is gone from a whole program's host pass. */
    if (pass == PASS_HOST && options->is_whole_program)
        ADD(&command, "-Wno-unused-parameter", "-Wno-unused-function", "-Wno-unused-variable",
            "-Wno-unused-local-typedefs");
    ADD(&command, "-fPIC", "-fno-lto", "-gno-split-dwarf", "-ffunction-sections", "-fdata-sections",
        "-fno-common", "-Wno-unknown-pragmas");
    if (tools->is_clang)
        ADD(&command, "-fno-addrsig", "-mno-global-merge", "-funique-section-names", "-Wno-pass-failed",
            "-Wno-undefined-internal", "-Wno-unused-command-line-argument", "-Wno-unknown-warning-option",
            "-Wno-gnu-line-marker", "-Wno-ignored-optimization-argument",
            /* It spares code from a macro these, and cannot tell any more which that is. */
            "-Wno-parentheses-equality", "-Wno-self-assign", "-Wno-tautological-compare",
            "-Wno-constant-logical-operand");
    else
        ADD(&command, "-fno-gnu-unique", "-fno-working-directory", "-fno-directives-only",
            /* These three need the macros, columns and comments that preprocessing loses. */
            "-Wno-unused-macros", "-Wno-misleading-indentation", "-Wno-implicit-fallthrough");
    ADD(&command, pass == PASS_HOST ? "-DANYGPU_HOST_BUILD" : "-DANYGPU_DEVICE_BUILD");
    if (pass != PASS_HOST) add_device_flags(&command, tools);
    if (pass == PASS_CHECKED) add_checked_flags(&command, tools);
    return command;
}
