test_programs += t/cc/objects.t
t_cc_objects_t_SOURCES = t/cc/objects.c t/cc/kernels.cu t/cc/twin.cu t/cc/templates.cu
t_cc_objects_t_LDADD = $(conformance_libs)

test_programs += t/cc/cxx.t
t_cc_cxx_t_SOURCES = t/cc/cxx.c t/cc/cxx_kernels.cu t/cc/cxx_launches.cu
## Its host code has destructors.
t_cc_cxx_t_LDADD = $(conformance_libs) -lstdc++

test_scripts += t/cc/cxx_builds.sh
test_scripts += t/cc/debuggers.sh t/cc/flags.sh t/cc/generated.sh t/cc/messages.sh t/cc/nvcc.sh
test_scripts += t/cc/sources.sh t/cc/spaces.sh
test_scripts += t/cc/checked.sh
EXTRA_DIST += t/cc/common.sh t/cc/generate.py t/cc/generated.c t/cc/probe.c t/cc/small_stack.c

## What each release made of released/kernels.cu. Other processors have no record, and get today's object.
released_object = $(or $(wildcard $(srcdir)/t/cc/released/$(1)-$(host_cpu).elf),t/cc/released/kernels.$(OBJEXT))
released_libs = t/conformance/libconformance.a t/libtap.la libanygpu.la
released_tests = t/cc/released_0_1.t t/cc/released_0_2.t
test_programs += $(released_tests)
test_scripts += t/cc/released.sh
EXTRA_DIST += $(call find_sources,t/cc/released,-name '*.elf')
CLEANFILES += t/cc/released/kernels.$(OBJEXT)

t_cc_released_0_1_t_SOURCES = t/cc/released/run.c t/cc/released/beside.cu
t_cc_released_0_1_t_CPPFLAGS = $(AM_CPPFLAGS) -DIS_FORMAT_1
t_cc_released_0_1_t_LDADD = $(call released_object,0.1.0) $(conformance_libs)
t_cc_released_0_1_t_DEPENDENCIES = $(call released_object,0.1.0) $(released_libs)

t_cc_released_0_2_t_SOURCES = $(t_cc_released_0_1_t_SOURCES)
t_cc_released_0_2_t_LDADD = $(call released_object,0.2.0) $(conformance_libs)
t_cc_released_0_2_t_DEPENDENCIES = $(call released_object,0.2.0) $(released_libs)

## Run once for a release, with CXX and host_cpu set for each processor. Commit the result, and add a program for it
## above. The objects name the source directory, so use a copy in /usr/src/anygpu.
record-object: $(ANYGPU_CC) $(ANYGPU_AS_NVCC)
	cd $(srcdir) && $(abs_builddir)/$(ANYGPU_CC) --cxx='$(CXX)' --nvcc='$(NVCC)' -O2 -g0 -ffile-prefix-map="$$PWD"=. \
	    --gpu-arch=90 -c t/cc/released/kernels.cu -o t/cc/released/$(VERSION)-$(host_cpu).elf
	cd $(srcdir) && $(abs_builddir)/$(ANYGPU_AS_NVCC) -ccbin '$(CXX)' -O2 -Xcompiler -g0,-ffile-prefix-map="$$PWD"=. \
	    -c t/cc/released/program.cu -o t/cc/released/$(VERSION)-program-$(host_cpu).elf

.PHONY: record-object
