mock_test_sources = t/mock/support.c t/mock/kernels.cu

test_programs += t/mock/options.t
t_mock_options_t_SOURCES = t/mock/options.c $(mock_test_sources)

test_programs += t/mock/schedules.t
t_mock_schedules_t_SOURCES = t/mock/schedules.c $(mock_test_sources)

test_programs += t/mock/memory.t
t_mock_memory_t_SOURCES = t/mock/memory.c $(mock_test_sources)

test_programs += t/mock/failures.t
t_mock_failures_t_SOURCES = t/mock/failures.c $(mock_test_sources)

test_programs += t/mock/controls.t
t_mock_controls_t_SOURCES = t/mock/controls.c $(mock_test_sources)

test_scripts += t/mock/trace.sh
check_PROGRAMS += t/mock/traced
t_mock_traced_SOURCES = t/mock/traced.c $(mock_test_sources)
