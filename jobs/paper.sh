#!/usr/bin/env bash
# Redoes Figures 1 to 7 of Dus and Ehrlacher's paper, from the config files in jobs/paper/.
#
#   jobs/paper.sh FOLDER [OPTION...]                               on all of this machine's cores
#   jobs/submit.sh --array 1-8 jobs/paper.sh FOLDER [OPTION...]    as a SLURM array, 1 to any N
#
# FOLDER gets the results, the figures and table.tsv. Options go to every run, and runs that are
# already there are kept.
#
#SBATCH --job-name=barron-paper
#SBATCH --ntasks=2
#SBATCH --time=00:20:00
#SBATCH --signal=USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append
here=$(dirname "${BASH_SOURCE[0]}")
[[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || here=${BARRON_JOBS:-$SLURM_SUBMIT_DIR/jobs}
# shellcheck source=jobs/slurm.sh
source "$here/slurm.sh"

if [[ $# -lt 1 || $1 == -* ]]; then
  echo "Usage: jobs/paper.sh FOLDER [OPTION...]" >&2
  exit 2
fi
folder=$1
options=("${@:2}")

# A convergence figure's number, potential, panels and solvers.
both=energy,energy_error,l2_error
figures=(
  "1 cos1 $both natural flow d2-m100-n100 d2-m1000-n100"
  "2 cos1 $both natural flow d8-m100-n100 d8-m1000-n100"
  "3 cosdiag $both natural flow d2-m100-n100 d2-m1000-n100 d8-m100-n100 d8-m1000-n100"
  "4 expdiag $both natural flow d2-m100-n100 d2-m1000-n100 d8-m100-n100 d8-m1000-n100"
  "5 cosdiag energy_error,l2_error $(echo d2-m{100,300,1000}-n{100,1000})"
  "7 double-well $both natural flow d2-m200-n1000"
)

# Each run once, as "SOLVER POTENTIAL". Like runs come together, so that dealing them out is fair.
list_runs() {
  local figure potential solvers solver
  for figure in "${figures[@]}"; do
    read -r _ potential _ solvers <<<"$figure"
    for solver in $solvers; do echo "$solver $potential"; done
  done | LC_ALL=C sort -u
}
mapfile -t runs < <(list_runs)

solve() {
  local solver=$1 potential=$2 code=0
  local problem=(--config "$here/paper/potentials/$potential.conf")
  local reference=$folder/$potential.h5 output=$folder/$potential-$solver.h5
  [[ ! -f ${output%.h5}.json ]] || return 0
  if [[ ! -f $reference ]]; then
    # Under a name of this run's own, since another may be making the same reference.
    ${SLURM_ARRAY_TASK_ID:+srun} barron-reference "${problem[@]}" --progress none \
      --output "$output.reference" --overwrite >/dev/null
    mv "$output.reference" "$reference"
  fi
  local command=(ground "${problem[@]}" --config "$here/paper/solvers/$solver.conf"
    --reference "$reference" --progress none "${options[@]}")
  echo "Solving $potential with $solver"
  if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    solve_or_requeue "$output" "${command[@]}" >/dev/null || code=$?
  else
    local report
    report=$(barron "${command[@]}" --continue --output "$output" --json) || code=$?
    ((code != 0 && code != 3)) || keep "${output%.h5}.json" <<<"$report"
  fi
  # An unreliable run is a finding too, and the table says so.
  ((code == 0 || code == 3)) || exit "$code"
}

# solve_share K N: every Nth run, from the Kth.
solve_share() {
  local index solver potential
  for ((index = $1 - 1; index < ${#runs[@]}; index += $2)); do
    read -r solver potential <<<"${runs[index]}"
    solve "$solver" "$potential"
  done
}

label() {
  if [[ $1 =~ d([0-9]+)-m([0-9]+)-n([0-9]+) ]]; then
    echo "paper: d = ${BASH_REMATCH[1]}, m = ${BASH_REMATCH[2]}, n = ${BASH_REMATCH[3]}"
  else
    echo "$1, defaults"
  fi
}

draw() {
  local figure number potential panels solvers solver files labels
  for figure in "${figures[@]}"; do
    read -r number potential panels solvers <<<"$figure"
    files=() labels=()
    for solver in $solvers; do
      files+=("$folder/$potential-$solver.h5")
      labels+=(--label "$(label "$solver")")
    done
    barron-plot "${files[@]}" "${labels[@]}" --show "$panels" --dpi 100 \
      --output "$folder/figure-$number.png"
  done
  barron-plot "$folder/double-well.h5" --kind slice --axes x1 --dpi 100 \
    --output "$folder/figure-6.png"
  tabulate "$folder"
  echo "The figures and table.tsv are in $folder"
}

mkdir -p "$folder"
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  if ((${SLURM_ARRAY_TASK_MIN:-0} != 1 || SLURM_ARRAY_TASK_MAX != SLURM_ARRAY_TASK_COUNT)); then
    usage "--array 1-N jobs/paper.sh FOLDER [OPTION...]"
  fi
  solve_share "$SLURM_ARRAY_TASK_ID" "$SLURM_ARRAY_TASK_COUNT"
  # The task that finishes last draws.
  for run in "${runs[@]}"; do [[ -f $folder/${run#* }-${run% *}.json ]] || exit 0; done
else
  cores=$(nproc)
  workers=()
  trap 'kill "${workers[@]}"' INT TERM
  for ((core = 1; core <= cores; ++core)); do
    solve_share "$core" "$cores" &
    workers+=($!)
  done
  failure=0
  for worker in "${workers[@]}"; do wait "$worker" || failure=$?; done
  ((failure == 0)) || exit "$failure"
fi
draw
