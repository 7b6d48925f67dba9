#include "options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <cmath>
#include <set>
#include <sstream>

#include "config_file.hpp"
#include "number.hpp"
#include "parallel/errors.hpp"
#include "problem/text.hpp"

namespace barron::app {
namespace {

namespace po = boost::program_options;
using Given = std::map<std::string, std::vector<std::string>>;

std::vector<OptionGroup> groups_of(const Command& command) {
  std::vector<OptionGroup> groups = command.groups;
  groups.push_back(
      {"General",
       {{"config", "FILE", "options as `name = value` lines; the command line wins", true},
        {"help", "", "show this text"}}});
  return groups;
}

void describe(const Option& option, po::options_description& description) {
  if (option.value.empty()) {
    description.add_options()(option.name.c_str(), option.help.c_str());
  } else {
    description.add_options()(option.name.c_str(),
                              po::value<std::string>()->value_name(option.value),
                              option.help.c_str());
  }
}

/// A command's options by name.
class Table {
 public:
  explicit Table(const Command& command) : command_(command.name) {
    for (const OptionGroup& group : groups_of(command)) {
      for (const Option& option : group.options) options_.emplace(option.name, option);
    }
  }

  [[nodiscard]] std::vector<po::option> split(std::span<const std::string> arguments) const {
    po::options_description description;
    for (const auto& entry : options_) describe(entry.second, description);
    // No short options, so a value may start with a minus sign; no guessing of abbreviations.
    namespace style = po::command_line_style;
    try {
      return po::command_line_parser({std::from_range, arguments})
          .options(description)
          .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
          .allow_unregistered()
          .run()
          .options;
    } catch (const po::error& error) {
      throw InputError(error.what());
    }
  }

  [[nodiscard]] std::string advice(std::string_view name) const {
    std::vector<std::string> known;
    for (const auto& [other, option] : options_) {
      if (!option.hidden) known.push_back(other);
    }
    return suggestion(name, known, "--");
  }

  void add(const std::string& name, const std::optional<std::string>& value, Given& given) const {
    const auto found = options_.find(name);
    if (found == options_.end()) {
      const std::string near = advice(name);
      throw InputError(fmt::format("unknown option {}{}", in_quotes("--" + name),
                                   near.empty() ? "; see " + command_ + " --help" : near));
    }
    const Option& option = found->second;
    if (option.value.empty()) {
      given[name] = {value ? truth(name, *value) : "true"};
      return;
    }
    if (!value || trimmed(*value).empty() || value->starts_with("--")) {
      throw InputError(fmt::format("--{} needs a value: {}", name, option.value));
    }
    if (!option.repeatable && given.contains(name)) {
      throw InputError(fmt::format("--{} is given twice", name));
    }
    given[name].push_back(*value);
  }

  /// A repeatable option keeps its earlier values, except those whose NAME= comes again.
  void overlay(const Given& later, Given& given) const {
    const auto name_in = [](std::string_view value) {
      return trimmed(value.substr(0, value.find('=')));
    };
    for (const auto& [name, values] : later) {
      std::set<std::string_view> replaced;
      for (const std::string& value : values) replaced.insert(name_in(value));
      std::vector<std::string>& kept = given[name];
      if (!options_.at(name).repeatable) kept.clear();
      std::erase_if(kept, [&](const std::string& old) { return replaced.contains(name_in(old)); });
      kept.append_range(values);
    }
  }

  void drop_unset_flags(Given& given) const {
    std::erase_if(given, [&](const auto& entry) {
      return options_.at(entry.first).value.empty() && entry.second.back() == "false";
    });
  }

  [[nodiscard]] Given read_config(const std::string& path) const {
    Given given;
    read_config_file(path, [&](const std::string& name, const std::optional<std::string>& value) {
      if (name == "config" || name == "help") {
        throw InputError(fmt::format("--{} belongs on the command line", name));
      }
      add(name, value, given);
    });
    return given;
  }

 private:
  static std::string truth(const std::string& name, const std::string& value) {
    const std::string word = lower_case(value);
    if (word == "true" || word == "yes" || word == "on" || word == "1") return "true";
    if (word == "false" || word == "no" || word == "off" || word == "0") return "false";
    throw InputError(fmt::format("--{} is true or false, not {}", name, in_quotes(value)));
  }

