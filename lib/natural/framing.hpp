#pragma once

#include <vector>

#include "natural/marginals.hpp"
#include "natural/terrain.hpp"

/// Where the network looks: windows, focus and features, for a state of any position and scale.
namespace barron::natural {

/// Features on the whole box, for a uniform density.
[[nodiscard]] std::shared_ptr<const Basis> whole_box(const Part& part, const Terrain& terrain);

/// Windows around everything that the lowest state may reach.
[[nodiscard]] std::shared_ptr<const Basis> frame_all_wells(const Part& part,
                                                           const Terrain& terrain);

/// Windows around one well.
[[nodiscard]] std::shared_ptr<const Basis> frame_well(const Part& part, const Terrain& terrain,
                                                      const Well& well);

/// Whether the state has turned out to have two mirror-image wells, which its basis ignores.
[[nodiscard]] bool wants_two_images(const Part& part, const Marginals& marginals);

/// Windows and features that suit the marginals found, of a state with that energy.
[[nodiscard]] std::shared_ptr<const Basis> frame_marginals(const Part& part, const Terrain& terrain,
                                                           const Marginals& marginals,
                                                           double energy);

/// Windows that end in walls, for states with no envelope: where the box has none, hard ones.
[[nodiscard]] std::shared_ptr<const Basis> frame_enclosure(const Part& part, const Terrain& terrain,
                                                           std::span<const Interval> windows);

/// The least ratio of two bases' windows.
[[nodiscard]] double least_ratio(const Basis& above, const Basis& below);
/// A new start pays only if some old window is less than this share of the new one.
inline constexpr double kWorthWidening = 0.9;

/// Roughly how far the windows' artificial ends move the energy.
[[nodiscard]] double truncation_error(const Part& part, const Marginals& marginals);

}  // namespace barron::natural
