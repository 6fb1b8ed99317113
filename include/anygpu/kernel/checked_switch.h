/* What the checked build needs to switch stacks within a kernel's own code. It is assembly, because compilers
 * put a hook before every other access there. */
#ifndef ANYGPU_KERNEL_CHECKED_SWITCH_H
#define ANYGPU_KERNEL_CHECKED_SWITCH_H

#include <anygpu/kernel/thread.h>

#ifdef ANYGPU_SWITCHES_CHECKED

namespace anygpu {

/* These two access a word of the library's without telling the checker. */

template <class Word> ANYGPU_HELPER Word peek(const Word &from) {
    static_assert(sizeof(Word) == 8);
    Word value;
#ifdef __x86_64__
    __asm__("mov %1, %0" : "=r"(value) : "m"(from));
#else
    __asm__("ldr %0, %1" : "=r"(value) : "m"(from));
#endif
    return value;
}

ANYGPU_HELPER void poke(uint64_t &to, uint64_t value) {
#ifdef __x86_64__
    __asm__("mov %1, %0" : "=m"(to) : "r"(value));
#else
    __asm__("str %1, %0" : "=m"(to) : "r"(value));
#endif
}

#define ANYGPU_SWITCH_OFFSETS                                                                                \
    [fiber] "i"(offsetof(anygpu_work, fiber)), [rank] "i"(offsetof(anygpu_work, rank)),                      \
        [quiet] "i"(offsetof(anygpu_work, quiet_begin)), [next] "i"(offsetof(anygpu_fiber, next)),           \
        [own_rank] "i"(offsetof(anygpu_fiber, rank)), [index] "i"(offsetof(anygpu_fiber, index))

/* Lets the next thread run, and returns this one's fiber once it is the running thread again. anygpu_work
 * says when that is allowed.
 *
 * The compiler takes threadIdx for a constant, which it may load anywhere. So the statement that switches
 * must also restore it. A block's stacks do not fit the first-level cache, so it also fetches that of the
 * thread after the next. */
ANYGPU_HELPER anygpu_fiber *switch_to_next(anygpu_work *work) {
    uint3 *index = &threadIdx;
#ifdef __x86_64__
    anygpu_fiber *self;
    __asm__ volatile("mov %c[fiber](%%rdx), %%rsi\n\t"
                     "mov %c[next](%%rsi), %%rdi\n\t"
                     "mov %c[next](%%rdi), %%rax\n\t"
                     "mov (%%rax), %%rax\n\t"
                     "prefetcht0 (%%rax)\n\t"
                     "prefetcht0 64(%%rax)\n\t"
                     "pushq %c[quiet](%%rdx)\n\t"
                     "push %%rcx\n\t"
                     "push %%rdx\n\t" ANYGPU_SWITCH_CODE "pop %%rdx\n\t"
                     "pop %%rcx\n\t"
                     "pop %%rax\n\t"
                     "mov %c[index](%%rdi), %%r8\n\t"
                     "mov %c[index]+8(%%rdi), %%r9d\n\t"
                     "movzwl %c[own_rank](%%rdi), %%r10d\n\t"
                     "mov %%r8, (%%rcx)\n\t"
                     "mov %%r9d, 8(%%rcx)\n\t"
                     "mov %%r10d, %c[rank](%%rdx)\n\t"
                     "mov %%rax, %c[quiet](%%rdx)\n\t"
                     "mov %%rdi, %c[fiber](%%rdx)"
                     : "+d"(work), "+c"(index), "=D"(self)
                     : ANYGPU_SWITCH_OFFSETS
                     : "rbx", "rsi", ANYGPU_LOST_REGISTERS);
    return self;
#else
    /* Finding that address is a call, which must not come after x0 has been filled. */
    __asm__ volatile("" : "+r"(index), "+r"(work));
    register void *first __asm__("x0") = work;
    register void *second __asm__("x1") = index;
    __asm__ volatile("ldr x2, [x0, %[quiet]]\n\t"
                     "stp x0, x1, [sp, -32]!\n\t"
                     "str x2, [sp, 16]\n\t"
                     "ldr x1, [x0, %[fiber]]\n\t"
                     "ldr x0, [x1, %[next]]\n\t"
                     "ldr x2, [x0, %[next]]\n\t"
                     "ldr x2, [x2]\n\t"
                     "prfm pldl1keep, [x2]\n\t"
                     "prfm pldl1keep, [x2, 64]\n\t" ANYGPU_SWITCH_CODE "ldr x3, [sp, 16]\n\t"
                     "ldp x2, x1, [sp], 32\n\t"
                     "ldr x4, [x0, %[index]]\n\t"
                     "ldr w5, [x0, %[index]+8]\n\t"
                     "ldrh w6, [x0, %[own_rank]]\n\t"
                     "str x4, [x1]\n\t"
                     "str w5, [x1, 8]\n\t"
                     "str w6, [x2, %[rank]]\n\t"
                     "str x3, [x2, %[quiet]]\n\t"
                     "str x0, [x2, %[fiber]]"
                     : "+r"(first), "+r"(second)
                     : ANYGPU_SWITCH_OFFSETS
                     : ANYGPU_LOST_REGISTERS);
    return static_cast<anygpu_fiber *>(first);
#endif
}

#undef ANYGPU_SWITCH_OFFSETS

} // namespace anygpu

#endif

#endif
