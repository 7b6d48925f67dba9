#!/usr/bin/env bash
# One run, which saves before the time limit and requeues itself until it is done.
#
#   jobs/submit.sh --ntasks 64 jobs/run.sbatch chain.h5 ground --config chain.cfg --budget 86400
#   jobs/submit.sh --ntasks 64 jobs/run.sbatch chain.h5 resume chain.h5 --budget 172800
#
#SBATCH --job-name=barron
#SBATCH --ntasks=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
# shellcheck source=jobs/slurm.sh
source "${BARRON_JOBS:-$SLURM_SUBMIT_DIR/jobs}/slurm.sh"

(($# >= 2)) || usage "jobs/run.sbatch FILE.h5 ground|poisson|resume OPTION..."
solve_or_requeue "$@"
