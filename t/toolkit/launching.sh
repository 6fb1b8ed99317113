#!/usr/bin/env bash
# The findings about launches, streams and events, and what needs two devices or two files.
. "$top_srcdir/t/tap.sh"
source=$top_srcdir/t/toolkit/launching.cu

build() {
    cat >"$scratch/other.c" <<'END'
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda_runtime.h>
unsigned long long default_stream_of_c_file(void) {
    unsigned long long id = 0;
    cudaStreamGetId(0, &id);
    return id;
}
END
    local nvcc=("$top_builddir/tools/anygpu-nvcc" -ccbin "$CXX")
    "${nvcc[@]}" -c "$source" -o "$scratch/main.o" && "${nvcc[@]}" -c "$scratch/other.c" -o "$scratch/other.o" &&
        "${nvcc[@]}" -Xcompiler "$CXXFLAGS $LDFLAGS" "$scratch"/{main,other}.o -o "$scratch/program"
}

try() {
    ANYGPU_BACKEND=mock:${2-} run "$scratch/program" "$1"
}

# The calls that take a stream, but for one that refuses the default streams, and the copies and fills.
calls_with_a_stream() {
    cat "$top_srcdir"/toolkit/include/cudart/*.h | tr '\n;' ' \n' | grep -oE ' cudaError_t cuda\w+\([^{]*$' |
        grep -E 'cudaStream_t \w|^ cudaError_t cudaMem(cpy|set)' | grep -oE '^ cudaError_t \w+' | cut -d' ' -f3 |
        grep -vx cudaStreamDestroy
}

have_per_thread_forms() {
    local names name status=0
    names=$(calls_with_a_stream) || return
    for name in $names; do
        grep -q "^#pragma redefine_extname $name " "$top_srcdir/toolkit/include/cudart/per_thread.h" &&
            grep -q "^PER_THREAD($name," "$top_srcdir/toolkit/runtime/per_thread.c" && continue
        echo "$name has none" && status=1
    done
    return "$status"
}

ok "the program builds" build
fails "a refused launch that nothing asks about is a finding" launch-error-unread try unread
[[ $output == *"store<<<(1,1,1), (2048,1,1), 0>>> never ran"* ]]
tap_report $? "which gives the launch's shape"
if [ "$have_libdw" = yes ]; then
    [[ $output == *"launching.cu:$(grep -n '// refused' "$source" | cut -d: -f1)"* ]]
    tap_report $? "and its line"
else
    tap_skip "findings have no lines without libdw"
fi
ok "it is none once the error has been read" try read
fails "another thread's reading does not count" launch-error-unread try other-thread
ok "an empty grid is no finding" try empty
ok "a bad grid or block has the error of CUDA 12" try cuda12
fails "a cooperative grid that is too large is one" cooperative-too-large try cooperative
fails "the default stream does not order a non-blocking one" cross-stream-waw try race
fails "a destroyed stream is found" stream-use-after-destroy try stale
[[ $output == *handle-use-after-destroy* && $output != *Assertion* ]]
tap_report $? "and a destroyed event, and both are refused"
# Only a build with AddressSanitizer sees a use of the freed stream.
ok "a call outlasts its stream's destruction by another thread" try in-use idle=60000
ok "short-lived streams leave no memory behind" try growth
ok "the default stream waits for destroyed streams" try destroyed schedule=late
for strict in off on; do
    fails "registered memory that is freed under a copy is found with strict=$strict" "freed registered memory" \
        try unmapped strict=$strict
done
prints "a stream's callback hears of a fault before a sync returns" $'callback: cudaErrorLaunchFailure\nsynced' \
    try fault exit_status=0
ok "streams, events and kernels' attributes belong to a device" try devices devices=2
ok "a __managed__ variable can be passed by its address" try managed
ok "each file has its own default stream" try mixed
ok "every call with a stream has a per-thread form" have_per_thread_forms
tap_done
