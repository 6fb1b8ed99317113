# The cuBLAS example, through its stand-in under each schedule, and through cuBLAS if there is a GPU.
# shellcheck shell=bash source=t/tap.sh
. "${top_srcdir:?}/t/tap.sh"

example() {
    ANYGPU_BACKEND=$1 run "$top_builddir/examples/cublas/cublas"
}

for schedule in early late random; do
    prints "the stand-in, $schedule" "4 of 4 products by the stand-in are right" example "mock:schedule=$schedule"
done

tap_run example cuda
case $output in
*_NOT_BUILT* | *_NO_DRIVER* | *_STUB_DRIVER* | *_NO_DEVICE* | *"without cuBLAS"*) tap_skip "$output" ;;
*) prints cuBLAS "4 of 4 products by cuBLAS are right" example cuda ;;
esac
tap_done
