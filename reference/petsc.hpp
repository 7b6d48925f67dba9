#pragma once

#include <petscksp.h>

#include "differences.hpp"
#include "parallel/communicator.hpp"

namespace barron::reference {

/// Throws std::runtime_error with PETSc's message unless the code is 0.
void check(PetscErrorCode code);

/// The one owner of a PETSc or SLEPc object.
template <class Handle, PetscErrorCode (*kDestroy)(Handle*)>
class Owner {
 public:
  Owner() = default;
  Owner(Owner&& other) noexcept : handle_(other.handle_) { other.handle_ = nullptr; }
  ~Owner() { kDestroy(&handle_); }

  operator Handle() const { return handle_; }
  /// For the call that creates the object.
  [[nodiscard]] Handle* out() { return &handle_; }

 private:
  Handle handle_ = nullptr;
};

using OwnedKsp = Owner<KSP, KSPDestroy>;
using OwnedMat = Owner<Mat, MatDestroy>;
using OwnedVec = Owner<Vec, VecDestroy>;

/// Matrices and vectors of one grid, their rows shared among the ranks. A grid too small to gain
/// from that is solved by each rank alone.
class DistributedGrid {
 public:
  DistributedGrid(const Differences& differences, Communicator ranks);

  [[nodiscard]] MPI_Comm handle() const;

  /// (differences + diag(`diagonal`)) / unit.
  [[nodiscard]] OwnedMat matrix(const Values& diagonal, double unit) const;
  /// √volume · u, and back.
  [[nodiscard]] OwnedVec scatter(const Values& u) const;
  [[nodiscard]] Values gather(Vec vector) const;

  /// For a positive definite matrix: its Cholesky factor or, in three coordinates, multigrid.
  void precondition(KSP solver) const;

 private:
  const Differences& differences_;
  Communicator ranks_;
  Range rows_;
};

}  // namespace barron::reference
