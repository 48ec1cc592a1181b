#!/bin/sh
# Runs a sweep's shards with GNU parallel, one at a time on each host, and merges them.
#
#     parallel.sh sweep.yaml results.csv 16 --sshlogin :,node1,node2
#
# Each host needs tilesim and rsync. The experiment is copied to it; add `--basefile FILE` for each
# other file that the sweep reads. Run it again after a failure: finished points are kept.
set -eu

if [ $# -lt 3 ]; then
    echo "usage: $0 FILE OUT.csv SHARDS [OPTION OF PARALLEL...]" >&2
    exit 2
fi
file=$1 results=$2 shards=$3
shift 3

# The job is written for sh. Left to itself, parallel takes each host's $SHELL, if it has one.
export PARALLEL_SHELL=/bin/sh

# A point that fails gives exit 1, and is a row like any other.
# shellcheck disable=SC2016 # the job's shell expands it
seq "$shards" | parallel --jobs 1 --workdir . --basefile "$file" --return '{3}.shard{1}of{4}' "$@" \
    'tilesim sweep {2} --shard {1}/{4} --resume -o {3}.shard{1}of{4} || [ $? -eq 1 ]' \
    :::: - ::: "$file" ::: "$results" ::: "$shards" || {
    echo "$0: not every shard finished, so $results was not written" >&2
    exit 2
}
tilesim merge "$results".shard*of"$shards" -o "$results"
