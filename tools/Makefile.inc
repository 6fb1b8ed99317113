bin_PROGRAMS += tools/anygpu-info
tools_anygpu_info_LDADD = libanygpu.la
## It finds the library beside it in an installed tree that has moved.
tools_anygpu_info_LDFLAGS = -Wl,-rpath,'$$ORIGIN/$(bindir_to_libdir)'
