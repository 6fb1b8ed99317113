/* Every type of the object format can be reached from these variables, so abidw describes them all. */
#include <anygpu.h>
#include <anygpu/cuda.h>
#include <anygpu/kernel/abi.h>
#include <anygpu/kernel/matrix_call.h>
#include <anygpu/kernel/table.h>
#include <anygpu/kernel/thread_state.h>
#include <anygpu/mock.h>

struct anygpu_kernel kernel;
struct anygpu_variable variable;
struct anygpu_work work;
struct anygpu_thread_state thread_state;
