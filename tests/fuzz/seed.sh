#!/bin/sh
# Fills a folder with the inputs that a fuzzer starts from: seed.sh READER FOLDER
set -eu
mkdir -p "$2"
case $1 in
experiment) cp configs/*.yaml configs/machines/*.yaml "$2" ;;
npy)
    PATH=/usr/bin:$PATH python3 tests/sim/write_samples.py "$2"
    PATH=/usr/bin:$PATH python3 tests/sim/write_records.py "$2"
    ;;
csv)
    printf 'Title\r\n\r\nn;m\r\n1,5;"2"\r\n1.024;-3e2;\r\n' >"$2/semicolons"
    printf 're,im\n1,2\n# note\n3,4\n' >"$2/parts"
    printf '(1+2j) 3i\n4 5\n' >"$2/spaces"
    printf '"V1" "V2"\n"1" 5 6\n"2" 7 8\n' >"$2/names"
    printf ',Time (s),I [V],Q [V]\n0,0,1,2\n""\n1,1,3,4\n' >"$2/index"
    printf '[[1. +2.j 3.-4.j]\n [1.0 + 2.0i -i]]\n' >"$2/printed"
    ;;
pgm)
    printf 'P2\n# note\n2 2\n300\n0 1\n2 300\n' >"$2/plain"
    printf 'P5 4 1 65535\nabcdefgh' >"$2/binary"
    ;;
raw)
    printf 'cs16_be\n0123456789abcdef' >"$2/integers"
    printf 'float32\n0123456789abcdef' >"$2/floats"
    ;;
sigmf)
    printf '{"global": {"core:datatype": "cu8", "core:num_channels": 2, "core:trailing_bytes": 1},
        "captures": [{"core:header_bytes": 3}, {}]}' >"$2/meta"
    ;;
esac
