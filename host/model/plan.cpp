#include "model/plan.hpp"

#include <algorithm>
#include <cmath>

namespace host {
namespace {

std::string format_compact(const Value& value) {
  if (value.is_null()) return "null";
  if (value.is_scalar()) return value.spelling();
  Names parts;
  for (const Value& item : value.items) parts.push_back((value.is_map() ? item.key + ":" : "") + format_compact(item));
  return value.is_map() ? "{" + join(parts, ",") + "}" : "[" + join(parts, ",") + "]";
}

}  // namespace

Value normalize_swept_value(const Value& value) {
  Value normalized = value;
  for (Value& item : normalized.items) item = normalize_swept_value(item);
  if (value.kind == Value::Kind::boolean || !value.is_scalar()) normalized.text.clear();
  if (value.kind != Value::Kind::number) return normalized;
  const bool has_trailing_zero = value.text.find('.') != std::string::npos && value.text.ends_with('0');
  if (has_trailing_zero || std::abs(value.get_number()) > max_exact_integer) {
    normalized.kind = Value::Kind::text;
  } else {
    normalized.text.clear();
  }
  return normalized;
}

std::string format_result_label(const std::string& scenario, const Value& swept) {
  Names settings;
  for (const Value& param : swept.items) settings.push_back(param.key + "=" + format_compact(param));
  std::ranges::sort(settings);
  settings.insert(settings.begin(), scenario);
  return join(settings, " ");
}

bool Selection::is_filtered_out(const std::string& scenario, const std::string& label) const {
  return !filters.empty() && !any_glob_matches(filters, scenario) && !any_glob_matches(filters, label);
}

// A result that no shard measures is reported as missing by shard 1 only, so that it fails once.
bool Selection::is_left_out(const std::string& scenario, const std::string& label) const {
  return is_filtered_out(scenario, label) || shard > 1 || contains(in_other_shards, label);
}

}  // namespace host
