/* The names of the driver API that headers shared with kernels mention. */
#ifndef ANYGPU_KERNEL_CUDA_CUDA_H
#define ANYGPU_KERNEL_CUDA_CUDA_H

#include "../language.h"

#define CUDA_VERSION CUDART_VERSION

typedef enum cudaError_enum { CUDA_SUCCESS } CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;

ANYGPU_RUNTIME_CALL(CUresult, cuGetErrorName)
ANYGPU_RUNTIME_CALL(CUresult, cuGetErrorString)

#endif
