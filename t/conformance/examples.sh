# The examples verify their own results. This runs them on every usable backend.
# shellcheck shell=bash source=t/tap.sh
. "${top_srcdir:?}/t/tap.sh"

cd "$top_builddir/examples" || exit

# verifies NAME TEXT COMMAND...: as `prints`, but a device may lack what the example needs.
verifies() {
    tap_run "${@:3}"
    local status=$?
    if [ $status = 77 ] && [[ $ANYGPU_BACKEND != mock* ]]; then
        tap_skip "[$ANYGPU_BACKEND] $1: ${output%%$'\n'*}"
    else
        [ $status = 0 ] && [[ $output == *"$2"* ]]
        tap_report $? "[$ANYGPU_BACKEND] $1"
    fi
}

heat() {
    # shellcheck disable=SC2086 # both may have arguments
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 $MPIRUN "$@" # Open MPI leaks
}

run_examples() {
    export ANYGPU_BACKEND=$1
    verifies saxpy "100000 of 100000 results are right" run saxpy/saxpy
    verifies attributes "dependent: 512 of 512 results are right" run attributes/attributes
    verifies pipeline "10 of 10 replays are right" run pipeline/pipeline
    verifies "allreduce in one process" "member 1 of ${2:+$2: 4096 of 4096}" run allreduce/allreduce
    [ -z "$2" ] || verifies "allreduce in 4 processes" "member 3 of 4: 4096 of 4096" run allreduce/allreduce 4
    if [ "$have_mpi" != yes ]; then
        tap_skip "mpi-heat: built without MPI"
        return
    fi
    for ranks in $3; do
        verifies "mpi-heat on $ranks" "ranks $ranks: 12480 of 12480" heat -n "$ranks" mpi-heat/mpi-heat
    done
}

run_examples mock:devices=8,schedule=early 8 "1 2 4"
run_examples mock:devices=8,schedule=late 8 2
run_examples mock:devices=8,schedule=random,seed=7 8 4

ANYGPU_BACKEND=cuda tap_run run saxpy/saxpy
case $output in
*_NOT_BUILT* | *_NO_DRIVER* | *_STUB_DRIVER* | *_NO_DEVICE*) tap_skip "[cuda] $output" ;;
*)
    run_examples cuda "" "1 2 4"
    [ "$have_mpi" != yes ] || fails "mpi-heat refuses ranks on different backends" "different backends" \
        heat -n 1 mpi-heat/mpi-heat : -n 1 env ANYGPU_BACKEND=mock mpi-heat/mpi-heat
    ;;
esac

unset ANYGPU_BACKEND
prints "saxpy with no backend named" "100000 of 100000" run saxpy/saxpy
fails "allreduce explains its argument" usage run allreduce/allreduce many
tap_done
