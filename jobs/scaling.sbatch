#!/usr/bin/env bash
# Strong scaling: the same run on 1, 2, 4, ... ranks, up to all of the job's. Fix the work with
# --steps and --batch. FOLDER gets table.tsv.
#
#   jobs/submit.sh --ntasks 64 jobs/scaling.sbatch FOLDER ground --config chain.cfg --steps 200 --batch 16384
#
#SBATCH --job-name=barron-scaling
#SBATCH --ntasks=2
#SBATCH --time=00:30:00
# shellcheck source=jobs/slurm.sh
source "${BARRON_JOBS:-$SLURM_SUBMIT_DIR/jobs}/slurm.sh"

(($# >= 2)) || usage "jobs/scaling.sbatch FOLDER ground|poisson OPTION..."
folder=$1
shift

mkdir -p "$folder"
for ((power = 1; power < 2 * SLURM_NTASKS; power *= 2)); do
  ranks=$((power < SLURM_NTASKS ? power : SLURM_NTASKS))
  report=$(srun --kill-on-bad-exit --ntasks "$ranks" --distribution block,Pack barron "$@" --json)
  keep "$folder/ranks=$ranks.json" <<<"$report"
done
tabulate "$folder"
cat "$folder/table.tsv"
