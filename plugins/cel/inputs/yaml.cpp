#include "cel/inputs/yaml.hpp"

#include <fmt/format.h>
#include <strings.h>
#include <yaml-cpp/yaml.h>

#include <charconv>

#include "cel/language/conversions.hpp"
#include "textio/json.hpp"
#include "validation/line_endings.hpp"

namespace cel {
namespace {

std::string convert_plain_scalar(const std::string& text) {
  for (const char* word : {"true", "false"}) {
    if (strcasecmp(text.c_str(), word) == 0) return word;
  }
  std::string_view digits = text;
  const std::string sign = digits.starts_with('-') ? "-" : "";
  if (digits.find_first_of("+-") == 0) digits.remove_prefix(1);
  const bool is_hexadecimal = digits.starts_with("0x");
  const bool has_leading_zero = digits.size() > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9';
  if (has_leading_zero || digits.find_first_of(".0123456789") != 0) return textio::to_json_string(text);
  std::uint64_t integer = 0;
  const auto [end, error] =
      std::from_chars(digits.begin() + (is_hexadecimal ? 2 : 0), digits.end(), integer, is_hexadecimal ? 16 : 10);
  if (error == std::errc{} && end == digits.end()) return sign + std::to_string(integer);
  const std::optional<double> real = parse_real(text);
  return real ? fmt::format("{:.17e}", *real) : textio::to_json_string(text);
}

/// Aliases are expanded, so the size and the depth have limits of their own.
void append_json(std::string& json, const YAML::Node& node, int depth) {
  constexpr int max_depth = 200;
  constexpr std::size_t max_size_mib = 16;
  if (depth > max_depth || json.size() > max_size_mib << 20)
    throw YAML::Exception(node.Mark(), fmt::format("it expands to over {} levels or {} MiB", max_depth, max_size_mib));
  if (node.IsScalar()) {
    json += node.Tag() == "?" ? convert_plain_scalar(node.Scalar()) : textio::to_json_string(node.Scalar());
    return;
  }
  if (!node.IsMap() && !node.IsSequence()) {
    json += "null";
    return;
  }
  json += node.IsMap() ? '{' : '[';
  const char* separator = "";
  for (const auto& entry : node) {
    json += std::exchange(separator, ",");
    if (node.IsMap()) {
      if (!entry.first.IsScalar() || entry.first.Scalar() == "<<")
        throw YAML::Exception(entry.first.Mark(), "a key must be text, and not the merge key <<");
      json += textio::to_json_string(entry.first.Scalar()) + ':';
    }
    append_json(json, node.IsMap() ? entry.second : static_cast<const YAML::Node&>(entry), depth + 1);
  }
  json += node.IsMap() ? '}' : ']';
}

}  // namespace

std::vector<rules::Documents::Line> read_yaml_file(const std::string& path, rules::Documents& documents) try {
  std::vector<rules::Documents::Line> lines;
  for (const YAML::Node& node : YAML::LoadAll(validation::replace_lone_carriage_returns(textio::read_text(path)))) {
    if (node.IsNull()) continue;
    std::string json;
    append_json(json, node, 0);
    const auto number = static_cast<std::size_t>(node.Mark().line) + 1;
    lines.push_back({number, documents.parse(json, fmt::format("{}:{}", path, number))});
  }
  if (lines.empty()) throw rules::InvalidInput(path + ": is empty; it needs a YAML document");
  return lines;
} catch (const YAML::Exception& error) {
  throw rules::InvalidInput(fmt::format("{}:{}:{}: {}", path, error.mark.line + 1, error.mark.column + 1, error.msg));
}

}  // namespace cel
