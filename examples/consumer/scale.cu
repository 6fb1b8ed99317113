#include "factor.h"

__global__ void scale(int *x) {
    x[threadIdx.x] *= FACTOR;
}
ANYGPU_EXPORT(scale);
