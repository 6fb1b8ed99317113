# shellcheck shell=bash disable=SC2046 # lists of programs are several words
# The stages that build and test. docs/building.md lists them.

mock_only=(--without-fortran --without-mpi --without-opencl --without-java --without-numpy --disable-static)

stage_check() {
    in_readme_tree './bootstrap --install-deps && ./configure && make check'
}

stage_install() {
    enter_readme_tree
    make install
    make installcheck
    make uninstall
}

# An unchanged CUDA project, built by Make, Meson, and Debian's and the newest CMake, with any Toolkit hidden.
stage_notoolkit() {
    local prefix=${CI_CMAKE:-$work/current-cmake}
    [[ -d $prefix/bin ]] ||
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge 'cmake>=4'
    enter_readme_tree
    MORE_CMAKE=$prefix/bin/cmake make check-existing-project
}

stage_cccl() {
    enter_readme_tree
    make check-cccl
}

stage_abi() {
    enter_readme_tree
    make check-abi
}

# The oldest toolkit that we support. Its headers are all that the backend needs.
stage_cuda12() {
    local toolkit=${CI_CUDA12:-$work/cuda12-headers}
    [[ -d $toolkit/targets || -d $toolkit/include ]] ||
        micromamba create --quiet --yes --prefix "$toolkit" --override-channels --channel conda-forge \
            cuda-version=12.4 cuda-cudart-dev_linux-64 cuda-crt-dev_linux-64 cuda-nvtx-dev
    enter cuda12 --with-cuda="$toolkit" "${mock_only[@]}" CFLAGS=-O0
    make $(tracked 'backends/cuda/*.c' src/interop.c | sed 's/c$/lo/')
    t/run-test "$work/source/t/toolkit/layout.sh"
}

# The oldest C library that we support, as on RHEL 8. Linking fails on any function that it lacks.
stage_glibc228() {
    local prefix=${CI_GLIBC228:-$work/glibc228-sysroot}
    [[ -d $prefix/x86_64-conda-linux-gnu ]] ||
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
            sysroot_linux-64=2.28 libgcc
    local root=$prefix/x86_64-conda-linux-gnu/sysroot
    # Debian's compiler looks for start files and libraries in its own system before any sysroot, and its unwinder
    # needs a newer C library.
    enter glibc228 "${mock_only[@]}" --without-libdw --without-libelf --without-valgrind \
        CC="gcc --sysroot=$root -B$root/usr/lib64 -L$root/usr/lib64 -L$root/lib64 -L$prefix/lib" CFLAGS=-O0 \
        LDFLAGS="-Wl,-z,defs -Wl,-rpath-link,$prefix/lib"
    make libanygpu_cudart.la tools/anygpu-info
    ANYGPU_BACKEND=mock "$root/lib64/ld-linux-x86-64.so.2" --library-path "$root/lib64:$prefix/lib:.libs" \
        tools/.libs/anygpu-info
}

# Debian's compilers are years old, and newer ones optimise the loop over a block's threads further.
stage_compilers() {
    local prefix=${CI_COMPILERS:-$work/current-compilers} compiler
    [[ -d $prefix/bin ]] ||
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
            'gxx>=14' 'clangxx>=19'
    enter_readme_tree
    make libanygpu.la tools/anygpu-cc
    for compiler in "$prefix"/bin/{g++,clang++}; do
        "$compiler" --version
        t/run-test t/cc/generated.sh 0 36 --cxx="$compiler"
    done
}

# Under Valgrind all the programs would take a sixth of CI's time. The stage `address` runs all but Fortran's.
stage_valgrind() {
    local tests=(t/conformance/{callbacks,capture,copies,faults,launches,managed,memory,pools,streams}.t
        t/exec/threads.t t/mistakes/{host,mistakes}.t t/mock/{controls,memory}.t)
    enter_readme_tree
    make check-valgrind test_programs="${tests[*]}"
}

stage_address() {
    local flags='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
    enter address "${mock_only[@]}" CFLAGS="$flags" CXXFLAGS="$flags"
    borrow_kernels
    check_only $(programs %)
}

# Left out: conformance/graphs is too slow under TSan; conformance/interruptions allocates in the fault handler,
# and hangs; in mock/schedules, the mock copies withheld bytes into a word that the host is polling.
stage_thread() {
    local flags='-O1 -g -fsanitize=thread'
    enter thread "${mock_only[@]}" CFLAGS="$flags" CXXFLAGS="$flags"
    borrow_kernels
    # The slowest come first. TSan would otherwise sleep for a second at the exit of each child process.
    TSAN_OPTIONS=atexit_sleep_ms=0 check_only t/mock/watchdog.t t/strain/{process,threads}.t \
        t/mock/{controls,exit,failures,gaps,memory}.t t/front/{owners,pointer_table}.t \
        t/conformance/{attributes,callbacks,capture,copies,devices,executables,faults,handles}.t \
        t/conformance/{launches,machine,managed,memory,modules,multicast,pools,runtimes,sharing,streams}.t \
        $(programs t/cuda/loading.t t/cuda/multicast.t t/cuda/translation.t)
}

stage_coverage() {
    enter coverage "${mock_only[@]}" CFLAGS='-O0 -g --coverage -fprofile-update=atomic'
    borrow_kernels
    make check-coverage
}

stage_fuzz() {
    enter_readme_tree
    make check-fuzz
}

stage_aarch64() {
    export TEST_WRAPPER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
    enter aarch64 --host=aarch64-linux-gnu --without-cuda "${mock_only[@]}" CFLAGS=-O1
    check_only $(programs t/exec/% t/mock/% t/cc/released_%)
}

# `check` and `install` have run every test, so a few show here that the tarball works. It must hold every file.
stage_dist() {
    local program=t/conformance/launches.t
    enter dist --without-cuda
    make distcheck DISTCHECK_CONFIGURE_FLAGS='--quiet --enable-werror --without-cuda --disable-static CFLAGS=-O0' \
        check_PROGRAMS=$program TESTS="$program t/toolkit/nvcc.sh" INSTALL_TESTS=t/install/files.sh
    tracked . ':!.ci' ':!.github' ':!.gitignore' | sort >expected
    tar -tf anygpu-*.tar.gz | cut -d / -f 2- | sort | comm -23 expected - | sed 's/^/not in the tarball: /' | tee missing
    [[ ! -s missing ]]
}
