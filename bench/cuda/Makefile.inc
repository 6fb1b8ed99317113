if HAVE_NVCC
if HAVE_CUDART
EXTRA_PROGRAMS += bench/cuda/compare
bench_cuda_compare_SOURCES = bench/cuda/main.c bench/cuda/calls.c bench/cuda/pointers.c bench/cuda/pools.c \
	bench/cuda/run_time.c bench/cuda/kernels.cu bench/cuda/plain.cu t/cuda/bare.c
bench_cuda_compare_LDADD = libanygpu.la $(CUDA_LDFLAGS) -lcudart -lstdc++

bench/cuda/plain.$(OBJEXT): bench/cuda/plain.cu bench/cuda/plain.h bench/cuda/kernels.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -arch=sm_90 -I$(srcdir) -I$(srcdir)/include -c $< -o $@

bench-cuda: bench/cuda/compare$(EXEEXT)
	bench/cuda/compare$(EXEEXT)
else
bench-cuda:
	@echo "The CUDA benchmarks are skipped: configure found no CUDA runtime."
endif
else
bench-cuda:
	@echo "The CUDA benchmarks are skipped: configure found no nvcc."
endif

.PHONY: bench-cuda
