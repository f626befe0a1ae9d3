#!/bin/sh
# Runs `minsurf survey` as a Slurm array, one shard for each task:
#
#     sbatch --array=1-16 scripts/survey.sbatch 3..11 --out survey
#
# The array must be 1-N. If it is cut off, submit it again: finished knots are kept. At the end,
# `minsurf survey --out survey` writes the summary of all shards. MINSURF names the binary.
#SBATCH --job-name=minsurf-survey
#SBATCH --cpus-per-task=2
#SBATCH --mem=3G
#SBATCH --time=04:00:00
set -u
export RAYON_NUM_THREADS="$SLURM_CPUS_PER_TASK"
"${MINSURF:-minsurf}" survey "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX"
status=$?
# Status 3 means that some knot was not solved, and its row says why.
[ "$status" -eq 3 ] || exit "$status"
