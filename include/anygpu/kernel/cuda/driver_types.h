/* In a CPU build, every .cu file already has what kernels use of this header. */
#include "../language.h"
