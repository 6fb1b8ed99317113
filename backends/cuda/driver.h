/* The CUDA driver, which is loaded at run time and called through the table `cu`, and the translation of
 * its results into statuses. This is the lowest layer of the backend. */
#ifndef ANYGPU_CUDA_DRIVER_H
#define ANYGPU_CUDA_DRIVER_H

#include "src/error.h"

#include <cudaTypedefs.h>
#include <stdint.h>

/* Groups of entry points. A driver that lacks one entry lacks its whole feature. FEATURE_CORE is required. */
enum feature {
    FEATURE_CORE,
    FEATURE_POOLS,
    FEATURE_MAPPING,
    FEATURE_MULTICAST,
    FEATURE_CLUSTERS,
    FEATURE_PARAMETERS,
    FEATURE_NAMES
};

/* Each entry is asked for at the version of the type that it is called through. A newer version of the same
 * name may have another signature. The names have no "cu", which keeps cuda.h's renaming macros off them. */
#define DRIVER_ENTRIES(X)                                                                                    \
    X(CORE, GetErrorName, 6000)                                                                              \
    X(CORE, DeviceGet, 2000)                                                                                 \
    X(CORE, DeviceGetCount, 2000)                                                                            \
    X(CORE, DeviceGetName, 2000)                                                                             \
    X(CORE, DeviceGetUuid, 11040)                                                                            \
    X(CORE, DeviceGetPCIBusId, 4010)                                                                         \
    X(CORE, DeviceGetAttribute, 2000)                                                                        \
    X(CORE, DeviceTotalMem, 3020)                                                                            \
    X(CORE, DeviceCanAccessPeer, 4000)                                                                       \
    X(CORE, DevicePrimaryCtxRetain, 7000)                                                                    \
    X(CORE, DevicePrimaryCtxRelease, 11000)                                                                  \
    X(CORE, CtxGetCurrent, 4000)                                                                             \
    X(CORE, CtxSetCurrent, 4000)                                                                             \
    X(CORE, CtxPushCurrent, 4000)                                                                            \
    X(CORE, CtxPopCurrent, 4000)                                                                             \
    X(CORE, CtxSynchronize, 2000)                                                                            \
    X(CORE, CtxEnablePeerAccess, 4000)                                                                       \
    X(CORE, CtxDisablePeerAccess, 4000)                                                                      \
    X(CORE, MemGetInfo, 3020)                                                                                \
    X(CORE, MemAlloc, 3020)                                                                                  \
    X(CORE, MemAllocManaged, 6000)                                                                           \
    X(CORE, MemHostAlloc, 2020)                                                                              \
    X(CORE, MemFree, 3020)                                                                                   \
    X(CORE, MemFreeHost, 2000)                                                                               \
    X(CORE, MemHostRegister, 6050)                                                                           \
    X(CORE, MemHostUnregister, 4000)                                                                         \
    X(CORE, MemHostGetDevicePointer, 3020)                                                                   \
    X(CORE, PointerGetAttributes, 7000)                                                                      \
    X(CORE, StreamAttachMemAsync, 6000)                                                                      \
    X(CORE, MemPrefetchAsync, 12020)                                                                         \
    X(CORE, MemAdvise, 12020)                                                                                \
    X(CORE, MemRangeGetAttribute, 8000)                                                                      \
    X(CORE, MemcpyAsync, 4000)                                                                               \
    X(CORE, Memcpy3DAsync, 3020)                                                                             \
    X(CORE, MemcpyPeerAsync, 4000)                                                                           \
    X(CORE, Memcpy3DPeerAsync, 4000)                                                                         \
    X(CORE, MemsetD8Async, 3020)                                                                             \
    X(CORE, MemsetD16Async, 3020)                                                                            \
    X(CORE, MemsetD32Async, 3020)                                                                            \
    X(CORE, StreamCreateWithPriority, 5050)                                                                  \
    X(CORE, StreamDestroy, 4000)                                                                             \
    X(CORE, StreamGetAttribute, 11000)                                                                       \
    X(CORE, StreamSetAttribute, 11000)                                                                       \
    X(CORE, StreamGetCtx, 9020)                                                                              \
    X(CORE, StreamGetPriority, 5050)                                                                         \
    X(CORE, StreamQuery, 2000)                                                                               \
    X(CORE, StreamSynchronize, 2000)                                                                         \
    X(CORE, StreamWaitEvent, 3020)                                                                           \
    X(CORE, EventCreate, 2000)                                                                               \
    X(CORE, EventDestroy, 4000)                                                                              \
    X(CORE, EventRecord, 2000)                                                                               \
    X(CORE, EventQuery, 2000)                                                                                \
    X(CORE, EventSynchronize, 2000)                                                                          \
    X(CORE, EventElapsedTime, 2000)                                                                          \
    X(CORE, LaunchKernelEx, 11060)                                                                           \
    X(CORE, LaunchHostFunc, 10000)                                                                           \
    X(CORE, LibraryLoadData, 12000)                                                                          \
    X(CORE, LibraryUnload, 12000)                                                                            \
    X(CORE, LibraryGetKernel, 12000)                                                                         \
    X(CORE, LibraryGetGlobal, 12000)                                                                         \
    X(CORE, LibraryGetManaged, 12000)                                                                        \
    X(CORE, KernelGetFunction, 12000)                                                                        \
    X(CORE, FuncGetAttribute, 2020)                                                                          \
    X(CORE, FuncSetAttribute, 9000)                                                                          \
    X(CORE, OccupancyMaxActiveBlocksPerMultiprocessor, 6050)                                                 \
    X(CORE, UserObjectCreate, 11030)                                                                         \
    X(CORE, UserObjectRelease, 11030)                                                                        \
    X(CORE, GraphRetainUserObject, 11030)                                                                    \
    X(CORE, GraphReleaseUserObject, 11030)                                                                   \
    X(CORE, GraphCreate, 10000)                                                                              \
    X(CORE, GraphDestroy, 10000)                                                                             \
    X(CORE, GraphDestroyNode, 10000)                                                                         \
    X(CORE, GraphAddEmptyNode, 10000)                                                                        \
    X(CORE, GraphAddKernelNode, 12000)                                                                       \
    X(CORE, GraphAddMemcpyNode, 10000)                                                                       \
    X(CORE, GraphAddMemsetNode, 10000)                                                                       \
    X(CORE, GraphAddHostNode, 10000)                                                                         \
    X(CORE, GraphAddChildGraphNode, 10000)                                                                   \
    X(CORE, GraphChildGraphNodeGetGraph, 10000)                                                              \
    X(CORE, GraphAddDependencies, 12030)                                                                     \
    X(CORE, GraphGetNodes, 10000)                                                                            \
    X(CORE, GraphGetEdges, 12030)                                                                            \
    X(CORE, GraphNodeGetType, 10000)                                                                         \
    X(CORE, GraphNodeGetDependentNodes, 12030)                                                               \
    X(CORE, GraphKernelNodeGetParams, 12000)                                                                 \
    X(CORE, GraphMemsetNodeGetParams, 10000)                                                                 \
    X(CORE, GraphKernelNodeGetAttribute, 11000)                                                              \
    X(CORE, GraphKernelNodeSetAttribute, 11000)                                                              \
    X(CORE, GraphHostNodeGetParams, 10000)                                                                   \
    X(CORE, GraphHostNodeSetParams, 10000)                                                                   \
    X(CORE, GraphMemAllocNodeGetParams, 11040)                                                               \
    X(CORE, GraphMemFreeNodeGetParams, 11040)                                                                \
    X(CORE, GraphInstantiateWithFlags, 11040)                                                                \
    X(CORE, GraphLaunch, 10000)                                                                              \
    X(CORE, GraphExecDestroy, 10000)                                                                         \
    X(CORE, GraphExecHostNodeSetParams, 10020)                                                               \
    X(CORE, GraphExecKernelNodeSetParams, 12000)                                                             \
    X(CORE, GraphExecUpdate, 12000)                                                                          \
    X(CORE, StreamBeginCapture, 10010)                                                                       \
    X(CORE, StreamEndCapture, 10000)                                                                         \
    X(CORE, StreamGetCaptureInfo, 12030)                                                                     \
    X(CORE, ThreadExchangeStreamCaptureMode, 10010)                                                          \
    X(POOLS, MemPoolCreate, 11020)                                                                           \
    X(POOLS, MemPoolDestroy, 11020)                                                                          \
    X(POOLS, MemPoolSetAccess, 11020)                                                                        \
    X(POOLS, MemPoolSetAttribute, 11020)                                                                     \
    X(POOLS, MemPoolGetAttribute, 11020)                                                                     \
    X(POOLS, MemPoolTrimTo, 11020)                                                                           \
    X(POOLS, MemAllocFromPoolAsync, 11020)                                                                   \
    X(POOLS, MemFreeAsync, 11020)                                                                            \
    X(POOLS, MemPoolExportToShareableHandle, 11020)                                                          \
    X(POOLS, MemPoolImportFromShareableHandle, 11020)                                                        \
    X(POOLS, MemPoolExportPointer, 11020)                                                                    \
    X(POOLS, MemPoolImportPointer, 11020)                                                                    \
    X(MAPPING, MemGetAllocationGranularity, 10020)                                                           \
    X(MAPPING, MemCreate, 10020)                                                                             \
    X(MAPPING, MemRelease, 10020)                                                                            \
    X(MAPPING, MemAddressReserve, 10020)                                                                     \
    X(MAPPING, MemAddressFree, 10020)                                                                        \
    X(MAPPING, MemMap, 10020)                                                                                \
    X(MAPPING, MemUnmap, 10020)                                                                              \
    X(MAPPING, MemSetAccess, 10020)                                                                          \
    X(MAPPING, MemExportToShareableHandle, 10020)                                                            \
    X(MAPPING, MemImportFromShareableHandle, 10020)                                                          \
    X(MAPPING, IpcGetMemHandle, 4010)                                                                        \
    X(MAPPING, IpcOpenMemHandle, 11000)                                                                      \
    X(MAPPING, IpcCloseMemHandle, 4010)                                                                      \
    X(MAPPING, IpcGetEventHandle, 4010)                                                                      \
    X(MAPPING, IpcOpenEventHandle, 4010)                                                                     \
    X(MULTICAST, MulticastGetGranularity, 12010)                                                             \
    X(MULTICAST, MulticastCreate, 12010)                                                                     \
    X(MULTICAST, MulticastAddDevice, 12010)                                                                  \
    X(MULTICAST, MulticastBindMem, 12010)                                                                    \
    X(MULTICAST, MulticastUnbind, 12010)                                                                     \
    X(CLUSTERS, OccupancyMaxActiveClusters, 11070)                                                           \
    X(PARAMETERS, FuncGetParamInfo, 12040)                                                                   \
    X(NAMES, FuncGetName, 12030)

