#pragma once

#include "natural/ground_search.hpp"

namespace barron::natural {

/// Finds a part's lowest levels. In many coordinates they are factors on the ground state, which
/// takes out most of their variation. In few they stand alone between walls, because a level may
/// live in a well where the ground state all but vanishes. Collective, but for the accessors.
class ExcitedSearch {
 public:
  ExcitedSearch(const Terrain& terrain, const Trainer& ground, std::size_t levels, Random random);
  ExcitedSearch(const Workshop& workshop, const Terrain& terrain, Random random,
                const Record& state);
  [[nodiscard]] Record save() const;

  /// Returns the work done, which is zero if the allowance is too small for any.
  double step(const Trainer& ground, std::optional<double> allowance);
  void wrap_up() { trainer_.wrap_up(); }

  [[nodiscard]] const Trainer& trainer() const { return trainer_; }
  /// Why the levels cannot be trusted; empty if they can.
  [[nodiscard]] std::string failure() const;

 private:
  [[nodiscard]] Trainer start(const Workshop& workshop, Network envelope, std::size_t levels,
                              double lowest) const;
  [[nodiscard]] Network enclosure(const Trainer& ground, std::size_t levels) const;
  void widen(const Marginals& marginals);
  /// Whether some well that could hold a wanted level lies where the envelope all but vanishes.
  [[nodiscard]] bool overlooks_a_well() const;

  const Terrain* terrain_;
  Random random_;
  std::size_t restarts_ = 0;
  Trainer trainer_;
};

}  // namespace barron::natural
