#!/usr/bin/env bash
# The installed copy serves C, C++, Fortran and Python.
# shellcheck disable=SC2046,SC2086 # compilers and pkg-config's flags are several words
. "$top_srcdir/t/install/common.sh"
here=$top_srcdir/t/install
kernel=$top_srcdir/examples/consumer/scale.cu
warnings="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Wundef -Werror"

compile_headers() {
    "$1" -x "${2%??}" -std="$2" $warnings -O2 $(pkg-config --cflags anygpu) -c "$here/headers.c"
}

compile_alone() {
    echo "#include <$1>" | $CC -x c -std=c11 $warnings $(pkg-config --cflags anygpu) -fsyntax-only -
}

three_commands() {
    PATH=$bin:$PATH anygpu-cc -c "$kernel" -o scale.o &&
        $CC "$top_srcdir/examples/consumer/main.c" scale.o $(pkg-config --cflags --libs anygpu) -o app &&
        ANYGPU_BACKEND=mock:devices=2,seed=7 ./app
}

launch_templates() {
    "$bin/anygpu-cc" -c "$here/templates.cu" && $CXX templates.o $(pkg-config --libs anygpu) -o templates &&
        ./templates
}

fortran() {
    $FC "$@" -o fortran && ./fortran
}

python_ffi() {
    $CC -shared scale.o $(pkg-config --libs anygpu) -o libscale.so &&
        $PYTHON "$here/ffi.py" "$lib/libanygpu.so" ./libscale.so
}

for compiler in gcc clang; do
    have $compiler || continue
    for standard in c11 c17 c++17; do
        ok "$compiler -std=$standard has no warning" compile_headers $compiler $standard
    done
done
for header in anygpu.h anygpu/cuda.h anygpu/mock.h anygpu/mock/findings.h; do
    ok "$header stands alone" compile_alone $header
done

prints "a kernel is compiled, linked and run in three commands" "scaled is 42" three_commands
prints "C++ launches a template with no export line" "42 and 2.5" launch_templates

if [ "$have_fortran" = yes ]; then
    prints "Fortran uses the built module" "scaled is 42" \
        fortran "$here/main.f90" scale.o $(pkg-config --cflags --libs anygpu-fortran)
    prints "Fortran compiles the module's source" "scaled is 42" \
        fortran "$share/anygpu/anygpu.f90" "$here/main.f90" scale.o $(pkg-config --libs anygpu)
else
    tap_skip "no Fortran compiler"
fi
have "$PYTHON" && prints "Python drives the library through ctypes" "scaled is 42" python_ffi
tap_done
