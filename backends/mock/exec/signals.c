/* The handler that turns a kernel's crash into a fault of its launch, and passes on every other signal.
 *
 * A program may install its own handler over ours and chain to us, and we then go in front again. So that no
 * chain becomes a circle, each time we do is a layer with an entry point and a predecessor of its own. */
#include "backends/mock/exec/worker.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <ucontext.h>

#define SIGNAL_COUNT 5
#define LAYER_COUNT 8

static const int signals[SIGNAL_COUNT] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned holders;
static struct chain {
    int layers;
    struct sigaction previous[LAYER_COUNT];
} chains[SIGNAL_COUNT];
static _Atomic(exec_page_fault_fn) page_fault_hook;

static struct exec_page_fault read_fault(const siginfo_t *info, const ucontext_t *context) {
    struct exec_page_fault fault = {.address = info->si_addr};
#if defined(__x86_64__)
    fault.code = (const void *)context->uc_mcontext.gregs[REG_RIP];
    fault.is_write = context->uc_mcontext.gregs[REG_ERR] & 2;
#elif defined(__aarch64__)
    fault.code = (const void *)context->uc_mcontext.pc;
#else
    (void)context;
#endif
    return fault;
}

static _Noreturn void fail_kernel(struct worker *worker, const siginfo_t *info,
                                  const struct exec_page_fault *fault) {
    enum exec_fault_kind kind = EXEC_FAULT_ADDRESS;
    const char *words = fault->address ? "an illegal access" : "an access through a null pointer";
    if (info->si_signo == SIGFPE) {
        kind = EXEC_FAULT_INSTRUCTION;
        words = "an integer division by zero, or one that overflows";
    } else if (info->si_signo == SIGILL || info->si_signo == SIGTRAP) {
        kind = EXEC_FAULT_INSTRUCTION;
        words = "an illegal instruction";
    } else if (info->si_signo == SIGBUS && info->si_code == BUS_ADRALN) {
        kind = EXEC_FAULT_MISALIGNED;
        words = "a misaligned access";
    } else if (info->si_code == SI_KERNEL) {
        words = "an access through a wild or misaligned pointer";
    } else if (anygpu__stacks_is_guard(worker, fault->address)) {
        kind = EXEC_FAULT_STACK_OVERFLOW;
    }
    /* One past, because whoever looks up the line takes it for a return address. */
    const char *code = fault->code ? (const char *)fault->code + 1 : NULL;
    worker->fault = (struct exec_fault){.kind = kind, .code = code, .address = fault->address};
    worker->fault_words = words;
    siglongjmp(worker->recovery, 1);
}

/* Does what the system would have done without us. */
static void pass_on(const struct sigaction *action, siginfo_t *info, ucontext_t *context) {
    int number = info->si_signo;
    bool was_sent = info->si_code <= 0;
    if (action->sa_handler == SIG_IGN && was_sent) return;
    bool is_fatal = action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN;
    if (is_fatal || (action->sa_flags & SA_RESETHAND))
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (is_fatal) {
        /* A fault comes again by itself, and so leaves a core file that shows its true place. */
        if (was_sent || number == SIGTRAP) raise(number);
        return;
    }
    sigset_t mask = action->sa_mask;
    if (!(action->sa_flags & SA_NODEFER)) sigaddset(&mask, number);
    pthread_sigmask(SIG_BLOCK, &mask, NULL);
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
}

static bool take(const siginfo_t *info, const ucontext_t *context) {
    struct worker *worker = anygpu__worker;
    struct exec_page_fault fault = read_fault(info, context);
    fault.in_kernel = worker && worker->in_kernel;
    exec_page_fault_fn hook = atomic_load(&page_fault_hook);
    if ((info->si_signo == SIGSEGV || info->si_signo == SIGBUS) && hook && hook(&fault)) return true;
    if (worker && worker->in_kernel) fail_kernel(worker, info, &fault);
    return false;
}

static void handle(int layer, int number, siginfo_t *info, void *context) {
    int saved_errno = errno, index = 0;
    while (signals[index] != number)
        index++;
    if (info->si_code <= 0 || !take(info, context)) pass_on(&chains[index].previous[layer], info, context);
    errno = saved_errno;
}

#define EACH_LAYER(apply) apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7)
#define DEFINE_LAYER(layer)                                                                                  \
    static void layer_##layer(int number, siginfo_t *info, void *context) {                                  \
        handle(layer, number, info, context);                                                                \
    }
#define NAME_LAYER(layer) layer_##layer,
EACH_LAYER(DEFINE_LAYER)
static void (*const entries[LAYER_COUNT])(int, siginfo_t *, void *) = {EACH_LAYER(NAME_LAYER)};

/* Which of our layers is in front, or -1. */
static int front_layer(int number, struct sigaction *current) {
    sigaction(number, NULL, current);
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        if (current->sa_sigaction == entries[layer]) return layer;
    return -1;
}

static void go_in_front(int index) {
    struct chain *chain = &chains[index];
    struct sigaction current;
    int layer = front_layer(signals[index], &current);
    /* signal() gives our entry back without its flags. */
    if (layer >= 0 && (current.sa_flags & SA_SIGINFO)) return;
    if (layer < 0) {
        layer = 0;
        while (layer < chain->layers && chain->previous[layer].sa_handler != current.sa_handler)
            layer++;
        if (layer == LAYER_COUNT) return;
        if (layer == chain->layers) chain->layers++;
        chain->previous[layer] = current;
    }
    struct sigaction ours = {.sa_sigaction = entries[layer],
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(signals[index], &ours, NULL);
}

void anygpu__exec_claim_signals(void) {
    struct sigaction current;
    if (front_layer(SIGSEGV, &current) >= 0 && (current.sa_flags & SA_SIGINFO)) return;
    pthread_mutex_lock(&lock);
    for (int index = 0; holders && index < SIGNAL_COUNT; index++)
        go_in_front(index);
    pthread_mutex_unlock(&lock);
}

void anygpu__signals_hold(void) {
    pthread_mutex_lock(&lock);
    holders++;
    for (int index = 0; index < SIGNAL_COUNT; index++)
        go_in_front(index);
    pthread_mutex_unlock(&lock);
}

void anygpu__signals_drop(void) {
    pthread_mutex_lock(&lock);
    holders--;
    for (int index = 0; !holders && index < SIGNAL_COUNT; index++) {
        struct chain *chain = &chains[index];
        struct sigaction current;
        int layer = front_layer(signals[index], &current);
        if (layer < 0) continue;
        sigaction(signals[index], &chain->previous[layer], NULL);
        chain->layers = layer;
    }
    pthread_mutex_unlock(&lock);
}

void anygpu__exec_set_page_fault_hook(exec_page_fault_fn hook) {
    atomic_store(&page_fault_hook, hook);
}

int anygpu__signals_start_thread(pthread_t *thread, void *(*start)(void *), void *data) {
    sigset_t blocked, saved;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGPROF);
    for (int index = 0; index < SIGNAL_COUNT; index++)
        sigdelset(&blocked, signals[index]);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    int error = pthread_create(thread, NULL, start, data);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return error;
}

void anygpu__signals_use_stack(void *memory) {
    /* AddressSanitizer gives each thread one, and unmaps whichever it finds when the thread ends. */
    stack_t current;
    sigaltstack(NULL, &current);
    if (current.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}