struct driver {
#define DRIVER_MEMBER(feature, name, version) PFN_cu##name##_v##version name;
    DRIVER_ENTRIES(DRIVER_MEMBER)
#undef DRIVER_MEMBER
    int version;      /* 1000 * major + 10 * minor */
    unsigned lacking; /* bit N: the feature N */
};

/* Constant once a load has succeeded. */
extern HIDDEN struct driver anygpu__cuda_driver;
#define cu anygpu__cuda_driver

/* Loads and initialises the driver, which then stays for the life of the process. */
anygpu_status anygpu__cuda_load_driver(void);

static inline bool driver_has(enum feature feature) {
    return !(cu.lacking >> feature & 1U);
}

anygpu_status anygpu__cuda_status_of(CUresult result);

/* Fails with `status`. The detail is the formatted words, then the entry's name and its result. */
anygpu_status anygpu__cuda_fail(anygpu_status status, const char *entry, CUresult result, const char *format,
                                ...) __attribute__((format(printf, 4, 5), cold));

/* As anygpu__cuda_fail(), with the status and the message that correspond to `result`. */
anygpu_status anygpu__cuda_fail_plainly(const char *entry, CUresult result) __attribute__((cold));

static inline anygpu_status checked(const char *entry, CUresult result) {
    if (result == CUDA_SUCCESS) return ANYGPU_OK;
    /* Programs poll for this result, so it must not cost the formatting of a message. */
    if (result == CUDA_ERROR_NOT_READY) return ANYGPU_NOT_READY;
    anygpu_status status = anygpu__cuda_fail_plainly(entry, result);
    if (status == ANYGPU_OK) __builtin_unreachable();
    return status;
}

