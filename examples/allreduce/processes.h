/* The little that the example needs of MPI and its like. If one process dies, the others exit. */
#ifndef EXAMPLES_PROCESSES_H
#define EXAMPLES_PROCESSES_H

#include <stdbool.h>

enum { MAX_PROCESSES = 16 };

/* Forks into `count` processes, and returns this one's rank. The caller becomes rank 0. */
int processes_start(int count);

/* Gives every rank a descriptor of its own for rank 0's `fd`. */
int processes_share(int fd);

void processes_barrier(void);

/* Rank 0 waits for the others, and says whether all succeeded. */
bool processes_end(void);

#endif
