#include "http/json_document.hpp"

#include <simdjson.h>

#include <algorithm>
#include <charconv>

#include "textio/json.hpp"

namespace http {
namespace {

namespace ondemand = simdjson::ondemand;
using Kind = JsonNode::Kind;

struct NumberParts {
  std::string_view integer;
  std::string_view fraction;
  std::string_view exponent;  ///< With its minus sign.
};

std::string_view take_digits(std::string_view& text) {
  const auto count = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }) - text.begin();
  const std::string_view digits = text.substr(0, static_cast<std::size_t>(count));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_character(std::string_view& text, std::string_view choices) {
  const bool is_present = !text.empty() && choices.find(text.front()) != std::string_view::npos;
  if (is_present) text.remove_prefix(1);
  return is_present;
}

std::optional<NumberParts> split_number(std::string_view text) {
  take_character(text, "-");
  NumberParts parts{take_digits(text)};
  if (parts.integer.empty() || (parts.integer.size() > 1 && parts.integer.front() == '0')) return std::nullopt;
  if (take_character(text, ".")) {
    parts.fraction = take_digits(text);
    if (parts.fraction.empty()) return std::nullopt;
  }
  if (take_character(text, "eE")) {
    parts.exponent = text.substr(text.starts_with('+') ? 1 : 0);
    take_character(text, "+-");
    if (take_digits(text).empty()) return std::nullopt;
  }
  return text.empty() ? std::optional(parts) : std::nullopt;
}

}  // namespace

/// simdjson's DOM rejects an integer beyond 64 bits, so the tree is built with its on-demand parser.
struct JsonDocument::Parser {
  /// Returns false if the value is invalid.
  bool append_value(ondemand::value value, std::string_view key, int depth) {
    constexpr int max_depth = 512;
    auto type = ondemand::json_type::null;
    if (depth > max_depth || value.type().get(type) != simdjson::SUCCESS) return false;
    const std::size_t index = nodes.size();
    JsonNode& node = nodes.emplace_back(JsonNode{.key = key});
    if (type == ondemand::json_type::string) {
      node.kind = Kind::string;
      return value.get_string().get(node.text) == simdjson::SUCCESS;
    }
    if (type != ondemand::json_type::array && type != ondemand::json_type::object) {
      const std::string_view token = value.raw_json_token();
      node.text = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
      node.kind = type == ondemand::json_type::number ? Kind::number : Kind::literal;
      return node.text == "true" || node.text == "false" || node.text == "null" || split_number(node.text);
    }
    node.kind = type == ondemand::json_type::array ? Kind::array : Kind::object;
    const bool is_valid = node.kind == Kind::array ? append_items(value, depth) : append_members(value, depth);
    nodes[index].node_count = nodes.size() - index;
    return is_valid;
  }

  bool append_items(ondemand::value array, int depth) {
    for (auto entry : array.get_array()) {
      ondemand::value item;
      if (entry.get(item) != simdjson::SUCCESS || !append_value(item, {}, depth + 1)) return false;
    }
    return true;
  }

  bool append_members(ondemand::value object, int depth) {
    for (auto entry : object.get_object()) {
      std::string_view key;
      ondemand::value member;
      if (entry.unescaped_key().get(key) != simdjson::SUCCESS || entry.value().get(member) != simdjson::SUCCESS ||
          !append_value(member, key, depth + 1))
        return false;
    }
    return true;
  }

  ondemand::parser parser;
  std::string padded_text;
  std::vector<JsonNode> nodes;
};

JsonDocument::JsonDocument() : parser_(std::make_unique<Parser>()) {}
JsonDocument::~JsonDocument() = default;