/* As checked(), for a call that releases something. A driver that has shut down, as it does during exit,
 * has released everything itself, so that result counts as success. */
static inline anygpu_status checked_release(const char *entry, CUresult result) {
    return result == CUDA_ERROR_DEINITIALIZED ? ANYGPU_OK : checked(entry, result);
}

/* Call an entry, and give its result as a status. */
#define CU(name, ...) checked(#name, cu.name(__VA_ARGS__))
#define CU_RELEASE(name, ...) checked_release(#name, cu.name(__VA_ARGS__))

static inline CUdeviceptr to_address(const void *pointer) {
    return (CUdeviceptr)(uintptr_t)pointer;
}

static inline char *to_pointer(CUdeviceptr address) {
    return (char *)(uintptr_t)address;
}

/* Values from toolkits after 12.4. They are spelt out so that what works depends on the driver that runs the
 * library, and not on the headers that built it. */
#define LAUNCH_PREFERRED_CLUSTER ((CUlaunchAttributeID)11)
#define LAUNCH_SHARED_CARVEOUT ((CUlaunchAttributeID)14)
#define LAUNCH_LINK_CENTRIC ((CUlaunchAttributeID)16)
#define DEVICE_HAS_NUMA_POOLS ((CUdevice_attribute)142)
#define DEVICE_HAS_HOST_POOLS ((CUdevice_attribute)144)
#define ALLOCATION_MANAGED ((CUmemAllocationType)2)
#define RESULT_CONTAINED ((CUresult)226)
#define RESULT_TENSOR_MEMORY_LEAK ((CUresult)721)

#if CUDA_VERSION >= 13000
_Static_assert(LAUNCH_PREFERRED_CLUSTER == CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION &&
                   LAUNCH_SHARED_CARVEOUT == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT &&
                   LAUNCH_LINK_CENTRIC == CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING &&
                   DEVICE_HAS_NUMA_POOLS == CU_DEVICE_ATTRIBUTE_HOST_NUMA_MEMORY_POOLS_SUPPORTED &&
                   DEVICE_HAS_HOST_POOLS == CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED &&
                   ALLOCATION_MANAGED == CU_MEM_ALLOCATION_TYPE_MANAGED &&
                   RESULT_CONTAINED == CUDA_ERROR_CONTAINED &&
                   RESULT_TENSOR_MEMORY_LEAK == CUDA_ERROR_TENSOR_MEMORY_LEAK,
               "as in cuda.h");
#endif

#endif
