#!/usr/bin/env bash
# The library and the object format still have all that the last release had. Additions are allowed.
. "$top_srcdir/t/tap.sh"
command -v abidiff >/dev/null || tap_skip_all "needs abigail-tools"
readelf --sections .libs/libanygpu.so 2>&1 | grep -q debug_info || tap_skip_all "needs a shared library with -g"
released=$top_srcdir/t/abi/released
cd "$scratch" || exit

# describe [SED-SCRIPT]: describes this build, with a copy of the headers that the script has changed.
describe() {
    rm -rf include && cp -R "$top_srcdir/include" . && chmod -R u+w include
    sed -i "${1-}" include/anygpu.h include/anygpu/kernel/{abi,table}.h
    bash "$top_srcdir/t/abi/describe.sh" "$scratch/include" .
}

keeps() {
    abidiff --no-added-syms --no-default-suppression "$released/$1" "$1"
}

keeps_constants() {
    ! grep -vxFf constants.txt "$released/constants.txt"
}

ok "this build is described" describe
ok "it keeps the released functions and structs" keeps library.abi
ok "it keeps the object format" keeps format.abi
ok "it keeps the released constants" keeps_constants

describe 's/uint32_t x, y, z/uint32_t y, x, z/; s/ANYGPU_EVENT_SLEEP = 1 << /&1/'
fails "a member that moves would be noticed" anygpu_xyz keeps format.abi
fails "so would a flag that changes" ANYGPU_EVENT_SLEEP keeps_constants
tap_done
