#include "natural/ledger.hpp"

#include <array>
#include <utility>

namespace barron::natural {
namespace {

constexpr auto kEntries = std::to_array<std::pair<const char*, double Ledger::*>>({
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
static_assert(kEntries.size() * sizeof(double) == sizeof(Ledger), "every entry is saved");

}  // namespace

Record to_record(const Ledger& ledger) {
  Record record;
  for (const auto& [name, entry] : kEntries) {
    record.set(name, ledger.*entry);
  }
  return record;
}

Ledger ledger_from(const Record& record) {
  Ledger ledger;
  for (const auto& [name, entry] : kEntries) {
    ledger.*entry = record.real(name);
  }
  return ledger;
}

}  // namespace barron::natural
