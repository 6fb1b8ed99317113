# shellcheck shell=bash disable=SC2034,SC2154
# The command line of anygpu-cc, sorted by which compiler needs what.

sources=()
output=
front_end_only= # -E, -M and the like
cpu_flags=()    # for the builds of the user's file by the C++ compiler
target_flags=() # those that the code which we add to an object must share
search_flags=() # pairs of flag and value that nvcc needs too: -I, -D and the like
nvcc_flags=()
standard=17
architectures=()
cxx_command=${ANYGPU_CXX:-c++}
nvcc=${ANYGPU_NVCC:-}
with_cpu=true
with_cuda=true
with_dependencies=false
dependency_mode=-MD
dependency_file=
dependency_targets=
phony_targets=false
keep_temporaries=false
verbose=false
compile_only=false

# The options that have a value. It may be the next word, and for some follows directly or after an `=`.
joined_value='-[oxIDUBLl]|-M[FTQ]|-isystem|-iquote'
either_value='--cxx|--nvcc|--gpu-arch|--sysroot|-X[a-z]+|-arch|--gpu-architecture|-gencode|--generate-code'
either_value+='|-ccbin|--?maxrregcount|--?diag-suppress|--(ptxas|compiler)-options|--compiler-bindir|--?std'
either_value+='|-t|--threads|--?default-stream|--?cudart|--Werror'
separate_value="$joined_value|-include|-imacros|-idirafter|-isysroot|-target|--param|-mllvm"
nvcc_warnings='all-warnings|cross-execution-space-call|reorder|deprecated-declarations|missing-launch-bounds'

usage() {
    cat <<'END'
Usage: anygpu-cc [OPTION]... -c FILE.cu [-o FILE.o]
Compile CUDA kernels into one object for a CUDA GPU and for anygpu's CPU mock.
Link it with any C compiler and `pkg-config --libs anygpu`.

  --cxx=COMMAND       the C++ compiler, gcc or clang, perhaps a cross compiler
                      (default: $ANYGPU_CXX, or c++)
  --nvcc=PATH         the CUDA compiler (default: $ANYGPU_NVCC, or nvcc if found)
  --no-cuda           build for the mock only
  --cuda-only         build for CUDA only, as inline PTX and textures need
  --gpu-arch=LIST     compute capabilities, such as 80,90 (default: machine code
                      for 90, and PTX for every GPU from 75 that the file allows)
  -Xnvcc OPTION       pass OPTION to nvcc
  @FILE               read more options from FILE
  --save-temps        keep the intermediate files, and say where
  -v, --verbose       print each command
  --help, --version

Other options are those of gcc and clang: -I, -D, -U, -include, -std, -O, -g,
-W, -f, -m, --coverage, -fsanitize, -E, -MD, -MMD, -MF, -MT, -MQ, -MP and more.
The default is -std=c++17 -O3 -g1. See anygpu-cc(1).
END
}

version() {
    awk '$2 ~ /^ANYGPU_VERSION_(MAJOR|MINOR|PATCH)$/ { text = text (text == "" ? "" : ".") $3 }
         END { print "anygpu-cc " text }' "$headers/anygpu.h"
}

quote_for_make() {
    local text=${1//\$/\$\$}
    text=${text//\#/\\#}
    printf '%s' "${text// /\\ }"
}

add_architectures() {
    local word words
    IFS=$', ;\t\r' read -ra words <<<"${1,,}"
    ((${#words[@]} > 0)) || fail "--gpu-arch needs a compute capability, such as 90"
    for word in "${words[@]}"; do
        [[ ${word/./} =~ ^(sm_|compute_)?([1-9][0-9]{1,2}[af]?)$ ]] ||
            fail "'$word' is not a compute capability: write 80, 9.0 or sm_90a, for example"
        word=${BASH_REMATCH[2]}
        [[ " ${architectures[*]} " == *" $word "* ]] || architectures+=("$word")
    done
}

# Our headers need C++17, which takes what an older standard does. A C standard comes from shared CFLAGS.
set_standard() {
    case $1 in
    *++2[0a]) standard=20 ;;
    *++2?) standard=20 cpu_flags+=("-std=$1") && return ;;
    *) standard=17 ;;
    esac
    cpu_flags+=("-std=gnu++$standard")
}

# option_with_value FLAG VALUE
option_with_value() {
    local words
    case $1 in
    -o) output=$2 ;;
    -x | -t | --threads | *-default-stream | *-cudart) ;;
    -std | --std) set_standard "$2" ;;
    -MF) dependency_file=$2 ;;
    -MT) dependency_targets+=${dependency_targets:+ }$2 ;;
    -MQ) dependency_targets+=${dependency_targets:+ }$(quote_for_make "$2") ;;
    --cxx) cxx_command=$2 ;;
    --nvcc) nvcc=$2 ;;
    --gpu-arch | -arch | --gpu-architecture) add_architectures "$2" ;;
    -gencode | --generate-code) add_architectures "$(sed -E 's/.*arch=([^,]*).*/\1/' <<<"$2")" ;;
    -Xnvcc) nvcc_flags+=("$2") ;;
    -Xptxas | --ptxas-options | -Xcudafe | -Xfatbin | -ccbin | --compiler-bindir) nvcc_flags+=("$1" "$2") ;;
    *-maxrregcount | *-diag-suppress | --Werror) nvcc_flags+=("$1" "$2") ;;
    -Xcompiler | --compiler-options)
        IFS=', ' read -ra words <<<"$2"
        parse_words "${words[@]}"
        ;;
    -I | -D | -U | -include | -isystem | -iquote | -idirafter)
        cpu_flags+=("$1" "$2")
        search_flags+=("$1" "$2")
        ;;
    -target | --sysroot | -isysroot | -B)
        cpu_flags+=("$1" "$2")
        target_flags+=("$1" "$2")
        ;;
    -L | -l | -Xlinker) ;;
    *) cpu_flags+=("$1" "$2") ;;
    esac
}

