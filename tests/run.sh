#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests.
#
#   tests/run.sh [--slurm] [CTEST_OPTION...]
#
# --slurm also installs SLURM and MUNGE, whose packages start system services, and tests the job
# scripts on a private cluster on loopback.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

purposes=(test)
selection=(--label-exclude slurm)
if [[ ${1:-} == --slurm ]]; then
  purposes+=(slurm)
  selection=()
  shift
fi
jobs/build.sh "${purposes[@]}"
# shellcheck source=jobs/local.sh
source jobs/local.sh
ctest --test-dir build --output-on-failure --parallel "$(nproc)" "${selection[@]}" "$@"
