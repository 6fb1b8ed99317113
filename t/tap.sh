# shellcheck shell=bash
# Test Anything Protocol output for shell tests, which t/run-test starts and which end with tap_done.
# $scratch is an empty directory that is removed on exit.

: "${top_srcdir:?run this test through t/run-test}" "${top_builddir:?}"
tap_checks=0 tap_failures=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch" "$scratch.output"' EXIT

# tap_report STATUS NAME: on failure, shows $output.
tap_report() {
    tap_checks=$((tap_checks + 1))
    if [ "$1" = 0 ]; then
        echo "ok $tap_checks - $2"
    else
        tap_failures=$((tap_failures + 1))
        echo "not ok $tap_checks - $2"
        printf '%s\n' "$output" | sed 's/^/# /'
    fi
    return "$1"
}

# tap_run COMMAND...: leaves all that the command printed in $output.
tap_run() {
    local status=0
    "$@" >"$scratch.output" 2>&1 || status=$?
    output=$(<"$scratch.output")
    return $status
}

# ok NAME COMMAND...: the command succeeds.
ok() {
    tap_run "${@:2}"
    tap_report $? "$1"
}

# prints NAME TEXT COMMAND...: the command succeeds and prints TEXT.
prints() {
    tap_run "${@:3}" && [[ $output == *"$2"* ]]
    tap_report $? "$1"
}

# fails NAME TEXT COMMAND...: the command fails and prints TEXT.
fails() {
    ! tap_run "${@:3}" && [[ $output == *"$2"* ]]
    tap_report $? "$1"
}

# run PROGRAM ARGUMENT...: starts a compiled program, under the emulator if there is one.
run() {
    $TEST_WRAPPER "$@"
}

tap_skip() {
    tap_checks=$((tap_checks + 1))
    echo "ok $tap_checks # SKIP $1"
}

tap_skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

tap_done() {
    [ $tap_checks != 0 ] || output='' tap_report 1 "the test checked nothing"
    echo "1..$tap_checks"
    exit $((tap_failures != 0))
}
