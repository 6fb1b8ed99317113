check_PROGRAMS += t/likeness/likeness
t_likeness_likeness_SOURCES = t/likeness/main.c t/likeness/machine.c t/likeness/order.c t/likeness/launch.c \
	t/likeness/steps_memory.c t/likeness/steps_work.c t/likeness/steps_streams.c t/likeness/steps_graphs.c \
	t/likeness/kernels.cu
t_likeness_likeness_LDADD = libanygpu.la
