#include "petsc.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

namespace barron::reference {
namespace {

constexpr std::size_t kLeastSharedCells = 10'000;

}  // namespace

void check(PetscErrorCode code) {
  if (code == 0) return;
  const char* kind = nullptr;
  char* detail = nullptr;
  PetscErrorMessage(code, &kind, &detail);
  throw std::runtime_error(std::string("PETSc failed: ") + (kind != nullptr ? kind : "") + ". " +
                           (detail != nullptr ? detail : ""));
}

DistributedGrid::DistributedGrid(const Differences& differences, Communicator ranks)
    : differences_(differences),
      ranks_(differences.dimension() == 1 || differences.volumes().size() < kLeastSharedCells
                 ? Communicator::alone()
                 : ranks),
      rows_(ranks_.share(differences.volumes().size())) {}

MPI_Comm DistributedGrid::handle() const {
  return ranks_.size() == 1 ? PETSC_COMM_SELF : ranks_.handle();
}

OwnedMat DistributedGrid::matrix(const Values& diagonal, double unit) const {
  const auto rows = static_cast<PetscInt>(rows_.count);
  const auto neighbours = static_cast<PetscInt>(2 * differences_.dimension());
  OwnedMat result;
  check(MatCreateAIJ(handle(), rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, neighbours + 1,
                     nullptr, neighbours, nullptr, result.out()));
  std::vector<PetscInt> columns;
  Values entries;
  std::size_t cell = rows_.first;
  const std::function<void(std::size_t, double)> add = [&](std::size_t column, double entry) {
    columns.push_back(static_cast<PetscInt>(column));
    entries.push_back((column == cell ? entry + diagonal[cell] : entry) / unit);
  };
  for (; cell < rows_.first + rows_.count; ++cell) {
    columns.clear();
    entries.clear();
    differences_.row(cell, add);
    const auto row = static_cast<PetscInt>(cell);
    check(MatSetValues(result, 1, &row, static_cast<PetscInt>(columns.size()), columns.data(),
                       entries.data(), INSERT_VALUES));
  }
  check(MatAssemblyBegin(result, MAT_FINAL_ASSEMBLY));
  check(MatAssemblyEnd(result, MAT_FINAL_ASSEMBLY));
  check(MatSetOption(result, MAT_SYMMETRIC, PETSC_TRUE));
  return result;
}

OwnedVec DistributedGrid::scatter(const Values& u) const {
  OwnedVec vector;
  check(VecCreate(handle(), vector.out()));
  check(VecSetSizes(vector, static_cast<PetscInt>(rows_.count), PETSC_DETERMINE));
  check(VecSetType(vector, VECSTANDARD));
  double* local = nullptr;
  check(VecGetArray(vector, &local));
  for (std::size_t r = 0; r < rows_.count; ++r) {
    local[r] = u[rows_.first + r] * std::sqrt(differences_.volumes()[rows_.first + r]);
  }
  check(VecRestoreArray(vector, &local));
  return vector;
}

Values DistributedGrid::gather(Vec vector) const {
  const double* local = nullptr;
  check(VecGetArrayRead(vector, &local));
  Values u = ranks_.concatenate({local, rows_.count});
  check(VecRestoreArrayRead(vector, &local));
  for (std::size_t c = 0; c < u.size(); ++c) u[c] /= std::sqrt(differences_.volumes()[c]);
  return u;
}

void DistributedGrid::precondition(KSP solver) const {
  PC preconditioner = nullptr;
  check(KSPGetPC(solver, &preconditioner));
  if (differences_.dimension() == 3) {
    check(PCSetType(preconditioner, PCHYPRE));
    return;
  }
  check(PCSetType(preconditioner, PCCHOLESKY));
  check(PCFactorSetMatSolverType(preconditioner,
                                 ranks_.size() == 1 ? MATSOLVERCHOLMOD : MATSOLVERMUMPS));
}

}  // namespace barron::reference
