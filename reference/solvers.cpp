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

/// Multigrid settings for three coordinates; hypre's own are meant for two. Users' options follow.
constexpr std::array kDefaultOptions = {
    "-pc_hypre_boomeramg_coarsen_type", "HMIS", "-pc_hypre_boomeramg_interp_type", "ext+i",
    "-pc_hypre_boomeramg_P_max",        "4",    "-pc_hypre_boomeramg_agg_nl",      "1"};

/// An absolute test, since a relative one never ends at λ = 0. Once the iteration has stalled it
/// accepts what there is, and keeps the residual.
struct Convergence {
  int patience = 200;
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

/// The guess, then a spike where the potential is lowest, then noise.
std::vector<OwnedVec> starting_block(const DistributedGrid& grid, const Values& potential,
                                     const Guess& guess, std::size_t size) {
  std::vector<OwnedVec> block;
  for (std::size_t k = 0; k < std::min(guess.states.size(), size - kGuards); ++k) {
    block.push_back(grid.scatter(guess.states[k]));
  }
  Values spike(potential.size());
  spike[std::ranges::min_element(potential) - potential.begin()] = 1;
  block.push_back(grid.scatter(spike));
  Matrix<double> noise;
  while (block.size() < size) {
    Random(0, 0).uniform(block.size(), 1, {0, potential.size()}, noise);
    block.push_back(grid.scatter({noise.row(0).begin(), noise.row(0).end()}));
  }
  return block;
}

void subtract_mean(const Values& volumes, Values& u) {
  const Values ones(u.size(), 1);
  add_multiple(-inner_product(volumes, ones, u) / inner_product(volumes, ones, ones), ones, u);
}

}  // namespace

SolverSession::SolverSession(std::span<const std::string> options)
    : arguments_{"barron-reference", "-no_signal_handler", "-skip_petscrc"} {
  for (const std::string prefix : {"-", "-st_"}) {
    for (const std::string word : kDefaultOptions) {
      arguments_.push_back(word.front() == '-' ? prefix + word.substr(1) : word);
    }
  }
  arguments_.insert(arguments_.end(), options.begin(), options.end());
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

// Davidson's method iterates a block, so it finds every copy of a repeated level; LOBPCG, which
// does too, breaks down once a guard vector has converged. The preconditioner is the
// matrix with the wells filled up to the ground state's energy, which is positive definite
// however deep or singular they are.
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
  const auto size = static_cast<PetscInt>(count + kGuards);
  Owner<EPS, EPSDestroy> solver;
  check(EPSCreate(grid.handle(), solver.out()));
  check(EPSSetOperators(solver, hamiltonian, nullptr));
  check(EPSSetProblemType(solver, EPS_HEP));
  check(EPSSetType(solver, EPSGD));
  check(EPSSetWhichEigenpairs(solver, EPS_SMALLEST_REAL));
  const auto wanted = static_cast<PetscInt>(count);
  check(EPSSetDimensions(solver, wanted, wanted + 4 * size + 4, 4 * size + 4));
  check(EPSGDSetBlockSize(solver, size));
  check(EPSGDSetInitialSize(solver, size));
  check(EPSGDSetRestart(solver, size + 2, size));
  check(EPSSetTolerances(solver, convergence.tolerance, 2 * convergence.patience));
  check(EPSSetConvergenceTestFunction(solver, Convergence::test, &convergence, nullptr));
  ST transform = nullptr;
  KSP inverse = nullptr;
  check(EPSGetST(solver, &transform));
  check(STSetType(transform, STPRECOND));
  check(STSetPreconditionerMat(transform, filled));
  check(STGetKSP(transform, &inverse));
  check(KSPSetType(inverse, KSPPREONLY));
  grid.precondition(inverse);
  check(EPSSetFromOptions(solver));

  const std::vector<OwnedVec> block = starting_block(grid, potential, guess, count + kGuards);
  std::vector<Vec> vectors(block.begin(), block.end());
  check(EPSSetInitialSpace(solver, size, vectors.data()));
  check(EPSSolve(solver));

  Eigenvectors result{{}, convergence.residual * guess.scale};
  for (std::size_t k = 0; k < count; ++k) {
    check(EPSGetEigenvector(solver, static_cast<PetscInt>(k), block[k], nullptr));
    result.states.push_back(grid.gather(block[k]));
  }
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

  Owner<KSP, KSPDestroy> solver;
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
