#include "line_reader.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace barron::app {
namespace {

constexpr std::size_t kChunk = 1 << 16;

int leave_open(std::FILE* /*file*/) {
  return 0;
}
int close_file(std::FILE* file) {
  return std::fclose(file);
}

}  // namespace

LineReader::LineReader(const std::string& option, const std::string& path)
    : subject_(option + " " + path),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"),
            path == "-" ? leave_open : close_file) {
  if (!file_) throw error_in_file(std::strerror(errno));
  read_more();
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
    from_utf16_.reset(iconv_open("UTF-8", "UTF-16"), iconv_close);
    bytes_.swap(text_);
    append_utf16();
  }
  if (text_.starts_with("\xEF\xBB\xBF")) start_ = 3;
}

void LineReader::read_more() {
  text_.erase(0, start_);
  start_ = 0;
  std::string& target = from_utf16_ ? bytes_ : text_;
  const std::size_t kept = target.size();
  target.resize(kept + kChunk);
  const std::size_t count = std::fread(&target[kept], 1, kChunk, file_.get());
  if (std::ferror(file_.get()) != 0) throw error_in_file(std::strerror(errno));
  target.resize(kept + count);
  at_end_ = count < kChunk;
  if (from_utf16_) append_utf16();
}

void LineReader::append_utf16() {
  char* in = bytes_.data();
  std::size_t in_left = bytes_.size();
  std::size_t out_left = 2 * in_left;
  text_.resize(text_.size() + out_left);
  char* out = text_.data() + text_.size() - out_left;
  iconv(from_utf16_.get(), &in, &in_left, &out, &out_left);
  // Up to three bytes may be the start of a character that the next chunk completes.
  if (in_left > (at_end_ ? 0 : 3)) throw error_in_file("its UTF-16 text is damaged");
  text_.resize(text_.size() - out_left);
  bytes_.erase(0, bytes_.size() - in_left);
}

std::optional<std::string_view> LineReader::next() {
  const auto is_control = [](char byte) { return byte == '\n' || byte == '\r' || byte == '\0'; };
  while (true) {
    const std::string_view rest = std::string_view(text_).substr(start_);
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if(rest, is_control) - rest.begin());
    if (length > kLongestLine) {
      ++line_number_;
      throw error_in_line(fmt::format("it is longer than {} characters", kLongestLine));
    }
    // One more byte is needed, to tell CR from CR LF.
    if (length + 1 >= rest.size() && !at_end_) {
      read_more();
      continue;
    }
    if (rest.empty()) return std::nullopt;
    const std::string_view ending = rest.substr(length, 2);
    if (ending.starts_with('\0')) throw error_in_file("it is not a text file");
    start_ += length + (ending == "\r\n" ? 2 : std::min<std::size_t>(ending.size(), 1));
    ++line_number_;
    return rest.substr(0, length);
  }
}

InputError LineReader::error_in_file(std::string_view what) const {
  return InputError{fmt::format("{}: {}", subject_, what)};
}

InputError LineReader::error_in_line(std::string_view what) const {
  return InputError{fmt::format("{}, line {}: {}", subject_, line_number_, what)};
}

}  // namespace barron::app
