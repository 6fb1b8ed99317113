#!/usr/bin/env bash
# What each release's anygpu-nvcc made of released/program.cu links to this runtime, and runs with it.
. "$top_srcdir/t/tap.sh"
[ -f "$top_builddir/.libs/libanygpu.so" ] || tap_skip_all "anygpu-nvcc needs shared libraries"
shopt -s nullglob
# shellcheck disable=SC2086 # the compiler may be several words
objects=("$top_srcdir"/t/cc/released/*-program-"$($CXX -dumpmachine | cut -d - -f 1)".elf)
((${#objects[@]})) || tap_skip_all "no object was recorded for this processor"
export ANYGPU_BACKEND=mock
unset CUDA_VISIBLE_DEVICES

for object in "${objects[@]}"; do
    name=${object##*/}
    cp "$object" "$scratch/program.o"
    ok "$name links" "$top_builddir/tools/anygpu-nvcc" -ccbin "$CXX" -Xcompiler "$CXXFLAGS $LDFLAGS" \
        "$scratch/program.o" -o "$scratch/program"
    prints "it is right" "12096 from 2 blocks: cudaSuccess" run "$scratch/program"
    fails "its mistake is found" host-write-managed-in-flight run "$scratch/program" early
done
tap_done
