#include "natural/radial.hpp"

#include <algorithm>
#include <cmath>

#include "natural/records.hpp"

namespace barron::natural {

bool same_legs(std::span<const Leg> left, std::span<const Leg> right, double length) {
  return std::ranges::equal(left, right, [&](const Leg& a, const Leg& b) {
    return a.site == b.site && a.partner == b.partner &&
           std::abs(a.centre - b.centre) < 1e-6 * length;
  });
}

Record to_record(const Radial& radial) {
  std::vector<std::int64_t> sites;
  std::vector<std::int64_t> partners;
  std::vector<double> centres;
  for (const Leg& leg : radial.legs) {
    sites.push_back(static_cast<std::int64_t>(leg.site));
    partners.push_back(static_cast<std::int64_t>(leg.partner));
    centres.push_back(leg.centre);
  }
  Record record;
  set_count(record, "components", radial.components);
  record.set_integers("sites", sites);
  record.set_integers("partners", partners);
  record.set_reals("centres", centres);
  record.set("width", radial.width);
  record.set_integer("cusp", radial.cusp ? 1 : 0);
  record.set("pole", radial.pole);
  record.set("edge", radial.edge);
  return record;
}

Radial radial_from(const Record& record, std::size_t dimension) {
  Radial radial{count_in(record, "components"),
                {},
                record.real("width"),
                record.integer("cusp") != 0,
                record.real("pole"),
                record.real("edge")};
  const auto& sites = record.integers("sites");
  const auto& partners = record.integers("partners");
  const auto& centres = record.reals("centres");
  require_stored(radial.components > 0 && sites.size() % radial.components == 0 &&
                     partners.size() == sites.size() && centres.size() == sites.size(),
                 "distances");
  for (std::size_t k = 0; k < sites.size(); ++k) {
    const Leg leg{static_cast<std::size_t>(sites[k]), static_cast<std::size_t>(partners[k]),
                  centres[k]};
    require_stored(leg.site < dimension && leg.partner < dimension, "distances");
    radial.legs.push_back(leg);
  }
  return radial;
}

}  // namespace barron::natural
