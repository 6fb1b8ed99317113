/* How the functions of the kernel language are declared. */
#ifndef ANYGPU_KERNEL_INLINE_H
#define ANYGPU_KERNEL_INLINE_H

/* Inlined even at -O0, so that a debugger and a finding point at the kernel's line and not at ours. */
#define ANYGPU_MEMBER inline __attribute__((always_inline, artificial))
#define ANYGPU_INLINE static ANYGPU_MEMBER __attribute__((unused))
#define ANYGPU_LAMBDA __attribute__((always_inline))

/* Stands in for a function of the C library in this file alone, and never becomes a symbol. */
#define ANYGPU_REPLACES_LIBC extern ANYGPU_MEMBER __attribute__((gnu_inline))

#endif
