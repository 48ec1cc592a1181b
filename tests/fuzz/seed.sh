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
    ;;
esac
