#!/bin/sh
# Submits a sweep's shards as a Slurm job array, and a job that merges them when all have ended.
#
#     slurm.sh sweep.yaml results.csv 64 --cpus-per-task 8 --time 30
#
# The nodes need tilesim, and this directory. Submit it again after a time-out or a lost node:
# finished points are kept.
# shellcheck disable=SC2016 # the jobs' shells expand these
set -eu

if [ $# -lt 3 ]; then
    echo "usage: $0 FILE OUT.csv SHARDS [OPTION OF SBATCH...]" >&2
    exit 2
fi
export SWEEP_FILE="$1" SWEEP_RESULTS="$2" SWEEP_SHARDS="$3"
shift 3

# A point that fails gives exit 1, and is a row like any other.
array=$(sbatch --parsable --job-name tilesim-sweep --array "1-$SWEEP_SHARDS" "$@" --wrap '
    tilesim sweep "$SWEEP_FILE" --shard "$SLURM_ARRAY_TASK_ID/$SWEEP_SHARDS" --resume \
        -j "${SLURM_CPUS_PER_TASK:-1}" -o "$SWEEP_RESULTS.shard${SLURM_ARRAY_TASK_ID}of$SWEEP_SHARDS" ||
        [ $? -eq 1 ]')
sbatch --job-name tilesim-merge --dependency "afterok:${array%%;*}" --kill-on-invalid-dep=yes "$@" \
    --wrap 'tilesim merge "$SWEEP_RESULTS".shard*of"$SWEEP_SHARDS" -o "$SWEEP_RESULTS"'
