#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "io/record.hpp"
#include "parallel/errors.hpp"

/// Counts and lists inside a Record.
namespace barron::natural {

inline void require_stored(bool sound, const std::string& what) {
  if (!sound) {
    throw InputError("the file is damaged: the network's " + what + " do not fit together");
  }
}

inline void set_count(Record& record, const std::string& name, std::size_t count) {
  record.set_integer(name, static_cast<std::int64_t>(count));
}

inline std::size_t count_in(const Record& record, const std::string& name) {
  require_stored(record.integer(name) >= 0, "counts");
  return static_cast<std::size_t>(record.integer(name));
}

/// Stores the items as the children "0", "1", … of the child `name`.
template <class Items, class Convert>
void set_list(Record& record, const std::string& name, const Items& items, Convert convert) {
  Record list;
  std::size_t index = 0;
  for (const auto& item : items) {
    list.set_child(std::to_string(index++), std::invoke(convert, item));
  }
  record.set_child(name, std::move(list));
}

inline std::vector<const Record*> list_in(const Record& record, const std::string& name) {
  const Record& list = record.child(name);
  std::vector<const Record*> items;
  items.reserve(list.children().size());
  for (std::size_t index = 0; index < list.children().size(); ++index) {
    items.push_back(&list.child(std::to_string(index)));
  }
  return items;
}

}  // namespace barron::natural
