/* The headers still describe the objects that earlier releases made. released/ checks that they still run.
 */
#include "t/tap.h"

#include <anygpu/kernel/abi.h>
#include <anygpu/kernel/table.h>

#define SIZE(name, bytes) is_int(sizeof(struct name), bytes, "the size of " #name);
#define MEMBER(name, member, offset, type)                                                                   \
    ok(offsetof(struct name, member) == (offset) &&                                                          \
           __builtin_types_compatible_p(__typeof__(((struct name *)0)->member), type),                       \
       "the place and type of " #name "." #member);
#define VALUE(name, value) is_int(name, value, #name);

int main(void) {
#include "t/cc/released/format-0.1.h"
    return tap_done();
}
