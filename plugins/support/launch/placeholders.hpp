#pragma once
// `{{name}}` in a setting.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace launch {

using StringMap = std::map<std::string, std::string, std::less<>>;

struct Segment {
  std::string text;
  bool is_placeholder = false;
};

/// Returns alternating literals and placeholder names; the first and the last are literals. A name starts with a
/// letter, so `{{.Id}}` is literal.
[[nodiscard]] std::vector<Segment> split_placeholders(std::string_view text);

/// Throws std::invalid_argument if `name` is undefined. The message follows the setting's name.
[[nodiscard]] const std::string& get_placeholder_value(const std::string& name, const StringMap& values);

/// Substitutes the values without escaping.
[[nodiscard]] std::string expand_placeholders(std::string_view text, const StringMap& values);

}  // namespace launch
