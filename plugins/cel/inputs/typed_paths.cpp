#include "cel/inputs/typed_paths.hpp"

#include <fmt/format.h>

#include <optional>

namespace cel {
namespace {

std::string get_conversion_source(std::string_view type) {
  if (type == "base64") return "base64.decode(value)";
  std::string names;
  for (const std::string_view name :
       {"timestamp", "duration", "bytes", "ip", "cidr", "int", "uint", "double", "string", "bool"}) {
    if (type == name) return fmt::format("{}(value)", name);
    names += fmt::format("{}, ", name);
  }
  throw rules::InvalidInput(fmt::format("unknown type \"{}\"; the types are {}base64", type, names));
}

/// Returns what follows `step` in `path`, if the path starts with that step or with `*`. A step may hold dots.
std::optional<std::string_view> strip_step(std::string_view path, std::string_view step) {
  for (const std::string_view each : {step, std::string_view("*")}) {
    if (path == each) return "";
    if (path.starts_with(each) && path[each.size()] == '.') return path.substr(each.size() + 1);
  }
  return std::nullopt;
}

}  // namespace

TypedPath::TypedPath(std::string_view path, std::string_view type)
    : conversion_(get_conversion_source(type), {.variables = {{"value"}}}) {
  for (const char c : path) {
    if (c != ']') path_ += c == '[' ? '.' : c;
  }
}

Value TypedPath::convert_scalar(Value value, rules::Arena& arena) {
  has_matched_ = true;
  if (value.is(Kind::null)) return value;
  scratch_.clear();
  const Value converted = conversion_.evaluate({&value, 1}, scratch_);
  switch (converted.kind()) {
    case Kind::error: throw rules::InvalidInput(fmt::format("{}: {}", path_, converted.message()));
    case Kind::string: return Value::string(arena.copy(converted.text()));
    case Kind::bytes: return Value::bytes(arena.copy(converted.text()));
    case Kind::ip: return Value::ip(arena.copy(converted.text()));
    case Kind::cidr: return Value::cidr(arena.copy(converted.text()));
    default: return converted;
  }
}

Value TypedPath::convert_at(Value value, std::string_view rest, rules::Arena& arena) {
  if (value.is(Kind::list)) {
    const bool has_step = rest.find_first_of("*0123456789") == 0;
    auto* items = arena.allocate<Value>(value.size());
    for (std::size_t i = 0; i < value.size(); ++i) {
      const auto item_path = has_step ? strip_step(rest, std::to_string(i)) : rest;
      items[i] = item_path ? convert_at(value.item(i), *item_path, arena) : value.item(i);
    }
    return Value::list({items, value.size()});
  }
  if (rest.empty()) return convert_scalar(value, arena);
  if (!value.is(Kind::map)) return value;
  rules::MapBuilder map(value.keys(), arena);
  for (std::size_t i = 0; i < value.size(); ++i) {
    const auto member_path = strip_step(rest, value.keys().all()[i].text());
    map[i] = member_path ? convert_at(value.item(i), *member_path, arena) : value.item(i);
  }
  return map.map();
}

}  // namespace cel
