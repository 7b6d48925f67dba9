#!/usr/bin/env bash
# A sweep over the values of a constant in the formulas, one array task a value. Each requeues
# itself until it is done. FOLDER gets the results and table.tsv.
#
#   jobs/submit.sh --array 1-3 jobs/sweep.sbatch FOLDER g=5,10,20 ground --dim 32 --bond '-g*cos(pi*(x-y))'
#
#SBATCH --job-name=barron-sweep
#SBATCH --ntasks=2
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
# shellcheck source=jobs/slurm.sh
source "${BARRON_JOBS:-$SLURM_SUBMIT_DIR/jobs}/slurm.sh"

synopsis="--array 1-N jobs/sweep.sbatch FOLDER NAME=VALUE_1,...,VALUE_N ground|poisson OPTION..."
[[ $# -ge 3 && $2 == *=* ]] || usage "$synopsis"
folder=$1
IFS=, read -r -a values <<<"${2#*=}"
task=${SLURM_ARRAY_TASK_ID:-0}
((task >= 1 && task <= ${#values[@]})) || usage "$synopsis"
definition=${2%%=*}=${values[task - 1]}
shift 2

mkdir -p "$folder"
code=0
solve_or_requeue "$folder/${definition//\//÷}.h5" "$@" --define "$definition" || code=$?
tabulate "$folder"
exit "$code"
