/* A second process for a bare case, and messages between the two. */
#ifndef T_CONFORMANCE_CHANNEL_H
#define T_CONFORMANCE_CHANNEL_H

/* Starts `body` in another process, between a gpu_open() and a gpu_close() of its own. */
void start_partner(void (*body)(void));

/* Returns the status that waitpid() gives. */
int join_partner(void);

/* Either side may call these. A message may carry a descriptor, else -1. */
void tell(int fd);
int hear(void);

#endif
