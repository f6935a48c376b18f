#pragma once
// Searching, indexing and building UTF-8 text within an evaluation's budgets.

#include <fmt/format.h>

#include <cstring>
#include <string_view>

#include "cel/language/frame.hpp"

namespace cel {

/// Returns the byte offset of the first `needle` at or after `start`, or npos. It takes linear time.
[[nodiscard]] inline std::size_t find_text(std::string_view text, std::string_view needle, std::size_t start = 0) {
  // `find` starts quickly but can take quadratic time; memmem is the opposite.
  constexpr std::uint64_t max_quadratic_steps = 4096;
  if (needle.size() <= 1 || std::uint64_t{text.size() - start} * needle.size() <= max_quadratic_steps)
    return text.find(needle, start);
  const void* found = memmem(text.data() + start, text.size() - start, needle.data(), needle.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : std::string_view::npos;
}

[[nodiscard]] inline bool is_continuation_byte(char byte) {
  return (byte & 0xc0) == 0x80;
}

/// Returns the byte offset of the code point after the one at `offset`, which must be within `text`.
[[nodiscard]] inline std::size_t skip_code_point(std::string_view text, std::size_t offset) {
  for (++offset; offset < text.size() && is_continuation_byte(text[offset]);) ++offset;
  return offset;
}

/// Collects a string whose size is not known in advance.
class TextBuilder {
 public:
  explicit TextBuilder(Frame& frame) : frame_(frame) {}

  /// Throws TimedOut or rules::ArenaFull.
  void append(std::string_view text) {
    frame_.spend(1 + text.size() / 16);
    if (buffer_.size() + text.size() > rules::Scratch::limit_bytes) throw rules::ArenaFull("the string is too long");
    buffer_.append(text.data(), text.data() + text.size());
  }

  [[nodiscard]] Value finish() const { return Value::string(frame_.scratch.copy({buffer_.data(), buffer_.size()})); }

 private:
  Frame& frame_;
  fmt::memory_buffer buffer_;
};

}  // namespace cel
