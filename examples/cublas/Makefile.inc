## t/cuda/cublas.sh runs it.
check_PROGRAMS += examples/cublas/cublas
examples_cublas_cublas_SOURCES = examples/cublas/main.c examples/cublas/blas.c examples/cublas/kernels.cu
examples_cublas_cublas_LDADD = libanygpu.la
if HAVE_CUBLAS
examples_cublas_cublas_LDADD += $(CUDA_LDFLAGS) -lcublas
endif
