# shellcheck shell=bash
# examples/find-a-race is caught on the mock, and its report goes where the options say.
# shellcheck source=t/tap.sh disable=SC2154
. "$top_srcdir/t/tap.sh"

example=examples/find-a-race/find-a-race

# on SPEC ARGUMENT...
on() {
    ANYGPU_BACKEND=$1 run "$example" "${@:2}"
}

for schedule in early late random; do
    fails "the race is caught with schedule=$schedule" ': cross-stream-raw: ' on "mock:schedule=$schedule"
    prints "its fix is clean with schedule=$schedule" '1000 of 1000' on "mock:schedule=$schedule" --fixed
done
fails 'closing fails' 'ANYGPU_ERROR_FINDINGS: anygpu_close: 1 finding went unclaimed: cross-stream-raw' on mock
fails 'the report names the memory' 'offset 0 in 4000 bytes of device memory "input"' on mock
fails 'and the thread' 'read by kernel square, block (0,0,0), thread (0,0,0)' on mock
fails 'and the other stream' 'on stream 1 "upload" of device 0' on mock
if [ "$have_libdw" = yes ]; then fails 'and the line' 'square.cu:3' on mock; else tap_skip 'no libdw'; fi
OMPI_COMM_WORLD_RANK=3 fails 'and the rank' 'anygpu[rank 3]: ' on mock

ok 'a kind can be ignored' on 'mock:ignore=leak+Cross-Stream-RAW'
ok 'checks can be off' on mock:checks=off
fails 'an unknown kind is refused' "'cross-stream'" on mock:ignore=cross-stream
fails 'so is a file that cannot be written' 'cannot write findings' on "mock:findings=$scratch/no/file"

aborts() {
    local status=0
    (ulimit -c 0 && on mock:halt=on) || status=$?
    [ "$status" = $((128 + $(kill -l ABRT))) ]
}
prints 'halt=on aborts after the report' 'cross-stream-raw' aborts

is_quiet() {
    ! on "mock:max_reports=0,findings=$scratch/a file.jsonl" 2>&1 | grep 'fix: '
}
ok 'max_reports=0 prints no report' is_quiet
is_quiet
prints 'each run appends a line of JSON' '2 cross-stream-raw input square [0, 0, 0] upload' "$PYTHON" -c '
import json, sys
lines = [json.loads(line) for line in open(sys.argv[1])]
last = lines[-1]
print(len(lines), last["name"], last["memory"]["label"], last["operation"]["name"], last["operation"]["block"],
      last["other"]["stream_label"])' "$scratch/a file.jsonl"

address=$(sed -n '$s/.*"operation":[^}]*"address":"\([^"]*\)".*/\1/p' "$scratch/a file.jsonl")
prints 'addr2line takes the address' 'square.cu:3' addr2line -i -e "$example" "$address"

tap_done
