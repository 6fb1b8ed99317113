# shellcheck shell=bash disable=SC2154
# After a compiler's own messages, names the way out of the failures that come from CUDA habits.

note() {
    printf 'anygpu-cc: note: %s\n' "$1" >&2
    shift
    printf '    %s\n' "$@" >&2
}

way_out=("Guard that code with #ifndef ANYGPU_CPU_BUILD and give a C++ version beside it, or build the"
    "file with --cuda-only and register a C stand-in for the mock. See anygpu-cc(1).")

# Succeeds if the log, or a source line at which it reports an error, matches the pattern.
failure_mentions() {
    local log=$1 pattern=$2 file line
    grep -Eq -e "$pattern" "$log" && return
    while IFS=: read -r line file; do
        if [[ -f $file ]] && sed -n "${line}p" <"$file" | grep -Eq -e "$pattern"; then return; fi
    done < <(sed -nE 's/^(.*):([0-9]+):[0-9]+: (fatal )?error: .*/\2:\1/p' "$log" | head -n 20)
    return 1
}

explain() {
    local log=$work/$1.log
    if [[ $1 == cuda ]]; then
        if $with_cpu; then note "nvcc refused a file that compiles for the mock." "--no-cuda leaves nvcc out."; fi
        return
    fi
    if failure_mentions "$log" '<< ?<[^<]|>>> ?\('; then
        note "a kernel cannot be launched with <<<...>>> here." \
            "Write ANYGPU_EXPORT(kernel); after the kernel, and launch it from C or C++ with" \
            "anygpu_launch(stream, ANYGPU_KERNEL(kernel), &config, ANYGPU_ARGS(...))."
    fi
    if failure_mentions "$log" '(^|[^[:alnum:]_./-])(__)?asm(__)?([^[:alnum:]_./-]|$)|Assembler messages'; then
        note "inline PTX cannot run on the mock." "${way_out[@]}"
    fi
    if failure_mentions "$log" 'ANYGPU_EXPORT(_AS)?\(' &&
        grep -Eq "unable to deduce|overloaded function type" "$log"; then
        note "an export line must name one function." \
            "For a template, write ANYGPU_EXPORT_AS(name, kernel<float>); for an overload, add a cast."
    fi
    if grep -Eq 'error.*\<cu(da|blas)[A-Z].*(not (been )?declared|not name)|(undeclared|unknown type).*\<cu(da|blas)[A-Z]' \
        "$log"; then
        note "CUDA's runtime API and libraries are not available here." \
            "Move that host code to a file of its own, or use the calls of <anygpu.h>."
    fi
    if grep -Eq 'fatal error: .?(mma\.h|cu(blas|fft|rand|sparse|dnn)|(cub|thrust|cuda|cutlass|cute)/)' "$log"; then
        note "that header is part of the CUDA Toolkit, and cannot be compiled for the mock." "${way_out[@]}"
    fi
}
