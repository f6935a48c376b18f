#include "interchange/result_building.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace host {

double read_figure(const Value& figure, std::string_view unit, std::string_view benchmark) {
  const Quantity scale = get_unit_quantity(unit);
  if (figure.is_null() || figure.kind == Value::Kind::number) return figure.number_or_nan() * scale.value;
  const std::string text = figure.spelling();
  if (any_glob_matches({"nan", "-nan", "inf", "-inf", "infinity", "-infinity"}, to_lower_case(text))) return NAN;
  if (const auto quantity = parse_quantity(text)) {
    if (quantity->dimension == Dimension::none) return quantity->value * scale.value;
    if (quantity->dimension == (unit.empty() ? Dimension::fraction : scale.dimension)) return quantity->value;
  }
  throw std::range_error(fmt::format(R"({}: {} is "{}"; expected a number{}, with a decimal point and no grouping)",
                                     benchmark, figure.key.empty() ? "a figure" : figure.key, text,
                                     unit.empty() ? "" : fmt::format(" in {}", unit)));
}

void require_schema_version(std::string_view tool, std::string_view field, const std::string& version,
                            const Names& supported) {
  if (version.empty() || any_glob_matches(supported, version)) return;
  throw std::range_error(fmt::format("it is a file of {} with the unknown {} {}; this release reads {}", tool, field,
                                     version, join(supported, " and ")));
}

Result make_timed_result(std::string name, double mean_ns, double operations) {
  if (!(operations >= 1 && operations <= max_exact_integer)) operations = 1;
  operations = std::round(operations);
  if (!std::isfinite(mean_ns * operations) || mean_ns < 0)
    return make_unmeasured_result(std::move(name), Status::error, "the tool gave it no time");
  Result result{.scenario = std::move(name), .status = Status::ok};
  if (mean_ns == 0) {
    add_metric(result, {"time", "ns"}, NAN);
    result.warnings.emplace_back("the tool gave a time of 0, which is below its resolution, so the time is unknown");
    return result;
  }
  // Uses one operation if multiplying and dividing by the count would change the mean by rounding.
  if (mean_ns * operations / operations != mean_ns) operations = 1;
  Round& round = result.rounds.emplace_back();
  round.operations = static_cast<std::uint64_t>(operations);
  round.time_ns = mean_ns * operations;
  return result;
}

Result make_unmeasured_result(std::string name, Status status, const std::string& message) {
  return {.scenario = std::move(name), .status = status, .message = std::string(trim(message))};
}

void split_into_processes(Result& result, const std::vector<double>& times) {
  const auto is_valid_time = [](double time) { return std::isfinite(time) && time > 0; };
  if (result.rounds.empty() || result.rounds.front().operations == 0) return;
  if (times.size() < 2 || !std::ranges::all_of(times, is_valid_time)) return;
  const double mean_ns = result.rounds.front().time_ns / static_cast<double>(result.rounds.front().operations);
  const double scale = mean_ns * static_cast<double>(times.size()) / std::accumulate(times.begin(), times.end(), 0.0);
  result.rounds.resize(times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    result.rounds[i].operations = 1;
    result.rounds[i].time_ns = times[i] * scale;
  }
}

void add_metric(Result& result, MetricInfo info, double value) {
  if (result.status != Status::ok || find_named(result.metadata.metrics, info.name) != nullptr) return;
  if (result.rounds.empty()) result.rounds.emplace_back();
  result.rounds.front().readings.push_back({info.name, value * get_unit_quantity(info.unit).value});
  info.unit = get_base_unit(info.unit);
  result.metadata.metrics.push_back(std::move(info));
}

void add_duration(Result& result, const std::string& name, const Value& value, std::string_view unit) {
  const double duration_ns = read_figure(value, unit, result.scenario);
  if (!std::isnan(duration_ns)) add_metric(result, {name, "ns", Better::lower, MetricKind::info}, duration_ns);
}

Value parse_params(const Value& params) {
  Value typed = Value::map();
  for (const Value& param : params.items) typed.set(param.key, normalize_swept_value(Value::typed(param.spelling())));
  return typed;
}

}  // namespace host
