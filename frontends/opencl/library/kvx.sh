#!/bin/sh
# Prints the header of Kalray's __builtin_kvx_* functions, for OpenCL C and for C. compiler/kvx.c
# makes their code. C's macros cannot do this, because a user's macro may be named w, h or d.
set -eu

# A type has the suffix of the functions that work on it: __kvx_fwq is four floats.
types() {
    echo "typedef $2 __kvx_$1;"
    for lanes in p:2 q:4 o:8 x:16 v:32; do
        echo "typedef $2 __kvx_$1${lanes%:*} __KVX_VECTOR($2, ${lanes#*:});"
    done
}

# Takes families, their suffix, and the types of the result and the operands. After the operands
# come a constant shift, for a conversion, and an optional string of modifiers.
functions() {
    families=$1 suffix=$2 result=$3
    shift 3
    operands=$(printf '__kvx_%s, ' "$@")
    for family in $families; do
        echo "__kvx_$result __builtin_kvx_$family$suffix($operands...);"
    done
}

cat <<'END'
#pragma clang system_header
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
#define __KVX_VECTOR(type, count) __attribute__((__ext_vector_type__(count)))
#else
#define __KVX_VECTOR(type, count) __attribute__((__vector_size__((count) * sizeof(type))))
#endif
END

for pair in b:char h:short w:int d:long; do
    types "${pair%:*}" "${pair#*:}"
    types "u${pair%:*}" "unsigned ${pair#*:}"
done
types fw float
types fd double

for s in bp bq bo bx bv hp hq ho hx w wp wq wo d dp dq; do
    case $s in
    w | d) tested=d shifted=$s ;;
    *) tested=$s shifted=${s}s ;;
    esac
    functions 'neg abs' "$s" "$s" "$s"
    functions 'add sbf abd avg min max' "$s" "$s" "$s" "$s"
    functions 'minu maxu' "$s" "u$s" "u$s" "u$s"
    functions 'shl shr' "$shifted" "$s" "$s" uw
    functions select "$s" "$s" "$s" "$s" "$tested"
    case $s in b* | h*) continue ;; esac
    functions 'bitcnt cbs clz ctz' "$s" "$s" "$s"
    functions 'fabs fneg frec frsr fsrec fsrsr' "$s" "f$s" "f$s"
    functions 'fadd fsbf fmul fmin fmax copysign' "$s" "f$s" "f$s" "f$s"
    functions 'ffma ffms' "$s" "f$s" "f$s" "f$s" "f$s"
    functions selectf "$s" "f$s" "f$s" "f$s" "$tested"
    functions float "$s" "f$s" "$s"
    functions floatu "$s" "f$s" "u$s"
    functions fixed "$s" "$s" "f$s"
    functions fixedu "$s" "u$s" "f$s"
done

for pair in wc:fwp wcp:fwq wcq:fwo; do
    s=${pair%:*} complex=${pair#*:}
    functions fconj "$s" "$complex" "$complex"
    functions 'fadd fsbf fmul' "$s" "$complex" "$complex" "$complex"
    functions 'ffma ffms' "$s" "$complex" "$complex" "$complex" "$complex"
done

for n in '' p q o x; do
    for pair in b:h h:w w:d; do
        small=${pair%:*} large=${pair#*:}
        functions widen "$small$large$n" "$large$n" "$small$n"
        functions narrow "$large$small$n" "$small$n" "$large$n"
        functions mulx "$small$large$n" "$large$n" "$small$n" "$small$n"
        functions 'maddx msbfx' "$small$large$n" "$large$n" "$small$n" "$small$n" "$large$n"
    done
done

for n in '' p q; do
    functions fwiden "wd$n" "fd$n" "fw$n"
    functions fnarrow "dw$n" "fw$n" "fd$n"
    functions sbmm8 "d$n" "ud$n" "ud$n" "ud$n"
done

cat <<'END'
#define __builtin_kvx_sbmm8 __builtin_kvx_sbmm8d
void __builtin_kvx_fence(void) __asm__("tilesim_hook_pause");
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif
END
