lib_LTLIBRARIES = libshapes.la
libshapes_la_SOURCES = shapes.c
bin_PROGRAMS = main_SHARED main_STATIC
main_SHARED_SOURCES = main.c
main_SHARED_LDADD = libshapes.la
main_STATIC_SOURCES = main.c
main_STATIC_LDADD = libshapes.la
main_STATIC_LDFLAGS = -all-static
