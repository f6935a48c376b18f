#include "launch/settings.hpp"

#include <algorithm>

namespace launch {

void reject_unknown_keys(const bench::Value& map, std::initializer_list<std::string_view> keys) {
  if (map && !map.is_map()) map.reject("must be a map");
  for (const bench::Value member : map) {
    if (std::find(keys.begin(), keys.end(), member.key()) != keys.end()) continue;
    std::string valid;
    for (const std::string_view key : keys) valid.append(valid.empty() ? "" : ", ").append(key);
    member.reject("is an unknown key; valid there: " + valid);
  }
}

std::vector<bench::Value> list_items(const bench::Value& value) {
  if (value && !value.is_list()) return {value};
  std::vector<bench::Value> items;
  for (const bench::Value item : value) items.push_back(item);
  return items;
}

std::string expand_setting(const bench::Value& setting, const StringMap& values) {
  return attribute_errors(setting, [&] { return expand_placeholders(setting.as<std::string>(), values); });
}

std::vector<SpanRange> read_span_ranges(const std::vector<bench::Value>& steps) {
  std::vector<SpanRange> ranges;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const bench::Value& span : list_items(steps[step]["span"])) {
      const auto name = span.as<std::string>();
      const auto known = std::ranges::find(ranges, name, &SpanRange::name);
      (known != ranges.end() ? *known : ranges.emplace_back(SpanRange{name, step})).last_step = step;
    }
  }
  return ranges;
}

}  // namespace launch
