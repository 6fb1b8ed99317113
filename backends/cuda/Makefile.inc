libanygpu_la_SOURCES += src/image.c
