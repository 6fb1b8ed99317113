#!/usr/bin/env bash
# examples/consumer builds with each build system, against the installed copy and against a moved one.
. "$top_srcdir/t/install/common.sh"

configure_make() { ln -s plain.mk Makefile; }
configure_automake() { autoreconf --install && ./configure; }
configure_cmake() { cmake .; }
configure_meson() { meson setup out && ln -s out/app .; }

build() {
    if [ -d out ]; then ninja -C out; else make; fi
}

# A fresh copy of the project becomes the current directory.
enter_project() {
    cd "$(mktemp -d -p "$scratch")" && cp "$top_srcdir"/examples/consumer/* . && chmod u+w ./*
}

first_build() {
    enter_project && "configure_$1" && build && ./app
}

build_with_new_header() {
    sed -i 's/FACTOR 3/FACTOR 5/' factor.h && build && ./app
}

try() {
    have "${@:2}" || return 0
    prints "$copy: $1 builds the project" "scaled is 42" first_build "$1" || return 0
    ok "$copy: $1 links to that copy" loads_this_copy "$(find -L . -name app -type f | grep -m1 .libs || echo app)"
    [ "$copy" = moved ] || return 0
    prints "$copy: $1 rebuilds the kernel when its header changes" "scaled is 70" build_with_new_header
}

try_all() {
    try make make
    try automake autoreconf automake libtoolize
    try cmake cmake
    try meson meson ninja
}

# shellcheck disable=SC2046 # pkg-config prints several words
link_statically() {
    enter_project && make -f plain.mk main.o scale.o &&
        $CC main.o scale.o $(pkg-config --static --libs anygpu | sed 's/-lanygpu/-l:libanygpu.a/') -o app &&
        ! loads_this_copy app && ./app
}

copy=installed
try_all

copy=moved
use_moved_copy
try_all
if [ -f "$lib/libanygpu.a" ]; then
    prints "the static library links with what pkg-config names" "scaled is 42" link_statically
else
    tap_skip "the static library was not built"
fi
tap_done