option_alone() {
    case $1 in
    --help | -h) usage && exit ;;
    --version) version && exit ;;
    --no-cuda) with_cuda=false ;;
    --cuda-only) with_cpu=false ;;
    --save-temps | -save-temps) keep_temporaries=true ;;
    -v | --verbose) verbose=true ;;
    -c) compile_only=true ;;
    -E | -M | -MM | -fsyntax-only) front_end_only=$1 ;;
    -S) fail "-S is not supported: an object joins several compilations (see --save-temps)" ;;
    -MD | -MMD) with_dependencies=true dependency_mode=$1 ;;
    -MP) phony_targets=true ;;
    -Wp,-MD,* | -Wp,-MMD,*) parse_words "$(cut -d, -f2 <<<"$1")" -MF "${1#-Wp,*,}" ;;
    @*) parse_response_file "${1#@}" ;;
    -g | -g[1-3] | -ggdb* | -gdwarf*) cpu_flags+=("$1") nvcc_flags+=(-lineinfo) ;;
    -w) cpu_flags+=("$1") nvcc_flags+=("$1") ;;
    --use_fast_math | -use_fast_math | -lineinfo | -G | --expt-* | --extended-lambda) nvcc_flags+=("$1") ;;
    -fmad=* | --fmad=* | -ftz=* | --ftz=* | -prec-*=* | --prec-*=*) nvcc_flags+=("$1") ;;
    --generate-line-info | --device-debug | -Wno-deprecated-gpu-targets) nvcc_flags+=("$1") ;;
    -rdc=false | *-forward-unknown-to-host-compiler) ;;
    -rdc* | -dc | -dlink) fail "'$1' is not supported: device code cannot call into another file" ;;
    # Warnings for C alone, which come with shared CFLAGS and which g++ refuses under -Werror.
    -W*-prototypes | -W*old-style-de* | -W*implicit* | -W*nested-externs | -W*pointer-sign | -W*c++-compat) ;;
    -W*declaration-after-statement | -W*bad-function-cast | -W*jump-misses-init | -W*int-conversion) ;;
    -W*incompatible-pointer-types | -Wl,* | -shared | -static | -rdynamic) ;;
    -m* | --target=* | --gcc-toolchain=* | -fcf-protection* | -fvisibility=* | -Wa,* | -f*-prefix-map=*)
        cpu_flags+=("$1")
        target_flags+=("$1")
        ;;
    -) fail "the source must be a file, because it is read several times" ;;
    -*) cpu_flags+=("$1") ;;
    *.o | *.a | *.so) fail "'$1' is for the linker: anygpu-cc only compiles" ;;
    *) sources+=("$1") ;;
    esac
}

# Words are quoted as for xargs.
parse_response_file() {
    local words
    [[ -f $1 && -r $1 ]] || fail "cannot read the file of options '$1'"
    ((${#FUNCNAME[@]} < 50)) || fail "the file of options '$1' includes itself"
    mapfile -d '' words < <(sed '1s/^\xef\xbb\xbf//; s/\r/\n/g' <"$1" | xargs -r printf '%s\0')
    wait $! || fail "cannot split '$1' into options"
    parse_words "${words[@]}"
}

check_options() {
    ((${#sources[@]} > 0)) || fail "no input file (try --help)"
    [[ -z $front_end_only ]] || return 0
    $compile_only || fail "anygpu-cc does not link: give -c, then link with cc and \`pkg-config --libs anygpu\`"
    $with_cpu || $with_cuda || fail "--cuda-only and --no-cuda leave nothing to build"
    if ((${#sources[@]} > 1)) && [[ -n $output$dependency_file ]]; then
        fail "-o and -MF take one input file, and there are ${#sources[@]}: ${sources[*]}"
    fi
}

parse_words() {
    local word
    while (($# > 0)); do
        word=$1
        shift
        # nvcc's -Werror has a value, and gcc's has none.
        if [[ $word == -Werror && ${1:-} =~ ^($nvcc_warnings)(,|$) ]]; then word=--Werror; fi
        if [[ $word =~ ^($separate_value|$either_value)$ ]]; then
            (($# > 0)) || fail "'$word' needs a value"
            option_with_value "$word" "$1"
            shift
        elif [[ $word =~ ^($either_value)=(.*) || $word =~ ^($joined_value)(.+) ]]; then
            option_with_value "${BASH_REMATCH[1]}" "${BASH_REMATCH[-1]}"
        else
            option_alone "$word"
        fi
    done
}

parse_options() {
    parse_words "$@"
    check_options
}
