#include "launch/placeholders.hpp"

#include <algorithm>
#include <stdexcept>

namespace launch {
namespace {

bool is_placeholder_name(std::string_view text) {
  const auto is_allowed = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '-';
  };
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         std::ranges::all_of(text, is_allowed);
}

}  // namespace

std::vector<Segment> split_placeholders(std::string_view text) {
  constexpr std::size_t max_placeholder_bytes = 200;
  std::vector<Segment> segments(1);
  while (!text.empty()) {
    const std::size_t close =
        text.starts_with("{{") ? text.substr(0, max_placeholder_bytes).find("}}") : std::string_view::npos;
    std::string_view name = close == std::string_view::npos ? "" : text.substr(2, close - 2);
    while (name.starts_with(' ')) name.remove_prefix(1);
    while (name.ends_with(' ')) name.remove_suffix(1);
    if (is_placeholder_name(name)) {
      segments.insert(segments.end(), {{std::string(name), true}, {}});
      text.remove_prefix(close + 2);
    } else {
      segments.back().text += text.front();
      text.remove_prefix(1);
    }
  }
  return segments;
}

const std::string& get_placeholder_value(const std::string& name, const StringMap& values) {
  if (const auto found = values.find(name); found != values.end()) return found->second;
  std::string known;
  for (const auto& each : values) known += (known.empty() ? "" : ", ") + each.first;
  throw std::invalid_argument("uses {{" + name + "}}, which is undefined there; defined placeholders: " + known);
}

std::string expand_placeholders(std::string_view text, const StringMap& values) {
  std::string expanded;
  for (const Segment& segment : split_placeholders(text))
    expanded += segment.is_placeholder ? get_placeholder_value(segment.text, values) : segment.text;
  return expanded;
}

}  // namespace launch
