/* What the checked build's instrumentation calls. It is compiled apart, so that it is not instrumented too. */
#include <anygpu/kernel/hooks.h>
