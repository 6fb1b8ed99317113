/* The CUDA driver with nothing of anygpu in between, for tests and benchmarks that compare with it. */
#ifndef T_CUDA_BARE_H
#define T_CUDA_BARE_H

#include "backends/cuda/driver.h"

extern struct driver bare;

/* Call it once a CUDA runtime has been opened, which has loaded and started the driver. */
void bare_load(void);

/* For an entry that the library does not use. */
void *bare_find(const char *name, int version);
#define BARE_ENTRY(name, version) (__extension__(PFN_cu##name##_v##version) bare_find("cu" #name, version))

#endif
