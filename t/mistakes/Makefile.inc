mistakes_common = t/mistakes/scene.c t/mistakes/kernels.cu
mistakes_sources = \
	t/mistakes/calls.c \
	t/mistakes/inside.c \
	t/mistakes/kernel_idioms.c \
	t/mistakes/memory.c \
	t/mistakes/mistakes.c \
	t/mistakes/ordering.c \
	t/mistakes/stream_idioms.c

test_programs += t/mistakes/mistakes.t
t_mistakes_mistakes_t_SOURCES = $(mistakes_common) $(mistakes_sources)

## These kernels are wrong on purpose, and never go to a GPU.
t/mistakes/kernels.$(OBJEXT): AM_KERNELFLAGS += --no-cuda
