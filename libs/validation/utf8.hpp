#pragma once

#include <string_view>

namespace validation {

[[nodiscard]] bool is_utf8(std::string_view bytes);

/// Returns true if `bytes` is UTF-8 without U+0000. ASCII text in UTF-16 is valid UTF-8, but contains U+0000.
[[nodiscard]] bool is_utf8_text(std::string_view bytes);

/// Returns `bytes` without a leading byte-order mark.
[[nodiscard]] inline std::string_view strip_byte_order_mark(std::string_view bytes) {
  constexpr std::string_view mark = "\uFEFF";
  return bytes.substr(bytes.starts_with(mark) ? mark.size() : 0);
}

}  // namespace validation