  std::string command_;
  std::map<std::string, Option> options_;
};

InputError stray(const std::string& argument, const Table& table) {
  std::string_view name = argument;
  for (const std::string_view dash : {"-", "–", "—"}) {
    if (name.starts_with(dash)) name.remove_prefix(dash.size());
  }
  const std::string near = table.advice(name.substr(0, name.find('=')));
  return InputError{fmt::format("unexpected argument {}{}", in_quotes(argument),
                                near.empty() ? "; a value with blanks needs quotes" : near)};
}

template <class Number>
std::string range_text(Number least, Number most) {
  if (most == std::numeric_limits<Number>::max()) return fmt::format("of at least {}", least);
  return fmt::format("from {} to {}", least, most);
}

InputError wrong_value(const std::string& name, const std::string& wanted,
                       const std::string& value) {
  return InputError{fmt::format("--{} must be {}, not {}", name, wanted, in_quotes(value))};
}

}  // namespace

std::string help_text(const Command& command) {
  constexpr unsigned kWidth = 96;
  po::options_description all(kWidth);
  for (const OptionGroup& group : groups_of(command)) {
    po::options_description description(group.title, kWidth);
    for (const Option& option : group.options) {
      if (!option.hidden) describe(option, description);
    }
    if (!description.options().empty()) all.add(description);
  }
  std::ostringstream text;
  text << "Usage: " << command.name << (command.operand.empty() ? "" : " ") << command.operand
       << " [OPTIONS]\n\n"
       << trimmed(command.summary) << '\n'
       << all;
  if (!command.examples.empty()) text << '\n' << command.examples;
  return text.str();
}

Options::Options(const Command& command, std::span<const std::string> arguments) {
  wants_help_ = std::ranges::contains(arguments, "--help");
  if (wants_help_) return;
  const Table table(command);
  Given typed;
  for (const po::option& option : table.split(arguments)) {
    if (option.position_key < 0) {
      table.add(option.string_key,
                option.value.empty() ? std::nullopt : std::optional(option.value[0]), typed);
    } else if (option.value.at(0) == "-h") {
      wants_help_ = true;
      return;
    } else if (command.operand.empty() || !operand_.empty() || option.value[0].starts_with('-')) {
      throw stray(option.value[0], table);
    } else {
      operand_ = option.value[0];
    }
  }
  if (!command.operand.empty() && operand_.empty()) {
    throw InputError(fmt::format("{} is missing; see {} --help", command.operand, command.name));
  }
  for (const std::string& path : typed["config"]) table.overlay(table.read_config(path), given_);
  typed.erase("config");
  table.overlay(typed, given_);
  table.drop_unset_flags(given_);
}

bool Options::has(const std::string& name) const {
  return given_.contains(name);
}

bool Options::flag(const std::string& name) const {
  return text(name) == "true";
}

std::optional<std::string> Options::text(const std::string& name) const {
  return has(name) ? std::optional(given_.at(name).back()) : std::nullopt;
}

std::vector<std::string> Options::texts(const std::string& name) const {
  return has(name) ? given_.at(name) : std::vector<std::string>();
}

std::optional<std::string> Options::choice(const std::string& name,
                                           const std::vector<std::string>& choices) const {
  const auto value = text(name);
  if (!value) return std::nullopt;
  std::string word = lower_case(trimmed(*value));
  if (std::ranges::contains(choices, word)) return word;
  std::string listed;
  for (const std::string& known : choices) {
    listed += (listed.empty() ? "" : &known == &choices.back() ? " or " : ", ") + known;
  }
  throw InputError(wrong_value(name, listed, *value).what() + suggestion(word, choices));
}

std::optional<std::int64_t> Options::integer(const std::string& name, std::int64_t least,
                                             std::int64_t most) const {
  const auto value = text(name);
  if (!value) return std::nullopt;
  std::optional<std::int64_t> whole = number_in<std::int64_t>(*value);
  const std::optional<double> real = number_in<double>(*value);
  if (!whole && real && *real == std::floor(*real) && std::abs(*real) < 0x1p63) {
    whole = static_cast<std::int64_t>(*real);
  }
  if (whole && *whole >= least && *whole <= most) return whole;
  throw wrong_value(name, "a whole number " + range_text(least, most), *value);
}

std::optional<std::size_t> Options::count(const std::string& name, std::size_t most) const {
  constexpr auto kLargest = static_cast<std::size_t>(std::numeric_limits<std::int64_t>::max());
  return integer(name, 1, static_cast<std::int64_t>(std::min(most, kLargest)));
}

std::optional<double> Options::real(const std::string& name, double least, double most) const {
  const auto value = text(name);
  if (!value) return std::nullopt;
  const std::optional<double> number = number_in<double>(*value);
  if (number && *number >= least && *number <= most) return number;
  throw wrong_value(name, "a finite number " + range_text(least, most), *value);
}

std::optional<double> Options::positive(const std::string& name) const {
  const auto value = text(name);
  if (!value) return std::nullopt;
  const std::optional<double> number = number_in<double>(*value);
  if (number && *number > 0) return number;
  throw wrong_value(name, "a finite number above 0", *value);
}

}  // namespace barron::app
