/* For the tests that run the CUDA backend on the fake driver. They use the checks of the conformance suite.
 */
#ifndef T_CUDA_FAKED_H
#define T_CUDA_FAKED_H

#include "t/conformance/harness.h"
#include "t/cuda/fake/controls.h"

#include <anygpu/cuda.h>
#include <string.h>

extern struct fake_controls *fake;

/* Loads the fake, so that the library finds it under the driver's name even where there is a real one. */
void load_fake(void);

/* Opens `gpu` with a fresh ledger, and sets `devices`. */
void open_fake(const char *spec);
extern anygpu_device devices[FAKE_MOST_DEVICES];

/* Closes it, and checks that the driver was used rightly and holds nothing. */
void close_fake(void);

/* Makes the next call of that entry fail. */
void fail_next(const char *entry, CUresult failure);

/* Checks the trace since the last check, or since forget_trace(). */
#define traced(want, ...) (is_str(fake->trace, want, __VA_ARGS__), forget_trace())
void forget_trace(void);

/* What anygpu-cc would make of a file with `kernel(void *)` and an int, and an image for a module. */
extern const anygpu_kernel fake_kernel;
extern const anygpu_variable fake_variable;
#define FAKE_PTX ".version 8.0\n.target sm_75\n.visible .entry kernel(.param .u64 p) { ret; }\n"

#endif
