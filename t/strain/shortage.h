/* Makes the library's requests to the system fail on demand. The linker sends those requests here (--wrap),
 * which works under Valgrind and the sanitizers too. */
#ifndef T_STRAIN_SHORTAGE_H
#define T_STRAIN_SHORTAGE_H

#include <stdbool.h>

/* Refuses the `nth` request from now for memory, a mapping, a descriptor or a thread; if `lasting`, every
 * later one too. */
void shortage_begin(long nth, bool lasting);

/* Returns the name of the first function that was refused, or NULL if there were too few requests. */
const char *shortage_end(void);

/* The heap blocks that our own code has taken and not freed, where a driver shares the heap. */
long count_heap_blocks(void);

#endif
