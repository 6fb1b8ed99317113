#!/usr/bin/env bash
# gdb, gcov, Valgrind and the sanitizers inside kernels, with a library that was built for none of them.
. "$top_srcdir/t/tap.sh"

[[ -z $TEST_WRAPPER && "$CFLAGS $LDFLAGS" != *-fsanitize* ]] || tap_skip_all "the build has a tool of its own"
cd "$scratch" || exit
cp "$top_srcdir/t/exec/probed.cu" .
libraries=$top_builddir/.libs
read -ra cc <<<"$CC"
export ANYGPU_BACKEND=mock:checks=off

line_of() {
    grep -n "/\* $1 \*/" probed.cu | cut -d: -f1
}

# build NAME FLAG...
build() {
    "$ANYGPU_CC" --no-cuda -g "${@:2}" -c probed.cu -o "$1.o" &&
        "${cc[@]}" -g "${@:2}" -I"$top_srcdir" -I"$top_srcdir/include" "$top_srcdir/t/exec/probed.c" "$1.o" \
            -L"$libraries" -Wl,-rpath,"$libraries" -lanygpu -o "$1"
}

# Whether the compiler has this sanitizer's library, and it can start on this machine.
has_sanitizer() {
    echo 'int main(void) { return 0; }' | "${cc[@]}" -fsanitize="$1" -x c - -o empty 2>/dev/null &&
        ./empty 2>/dev/null
}

with_checks() {
    ANYGPU_BACKEND=mock "$@"
}

debug() {
    gdb -q -batch -nx -ex "break probed.cu:$(line_of before) if self == 9" -ex run -ex next -ex next \
        -ex 'printf "thread %d sees %d\n", self, slots[63]' -ex 'print threadIdx' -ex backtrace ./plain
}

count_of() {
    gcov -t plain.gcda 2>/dev/null | awk -F: -v line="$(line_of "$1")" \
        '/Source:/ { ours = /probed\.cu$/ } ours && $2 == line { print "ran", $1 + 0, "times" }'
}

[[ -e $libraries/libanygpu.so ]] || tap_skip_all "no shared library was built"
ok "an unoptimised build with coverage" build plain -O0 --coverage
prints "runs" "first 63, last 0" with_checks ./plain

if command -v gcov >/dev/null && [[ $("${cc[@]}" --version) != *clang* ]]; then
    prints "gcov counts each thread" "ran 64 times" count_of after
    prints "and each branch" "ran 1 times" count_of once
else
    tap_skip "gcov and gcc are needed"
fi

if gdb -q -batch -nx -ex run true >/dev/null 2>&1; then
    prints "gdb steps over a barrier and stays in its thread" "thread 9 sees 63" debug
    prints "with checks on too" "thread 9 sees 63" with_checks debug
    seen=$output
    prints "it shows the thread's index" "{x = 9, y = 0, z = 0}" echo "$seen"
    prints "and the kernel's frame" "at probed.cu:$(line_of after)" echo "$seen"
else
    tap_skip "gdb cannot run programs here"
fi

if command -v valgrind >/dev/null && grep -q 'define HAVE_VALGRIND' "$top_builddir/config.h"; then
    memcheck=(valgrind --quiet --error-exitcode=9)
    prints "Valgrind passes a correct kernel" "first 63, last 0" "${memcheck[@]}" ./plain
    fails "and names a kernel's store past the heap" "(probed.cu:$(line_of store))" "${memcheck[@]}" ./plain past-heap
else
    tap_skip "Valgrind and its header are needed"
fi

if has_sanitizer address; then
    ok "a build with AddressSanitizer" build address -O1 -fsanitize=address
    prints "it passes a correct kernel" "first 63, last 0" ./address
    prints "with checks on too" "first 63, last 0" with_checks ./address
    fails "it names a read past a thread's own array" "probed.cu:$(line_of once)" ./address past-local
    fails "and a store past the heap" "probed.cu:$(line_of store)" ./address past-heap
else
    tap_skip "AddressSanitizer does not work here"
fi

if has_sanitizer thread; then
    ok "a build with ThreadSanitizer" build thread -O1 -fsanitize=thread
    prints "it passes a correct kernel" "first 63, last 0" ./thread
    prints "with checks on too" "first 63, last 0" with_checks ./thread
    fails "it names a kernel's race with the host" "probed.cu:$(line_of race)" ./thread race
else
    tap_skip "ThreadSanitizer does not work here"
fi

tap_done
