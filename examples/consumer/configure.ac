AC_INIT([app], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT([disable-static])
ANYGPU_CHECK([0.1])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
