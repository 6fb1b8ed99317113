# AG_CHECK_CUDA
# The backend needs only the toolkit's headers. nvcc adds GPU code to kernels; the runtime and cuBLAS
# are for the tests, examples and benchmarks that stand beside native CUDA code.
AC_DEFUN([AG_CHECK_CUDA], [
AC_ARG_VAR([NVCC], [the CUDA compiler])
AG_OPTION([cuda], [CUDA backend],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [use the CUDA Toolkit, 12.4 or later @<:@default: if found@:>@])],
    [_AG_FIND_CUDA], [($CUDA_HOME)])
AS_IF([test "$have_cuda" = no], [CUDA_HOME= CUDA_CPPFLAGS= CUDA_LDFLAGS= NVCC=])

AG_FEATURE([nvcc], [GPU code in kernels], [
    AS_IF([test "$have_cuda" = no], [ag_why="needs the CUDA backend"],
          [: "${NVCC:=$CUDA_HOME/bin/nvcc}"; ! $NVCC --version >/dev/null 2>&1],
          [ag_why="cannot run $NVCC" NVCC=])], [($NVCC)])

AG_FEATURE([nvtx], [labels in Nsight], [
    AS_IF([test "$have_cuda" = no], [ag_why="needs the CUDA backend"],
          [AG_TRY_LINK([NVTX], [$CUDA_CPPFLAGS], [], [#include <nvtx3/nvToolsExt.h>], [],
                       [nvtx3/nvToolsExt.h not found])])])

AG_FEATURE([cudart], [CUDA runtime tests], [
    AS_IF([test "$have_cuda" = no], [ag_why="needs the CUDA backend"],
          [AG_TRY_LINK([the CUDA runtime], [$CUDA_CPPFLAGS], [$CUDA_LDFLAGS -lcudart],
                       [#include <cuda_runtime_api.h>], [cudaFree(0);], [libcudart not found])])])

AG_FEATURE([cublas], [cuBLAS example], [
    AS_IF([test "$have_cudart" = no], [ag_why="needs the CUDA runtime"],
          [AG_TRY_LINK([cuBLAS], [$CUDA_CPPFLAGS], [$CUDA_LDFLAGS -lcublas],
                       [#include <cublas_v2.h>], [cublasDestroy(0);], [libcublas not found])])])

AC_SUBST([CUDA_HOME])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LDFLAGS])
])

AC_DEFUN([_AG_FIND_CUDA], [
AS_CASE([$with_cuda],
    [yes|check], [
        ag_nvcc=$(command -v "${NVCC:-nvcc}") && ag_nvcc=$(realpath "$ag_nvcc")
        : "${CUDA_HOME:=${CUDA_PATH:-${ag_nvcc%/bin/*}}}" "${CUDA_HOME:=/usr/local/cuda}"],
    [CUDA_HOME=$(realpath --canonicalize-missing --no-symlinks "$with_cuda")])

# NVIDIA's installers and distributions use the first layout, conda the second.
ag_why="no cuda.h under $CUDA_HOME; name the toolkit with --with-cuda=DIR"
for ag_dir in "$CUDA_HOME" "$CUDA_HOME"/targets/*; do
    test -f "$ag_dir/include/cuda.h" && ag_why= && break
done
AS_IF([test -z "$ag_why" && test "$ag_dir" != /usr], [
    CUDA_CPPFLAGS="-isystem $ag_dir/include"
    ag_libdir=$ag_dir/lib64
    test -d "$ag_libdir" || ag_libdir=$ag_dir/lib
    CUDA_LDFLAGS="-L$ag_libdir -Wl,-rpath,$ag_libdir"])
AS_IF([test -z "$ag_why"], [
    AG_TRY_LINK([CUDA 12.4 or later], [$CUDA_CPPFLAGS], [], [#include <cudaTypedefs.h>],
                [_Static_assert(CUDA_VERSION >= 12040, "too old");],
                [the toolkit in $CUDA_HOME is incomplete or older than 12.4])])
])
