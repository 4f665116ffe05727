#!/bin/sh
#SBATCH --job-name=ompact
#SBATCH --array=1-4
#SBATCH --cpus-per-task=4
#SBATCH --time=10
#
# One shard of a check: sbatch shard.sbatch SUBJECT [OPTIONS]
# The node needs no compiler and no network, if SUBJECT is a path.
set -u

folder=ompact-$SLURM_ARRAY_JOB_ID
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
mkdir -p "$folder"

ompact check "$@" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --output "$folder/$shard.json"

# Failures (1) and skips (77) are for the merged report to weigh. 99 becomes 1, since Grid Engine
# would take it for a request to run the job again.
case $? in
0 | 1 | 77) exit 0 ;;
*) exit 1 ;;
esac
