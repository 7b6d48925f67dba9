#!/usr/bin/env bash
# The finite-difference reference.
#
#   jobs/submit.sh --ntasks 8 jobs/reference.sbatch --potential '-100*cos(2*pi*(x1-x2))' --output reference.h5
#
#SBATCH --job-name=barron-reference
#SBATCH --ntasks=2
#SBATCH --time=00:30:00
# shellcheck source=jobs/slurm.sh
source "${BARRON_JOBS:-$SLURM_SUBMIT_DIR/jobs}/slurm.sh"

srun --kill-on-bad-exit barron-reference "$@"
