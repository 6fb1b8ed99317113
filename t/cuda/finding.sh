# What the loader finds under the driver's name: nothing, the toolkit's stub, or something broken.
# shellcheck shell=bash source=t/tap.sh
. "${top_srcdir:?}/t/tap.sh"

[ "$have_cuda" = yes ] || tap_skip_all "built without CUDA"

# opens BACKEND: runs a program that does, with $scratch first on the library path.
opens() {
    LD_LIBRARY_PATH=$scratch${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ANYGPU_BACKEND=$1 \
        run "$top_builddir/examples/saxpy/saxpy"
}

if tap_run opens cuda || [[ $output == *_NO_DEVICE* ]]; then
    tap_skip "this machine has a driver"
else
    fails "no driver has its status" "ANYGPU_ERROR_NO_DRIVER: anygpu_open: no CUDA driver is installed" opens cuda
    prints "'auto' then takes the mock, and says so" "no CUDA driver is installed" opens auto
fi

driver=$scratch/libcuda.so.1
head -c 100 /dev/zero >"$driver"
fails "a damaged driver is an error, for 'auto' too" "ANYGPU_ERROR_DRIVER: anygpu_open: the CUDA driver cannot be loaded" \
    opens auto

echo 'int unrelated;' | $CC -shared -fPIC -x c - -o "$driver"
fails "so is another library under its name" "not a whole CUDA driver" opens auto

cp "$driver" "$scratch/libhelper.so"
echo 'int unrelated;' | $CC -shared -fPIC -x c - -o "$driver" -L"$scratch" -Wl,--no-as-needed -lhelper
rm "$scratch/libhelper.so"
fails "and a driver that lacks a library of its own" "cannot be loaded (libhelper.so" opens auto

stubs=("${ANYGPU_NVCC%/bin/*}"/{lib64,lib,targets/*/lib}/stubs/libcuda.so)
for stub in "${stubs[@]}" ""; do
    [ ! -f "$stub" ] || break
done
if [ -n "$stub" ]; then
    ln -sf "$stub" "$driver"
    fails "the toolkit's stub is named" "ANYGPU_ERROR_STUB_DRIVER: anygpu_open: $driver is the toolkit's stub" opens auto
else
    tap_skip "the toolkit has no stub"
fi
tap_done
