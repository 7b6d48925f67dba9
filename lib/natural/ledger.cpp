#include "natural/ledger.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace barron::natural {
namespace {

constexpr auto kLedgerEntries = std::to_array<std::pair<const char*, double Ledger::*>>({
    {"rounds", &Ledger::rounds},
    {"checks", &Ledger::checks},
    {"fits_since_check", &Ledger::fits_since_check},
    {"check_is_next", &Ledger::check_is_next},
    {"growing", &Ledger::growing},
    {"variance", &Ledger::variance},
    {"cycle_variance", &Ledger::cycle_variance},
    {"idle_fits", &Ledger::idle_fits},
    {"best_variance", &Ledger::best_variance},
    {"idle_checks", &Ledger::idle_checks},
    {"setbacks", &Ledger::setbacks},
    {"falls", &Ledger::falls},
    {"kinetic", &Ledger::kinetic},
    {"norm", &Ledger::norm},
    {"poisson_energy", &Ledger::poisson_energy},
    {"excitation", &Ledger::excitation},
    {"gap", &Ledger::gap},
    {"truncation", &Ledger::truncation},
    {"noise", &Ledger::noise},
    {"fitted_samples", &Ledger::fitted_samples},
    {"efficiency", &Ledger::efficiency},
    {"caution", &Ledger::caution},
    {"size_before", &Ledger::size_before},
    {"terms_added", &Ledger::terms_added},
    {"oversampling", &Ledger::oversampling},
});
static_assert(kLedgerEntries.size() * sizeof(double) == sizeof(Ledger), "every entry is saved");

constexpr double kMostOversampling = 400;
constexpr double kMostIdleChecks = 12;

}  // namespace

void Ledger::note_fit(int retreats) {
  caution =
      std::clamp(caution * (retreats == 0 ? 0.2 : std::pow(3, std::min(retreats, 3))), 1e-2, 1e3);
  const bool improved = fits_since_check++ == 0 || variance < 0.9 * cycle_variance;
  cycle_variance = improved ? variance : cycle_variance;
  idle_fits = improved ? 0 : idle_fits + 1;
}

void Ledger::note_growth(double before, double after) {
  // Terms that were added only to be pruned show that noise is choosing them.
  const double kept_share = terms_added < 1 ? 0 : (before - size_before) / terms_added;
  if (kept_share < 0.5 && checks > 1 && oversampling <= kMostOversampling) {
    oversampling *= 1.3;
  } else if (kept_share > 0.7) {
    oversampling = std::max(oversampling / 1.2, kLeastOversampling);
  }
  size_before = before;
  terms_added = after - before;
}

void Ledger::note_setback() {
  ++setbacks;
  ++idle_checks;
  variance = best_variance *= 1.5;  // The best may have been luck.
  caution *= 10;
  oversampling = std::min(1.3 * oversampling, kMostOversampling);
  constexpr double kPilotSetbacks = 3;
  check_is_next = growing > 0 || setbacks > kPilotSetbacks ? 1 : 0;
}

bool Ledger::stalled() const {
  return idle_checks >= kMostIdleChecks || oversampling > kMostOversampling;
}

Record to_record(const Ledger& ledger) {
  Record record;
  for (const auto& [name, entry] : kLedgerEntries) {
    record.set(name, ledger.*entry);
  }
  return record;
}

Ledger ledger_from(const Record& record) {
  Ledger ledger;
  for (const auto& [name, entry] : kLedgerEntries) {
    ledger.*entry = record.real(name);
  }
  return ledger;
}

}  // namespace barron::natural
