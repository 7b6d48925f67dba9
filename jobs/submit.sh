#!/usr/bin/env bash
# sbatch with the settings of site.sh:  jobs/submit.sh [SBATCH_OPTION...] SCRIPT [ARGUMENT...]
set -euo pipefail
# sbatch runs a copy of the script, which cannot find this folder from its own name.
BARRON_JOBS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export BARRON_JOBS
# shellcheck source=jobs/site.sh
source "$BARRON_JOBS/site.sh"
exec sbatch "$@"
