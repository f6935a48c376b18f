#pragma once
// Size limits for an imported results file.

#include <array>
#include <cstddef>
#include <string_view>

namespace host {

inline constexpr std::size_t max_results_bytes = std::size_t{256} << 20;

/// Returns true if it has over 10 million of the characters that begin a value, an element, an attribute or a line.
/// Each of those takes far more memory than text, and they are counted in a small part of the time that parsing takes.
[[nodiscard]] inline bool has_too_many_values(std::string_view text) {
  constexpr std::size_t max_value_count = 10'000'000;
  std::array<bool, 256> is_value_start{};
  const bool is_json = text.starts_with('{') || text.starts_with('[');
  for (const char c : std::string_view(is_json ? ",[{" : "<=\n")) is_value_start[static_cast<unsigned char>(c)] = true;
  std::size_t count = 0;
  for (const char c : text) {
    count += is_value_start[static_cast<unsigned char>(c)] ? 1 : 0;
    if (count > max_value_count) return true;
  }
  return false;
}

}  // namespace host
