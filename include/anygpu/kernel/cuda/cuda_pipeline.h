/* The CPU builds have the C functions of this header. */
#include "cuda_pipeline_primitives.h"
