#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "parallel/errors.hpp"

namespace barron::app {

/// Streams a text file as editors and spreadsheets save it: UTF-8, or UTF-16 with a byte-order
/// mark, and with any line ends. Everything throws InputError.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = 1'000'000;

  /// The path "-" is standard input. Messages start with `option` and the path.
  LineReader(const std::string& option, const std::string& path);

  /// The next line in UTF-8, valid until the next call.
  [[nodiscard]] std::optional<std::string_view> next();

  /// Counted from 1; that of the line last returned.
  [[nodiscard]] std::size_t line_number() const { return line_number_; }
  [[nodiscard]] InputError error_in_file(std::string_view what) const;
  [[nodiscard]] InputError error_in_line(std::string_view what) const;

 private:
  void read_more();
  void append_utf16();

  std::string subject_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::shared_ptr<void> from_utf16_;
  std::string bytes_;  ///< Read, and not yet decoded.
  std::string text_;
  std::size_t start_ = 0;
  std::size_t line_number_ = 0;
  bool at_end_ = false;
};

}  // namespace barron::app
