# anygpu.m4 serial 1
#
# ANYGPU_CHECK([MINIMUM-VERSION], [IF-FOUND], [IF-NOT-FOUND])
#
# Finds anygpu through pkg-config, and by default fails without it. Substitutes ANYGPU_CFLAGS,
# ANYGPU_LIBS, ANYGPU_CC and ANYGPU_RULES. With these lines in Makefile.am, .cu files can be listed
# among the sources of a program, or of a Libtool library, and follow changes to their headers:
#
#   @ANYGPU_RULES@
#   .cu.o:
#   	$(ANYGPU_COMPILE)
#   .cu.lo:
#   	$(ANYGPU_LTCOMPILE)
#
# Kernels are given the preprocessor's flags, AM_KERNELFLAGS and KERNELFLAGS. The rules need GNU make.
AC_DEFUN([ANYGPU_CHECK], [
AC_ARG_VAR([KERNELFLAGS], [flags for anygpu-cc])
PKG_CHECK_MODULES([ANYGPU], [anygpu >= m4_default([$1], [0.1])],
    [PKG_CHECK_VAR([ANYGPU_CC], [anygpu], [anygpu_cc])
     $2], [$3])

m4_pattern_allow([^AM_(V_GEN|V_lt|CPPFLAGS|KERNELFLAGS)$])
ANYGPU_RULES='
anygpu_command = $(ANYGPU_CC) $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(CPPFLAGS) \
	$(AM_KERNELFLAGS) $(KERNELFLAGS) -MD -MP -MT $[]@ -MF $[]@.d -c $< -o $[]@
ANYGPU_COMPILE = $(AM_V_GEN)mkdir -p $(@D) && $(anygpu_command)
ANYGPU_LTCOMPILE = $(AM_V_GEN)mkdir -p $(@D) && \
	$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(anygpu_command)

anygpu_stems = $(basename $(filter %.cu,$(SOURCES)))
anygpu_depfiles = $(foreach stem,$(anygpu_stems) $(notdir $(anygpu_stems)),$(stem).o.d $(stem).lo.d)
-include $(wildcard $(anygpu_depfiles))

mostlyclean-am: anygpu-clean
anygpu-clean:
	rm -f $(anygpu_depfiles)
.PHONY: anygpu-clean
'
AC_SUBST([ANYGPU_RULES])
m4_ifdef([AM_SUBST_NOTMAKE], [AM_SUBST_NOTMAKE([ANYGPU_RULES])])
])
