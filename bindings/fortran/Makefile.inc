## The module's source is made from the headers, and shipped so that a tarball needs no Python.
fortran_source = bindings/fortran/anygpu.f90
fortran_inputs = $(addprefix $(srcdir)/,bindings/fortran/anygpu.f90.in \
	include/anygpu.h include/anygpu/cuda.h include/anygpu/mock.h include/anygpu/mock/findings.h)
fortran_generator = $(srcdir)/bindings/fortran/generate.py $(srcdir)/bindings/fortran/headers.py

dist_pkgdata_DATA = $(fortran_source)
EXTRA_DIST += bindings/fortran/anygpu.f90.in bindings/fortran/generate.py bindings/fortran/headers.py
MAINTAINERCLEANFILES = $(fortran_source)

$(fortran_source): $(fortran_generator) $(fortran_inputs)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) -B $< $(fortran_inputs) >$@.new && mv $@.new $@

AM_FCFLAGS = -fPIC $(FC_WARNINGS)

if HAVE_FORTRAN
## Static only: the code is tied to one compiler, so it has no ABI to promise.
lib_LIBRARIES = libanygpu_fortran.a
libanygpu_fortran_a_SOURCES = bindings/fortran/anygpu.f90
pkgconfig_DATA += bindings/fortran/anygpu-fortran.pc

fortrandir = $(pkglibdir)/fortran
fortran_DATA = anygpu.mod
CLEANFILES += *.mod

anygpu.mod: bindings/fortran/anygpu.$(OBJEXT) ;
endif
