#!/bin/sh
# Prints the OpenCL C that includes the library's templates once for each type.
set -eu

instances() {
    for width in 1 2 3 4 8 16; do
        suffix=$width vector=v$width lane='(x)[i]' truth=I
        [ "$width" -gt 1 ] || suffix='' vector='' lane='(x)' truth=int
        printf '#define %s\n' "S $1" "SI $2" "SU u$2" "WIDE $3" "BITS $4" "IS_SIGNED $5" \
            "N $suffix" "WIDTH $width" "LLVM_TYPE $vector$6$4" "LANE(x) $lane" "TRUTH $truth"
        printf '#include "frontends/opencl/library/%s.cl"\n' any "$7"
        printf '#undef %s\n' S SI SU WIDE BITS IS_SIGNED N WIDTH LLVM_TYPE LANE TRUTH
    done
}

instances char char short 8 1 i integer
instances uchar char ushort 8 0 i integer
instances short short int 16 1 i integer
instances ushort short uint 16 0 i integer
instances int int long 32 1 i integer
instances uint int ulong 32 0 i integer
instances long long long 64 1 i integer
instances ulong long ulong 64 0 i integer
instances half short int 16 1 f real
instances float int long 32 1 f real
instances double long long 64 1 f real
