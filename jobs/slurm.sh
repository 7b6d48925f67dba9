# shellcheck shell=bash
# What the SLURM scripts share.
set -euo pipefail
BARRON_JOBS=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=jobs/site.sh
source "$BARRON_JOBS/site.sh"
# OpenBLAS would start a thread for each core in each rank, before barron can tell it not to.
export OPENBLAS_NUM_THREADS=1

usage() {
  echo "Usage: jobs/submit.sh $1" >&2
  exit 2
}

# solve_or_requeue FILE.h5 ARGUMENT...: runs barron with the arguments, or goes on with FILE.h5.
# A run that is stopped requeues the job; one that ends leaves its report in FILE.json.
solve_or_requeue() {
  local output=$1 code=0 report
  shift
  [[ $1 == resume ]] || set -- "$@" --continue
  report=$(srun --kill-on-bad-exit barron "$@" --output "$output" --json) || code=$?
  # The report decides, since srun's exit code may be that of a rank which it killed.
  if [[ $report == *'"status":"stopped"'* ]]; then
    echo "Requeueing to go on with $output"
    # The bare id of an array's last task stands for the whole array.
    scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
    exit 0
  fi
  [[ -z $report ]] || keep "${output%.h5}.json" <<<"$report"
  echo "$report"
  return "$code"
}

# keep FILE: writes standard input to a file that other jobs never see half written.
keep() {
  local draft=$1.${SLURM_JOB_ID:-$$}
  cat >"$draft"
  mv "$draft" "$1"
}

# tabulate FOLDER: gathers its reports in table.tsv, again if another job added one meanwhile.
tabulate() {
  local table
  while :; do
    table=$("$BARRON_JOBS/table.py" "$1")
    cmp -s "$1/table.tsv" - <<<"$table" && break
    keep "$1/table.tsv" <<<"$table"
  done
}
