test_scripts += examples/hypre-poisson/test.sh

if HAVE_HYPRE
check_PROGRAMS += examples/hypre-poisson/poisson
examples_hypre_poisson_poisson_SOURCES = examples/hypre-poisson/poisson.f90 examples/hypre-poisson/assemble.cu
examples_hypre_poisson_poisson_LDADD = libanygpu_fortran.a libanygpu.la $(HYPRE_LIBS) $(MPI_FCLIBS)

examples/hypre-poisson/poisson.$(OBJEXT): anygpu.mod
examples/hypre-poisson/poisson.$(OBJEXT): private AM_FCFLAGS += $(MPI_FCFLAGS)
endif
