# shellcheck shell=bash disable=SC2034,SC2054,SC2154
# The builds by the C++ compiler. Each ends in $work/BUILD.linked.o and $work/BUILD.facts.

# The target's own tool, which matters with a cross compiler.
find_binutil() {
    local path
    path=$("${cxx[@]}" "${target_flags[@]}" "-print-prog-name=$1")
    command -v -- "$path" || fail "cannot find '$1' for '${cxx[*]}': install GNU binutils"
}

find_cpu_tools() {
    local macros
    if command -v -- "$cxx_command" >/dev/null; then cxx=("$cxx_command"); else read -ra cxx <<<"$cxx_command"; fi
    command -v -- "${cxx[0]:-}" >/dev/null ||
        fail "cannot find the C++ compiler '$cxx_command': install g++ or clang, or name one with --cxx"
    macros=$("${cxx[@]}" "${target_flags[@]}" -dM -E -x c /dev/null) || fail "'${cxx[*]}' does not work"
    [[ $macros == *__ELF__* && $macros == *__LP64__* ]] || fail "'${cxx[*]}' does not make 64-bit ELF objects"
    if [[ $macros == *__clang__* ]]; then family=clang; else family=gcc; fi
    # Kernels switch stacks by themselves, which a shadow stack or a signed return address would not survive.
    page_size=65536 switch_flags=()
    case $macros in
    *__x86_64__*) page_size=4096 switch_flags=(-fcf-protection=none) ;;
    *__aarch64__*) switch_flags=(-mbranch-protection=none) ;;
    esac
    # With gcc's other dialect, thread-local addresses are wrong after `ld -r`.
    if [[ $family == gcc && $macros == *__x86_64__* ]]; then switch_flags+=(-mtls-dialect=gnu); fi
    ld=$(find_binutil ld.bfd)
    objcopy=$(find_binutil objcopy)
    cxxfilt=c++filt
    set_cpu_flags
}

# What comes before the user's flags is a default. What follows them, the object's layout depends on.
set_cpu_flags() {
    local defaults=(-std=gnu++17 -O3 -g1 -DANYGPU_CC -DANYGPU_CPU_BUILD -D__CUDACC__
        -I"$headers" -I"$headers/anygpu/kernel/cuda" -include anygpu/kernel/prelude.h)
    # nvcc takes both, where C++17 does not.
    defaults+=(-Wno-register -Wno-narrowing)
    local always=(-fPIC -fno-lto -gno-split-dwarf -fdata-sections -Wno-unknown-pragmas)
    # Kernels pun types freely, and a GPU has neither errno nor floating-point traps.
    device_defaults=(-D__CUDA_ARCH__="$(newest_architecture)0" -fno-strict-aliasing -fno-math-errno
        -fno-trapping-math -ffp-contract=off -fstack-clash-protection -ftls-model=local-dynamic)
    device_flags=(-ffunction-sections -fvisibility=hidden -fno-threadsafe-statics -fno-sanitize=vptr
        "${switch_flags[@]}")
    checked_flags=(-DANYGPU_CHECKED_BUILD -w -U_FORTIFY_SOURCE -fno-sanitize=address,leak -fsanitize=thread
        -fsanitize=alignment -fsanitize-recover=alignment
        -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset)
    if [[ $family == gcc ]]; then
        always+=(-fno-gnu-unique)
        device_flags+=(-fno-extern-tls-init -fno-section-anchors)
        checked_flags+=(--param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0
            -fno-sanitize=pointer-compare,pointer-subtract -fno-tree-vectorize)
        # Or the notes of equal or empty kernels are lost.
        checked_flags+=(-fno-ipa-icf -fno-ipa-pure-const)
        # Vectorises more guards, of the form `i > 0 && i < n`.
        device_defaults+=(--param=logical-op-non-short-circuit=0)
    else
        always+=(-fno-addrsig -mno-global-merge -Wno-pass-failed -Wno-undefined-internal
            -Wno-unused-command-line-argument)
        device_flags+=(-fno-sanitize=function)
        checked_flags+=(-mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-read-before-write
            -fno-sanitize-thread-func-entry-exit -fno-sanitize=memory,fuzzer,fuzzer-no-link
            -fno-vectorize -fno-slp-vectorize)
    fi
    host_command=("${cxx[@]}" "${defaults[@]}" "${cpu_flags[@]}" "${always[@]}" -x c++)
    device_command=("${cxx[@]}" "${defaults[@]}" "${device_defaults[@]}" "${cpu_flags[@]}" "${always[@]}"
        "${device_flags[@]}" -x c++)
}

