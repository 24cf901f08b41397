AC_INIT([shapes], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT
AC_SEARCH_LIBS([hypot], [m])
AC_CHECK_FUNCS([memcpy nonsense])
AC_CHECK_DECLS([strchr, nonsense])
AC_CHECK_SIZEOF([long double])
AC_C_BIGENDIAN
answers="$GCC $ac_cv_func_memcpy $ac_cv_func_nonsense $ac_cv_have_decl_strchr $ac_cv_have_decl_nonsense"
answers="$answers $ac_cv_sizeof_long_double $ac_cv_c_bigendian $am_cv_CC_dependencies_compiler_type"
answers="$answers $enable_shared $lt_cv_prog_compiler_static_works $lt_cv_prog_compiler_pic_works"
test "$answers" = "yes yes no yes no 16 no gcc3 yes yes yes" || AC_MSG_ERROR([wrong answers: $answers])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
