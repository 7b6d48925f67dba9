#pragma once

#include <string>
#include <vector>

#include "natural/framing.hpp"
#include "natural/trainer.hpp"

namespace barron::natural {

/// Finds a part's ground state. A small pilot network finds where the state lies; windows and
/// features are then fitted to that, and a new network grows in them. A well that might hold a
/// lower state than the one found gets a network of its own, until one of the two is clearly worse.
/// Collective, but for the accessors.
class GroundSearch {
 public:
  /// Both outlive the search.
  GroundSearch(const Workshop& workshop, const Terrain& terrain, Random random);
  GroundSearch(const Workshop& workshop, const Terrain& terrain, Random random,
               const Record& state);
  [[nodiscard]] Record save() const;
  /// Goes on from an earlier problem's state, if its walls and symmetry hold here too.
  void start_from(const Trial& earlier);

  /// Returns the work done, which is zero if the allowance is too small for any.
  double step(std::optional<double> allowance);
  void wrap_up();

  [[nodiscard]] const Trainer& best() const;
  /// Whether the pilot is over and the wells have been looked at.
  [[nodiscard]] bool settled() const;
  [[nodiscard]] bool exhausted() const;
  /// How far below the best energy a rival or an untried well may still be.
  [[nodiscard]] double doubt() const;
  /// Whether the state sits on one side of a mirror that W has.
  [[nodiscard]] bool breaks_symmetry() const;
  /// Why no ground state can be given; empty if one can.
  [[nodiscard]] std::string failure() const;

 private:
  struct Contender {
    Trainer trainer;
    std::size_t framings = 0;
  };

  [[nodiscard]] Trainer fresh_trainer(const std::shared_ptr<const Basis>& basis,
                                      const Network* earlier = nullptr);
  void reframe(Contender& contender, const Marginals& marginals);
  void drop_beaten();
  void try_next_well();
  /// The lowest energy that a state in a well is likely to have, if the best state neglects it.
  [[nodiscard]] std::optional<double> promise(const Well& well) const;

  const Workshop* workshop_;
  const Terrain* terrain_;
  Random random_;
  std::vector<Contender> contenders_;
  std::size_t trainers_made_ = 0;
  std::size_t next_well_ = 0;
};

/// The envelope's logarithm at a point, against its peak of about zero. Far below outside the
/// windows.
[[nodiscard]] double logarithm_at(const Part& part, const Network& envelope,
                                  std::span<const double> point);

}  // namespace barron::natural
