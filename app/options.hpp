#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace barron::app {

/// One row of a command's table of options.
struct Option {
  std::string name;   ///< Without the dashes.
  std::string value;  ///< What --help calls the value, such as "EXPR"; empty for a flag.
  std::string help;
  bool repeatable = false;
  bool hidden = false;  ///< Read, so that it can be refused with a reason, but not in --help.
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

/// Everything that a command accepts. --help (or -h) and --config FILE are always added.
struct Command {
  std::string name;     ///< "barron ground"
  std::string operand;  ///< The one argument that is no option, such as "FILE.h5"; or empty.
  std::string summary;
  std::vector<OptionGroup> groups;
  std::string examples;  ///< Printed last, as it is.
};

[[nodiscard]] std::string help_text(const Command& command);

/// The options given on a command line and in its config files; the command line wins.
/// Everything here throws InputError, naming the option, for what the user got wrong. Asking for a
/// name that is not in the table finds nothing. Nothing is collective.
class Options {
 public:
  /// `arguments` are those after the command's name. With --help among them nothing else is read.
  Options(const Command& command, std::span<const std::string> arguments);

  [[nodiscard]] bool wants_help() const { return wants_help_; }
  /// The command's operand, which is required if it has one.
  [[nodiscard]] const std::string& operand() const { return operand_; }

  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] bool flag(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& name) const;
  /// One of `choices`, which are in lower case, whatever case it was typed in.
  [[nodiscard]] std::optional<std::string> choice(const std::string& name,
                                                  const std::vector<std::string>& choices) const;

  /// A whole number from `least` to `most`; 1e6 is one.
  [[nodiscard]] std::optional<std::int64_t> integer(
      const std::string& name, std::int64_t least = 0,
      std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  /// A whole number from 1 to `most`.
  [[nodiscard]] std::optional<std::size_t> count(const std::string& name, std::size_t most) const;
  /// A finite number from `least` to `most`.
  [[nodiscard]] std::optional<double> real(const std::string& name, double least = 0,
                                           double most = std::numeric_limits<double>::max()) const;
  /// A finite number above zero.
  [[nodiscard]] std::optional<double> positive(const std::string& name) const;

  /// All that was given, --config aside. A flag that is set has the one value "true".
  [[nodiscard]] const std::map<std::string, std::vector<std::string>>& given() const {
    return given_;
  }

 private:
  std::map<std::string, std::vector<std::string>> given_;
  std::string operand_;
  bool wants_help_ = false;
};

}  // namespace barron::app
