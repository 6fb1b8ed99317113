bin_PROGRAMS += tools/anygpu-info
tools_anygpu_info_LDADD = libanygpu.la
tools_anygpu_info_LDFLAGS =
