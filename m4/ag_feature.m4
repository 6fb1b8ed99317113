# AG_FEATURE(NAME, LABEL, TEST, NOTE)
# TEST sets ag_why to a reason if the feature cannot be had. Defines the macro and the Automake
# conditional HAVE_NAME, sets and substitutes have_name, and adds a line to the closing summary.
AC_DEFUN([AG_FEATURE], [
ag_why=
$3
AS_IF([test -z "$ag_why"],
      [have_$1=yes ag_line="yes $4"
       AC_DEFINE(m4_toupper([HAVE_$1]), [1], [Define if available: $2.])],
      [have_$1=no ag_line="no: $ag_why"])
AC_SUBST([have_$1])
AM_CONDITIONAL(m4_toupper([HAVE_$1]), [test "$have_$1" = yes])
ag_summary="$ag_summary$(printf '  %-21s %s' "$2" "$ag_line")$as_nl"
])

# AG_OPTION(NAME, LABEL, HELP, TEST, NOTE)
# A feature with a --with-NAME option. Asking for one that cannot be had is an error.
AC_DEFUN([AG_OPTION], [
AC_ARG_WITH([$1], [$3], [], [with_$1=check])
AG_FEATURE([$1], [$2], [AS_IF([test "$with_$1" = no], [ag_why="--without-$1 was given"], [$4])], [$5])
AS_CASE([$with_$1:$have_$1], [no:*|check:*|*:yes], [], [AC_MSG_ERROR([--with-$1: $ag_why])])
])

# AG_TRY_LINK(WHAT, CPPFLAGS, LIBS, PROLOGUE, BODY, REASON-IF-NOT)
AC_DEFUN([AG_TRY_LINK], [
ag_saved_cppflags=$CPPFLAGS ag_saved_libs=$LIBS
CPPFLAGS="$CPPFLAGS $2" LIBS="$3 $LIBS"
AC_MSG_CHECKING([for $1])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[$4]], [[$5]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); ag_why="$6"])
CPPFLAGS=$ag_saved_cppflags LIBS=$ag_saved_libs
])

# AG_RELATIVE_PATH(FROM, TO)
# Substitutes FROM_to_TO, the path from one installation directory to another.
AC_DEFUN([AG_RELATIVE_PATH], [
$1_to_$2=$(
    test "$prefix" = NONE && prefix=$ac_default_prefix
    test "$exec_prefix" = NONE && exec_prefix=$prefix
    from=[$]$1 to=[$]$2
    for ag_depth in 1 2 3; do eval "from=\"$from\" to=\"$to\""; done
    realpath --canonicalize-missing --no-symlinks --relative-to="$from/" "$to/")
AC_SUBST([$1_to_$2])
])
