AM_CPPFLAGS = $(ANYGPU_CFLAGS)

lib_LTLIBRARIES = libscale.la
libscale_la_SOURCES = scale.cu factor.h
libscale_la_LIBADD = $(ANYGPU_LIBS)

bin_PROGRAMS = app
app_SOURCES = main.c
app_LDADD = libscale.la $(ANYGPU_LIBS)

@ANYGPU_RULES@
.cu.o:
	$(ANYGPU_COMPILE)
.cu.lo:
	$(ANYGPU_LTCOMPILE)
