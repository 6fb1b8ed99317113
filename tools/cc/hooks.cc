/* What the checked build's instrumentation calls. It is compiled apart, so that it is not instrumented too.
 */
#include <anygpu/kernel/hooks.h>

/* layout.awk lists the hooks that the file calls, and only those are compiled. */
#define NEED(hook) __attribute__((used)) static const auto need_##hook = hook;
#include "checked.hooks"
