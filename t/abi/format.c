/* Every type of the object format can be reached from these variables, so abidw describes them all. */
#include <anygpu.h>
#include <anygpu/cuda.h>
#include <anygpu/kernel/abi.h>
#include <anygpu/kernel/table.h>
#include <anygpu/mock.h>

struct anygpu_kernel kernel;
struct anygpu_variable variable;
struct anygpu_work work;
