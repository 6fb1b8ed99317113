/* The stack switch, for kernels and for the library alike. Plain C.
 *
 * It saves three words and declares every other register lost, so the compiler keeps only what is live. The
 * resumed side finds its own fiber in the first argument register. This is part of the object format. */
#ifndef ANYGPU_KERNEL_SWITCH_H
#define ANYGPU_KERNEL_SWITCH_H

#include <anygpu/kernel/table.h>

/* A register that the lists below miss would be silently shared by all threads of a block. */
#if defined(__x86_64__) && defined(__LP64__) && !defined(__APX_F__)
#define ANYGPU_HAS_SWITCH 1

#ifdef __AVX512F__
#define ANYGPU_EXTRA_REGISTERS                                                                               \
    "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26",       \
        "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
#else
#define ANYGPU_EXTRA_REGISTERS
#endif

/* Suspends the fiber in rsi, and resumes that in rdi. */
#define ANYGPU_SWITCH_CODE                                                                                   \
    "lea 1f(%%rip), %%rax\n\t"                                                                               \
    "mov %%rsp, (%%rsi)\n\t"                                                                                 \
    "mov %%rbp, 8(%%rsi)\n\t"                                                                                \
    "mov %%rax, 16(%%rsi)\n\t"                                                                               \
    "mov (%%rdi), %%rsp\n\t"                                                                                 \
    "mov 8(%%rdi), %%rbp\n\t"                                                                                \
    "jmp *16(%%rdi)\n"                                                                                       \
    "1:\n\t"
/* All but rbx, rcx, rdx, rsi and rdi, which may be operands. */
#define ANYGPU_LOST_REGISTERS                                                                                \
    "rax", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4",     \
        "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "st",  \
        "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", ANYGPU_EXTRA_REGISTERS "cc", "memory"

/* Suspends `from` and resumes `to`. Returns `from` once it is resumed. */
static inline __attribute__((always_inline)) struct anygpu_fiber *anygpu_switch(struct anygpu_fiber *from,
                                                                                struct anygpu_fiber *to) {
    /* In a register that survives calls, of which compilers expect one for each thread-local variable. */
    struct anygpu_fiber *self;
    __asm__ volatile(ANYGPU_SWITCH_CODE "mov %1, %2"
                     : "+S"(from), "+D"(to), "=b"(self)
                     :
                     : "rcx", "rdx", ANYGPU_LOST_REGISTERS);
    return self;
}

#elif defined(__aarch64__) && defined(__LP64__)
#define ANYGPU_HAS_SWITCH 1

#ifdef __ARM_FEATURE_SVE
#define ANYGPU_EXTRA_REGISTERS                                                                               \
    "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10", "p11", "p12", "p13", "p14", "p15",
#else
#define ANYGPU_EXTRA_REGISTERS
#endif

/* Suspends the fiber in x1, and resumes that in x0. The hint is `bti j`. */
#define ANYGPU_SWITCH_CODE                                                                                   \
    "mov x2, sp\n\t"                                                                                         \
    "adr x3, 1f\n\t"                                                                                         \
    "stp x2, x29, [x1]\n\t"                                                                                  \
    "str x3, [x1, 16]\n\t"                                                                                   \
    "ldp x2, x29, [x0]\n\t"                                                                                  \
    "ldr x16, [x0, 16]\n\t"                                                                                  \
    "mov sp, x2\n\t"                                                                                         \
    "br x16\n"                                                                                               \
    "1: hint 36\n\t"
/* All but x0 and x1, which are operands. */
#define ANYGPU_LOST_REGISTERS                                                                                \
    "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16", "x17",  \
        "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30", "v0", "v1",      \
        "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16",     \
        "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30",    \
        "v31", ANYGPU_EXTRA_REGISTERS "cc", "memory"

static inline __attribute__((always_inline)) struct anygpu_fiber *anygpu_switch(struct anygpu_fiber *from,
                                                                                struct anygpu_fiber *to) {
    register struct anygpu_fiber *target __asm__("x0") = to;
    register struct anygpu_fiber *source __asm__("x1") = from;
    __asm__ volatile(ANYGPU_SWITCH_CODE : "+r"(source), "+r"(target) : : ANYGPU_LOST_REGISTERS);
    return target;
}
#endif

#endif
