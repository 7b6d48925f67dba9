# shellcheck shell=bash
# Your cluster's settings. Every SLURM script here reads them, and nothing else needs editing.

# export SBATCH_ACCOUNT=my-project
# export SBATCH_PARTITION=compute
# module load gcc openmpi hdf5 openblas petsc slepc

# How srun starts MPI programs; `srun --mpi=list` shows the choices.
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}

# Where barron is, unless it is on PATH already.
PATH="$PATH:$(dirname "${BASH_SOURCE[0]}")/../build/bin"
