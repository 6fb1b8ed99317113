/* The macros in which describe.awk writes an object's descriptors. Every anygpu__ symbol here ends up local
 * to the object, apart from the dynamic shared memory. */
#include <anygpu/kernel/abi.h>
#include <stddef.h>

/* Every OS thread of the program pays for this buffer, so all objects of one link share it. */
#define DYNAMIC_SHARED                                                                                       \
    __asm__(                                                                                                 \
        ".pushsection .tbss.anygpu__dynamic_shared_v1,\"awTG\",%nobits,anygpu__dynamic_shared_v1,comdat\n"   \
        ".weak anygpu__dynamic_shared_v1\n"                                                                  \
        ".hidden anygpu__dynamic_shared_v1\n"                                                                \
        ".type anygpu__dynamic_shared_v1, %tls_object\n"                                                     \
        ".balign 256\n"                                                                                      \
        ".zero 256\n"                                                                                        \
        "anygpu__dynamic_shared_v1: .zero 232448 + 256\n"                                                    \
        ".size anygpu__dynamic_shared_v1, 232448\n"                                                          \
        ".popsection");                                                                                      \
    _Static_assert(ANYGPU_SHARED_GAP == 256 && ANYGPU_DYNAMIC_SHARED_CAPACITY == 232448, "as above");

/* The section is the one in which cuobjdump looks. */
#define IMAGE                                                                                                \
    __asm__(".pushsection .nv_fatbin,\"a\",%progbits\n"                                                      \
            ".balign 8\n"                                                                                    \
            "anygpu__image: .incbin \"anygpu-image.fatbin\"\n"                                               \
            ".popsection");

#pragma GCC visibility push(hidden)
extern __thread char anygpu__dynamic_shared_v1[];
extern const unsigned char anygpu__image[];
#pragma GCC visibility pop

/* Stand-ins for the C++ library, which a C program does not link. A GPU has no exceptions either. */
__attribute__((unused)) static int ignore(void) {
    return 0;
}
__attribute__((unused)) static void trap(void) {
    __builtin_trap();
}
#define STAND_IN(symbol, function)                                                                           \
    extern __typeof__(function) anygpu__cxx_##symbol __attribute__((alias(#function)));

#define EXTENTS(...) ((const struct anygpu_abi_extent[]){__VA_ARGS__})
#define ZEROED_WORDS(count) ((uint64_t[count]){0})
#define RANGE(name)                                                                                          \
    { name, name##_end }

/* layout.awk puts the size of the build's thread-local data at the start of its constants. */
#define BUILD(build, shared_size, dynamic_shared, ...)                                                       \
    extern __thread char anygpu__##build##_origin[];                                                         \
    extern const char anygpu__##build##_constants[], anygpu__##build##_constants_end[];                      \
    extern const char anygpu__##build##_tooling[], anygpu__##build##_tooling_end[];                          \
    static void build##_locate_shared(struct anygpu_abi_shared *out) {                                       \
        uint64_t total;                                                                                      \
        __builtin_memcpy(&total, anygpu__##build##_constants, sizeof total);                                 \
        out->arrays = anygpu__##build##_origin;                                                              \
        out->arrays_size = shared_size;                                                                      \
        out->dynamic = dynamic_shared;                                                                       \
        out->dynamic_capacity = ANYGPU_DYNAMIC_SHARED_CAPACITY;                                              \
        out->internal.begin = out->arrays + shared_size;                                                     \
        out->internal.end = out->arrays + total;                                                             \
    }                                                                                                        \
    static const struct anygpu_abi_build build##_build = {                                                   \
        .locate_shared = build##_locate_shared,                                                              \
        .windows = {__VA_ARGS__},                                                                            \
        .constants = RANGE(anygpu__##build##_constants),                                                     \
        .tooling = RANGE(anygpu__##build##_tooling),                                                         \
        .state = ZEROED_WORDS(ANYGPU_BUILD_STATE_WORDS),                                                     \
    };

#define WITH_IMAGE(size, text) .image = anygpu__image, .image_size = size, .architectures = text
#define MODULE(...) static const struct anygpu_abi_module module = {.number = ZEROED_WORDS(1), __VA_ARGS__};

#define DECLARE_CODE(build, number)                                                                          \
    void anygpu__##build##_entry_##number(struct anygpu_work *);                                             \
    extern const struct anygpu_abi_signature anygpu__##build##_signature_##number;

#define SIGNATURE(count, size, alignment, ...)                                                               \
    .signature = &(const struct anygpu_abi_signature) {                                                      \
        count, size, alignment, 0, (const struct anygpu_abi_parameter[]) {                                   \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

#define DESCRIPTOR(kind, text, in_image, ...)                                                                \
    {                                                                                                        \
        .magic = kind, .version = ANYGPU_OBJECT_VERSION, .name = text, .number = ZEROED_WORDS(1),            \
        .module = &module, .image_name = in_image, __VA_ARGS__                                               \
    }

#define EXPORT_KERNEL(name, ...)                                                                             \
    static const struct anygpu_kernel kernel_##name = DESCRIPTOR(ANYGPU_KERNEL_MAGIC, #name, __VA_ARGS__);   \
    const struct anygpu_kernel *anygpu_export_##name(void) {                                                 \
        return &kernel_##name;                                                                               \
    }

#define EXPORT_VARIABLE(name, ...)                                                                           \
    static const struct anygpu_variable variable_##name =                                                    \
        DESCRIPTOR(ANYGPU_VARIABLE_MAGIC, #name, __VA_ARGS__);                                               \
    const struct anygpu_variable *anygpu_export_variable_##name(void) {                                      \
        return &variable_##name;                                                                             \
    }

/* The kernels that host code names with ANYGPU_KERNEL_OF, found by the address of their record there. */
#define INSTANCE(number, ...)                                                                                \
    extern const char anygpu__host_record_##number;                                                          \
    static const struct anygpu_kernel instance_##number = DESCRIPTOR(ANYGPU_KERNEL_MAGIC, __VA_ARGS__);
#define FIND(number) record == &anygpu__host_record_##number ? &instance_##number:
#define FIND_KERNEL(...)                                                                                     \
    const struct anygpu_kernel *anygpu__find_kernel(const void *record) {                                    \
        return __VA_ARGS__ NULL;                                                                             \
    }
