#!/usr/bin/env bash
# Installs what is missing, builds, and solves the paper's cos-diagonal problem in 8 dimensions on
# two ranks, by both methods, against the finite-difference reference.
set -euo pipefail
jobs=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
"$jobs/build.sh"
# shellcheck source=jobs/local.sh
source "$jobs/local.sh"
mkdir -p "$jobs/../build/quickstart"
cd "$jobs/../build/quickstart"

show() {
  printf '\n== %s\n$' "$1"
  shift
  for word in "$@"; do
    if [[ $word == *[*\(]* ]]; then printf " '%s'" "$word"; else printf ' %s' "$word"; fi
  done
  echo
  "$@"
}

potential='-100*cos(2*pi*(x1-x2))'
solve=(mpirun -n 2 barron ground --dim 8 --potential "$potential" --reference reference.h5)
show "The reference, by finite differences" \
  barron-reference --potential "$potential" --output reference.h5 --overwrite
show "The paper's particle flow" "${solve[@]}" --method flow --budget 5 --output flow.h5 --overwrite
show "The natural gradient, barron's default" "${solve[@]}" --output natural.h5 --overwrite
show "Both runs in one figure" barron-plot flow.h5 natural.h5 --output convergence.png
printf '\nThe results and the figure are in %s\n' "$PWD"
