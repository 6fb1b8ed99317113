## One Makefile for the whole tree, for GNU make. Each directory adds to it from its Makefile.inc.

ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 $(WERROR)
AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir)/include $(CUDA_CPPFLAGS)
AM_CFLAGS = -std=c11 -pthread -fno-semantic-interposition $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -std=c++17 -pthread $(WARNINGS)

## The defaults suit a test or an example. -no-install makes it a real executable, which gdb and
## Valgrind can start, and not a Libtool wrapper script.
AM_LDFLAGS = -no-install
LDADD = t/libtap.la libanygpu.la -lm

bin_PROGRAMS =
check_PROGRAMS = $(test_programs)
check_LTLIBRARIES = libinternal.la
check_SCRIPTS =
check_DATA =
EXTRA_PROGRAMS =
dist_man_MANS =
CLEANFILES = $(EXTRA_PROGRAMS)

## Headers, kernels and pages are distributed without being listed.
source_dirs = backends bench bindings docs examples include mpi src t toolkit tools
find_sources = $(shell cd $(srcdir) && find $(1) -type f \( $(2) \) | sort)
EXTRA_DIST = LICENSE bootstrap libanygpu.map .clang-format .clang-tidy .shellcheckrc \
	$(call find_sources,$(source_dirs),-name '*.h' -o -name '*.cu' -o -name '*.md')

# The library

lib_LTLIBRARIES = libanygpu.la
libanygpu_la_SOURCES =
libanygpu_la_LIBADD = $(LIBDW_LIBS) -lm
EXTRA_libanygpu_la_DEPENDENCIES = libanygpu.map
## nodelete: threads and signal handlers may still point into the library after a dlclose.
libanygpu_la_LDFLAGS = -version-info 1:0:1 -Wl,--version-script=$(srcdir)/libanygpu.map -Wl,-z,nodelete

## The same objects with their private symbols visible, for tests.
libinternal_la_SOURCES = $(libanygpu_la_SOURCES)
libinternal_la_LIBADD = $(libanygpu_la_LIBADD)
libinternal_la_LDFLAGS =

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = anygpu.pc

## Everything under include/ is installed.
public_headers = $(patsubst include/%,%,$(call find_sources,include,! -name '.*' ! -name '*~'))

install-data-local:
	$(AM_V_at)for header in $(public_headers); do \
	    $(INSTALL_DATA) -D $(srcdir)/include/$$header "$(DESTDIR)$(includedir)/$$header" || exit; \
	done

## Libtool's .la file holds absolute paths, which would break a moved tree. Without it, Libtool cannot
## uninstall the library, so that is done here.
install-exec-hook: remove-la-file
remove-la-file:
	rm -f "$(DESTDIR)$(libdir)"/libanygpu.la "$(DESTDIR)$(libdir)"/libanygpu_mpi.la \
	    $(toolkit_libraries:%="$(DESTDIR)$(libdir)"/libanygpu_%.la)

uninstall-hook: uninstall-toolkit
	rm -f "$(DESTDIR)$(libdir)"/libanygpu.a "$(DESTDIR)$(libdir)"/libanygpu.so*
	rm -f "$(DESTDIR)$(libdir)"/libanygpu_mpi.a "$(DESTDIR)$(libdir)"/libanygpu_mpi.so*
	$(AM_V_at)for header in $(public_headers); do rm -f "$(DESTDIR)$(includedir)/$$header"; done
	for dir in "$(pkgincludedir)" "$(pkgdatadir)" "$(pkglibdir)" "$(cmakedir)" "$(docdir)"; do \
	    test ! -d "$(DESTDIR)$$dir" || find "$(DESTDIR)$$dir" -type d -empty -delete; \
	done

.PHONY: remove-la-file

# Kernels

ANYGPU_CC = tools/$(cc_for_kernels)
AM_KERNELFLAGS = --cxx='$(CXX)' $(if $(NVCC),--nvcc='$(NVCC)',--no-cuda) -I$(srcdir) -I$(srcdir)/include
kernel_depfiles = $(shell find $(wildcard bench examples t) -name '*.cu.d')
CLEANFILES += $(kernel_depfiles)

## The suffix rule tells Automake that a .cu source gives an object. The pattern rule, which make
## prefers, does the work, because only it can depend on the compiler.
SUFFIXES = .cu
.cu.$(OBJEXT):

%.$(OBJEXT): %.cu $(ANYGPU_CC) $(srcdir)/include/anygpu/kernel/hooks.h $(srcdir)/include/anygpu/kernel/descriptors.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(ANYGPU_CC) $(AM_KERNELFLAGS) $(KERNELFLAGS) -MD -MP -MF $*.cu.d -c $< -o $@

-include $(kernel_depfiles)

# Tests

## TAP programs, named *.t, and TAP shell scripts, named *.sh.
test_programs =
test_scripts =
TESTS = $(test_programs) $(test_scripts)
EXTRA_DIST += $(test_scripts)

demo: examples/saxpy/saxpy$(EXEEXT)
	examples/saxpy/saxpy$(EXEEXT)

.PHONY: demo

include src/Makefile.inc
include src/base/Makefile.inc
include tools/Makefile.inc
include tools/cc/Makefile.inc
include tools/consumers/Makefile.inc
include backends/cuda/Makefile.inc
include backends/mock/Makefile.inc
include backends/mock/exec/Makefile.inc
include backends/mock/check/Makefile.inc
include toolkit/Makefile.inc
include toolkit/folder.inc
include toolkit/blas/Makefile.inc
include toolkit/rand/Makefile.inc
include bindings/fortran/Makefile.inc
include mpi/Makefile.inc
include t/Makefile.inc
include t/base/Makefile.inc
include t/front/Makefile.inc
include t/cc/Makefile.inc
include t/exec/Makefile.inc
include t/cuda/Makefile.inc
include t/mock/Makefile.inc
include t/mistakes/Makefile.inc
include t/model/Makefile.inc
include t/conformance/Makefile.inc
include t/conformance/language/Makefile.inc
include t/likeness/Makefile.inc
include t/strain/Makefile.inc
include t/suppress/Makefile.inc
include t/fuzz/Makefile.inc
include t/fortran/Makefile.inc
include t/languages/Makefile.inc
include t/mpi/Makefile.inc
include t/toolkit/programs.inc
include t/toolkit/cccl/Makefile.inc
include t/install/Makefile.inc
include t/abi/Makefile.inc
include examples/Makefile.inc
include examples/cublas/Makefile.inc
include examples/find-a-race/Makefile.inc
include examples/hypre-poisson/Makefile.inc
include bench/Makefile.inc
include bench/cuda/Makefile.inc
include docs/Makefile.inc
