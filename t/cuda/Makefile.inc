test_programs += t/cuda/elsewhere.t
test_scripts += t/cuda/cublas.sh
t_cuda_elsewhere_t_SOURCES = t/cuda/elsewhere.c t/conformance/checks.c

# On a real GPU

real_gpu_sources = t/cuda/bare.c t/cuda/kernels.cu t/conformance/checks.c

if HAVE_NVCC
test_programs += t/cuda/refusals.t t/cuda/launches.t
if HAVE_CUDART
test_programs += t/cuda/interop.t t/cuda/native_graphs.t
endif
endif
t_cuda_refusals_t_SOURCES = t/cuda/refusals.c $(real_gpu_sources)
t_cuda_refusals_t_LDADD = t/libtap.la libinternal.la
t_cuda_launches_t_SOURCES = t/cuda/launches.c $(real_gpu_sources)
t_cuda_interop_t_SOURCES = t/cuda/interop.c $(real_gpu_sources)
t_cuda_interop_t_LDADD = $(LDADD) $(CUDA_LDFLAGS) -lcudart
t_cuda_native_graphs_t_SOURCES = t/cuda/native_graphs.c $(real_gpu_sources)
t_cuda_native_graphs_t_LDADD = $(t_cuda_interop_t_LDADD)
