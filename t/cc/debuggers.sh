# shellcheck shell=bash
# gdb, gcov, Valgrind and the sanitizers see inside a kernel.
# shellcheck source=t/cc/common.sh
source "${top_srcdir:?}/t/cc/common.sh"
[[ -z $TEST_WRAPPER && $CFLAGS != *-fsanitize* ]] || tap_skip_all "these tools do not run under one another"

first=$(line_of first) last=$(line_of last) never=$(line_of never)
prints "-O0 -g" "$right" compile_and_run -O0 -g

if have gdb && gdb -nx -batch -ex run true 2>&1 | grep -q 'exited normally'; then
    prints "gdb stops in a kernel, and shows a thread's variables" "thread 2: next 3, shared 30" \
        gdb -nx -batch -ex "break probe.cu:$last if next == 3" -ex run \
        -ex 'printf "thread %d: next %d, shared %d\n", threadIdx.x, next, fixed[next]' ./probe
else
    tap_skip "no gdb that can start a program"
fi

if have valgrind; then
    prints "Valgrind passes a correct kernel" "$right" in_both_builds valgrind -q --error-exitcode=9 ./probe
    cat >unset.cu <<'END'
__global__ void probe(int *out, int index) {
    int unset[4];
    __syncthreads();
    out[threadIdx.x] = 0;
    if (unset[index] == 7) out[threadIdx.x] = 1;
}
ANYGPU_EXPORT(probe);
END
    compile -O0 -g unset.cu && link_probe unset.o
    fails "and finds a branch on an unset local" "(unset.cu:5)" valgrind -q --error-exitcode=9 ./probe
else
    tap_skip "no Valgrind"
fi

if have gcov && have g++ && have gcc; then
    mkdir objects
    compile --cxx=g++ -O0 --coverage probe.cu -o objects/covered.o && CC=gcc link_probe objects/covered.o --coverage
    prints "--coverage" "$right" in_both_builds ./probe
    for build in covered covered.fast; do
        gcov --stdout "objects/$build.gcda" >counts 2>&1
        ok "gcov counts each thread in $build" grep -Eq "^ +4: +$first:.*first" counts
        ok "and none on a line that none reaches" grep -Eq "^ +#####: +$never:.*never" counts
    done
else
    tap_skip "no gcov"
fi

sanitizer_works() {
    # shellcheck disable=SC2086 # the variable is a list of words
    $CC "$1" -x c - -o empty <<<'int main(void) { return 0; }' 2>/dev/null && ./empty 2>/dev/null
}

if sanitizer_works -fsanitize=address; then
    compile -O1 -g -fsanitize=address,undefined probe.cu
    prints "ASan and UBSan pass a correct kernel" "$right" link_and_run probe.o -fsanitize=address,undefined
    ANYGPU_BACKEND=mock:checks=off fails "ASan finds an index past a local array" "stack-buffer-overflow" ./probe 1
    ok "at its line" grep -q "#0 .*probe.cu:$((first + 1))" <<<"$output"
else
    tap_skip "ASan does not work here"
fi

if sanitizer_works -fsanitize=thread; then
    compile -O1 -g -fsanitize=thread probe.cu
    prints "TSan passes a correct kernel" "$right" link_and_run probe.o -fsanitize=thread
else
    tap_skip "TSan does not work here"
fi

tap_done