run_front_end() {
    local flags=("$front_end_only")
    if [[ -n $output ]]; then flags+=(-o "$output"); fi
    if [[ -n $dependency_file ]]; then flags+=(-MF "$dependency_file"); fi
    if [[ -n $dependency_targets ]]; then flags+=(-MT "$dependency_targets"); fi
    if $with_dependencies; then flags+=("$dependency_mode"); fi
    if $phony_targets; then flags+=(-MP); fi
    run "${device_command[@]}" "${flags[@]}" "${sources[@]}"
}

# compile_to FILE SUFFIX COMMAND...: gcov's files are named after the compiler's output, so for coverage that
# output is first made beside the user's: x.gcno is the checked build's, which runs by default.
compile_to() {
    local file=$1 beside=$stem$2.part
    shift 2
    if [[ " ${cpu_flags[*]} " =~ \ (--?coverage|-fprofile-arcs|-ftest-coverage)\  ]]; then
        run "$@" "$source" -o "$beside"
        mv -- "$beside" "$file"
    else
        run "$@" "$source" -o "$file"
    fi
}

compile_hooks() {
    run "${cxx[@]}" "${target_flags[@]}" -std=gnu++17 -O2 -g1 -fPIC -fvisibility=hidden -fno-exceptions \
        -ftls-model=local-dynamic -ffunction-sections -fdata-sections -w -DANYGPU_CC -DANYGPU_CPU_BUILD \
        -DANYGPU_CHECKED_BUILD -I"$headers" -I"$work" -x c++ -c - -o "$work/hooks.o" <"$parts/hooks.cc"
}

# link_build BUILD: gives the build its layout, and drops what no kernel needs.
link_build() {
    local build=$1 prefix=$work/$1 merge
    local objects=("$prefix.o")
    "$objcopy" --strip-debug "$prefix.o" "$prefix.plain.o"
    LC_ALL=C readelf --wide --sections --symbols --relocs "$prefix.plain.o" >"$prefix.elf"
    BUILD=$build PREFIX=$prefix PAGE_SIZE=$page_size SOURCE=$source \
        run_awk elf.awk -f "$parts/kernels.awk" -f "$parts/layout.awk" "$prefix.elf" >"$prefix.facts"
    run "$objcopy" "@$prefix.edits" "$prefix.o"
    while read -r merge; do run "$objcopy" --redefine-sym "$merge" "$prefix.o"; done <"$prefix.merges"
    if [[ $build == checked ]]; then
        compile_hooks
        objects+=("$work/hooks.o")
    fi
    # Without groups, the final link cannot swap a template of this build for another build's or file's.
    run "$ld" -r --force-group-allocation "@$prefix.link" "${objects[@]}" -o "$prefix.linked.o"
    if [[ $build != host ]]; then
        run "$objcopy" --wildcard -G "anygpu__${build}_*" "@$prefix.tidy" "$prefix.linked.o"
    fi
}

build_fast() {
    compile_to "$work/fast.o" .fast "${device_command[@]}" -c "$dependency_mode" -MT - -MF "$work/fast.d"
    link_build fast
}

compile_checked() {
    local command=("${device_command[@]}" "${checked_flags[@]}" -MD -MT - -MF "$work/checked.d")
    if [[ $family == gcc ]]; then
        compile_to "$work/checked.o" '' "${command[@]}" -c
        return
    fi
    # clang keeps the notes of <anygpu/kernel/qualifiers.h> only as far as its intermediate form.
    compile_to "$work/checked.ll" '' "${command[@]}" -S -emit-llvm -Xclang -disable-llvm-passes
    run_awk annotations.awk "$work/checked.ll" >"$work/checked.notes"
    run_awk alignment.awk "$work/checked.ll" >"$work/aligned.ll"
    run "${device_command[@]}" "${checked_flags[@]}" -c -x ir "$work/aligned.ll" -o "$work/checked.o"
}

build_checked() {
    compile_checked
    link_build checked
    if grep -Eq '(^|[ /])anygpu\.h( |$)' "$work/checked.d"; then build_host; fi
}

# A file that includes <anygpu.h> has host code, which is compiled as any C++ and keeps its symbols.
build_host() {
    compile_to "$work/host.o" .host "${host_command[@]}" -DANYGPU_HOST_BUILD -w -c \
        "$dependency_mode" -MT - -MF "$work/host.d"
    link_build host
}
