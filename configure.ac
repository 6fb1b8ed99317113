AC_PREREQ([2.69])
AC_INIT([anygpu], [0.2.0])
AC_CONFIG_SRCDIR([anygpu.pc.in])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_CASE([$PWD], [*" "*],
    [AC_MSG_ERROR([Libtool cannot build in a path with a space: move or rename "$PWD"])])

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_SUBST([ARFLAGS], [cr])
AC_PROG_CXX
AS_IF([! $CXX --version >/dev/null 2>&1],
      [AC_MSG_ERROR([no C++ compiler: anygpu-cc needs one to build kernels])])
AC_PROG_AWK
AC_CHECK_PROGS([PYTHON], [python3], [python3])
PKG_PROG_PKG_CONFIG
AC_OPENMP
AC_SEARCH_LIBS([dlopen], [dl])
AC_ARG_VAR([KERNELFLAGS], [flags for anygpu-cc when it builds the tests and examples])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_ARG_ENABLE([asserts], [AS_HELP_STRING([--enable-asserts], [check the library's own invariants at run time])])
AS_IF([test "$enable_asserts" = yes], [AC_DEFINE([ENABLE_ASSERTS], [1], [Check invariants at run time.])])

AG_CHECK_COMPILER_DRIVER
AG_CHECK_CUDA
AG_CHECK_CCCL
AG_CHECK_LIBDW
AG_CHECK_CBLAS
AG_CHECK_VALGRIND
AG_CHECK_FORTRAN
AG_CHECK_MPI
AG_CHECK_HYPRE
AG_CHECK_OPENCL

# The static library is position independent too, so that it can go into a user's shared one.
LT_INIT([pic-only])
AG_CHECK_JAVA
AG_CHECK_NUMPY

# Installed files find each other by relative paths, so an installed tree can be moved.
AG_RELATIVE_PATH([bindir], [libdir])
AG_RELATIVE_PATH([bindir], [includedir])
AC_DEFINE_UNQUOTED([BINDIR_TO_INCLUDEDIR], ["$bindir_to_includedir"], [Where anygpu-cc finds the headers.])
AG_RELATIVE_PATH([libdir], [prefix])
AG_RELATIVE_PATH([prefix], [bindir])
AG_RELATIVE_PATH([prefix], [datadir])
AG_RELATIVE_PATH([prefix], [includedir])
AG_RELATIVE_PATH([prefix], [libdir])

# Programs find the library with no LD_LIBRARY_PATH; the loader searches /usr by itself.
AS_IF([test "$prefix" != /usr], [PC_RPATH='-Wl,-rpath,${libdir}'])
AC_SUBST([PC_RPATH])

AC_CONFIG_FILES([Makefile anygpu.pc bindings/fortran/anygpu-fortran.pc
                 tools/consumers/anygpu-config.cmake tools/consumers/anygpu-config-version.cmake])
AC_CONFIG_FILES([t/run-test], [chmod +x t/run-test])
AC_OUTPUT

cat <<END

$PACKAGE_STRING, to be installed in $prefix
  libraries             shared $enable_shared, static $enable_static
  mock backend          yes
$ag_summary
END
