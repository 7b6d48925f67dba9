# shellcheck shell=bash
# Source this to use the checkout's programs, and mpirun on this machine whatever its cores.

PATH="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build/bin:$PATH"
export OMPI_MCA_rmaps_base_oversubscribe=1
if ((EUID == 0)); then
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi
