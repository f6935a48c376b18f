#include <cmath>
#include <nlohmann/json.hpp>

#include "json/json.hpp"

namespace host {
namespace {

using Json = nlohmann::ordered_json;

/// A number that the user typed keeps its kind and all its digits: 1.0 stays a double, and a 64-bit id stays exact.
Json convert_number(const Value& value) {
  const double number = value.get_number();
  if (value.text.find('.') != std::string::npos) return number;
  if (const auto integer = value.text.empty() ? std::nullopt : parse_integer(value.text)) return *integer;
  if (number == std::trunc(number) && std::abs(number) <= max_exact_integer) {
    return static_cast<std::int64_t>(number);
  }
  return number;
}

Json convert(const Value& value) {
  switch (value.kind) {
    case Value::Kind::null: return nullptr;
    case Value::Kind::boolean: return value.get_bool();
    case Value::Kind::number: return convert_number(value);
    case Value::Kind::text: return value.text;
    case Value::Kind::list: {
      Json::array_t list;
      list.reserve(value.items.size());
      for (const Value& item : value.items) list.push_back(convert(item));
      return list;
    }
    case Value::Kind::map: break;
  }
  Json::object_t map;
  map.reserve(value.items.size());
  for (const Value& item : value.items) map.emplace_back(item.key, convert(item));
  return map;
}

}  // namespace

std::string to_json(const Value& value, JsonLayout layout) {
  return convert(value).dump(layout == JsonLayout::indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace host
