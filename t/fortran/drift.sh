#!/usr/bin/env bash
# The Fortran module has the headers' functions, constants, struct sizes and member offsets, as the C
# compiler sees them. This shares nothing with the generator, so it catches what that misreads or skips.
. "$top_srcdir/t/tap.sh"
[ "$have_fortran" = yes ] || tap_skip_all "no Fortran compiler"
cd "$scratch" || exit

# compare [SED-SCRIPT]: compares the module with a copy of the headers that the script has changed.
compare() {
    rm -rf include && cp -R "$top_srcdir/include" . && chmod -R u+w include
    sed -i "${1-}" include/anygpu.h
    printf '#include <%s>\n' anygpu.h anygpu/cuda.h anygpu/mock.h >api.c
    $CC -Iinclude -g -fno-eliminate-unused-debug-types -c api.c &&
        { readelf --debug-dump=info api.o && $CC -Iinclude -E -P -dD api.c; } |
        awk -f "$top_srcdir/t/fortran/drift.awk" >drift.f90 &&
        $FC -I"$top_builddir" drift.f90 -o drift && run ./drift
}

prints "the module matches the headers" "structs agree" compare
fails "a new function is noticed" anygpu_novel compare '/^anygpu_status anygpu_close/a int anygpu_novel(void);'
fails "a new value is noticed" ANYGPU_MEMORY_PINNED compare 's/ANYGPU_MEMORY_PINNED = 2/&0/'
fails "a new limit is noticed" ANYGPU_MAX_LABEL compare 's/define ANYGPU_MAX_LABEL /&1/'
fails "a new size is noticed" anygpu_device_properties compare 's/char name\[/&8 + /'
fails "a new order is noticed" differs compare 's/uint32_t x, y, z/uint32_t y, x, z/'
tap_done
