# shellcheck shell=bash disable=SC2034
# For the tests of an installed copy, which `make installcheck` starts with its directories set.
. "$top_srcdir/t/tap.sh"
: "${prefix:?run this test through make installcheck}"
stage=$DESTDIR
unset ANYGPU_CC DESTDIR MAKEFLAGS MFLAGS LD_LIBRARY_PATH
cd "$scratch" || exit

# use_copy ROOT: points every build system at the copy whose prefix is ROOT.
use_copy() {
    root=$1
    lib=$root${libdir#"$prefix"} bin=$root${bindir#"$prefix"} share=$root${datadir#"$prefix"}
    export PKG_CONFIG_PATH=$lib/pkgconfig ACLOCAL_PATH=$share/aclocal anygpu_DIR=$lib/cmake/anygpu
}

# Installs again, and moves that copy to a prefix that the build has never heard of.
use_moved_copy() {
    $MAKE -C "$top_builddir" install DESTDIR="$scratch/stage" >install.log 2>&1 || cat install.log >&2
    mv "$scratch/stage$prefix" "$scratch/moved"
    use_copy "$scratch/moved"
}

# have PROGRAM...: counts a skipped check if one is missing.
have() {
    for program; do
        if ! command -v "$program" >/dev/null; then
            tap_skip "$program is not installed"
            return 1
        fi
    done
}

loads_this_copy() {
    [ "$(ldd "$1" | awk '$1 ~ /^libanygpu/ { print $3 }')" -ef "$lib/libanygpu.so" ]
}

use_copy "$stage$prefix"
