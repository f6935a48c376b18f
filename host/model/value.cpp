#include "model/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace host {

// Out of line, because these are large and are needed in most files.
Value::Value() = default;
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Value::Value(std::string content) : kind(Kind::text), text(std::move(content)) {}

Value::Value(const Names& names) : kind(Kind::list), items(names.begin(), names.end()) {}

Value::Value(double content) {
  if (!std::isfinite(content)) return;
  kind = Kind::number;
  number_ = content;
}

Value Value::list() {
  return Names{};
}

Value Value::map() {
  Value value;
  value.kind = Kind::map;
  return value;
}

Value Value::typed(std::string spelling) {
  Value value(std::move(spelling));
  const std::string lower = to_lower_case(value.text);
  const std::string_view digits = std::string_view(lower).substr(lower.starts_with('-') ? 1 : 0);
  const bool has_leading_zero = digits.size() > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9';
  if (lower == "true" || lower == "false") {
    value.kind = Kind::boolean;
    value.number_ = lower == "true" ? 1 : 0;
  } else if (const auto quantity = parse_quantity(lower);
             quantity && quantity->dimension == Dimension::none && !has_leading_zero) {
    value.kind = Kind::number;
    value.number_ = quantity->value;
  }
  return value;
}

Value Value::or_null(const std::string& content) {
  return content.empty() ? Value() : Value(content);
}

std::string Value::spelling() const {
  if (!text.empty()) return text;
  if (kind == Kind::boolean) return number_ != 0 ? "true" : "false";
  return kind == Kind::number ? fmt::format("{}", number_) : "";
}

void Value::require_kind(Kind expected, std::string_view type_name) const {
  if (kind == expected) return;
  const std::string subject = key.empty() ? "a value" : fmt::format("\"{}\"", key);
  throw std::range_error(location.format_message(
      fmt::format("{} must be {}{}", subject, type_name, is_null() ? ", but is null or missing" : "")));
}

double Value::get_number() const {
  require_kind(Kind::number, "a number");
  return number_;
}

bool Value::get_bool() const {
  require_kind(Kind::boolean, "true or false");
  return number_ != 0;
}

const std::string& Value::get_text() const {
  require_kind(Kind::text, "text");
  return text;
}

const std::vector<Value>& Value::get_list() const {
  require_kind(Kind::list, "a list");
  return items;
}

const Value& Value::at(std::string_view name) const {
  if (const Value* member = find(name)) return *member;
  const std::string parent = key.empty() ? "" : " under " + key;
  throw std::range_error(location.format_message(fmt::format("\"{}\" is missing{}", name, parent)));
}

const std::string& Value::get_text_or_empty() const {
  static const std::string empty;
  return kind == Kind::text ? text : empty;
}

double Value::number_or_nan() const {
  return get_number_or(std::numeric_limits<double>::quiet_NaN());
}

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return is_map() && found != items.end() ? &*found : nullptr;
}

const Value& Value::operator[](std::string_view name) const {
  static const Value absent;
  const Value* member = find(name);
  return member != nullptr ? *member : absent;
}

Value& Value::set(std::string_view name, Value member) & {
  kind = Kind::map;
  member.key = name;
  const auto found = std::ranges::find(items, name, &Value::key);
  (found != items.end() ? *found : items.emplace_back()) = std::move(member);
  return *this;
}

Value& Value::push(Value item) {
  kind = Kind::list;
  item.key.clear();
  items.push_back(std::move(item));
  return *this;
}

void reject(const Value& value, const std::string& problem) {
  const std::string subject = value.key.empty() ? "this" : fmt::format("\"{}\"", value.key);
  const std::string found = value.is_scalar() ? fmt::format(" (it is \"{}\")", value.spelling()) : "";
  throw InputError(value.location, fmt::format("{} {}{}", subject, problem, found));
}

const std::vector<Value>& read_map(const Value& value, const Names& allowed) {
  if (!value.is_map() && !value.is_null()) reject(value, "must be a map of `key: value` pairs");
  for (const Value& member : value.items) {
    if (allowed.empty() || contains(allowed, member.key)) continue;
    const std::string parent = value.key.empty() ? "" : " under " + value.key;
    throw InputError(member.location,
                     fmt::format("unknown key \"{}\"{}{}", member.key, parent, format_suggestion(member.key, allowed)));
  }
  return value.items;
}

std::vector<Value> read_list(const Value& value) {
  if (value.is_null()) return {};
  if (!value.is_list()) return {value};
  std::vector<Value> items = value.items;
  for (Value& item : items) {
    item.key = value.key;
    if (item.is_null()) reject(item, "has an empty item; is there a stray comma or dash?");
  }
  return items;
}

std::string read_text(const Value& value) {
  if (!value.is_scalar() || value.spelling().empty()) reject(value, "must be text");
  return value.spelling();
}

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = to_lower_case(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

bool read_bool(const Value& value) {
  const auto parsed = parse_bool(value.spelling());
  if (!parsed) reject(value, "must be true or false");
  return *parsed;
}

std::int64_t read_count(const Value& value, std::int64_t min_value, std::int64_t max_value) {
  const auto count = parse_integer(value.spelling());
  if (!count || *count < min_value || *count > max_value) {
    reject(value, fmt::format("must be a whole number from {} to {}", min_value, max_value));
  }
  return *count;
}

Quantity read_quantity(const Value& value) {
  const auto quantity = parse_quantity(value.spelling());
  if (!quantity)
    reject(value, "must be a number, with a unit where it has one, such as 10_000, 0.5ms, 64MiB, 500/s or 1%");
  return *quantity;
}

Nanoseconds read_duration(const Value& value) {
  constexpr Nanoseconds max_duration = std::chrono::years(100);
  const auto quantity = parse_quantity(value.spelling());
  if (quantity && quantity->dimension == Dimension::none && quantity->value != 0) {
    reject(value, fmt::format("needs a unit, such as {0}ms or {0}s", value.spelling()));
  }
  if (!quantity || quantity->value < 0 || quantity->value > max_duration.count() ||
      (quantity->dimension != Dimension::duration && quantity->dimension != Dimension::none)) {
    reject(value, "must be a duration, such as 200ms, 1.5s or 5m");
  }
  return Nanoseconds(quantity->value);
}

double read_percentage(const Value& value) {
  const auto quantity = parse_quantity(value.spelling());
  if (quantity && quantity->dimension == Dimension::none && quantity->value != 0) {
    reject(value, "needs a unit: write a percentage, such as 5%");
  }
  if (!quantity || quantity->value < 0 ||
      (quantity->dimension != Dimension::fraction && quantity->dimension != Dimension::none)) {
    reject(value, "must be a percentage, such as 5%");
  }
  return quantity->value;
}

}  // namespace host
