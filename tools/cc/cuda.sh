# shellcheck shell=bash disable=SC2034,SC2154
# The build by nvcc. It ends in $work/anygpu-image.fatbin and $work/cuda.facts.

default_architecture=90
# By default the image also has PTX for the first of these that can compile the file.
older_architectures=(75 80)

find_nvcc() {
    local candidate
    if ! $with_cuda; then
        nvcc=
    elif [[ -n $nvcc ]]; then
        command -v -- "$nvcc" >/dev/null || fail "cannot run the CUDA compiler '$nvcc'"
    else
        for candidate in nvcc "${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}/bin/nvcc"; do
            if nvcc=$(command -v -- "$candidate"); then return; fi
        done
        $with_cpu || fail "--cuda-only needs nvcc, which is not on the PATH: name it with --nvcc"
    fi
}

newest_architecture() {
    local architecture newest=0
    for architecture in "${architectures[@]:-$default_architecture}"; do
        architecture=${architecture%[af]}
        if ((architecture > newest)); then newest=$architecture; fi
    done
    echo "$newest"
}

# nvcc splits its arguments at commas and hands them to a shell, so it is given only harmless text.
is_plain() {
    [[ $1 != *[^A-Za-z0-9_./+=-]* ]]
}

# Sorts the search flags into $cuda_flags. Macros and files that are not plain go into a header instead.
translate_search_flags() {
    local i flag value
    for ((i = 0; i < ${#search_flags[@]}; i += 2)); do
        flag=${search_flags[i]} value=${search_flags[i + 1]}
        case $flag in
        -D)
            if is_plain "$value"; then cuda_flags+=("-D$value"); else echo "#define ${value/=/ }"; fi
            ;;
        -U) echo "#undef $value" ;;
        -include)
            if [[ -f $value ]]; then value=$(realpath -s -- "$value"); fi
            echo "#include \"$value\""
            ;;
        *)
            if ! is_plain "$value"; then
                ln -s -- "$(realpath -m -- "$value")" "$work/directory$i"
                value=$work/directory$i
            fi
            if [[ $flag == -isystem ]]; then cuda_flags+=(-isystem "$value"); else cuda_flags+=("-I$value"); fi
            ;;
        esac
    done
}

# run_nvcc MACHINE_CODE PTX: each a list of architectures, separated by spaces.
run_nvcc() {
    local architecture targets=()
    for architecture in $1; do targets+=(-gencode "arch=compute_$architecture,code=sm_$architecture"); done
    for architecture in $2; do targets+=(-gencode "arch=compute_$architecture,code=compute_$architecture"); done
    rm -rf "$work/nvcc"
    mkdir "$work/nvcc"
    echo "image machine code for sm_${1// /, sm_} and PTX for compute_${2// /, compute_}" >"$work/cuda.facts"
    run "$nvcc" -fatbin "${targets[@]}" "${cuda_flags[@]}" "${nvcc_flags[@]}" --keep --keep-dir "$work/nvcc" \
        -x cu "$cuda_source" -o "$work/anygpu-image.fatbin"
}

run_nvcc_by_default() {
    local older
    for older in "${older_architectures[@]}"; do
        if run_nvcc "$default_architecture" "$older $default_architecture" 2>"$work/attempt.log"; then
            cat "$work/attempt.log"
            return
        fi
    done
    run_nvcc "$default_architecture" "$default_architecture"
}

build_cuda() {
    local cuda_source=$source ptx
    local cuda_flags=("-std=c++$standard" --expt-relaxed-constexpr -DANYGPU_CC -include "$work/prelude.h")
    search_flags=(-I "$headers" -include "$headers/anygpu/kernel/prelude.h" "${search_flags[@]}")
    translate_search_flags >"$work/prelude.h"
    if ! is_plain "$source"; then
        cuda_source=$work/source.cu
        echo "#include \"$(realpath -s -- "$source")\"" >"$cuda_source"
    fi
    if $with_dependencies; then cuda_flags+=("$dependency_mode" -MT - -MF "$work/cuda.d"); fi

    if ((${#architectures[@]} == 0)); then
        run_nvcc_by_default
    else
        run_nvcc "${architectures[*]}" "$(printf '%s\n' "${architectures[@]}" | sort -n | tail -n 1)"
    fi
    ptx=("$work"/nvcc/*.ptx)
    run_awk ptx.awk "${ptx[-1]}" >>"$work/cuda.facts"
    echo "image-bytes $(wc -c <"$work/anygpu-image.fatbin")" >>"$work/cuda.facts"
}
