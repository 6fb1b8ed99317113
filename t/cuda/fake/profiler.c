/* A profiler, as NVTX sees one, that writes what it is told into the trace. */
#include "t/cuda/fake/ledger.h"

#ifdef HAVE_NVTX

#include <nvtx3/nvToolsExtCuda.h>

static void hear(const char *what, const char *text) {
    begin_entry("NVTX", OUTLIVES_FAULTS);
    trace("%s %s", what, text);
    end_entry(NULL);
}

static void name_stream(CUstream stream, const char *name) {
    hear(find(stream, STREAM) ? "stream" : "no stream", name);
}

static void name_event(CUevent event, const char *name) {
    hear(find(event, EVENT) ? "event" : "no event", name);
}

static void mark(const char *text) {
    hear("mark", text);
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable core, cuda;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &core, &(unsigned){0});
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CUDA, &cuda, &(unsigned){0});
    *core[NVTX_CBID_CORE_MarkA] = (NvtxFunctionPointer)mark;
    *cuda[NVTX_CBID_CUDA_NameCuStreamA] = (NvtxFunctionPointer)name_stream;
    *cuda[NVTX_CBID_CUDA_NameCuEventA] = (NvtxFunctionPointer)name_event;
    return 1;
}

#endif
