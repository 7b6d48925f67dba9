#!/usr/bin/env bash
# Adds one small result file of each kind for the present version. Later releases must open them,
# so the files of a released version are never made again.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# shellcheck source=jobs/local.sh
source ../../jobs/local.sh
version=$(barron --version | cut -d ' ' -f 2)

save() {
  local name=$1
  shift
  "$@" --output "$version-$name.h5" --overwrite >/dev/null || (($? == 75))
}

ground=(--dim 1 --potential '10*cos(2*pi*x1)')
poisson=(--dim 1 --source 'cos(pi*x1)')
flow=(--method flow --particles 16 --steps 2000 --progress none)
natural=(--particles 4 --batch 256 --steps 20 --tolerance 0 --progress none)
save flow-ground barron ground "${ground[@]}" "${flow[@]}"
save flow-poisson barron poisson "${poisson[@]}" "${flow[@]}"
save flow-replicas barron ground "${ground[@]}" "${flow[@]}" --replicas 2
save flow-stopped barron ground "${ground[@]}" "${flow[@]}" --walltime 0.01
save natural-ground barron ground "${ground[@]}" "${natural[@]}"
save natural-states barron ground "${ground[@]}" "${natural[@]}" --states 2
save natural-poisson barron poisson "${poisson[@]}" "${natural[@]}"
save natural-stopped barron ground "${ground[@]}" "${natural[@]}" --walltime 0.01
save grid-ground barron-reference "${ground[@]}" --grid 32
save grid-poisson barron-reference "${poisson[@]}" --grid 32
