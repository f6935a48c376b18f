#include "analysis/trend.hpp"

#include <cmath>

namespace host {
namespace {

std::optional<double> compute_relative_change(double before, double after) {
  if (before == after) return 0;
  return before != 0 ? std::optional((after - before) / std::abs(before)) : std::nullopt;
}

}  // namespace

std::string Trend::get_label() const {
  return format_result_label(scenario, swept) + (config.empty() ? "" : " (" + config + ")");
}

std::optional<double> Trend::compute_overall_change() const {
  if (values.size() < 2) return std::nullopt;
  const std::ptrdiff_t window_length = values.size() < 2 * min_level_length ? 1 : min_level_length;
  return compute_relative_change(compute_median({values.begin(), values.begin() + window_length}),
                                 compute_median({values.end() - window_length, values.end()}));
}

std::vector<ChangePoint> find_change_points(const Trend& trend, double threshold) {
  std::vector<ChangePoint> points;
  for (const Step& step : find_steps(trend.values, trend.metric.kind == MetricKind::exact ? 0 : threshold)) {
    const bool is_worse = (step.after > step.before) == (trend.metric.better == Better::lower);
    points.push_back(
        {step, compute_relative_change(step.before, step.after), is_worse ? Verdict::regressed : Verdict::improved});
  }
  return points;
}

}  // namespace host
