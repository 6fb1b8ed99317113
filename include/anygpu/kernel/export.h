/* The lines that make kernels and variables of a .cu file known to C. Each stands at namespace scope:
 *
 *   ANYGPU_EXPORT(saxpy);                      defines anygpu_export_saxpy, for ANYGPU_IMPORT(saxpy)
 *   ANYGPU_EXPORT_AS(sum_f32, sum<float, 256>);
 *   ANYGPU_EXPORT_VARIABLE(table);             a __device__ or __constant__ variable
 *   ANYGPU_EXPORT_VARIABLE_AS(table, physics::table);
 *
 * In host code of the same file, ANYGPU_KERNEL_OF(sum<T, 256>) is a kernel's descriptor with no export line.
 *
 * anygpu-cc includes this header itself. Under any other compiler the export lines mean nothing, so a file
 * that includes it also serves a build with plain nvcc. */
#ifndef ANYGPU_KERNEL_EXPORT_H
#define ANYGPU_KERNEL_EXPORT_H

#define ANYGPU_EXPORT(name) ANYGPU_EXPORT_AS(name, name)
#define ANYGPU_EXPORT_VARIABLE(name) ANYGPU_EXPORT_VARIABLE_AS(name, name)

#ifndef ANYGPU_CC

#define ANYGPU_EXPORT_AS(name, ...) static_assert(true, "")
#define ANYGPU_EXPORT_VARIABLE_AS(name, ...) static_assert(true, "")

#else

/* Each line leaves a pointer with a known name, which anygpu-cc follows in the compiler's output. */

#include <anygpu/kernel/signature.h>

#ifndef ANYGPU_CPU_BUILD

#define ANYGPU_EXPORT_AS(name, ...)                                                                          \
    extern "C" {                                                                                             \
    __device__ auto anygpu__kernel_##name = __VA_ARGS__;                                                     \
    __device__ auto anygpu__parameters_##name =                                                              \
        ::anygpu::lay_out_parameters(static_cast<decltype(anygpu__kernel_##name)>(nullptr));                 \
    }                                                                                                        \
    static_assert(true, "")

#define ANYGPU_EXPORT_VARIABLE_AS(name, ...)                                                                 \
    extern "C" {                                                                                             \
    __device__ const volatile void *anygpu__variable_##name = &__VA_ARGS__;                                  \
    __device__ unsigned long long anygpu__size_##name = sizeof(__VA_ARGS__);                                 \
    }                                                                                                        \
    static_assert(true, "")

namespace anygpu {

/* Never runs: naming the kernel is enough to have nvcc compile it. */
template <auto Kernel> const anygpu_kernel *kernel_of() {
    return reinterpret_cast<const anygpu_kernel *>(Kernel);
}

} // namespace anygpu

#elif defined(ANYGPU_HOST_BUILD)

#define ANYGPU_EXPORT_AS(name, ...) extern "C" const anygpu_kernel *anygpu_export_##name(void)
#define ANYGPU_EXPORT_VARIABLE_AS(name, ...)                                                                 \
    extern "C" const anygpu_variable *anygpu_export_variable_##name(void)

extern "C" const anygpu_kernel *anygpu__find_kernel(const void *record);

namespace anygpu {

/* Only its name matters, which is that of the same kernel's record in the other builds. */
template <auto Kernel> char kernel_record;

template <auto Kernel> const anygpu_kernel *kernel_of() {
    return anygpu__find_kernel(&kernel_record<Kernel>);
}

} // namespace anygpu

#else

#define ANYGPU_EXPORT_AS(name, ...)                                                                          \
    extern "C" __attribute__((used)) const void *const anygpu__kernel_##name =                               \
        &::anygpu::kernel_record<__VA_ARGS__>

#define ANYGPU_EXPORT_VARIABLE_AS(name, ...)                                                                 \
    extern "C" __attribute__((used)) const volatile void *const anygpu__variable_##name =                    \
        __builtin_addressof(__VA_ARGS__)

/* anygpu-cc lays out the __shared__ variables from here. */
extern "C" {
__attribute__((used)) __thread char anygpu__origin;
}

namespace anygpu {

template <class Function> struct KernelRecord {
    anygpu_abi_entry entry;
    const anygpu_abi_signature *signature;
    Function function; /* leads to the kernel's name and notes; the fast build is spared its extra copy */
};

template <auto Kernel>
__attribute__((used)) inline constexpr KernelRecord<decltype(Kernel)> kernel_record = {
    run<Kernel>,
    &signature<decltype(Kernel)>,
#ifdef ANYGPU_CHECKED_BUILD
    Kernel,
#else
    nullptr,
#endif
};

template <auto Kernel> const anygpu_kernel *kernel_of() {
    return reinterpret_cast<const anygpu_kernel *>(&kernel_record<Kernel>);
}

} // namespace anygpu

#endif

#define ANYGPU_KERNEL_OF(...) (::anygpu::kernel_of<__VA_ARGS__>())

#endif
#endif
