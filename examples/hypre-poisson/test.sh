#!/usr/bin/env bash
. "$top_srcdir/t/tap.sh"
[ "$have_hypre" = yes ] || tap_skip_all "needs Fortran, MPI and hypre"

for ranks in 1 2; do
    prints "the error is that of the scheme with $ranks ranks" verified \
        "$MPIRUN" -n $ranks examples/hypre-poisson/poisson
done
tap_done
