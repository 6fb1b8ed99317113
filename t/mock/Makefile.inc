check_LIBRARIES += t/mock/libsupport.a
t_mock_libsupport_a_SOURCES = t/mock/support.c t/mock/kernels.cu
mock_test_libs = t/mock/libsupport.a $(LDADD)

test_programs += t/mock/options.t
t_mock_options_t_SOURCES = t/mock/options.c
t_mock_options_t_LDADD = $(mock_test_libs)

test_programs += t/mock/schedules.t
t_mock_schedules_t_SOURCES = t/mock/schedules.c
t_mock_schedules_t_LDADD = $(mock_test_libs)

test_programs += t/mock/memory.t
t_mock_memory_t_SOURCES = t/mock/memory.c
t_mock_memory_t_LDADD = $(mock_test_libs)

test_programs += t/mock/failures.t
t_mock_failures_t_SOURCES = t/mock/failures.c
t_mock_failures_t_LDADD = $(mock_test_libs)

test_programs += t/mock/controls.t
t_mock_controls_t_SOURCES = t/mock/controls.c
t_mock_controls_t_LDADD = $(mock_test_libs)

test_scripts += t/mock/trace.sh
check_PROGRAMS += t/mock/traced
t_mock_traced_SOURCES = t/mock/traced.c
t_mock_traced_LDADD = $(mock_test_libs)
