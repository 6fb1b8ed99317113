test_programs += t/cc/format.t t/cc/objects.t
t_cc_format_t_SOURCES = t/cc/format.c
t_cc_format_t_LDADD = t/libtap.la
t_cc_objects_t_SOURCES = t/cc/objects.c t/cc/kernels.cu t/cc/twin.cu t/cc/templates.cu
t_cc_objects_t_LDADD = t/conformance/libharness.la $(LDADD)

test_scripts += t/cc/debuggers.sh t/cc/flags.sh t/cc/messages.sh t/cc/nvcc.sh
EXTRA_DIST += t/cc/common.sh t/cc/probe.c
