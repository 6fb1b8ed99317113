ccdir = $(pkgdatadir)/cc
dist_cc_DATA = \
	tools/cc/alignment.awk \
	tools/cc/annotations.awk \
	tools/cc/common.awk \
	tools/cc/cpu.sh \
	tools/cc/cuda.sh \
	tools/cc/dependencies.awk \
	tools/cc/describe.awk \
	tools/cc/descriptors.h \
	tools/cc/elf.awk \
	tools/cc/explain.sh \
	tools/cc/hooks.cc \
	tools/cc/kernels.awk \
	tools/cc/layout.awk \
	tools/cc/options.sh \
	tools/cc/ptx.awk

dist_bin_SCRIPTS = tools/anygpu-cc
dist_man_MANS += tools/cc/anygpu-cc.1

## The installed script finds its parts and the headers relative to itself.
install-exec-hook:
	sed -i -e "s|^parts=cc|parts='$$(realpath -ms --relative-to='$(bindir)' '$(ccdir)')'|" \
	    -e "s|^headers=\.\..*|headers='$$(realpath -ms --relative-to='$(bindir)' '$(includedir)')'|" \
	    '$(DESTDIR)$(bindir)/anygpu-cc'
