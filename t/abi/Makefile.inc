## What released programs and objects rely on. docs/building.md says when to record it again.
test_scripts += t/abi/interface.sh
EXTRA_DIST += t/abi/describe.sh t/abi/format.c t/abi/keeps_format.py
EXTRA_DIST += $(addprefix t/abi/released/,constants.txt format.abi library.abi)

check-abi: all $(released_tests)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS $(nothing_to_build) TESTS='t/abi/interface.sh t/cc/released.sh $(released_tests)'

record-abi: all
	t/run-test $(srcdir)/t/abi/describe.sh $(abs_srcdir)/include $(abs_srcdir)/t/abi/released

.PHONY: check-abi record-abi
