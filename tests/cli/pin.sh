#!/bin/sh
# pin.sh PROGRAM FILE... prints each experiment with its cycles. Alone, it lists the shipped ones.
set -eu
if [ $# -eq 0 ]; then
    find configs -name '*.yaml' ! -path 'configs/machines/*' | LC_ALL=C sort
    exit
fi
program=$1
shift
for file; do
    report=$("$program" run "$file" --json)
    printf '%s %s\n' "$file" "$(printf '%s\n' "$report" | sed -n 's/^  "cycles": \([0-9]*\),/\1/p')"
done
