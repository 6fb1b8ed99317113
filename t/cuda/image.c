/* Code images are refused when cut short, before a driver that would read on can see them. */
#include "t/conformance/harness.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static anygpu_status load(const void *image, size_t size) {
    anygpu_module module;
    anygpu_status status = anygpu_module_load(gpu.runtime, image, size, &module);
    return status == ANYGPU_OK ? anygpu_module_destroy(module) : status;
}

#define HEAD ".version 8.0\n.target sm_75\n.address_size 64\n"
#define ENTRY ".visible .entry k() { ret; }\n"
#define takes(text, name) succeeds(load(text, sizeof(text) - 1), name)
#define refuses_text(text, words, name)                                                                      \
    refuses(load(text, sizeof(text) - 1), ANYGPU_ERROR_INVALID_IMAGE, words, name)

static void judges_ptx(void) {
    takes(HEAD ENTRY, "PTX is taken with no zero byte at its end");
    takes(HEAD ENTRY "\0\0", "or with some");
    takes("// }\r\n/* { */\r\n\t.version 8.0\r\n.target sm_75\r\n.entry k()\r\n{\r\nret;\r\n}\r\n",
          "with comments and CRLF");
    takes(HEAD ENTRY ".file 1 \"a{b.cu\"", "and with a brace in a string");
    refuses_text(HEAD, "truncated", "PTX that defines nothing is refused");
    refuses_text(HEAD ENTRY ".visible .entry l(", "truncated", "so is PTX that ends in a declaration");
    refuses_text(HEAD ENTRY ".entry l() { { ret; }", "truncated", "in a body");
    refuses_text(HEAD ENTRY "/* more", "truncated", "or in a comment");
    refuses_text(HEAD ENTRY "}", "unmatched", "an unmatched brace is named");
    refuses_text(HEAD "\0" ENTRY, "zero byte", "so is a zero byte inside");
    refuses_text("\xef\xbb\xbf" HEAD ENTRY, "byte order mark", "and a byte order mark");
    refuses_text("__global__ void k() {}", "not PTX", "source code is not an image");

    Elf64_Ehdr host = {.e_ident = ELFMAG, .e_machine = EM_X86_64};
    refuses(load(&host, sizeof(host)), ANYGPU_ERROR_INVALID_IMAGE, "ELF|not a 64-bit cubin",
            "nor is an object for the host");
}

/* A cut between two definitions of PTX leaves valid PTX, so the cuts there stay within the first kernel. */
static void judges_output_of_nvcc(const char *format) {
    static char image[1 << 18];
    char path[PATH_MAX];
    const char *top = getenv("top_builddir");
    snprintf(path, sizeof(path), "%s/t/cuda/kernels.%s", top ? top : ".", format);
    FILE *file = fopen(path, "rb");
    if (!file) tap_bail("cannot open %s", path);
    size_t size = fread(image, 1, sizeof(image), file), taken = 0;
    fclose(file);
    succeeds(load(image, size), "nvcc's %s is taken", format);
    if (strcmp(format, "ptx") == 0) size = strchr(image, '}') - image;
    for (size_t cut = 1; cut < size; cut += cut < 256 || size - cut < 256 ? 1 : 61)
        taken += load(image, cut) != ANYGPU_ERROR_INVALID_IMAGE;
    is_int(taken, 0, "and refused when cut short");
}

int main(void) {
    strcpy(gpu.spec, "mock");
    gpu_open();
    judges_ptx();
    const char *have_nvcc = getenv("have_nvcc"), *const formats[] = {"ptx", "cubin", "fatbin"};
    for (size_t i = 0; i < COUNT(formats); i++)
        if (have_nvcc && strcmp(have_nvcc, "yes") == 0)
            judges_output_of_nvcc(formats[i]);
        else
            tap_skip("no nvcc to make a %s", formats[i]);
    gpu_close(ANYGPU_OK);
    return tap_done();
}
