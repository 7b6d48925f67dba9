#include "json.hpp"

#include <nlohmann/json.hpp>

namespace barron::app {
namespace {

using nlohmann::json;

json object_of(const Record& record) {
  json object = json::object();
  for (const auto& [name, value] : record.values()) {
    object[name] = std::visit(
        [](const auto& held) -> json {
          if constexpr (requires { held.values; }) {
            return held.values;
          } else {
            return held;
          }
        },
        value);
  }
  for (const auto& [name, child] : record.children()) object[name] = object_of(child);
  return object;
}

json object_of(const Report& report) {
  json object = object_of(to_record(report));
  object["notes"] = report.measurement.notes;
  for (const Report& replica : report.replicas) object["runs"].push_back(object_of(replica));
  return object;
}

}  // namespace

std::string json_text(const Report& report) {
  // NaN and infinities come out as null.
  return object_of(report).dump(-1, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace barron::app