// The text is wrapped in an array, because the on-demand parser has another interface for a scalar at the root.
const JsonNode* JsonDocument::parse(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string& padded = parser_->padded_text;
  padded.assign("[").append(text).append("]").append(simdjson::SIMDJSON_PADDING, ' ');
  std::vector<JsonNode>& nodes = parser_->nodes;
  nodes.clear();
  ondemand::document document;
  ondemand::value wrapper;
  const bool is_valid =
      parser_->parser.iterate(padded.data(), text.size() + 2, padded.size()).get(document) == simdjson::SUCCESS &&
      document.get_value().get(wrapper) == simdjson::SUCCESS && parser_->append_items(wrapper, 0) &&
      document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  return is_valid && !nodes.empty() && nodes.front().node_count == nodes.size() ? nodes.data() : nullptr;
}

std::vector<const JsonNode*> JsonNode::list_children() const {
  std::vector<const JsonNode*> children;
  for (const JsonNode* child = this + 1; child != this + node_count; child += child->node_count)
    children.push_back(child);
  return children;
}

const JsonNode* JsonNode::find_child(std::string_view name) const {
  std::size_t index = 0;
  if (kind == Kind::array) {
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), index);
    if (error != std::errc{} || end != name.data() + name.size()) return nullptr;
  }
  for (const JsonNode* child = this + 1; child != this + node_count; child += child->node_count) {
    if (kind == Kind::array ? index-- == 0 : child->key == name) return child;
  }
  return nullptr;
}

const JsonNode* JsonNode::find_path(const std::vector<std::string>& path) const {
  const JsonNode* node = this;
  for (const std::string& name : path) node = node != nullptr ? node->find_child(name) : nullptr;
  return node;
}

std::string JsonNode::to_json() const {
  if (!is_container()) return kind == Kind::string ? textio::to_json_string(text) : std::string(text);
  std::vector<std::string> items;
  textio::JsonMembers members;
  for (const JsonNode* child : list_children())
    kind == Kind::array ? items.push_back(child->to_json()) : void(members.emplace_back(child->key, child->to_json()));
  return kind == Kind::array ? textio::to_json_array(items) : textio::to_json_object(members);
}

bool JsonNode::equals(const JsonNode& other) const {
  if (kind != other.kind || node_count != other.node_count) return false;
  if (!is_container())
    return text == other.text || (kind == Kind::number && normalize_number(text) == normalize_number(other.text));
  const auto children = list_children();
  if (kind == Kind::array)
    return std::ranges::equal(children, other.list_children(),
                              [](auto* left, auto* right) { return left->equals(*right); });
  return std::ranges::all_of(children, [&other](const JsonNode* child) {
    const JsonNode* counterpart = other.find_child(child->key);
    return counterpart != nullptr && child->equals(*counterpart);
  });
}

std::optional<std::string> normalize_number(std::string_view text) {
  const auto parts = split_number(text);
  if (!parts) return std::nullopt;
  std::string digits = std::string(parts->integer).append(parts->fraction);
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  std::int32_t exponent = 0;
  if (std::from_chars(parts->exponent.data(), parts->exponent.data() + parts->exponent.size(), exponent).ec ==
      std::errc::result_out_of_range)
    return std::string(text);
  const std::int64_t magnitude = exponent + std::ssize(digits) - std::ssize(parts->fraction);
  digits.erase(digits.find_last_not_of('0') + 1);
  return (text.starts_with('-') ? "-0." : "0.") + digits + "e" + std::to_string(magnitude);
}

std::vector<std::string> split_json_path(std::string_view path) {
  const bool is_pointer = path.starts_with('/');
  if (path == "$" || path.starts_with("$.") || path.starts_with("$[")) path.remove_prefix(1);
  const std::string_view separators = is_pointer ? "/" : ".[";
  std::vector<std::string> names;
  while (!path.empty()) {
    if (take_character(path, separators)) {
      names.emplace_back();
      continue;
    }
    if (names.empty()) names.emplace_back();
    if (is_pointer && (path.starts_with("~0") || path.starts_with("~1"))) {
      path.remove_prefix(1);
      names.back() += path.front() == '0' ? '~' : '/';
    } else if (is_pointer || path.front() != ']') {
      names.back() += path.front();
    }
    path.remove_prefix(1);
  }
  return names;
}

}  // namespace http
