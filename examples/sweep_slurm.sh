#!/bin/sh
# Runs a sweep as a Slurm job array, one shard to a task.  A task that is stopped and queued again
# goes on where it was.
#
#   sbatch sweep_slurm.sh parts models/skidding_double_spear.skid --vary eps=0.001:1:1000:log --until 10
#   cat parts/*.csv > table.csv      # once every task has ended, and no .part file is left
#
# The array has to be 1-N.  To run only some of its tasks again, set SHARDS=N.
#SBATCH --job-name=skid-sweep
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
#SBATCH --mem=500M
#SBATCH --time=01:00:00
#SBATCH --requeue
set -eu

folder=${1:?usage: sbatch sweep_slurm.sh FOLDER MODEL OPTIONS...}
shift
shard=${SLURM_ARRAY_TASK_ID:?this is a script for sbatch}
mkdir -p "$folder"
exec skid sweep "$@" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
    -o "$folder/$(printf %07d "$shard").csv" --resume
