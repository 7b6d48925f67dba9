#include "solvers.hpp"

#include <slepceps.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "petsc.hpp"
#include "stats/random.hpp"

namespace barron::reference {
namespace {

/// Vectors iterated beyond those wanted, so that a level which the guess lacks is not skipped.
constexpr std::size_t kGuards = 2;
/// The work grows as the fourth power of the block, so many states are found in portions.
constexpr std::size_t kMostAtOnce = 16;
/// Iterations after which the solver has stalled.
constexpr PetscInt kPatience = 200;

/// Multigrid settings for three coordinates; hypre's own are meant for two. Users' options follow.
constexpr std::array kDefaultOptions = {
    "-pc_hypre_boomeramg_coarsen_type", "HMIS", "-pc_hypre_boomeramg_interp_type", "ext+i",
    "-pc_hypre_boomeramg_P_max",        "4",    "-pc_hypre_boomeramg_agg_nl",      "1"};

/// An absolute test, since a relative one never ends at λ = 0. Once the iteration has stalled it
/// accepts what there is, and keeps the residual.
struct Convergence {
  PetscInt patience = 0;
  double tolerance = 0;
  double residual = 0;

  static PetscErrorCode test(EPS /*solver*/, double /*real*/, double /*imaginary*/, double residual,
                             double* estimate, void* context) {
    auto& self = *static_cast<Convergence*>(context);
    *estimate = residual;
    if (residual >= self.tolerance && --self.patience < 0) {
      self.residual = std::max(self.residual, residual);
      *estimate = 0;
    }
    return 0;
  }
};

/// The guesses for these states, then a spike where the potential is lowest, then noise.
std::vector<OwnedVec> starting_block(const DistributedGrid& grid, const Values& potential,
                                     const Guess& guess, Range states) {
  std::vector<OwnedVec> block;
  for (std::size_t k = states.first; k < guess.states.size() && block.size() < states.count; ++k) {
    block.push_back(grid.scatter(guess.states[k]));
  }
  Values spike(potential.size());
  spike[std::ranges::min_element(potential) - potential.begin()] = 1;
  block.push_back(grid.scatter(spike));
  Matrix<double> noise;
  while (block.size() < states.count + kGuards) {
    Random(0, 0).uniform(states.first + block.size(), 1, {0, potential.size()}, noise);
    block.push_back(grid.scatter({std::from_range, noise.row(0)}));
  }
  return block;
}

/// Appends to `found` the lowest eigenvectors that are orthogonal to it, as many as the block has
/// vectors beside its guards. Davidson's method iterates the block as a whole, so it finds every
/// copy of a repeated level; LOBPCG does too, but breaks down once a guard has converged.
void iterate(Mat hamiltonian, Mat filled, KSP inverse, std::vector<OwnedVec> block,
             Convergence& convergence, std::vector<OwnedVec>& found) {
  const auto size = static_cast<PetscInt>(block.size());
  const auto wanted = static_cast<PetscInt>(block.size() - kGuards);
  const PetscInt subspace = 4 * size + 4;
  convergence.patience = kPatience + 10 * size;
  Owner<EPS, EPSDestroy> solver;
  check(EPSCreate(PetscObjectComm(reinterpret_cast<PetscObject>(hamiltonian)), solver.out()));
  check(EPSSetOperators(solver, hamiltonian, nullptr));
  check(EPSSetProblemType(solver, EPS_HEP));
  check(EPSSetType(solver, EPSGD));
  check(EPSSetWhichEigenpairs(solver, EPS_SMALLEST_REAL));
  check(EPSSetDimensions(solver, wanted, wanted + subspace, subspace));
  check(EPSGDSetBlockSize(solver, size));
  check(EPSGDSetInitialSize(solver, size));
  check(EPSGDSetRestart(solver, size + 2, size));
  check(EPSSetTolerances(solver, convergence.tolerance, 2 * convergence.patience));
  check(EPSSetConvergenceTestFunction(solver, Convergence::test, &convergence, nullptr));
  ST transform = nullptr;
  check(EPSGetST(solver, &transform));
  check(STSetType(transform, STPRECOND));
  check(STSetPreconditionerMat(transform, filled));
  check(STSetKSP(transform, inverse));
  check(EPSSetFromOptions(solver));

  std::vector<Vec> start(std::from_range, block);
  std::vector<Vec> known(std::from_range, found);
  check(EPSSetInitialSpace(solver, size, start.data()));
  check(EPSSetDeflationSpace(solver, static_cast<PetscInt>(known.size()), known.data()));
  check(EPSSolve(solver));
  for (PetscInt k = 0; k < wanted; ++k) {
    check(EPSGetEigenvector(solver, k, block[k], nullptr));
    found.push_back(std::move(block[k]));
  }
}

void subtract_mean(const Values& volumes, Values& u) {
  const Values ones(u.size(), 1);
  add_multiple(-inner_product(volumes, ones, u) / inner_product(volumes, ones, ones), ones, u);
}

}  // namespace

SolverSession::SolverSession(std::span<const std::string> options)
    : arguments_{"barron-reference", "-no_signal_handler", "-skip_petscrc"} {
  arguments_.append_range(kDefaultOptions);
  arguments_.append_range(options);
  for (std::string& argument : arguments_) pointers_.push_back(argument.data());
  auto count = static_cast<int>(pointers_.size());
  pointers_.push_back(nullptr);
  char** values = pointers_.data();
  check(SlepcInitialize(&count, &values, nullptr, nullptr));
  check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
}

SolverSession::~SolverSession() {
  SlepcFinalize();
}

// The preconditioner is the matrix with the wells filled up to the ground state's energy, which
// is positive definite however deep or singular they are.
Eigenvectors lowest_eigenvectors(const Differences& differences, const Values& potential,
                                 std::size_t count, const Guess& guess, Communicator ranks) {
  const DistributedGrid grid(differences, ranks);
  Values diagonal = potential;
  for (double& w : diagonal) w -= guess.energy;
  const OwnedMat hamiltonian = grid.matrix(diagonal, guess.scale);
  for (double& w : diagonal) w = std::max(w, 0.0) + 0.1 * guess.scale;
  const OwnedMat filled = grid.matrix(diagonal, guess.scale);
  check(MatSetOption(filled, MAT_SPD, PETSC_TRUE));

  const double rounding = 100 * std::numeric_limits<double>::epsilon() * differences.stiffness();
  Convergence convergence{.tolerance = std::max(3e-8, rounding / guess.scale)};
  OwnedKsp inverse;
  check(KSPCreate(grid.handle(), inverse.out()));
  check(KSPSetType(inverse, KSPPREONLY));
  grid.precondition(inverse);

  std::vector<OwnedVec> found;
  while (found.size() < count) {
    const Range next{found.size(), std::min(kMostAtOnce, count - found.size())};
    iterate(hamiltonian, filled, inverse, starting_block(grid, potential, guess, next), convergence,
            found);
  }
  Eigenvectors result{{}, convergence.residual * guess.scale};
  for (const OwnedVec& vector : found) result.states.push_back(grid.gather(vector));
  return result;
}

std::vector<Values> solve_linear(const Differences& differences, bool singular,
                                 const std::vector<Values>& sources, Communicator ranks) {
  const DistributedGrid grid(differences, ranks);
  const Values& volumes = differences.volumes();
  const double unit = differences.stiffness();
  // On a source of zero mean, tying one cell to zero only picks the constant.
  Values diagonal(volumes.size());
  if (singular) diagonal.front() = unit;
  const OwnedMat matrix = grid.matrix(diagonal, unit);
  check(MatSetOption(matrix, MAT_SPD, PETSC_TRUE));

  OwnedKsp solver;
  check(KSPCreate(grid.handle(), solver.out()));
  check(KSPSetOperators(solver, matrix, matrix));
  check(KSPSetType(solver, KSPCG));
  check(KSPSetTolerances(solver, 1e-12, 0, PETSC_DEFAULT, 1000));
  check(KSPSetErrorIfNotConverged(solver, PETSC_TRUE));
  grid.precondition(solver);
  check(KSPSetFromOptions(solver));

  std::vector<Values> solutions;
  for (Values source : sources) {
    if (singular) subtract_mean(volumes, source);
    const OwnedVec vector = grid.scatter(source);
    double size = 0;
    check(VecNormalize(vector, &size));
    if (size > 0) check(KSPSolve(solver, vector, vector));
    check(VecScale(vector, size / unit));
    solutions.push_back(grid.gather(vector));
    if (singular) subtract_mean(volumes, solutions.back());
  }
  return solutions;
}

}  // namespace barron::reference
