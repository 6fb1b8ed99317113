#!/usr/bin/env bash
# usage: describe.sh HEADERS DIRECTORY
# Writes into the directory what programs and objects can see of the built library and of these headers.
set -euo pipefail
headers=$1
cd "$2"
probe=$(mktemp)
trap 'rm -f "$probe"' EXIT

describe() {
    abidw --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-architecture --short-locs \
        --no-parameter-names --drop-undefined-syms --exported-interfaces-only --type-id-style hash "$@"
}

describe --headers-dir "$top_srcdir/include" --drop-private-types "$top_builddir/.libs/libanygpu.so" >library.abi

$CC -shared -fPIC -g -fno-eliminate-unused-debug-types -I"$headers" "$top_srcdir/t/abi/format.c" -o "$probe"
describe "$probe" >format.abi

# abidw does not see macros, nor enumerators that no function's type names, such as flags.
{
    readelf --debug-dump=info "$probe" |
        awk '/DW_AT_name/ { name = $NF } /DW_AT_const_value/ && name ~ /^ANYGPU_/ { print name, $NF }'
    $CC -E -dM -I"$headers" "$top_srcdir/t/abi/format.c" |
        awk '$2 ~ /^ANYGPU_/ && $3 ~ /^[0-9]/ && $2 !~ /VERSION/ { print $2, $3 }'
} | LC_ALL=C sort >constants.txt
