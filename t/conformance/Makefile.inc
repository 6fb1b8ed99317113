## A program that includes harness.h links $(conformance_libs), and lists itself in conformance_programs.
check_LIBRARIES = t/conformance/libconformance.a
t_conformance_libconformance_a_SOURCES = t/conformance/harness.c t/conformance/checks.c \
	t/conformance/support.c t/conformance/support.cu t/conformance/kernels.cu
conformance_libs = t/conformance/libconformance.a $(LDADD)

conformance_programs =
test_programs += $(conformance_programs)
test_scripts += t/conformance/examples.sh

conformance_programs += t/conformance/runtimes.t
t_conformance_runtimes_t_SOURCES = t/conformance/runtimes.c
t_conformance_runtimes_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/handles.t
t_conformance_handles_t_SOURCES = t/conformance/handles.c
t_conformance_handles_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/devices.t
t_conformance_devices_t_SOURCES = t/conformance/devices.c
t_conformance_devices_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/memory.t
t_conformance_memory_t_SOURCES = t/conformance/memory.c
t_conformance_memory_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/managed.t
t_conformance_managed_t_SOURCES = t/conformance/managed.c
t_conformance_managed_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/streams.t
t_conformance_streams_t_SOURCES = t/conformance/streams.c
t_conformance_streams_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/copies.t
t_conformance_copies_t_SOURCES = t/conformance/copies.c
t_conformance_copies_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/callbacks.t
t_conformance_callbacks_t_SOURCES = t/conformance/callbacks.c
t_conformance_callbacks_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/launches.t
t_conformance_launches_t_SOURCES = t/conformance/launches.c
t_conformance_launches_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/attribute_values.t
t_conformance_attribute_values_t_SOURCES = t/conformance/attribute_values.c
t_conformance_attribute_values_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/attributes.t
t_conformance_attributes_t_SOURCES = t/conformance/attributes.c t/conformance/attributes.cu
t_conformance_attributes_t_LDADD = $(conformance_libs)

conformance_programs += t/conformance/faults.t
t_conformance_faults_t_SOURCES = t/conformance/faults.c
t_conformance_faults_t_LDADD = $(conformance_libs)
