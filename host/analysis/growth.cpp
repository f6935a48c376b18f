#include "analysis/growth.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

namespace host {
namespace {

struct Point {
  double n;
  double time_ns;
};

/// n to the power `power`, times log2(n) if `logarithmic`.
struct Curve {
  const char* order;
  int power;
  bool logarithmic;

  [[nodiscard]] double evaluate_at(double n) const {
    return std::pow(n, power) * (logarithmic ? std::log2(std::max(n, 2.0)) : 1);
  }
};

constexpr auto curves = std::to_array<Curve>({{"O(1)", 0, false},
                                              {"O(log n)", 0, true},
                                              {"O(n)", 1, false},
                                              {"O(n log n)", 1, true},
                                              {"O(n^2)", 2, false},
                                              {"O(n^3)", 3, false}});

Moments compute_log_ratio_moments(const std::vector<Point>& points, const Curve& curve) {
  std::vector<double> logs;
  for (const Point& point : points) logs.push_back(std::log(point.time_ns / curve.evaluate_at(point.n)));
  return compute_moments(logs);
}

double compute_log_log_slope(const std::vector<Point>& points) {
  double mean = 0;
  for (const Point& point : points) mean += std::log(point.n) / static_cast<double>(points.size());
  double covariance = 0;
  double variance = 0;
  for (const Point& point : points) {
    const double offset = std::log(point.n) - mean;
    covariance += offset * std::log(point.time_ns);
    variance += offset * offset;
  }
  return covariance / variance;
}

// On logarithms, so that each size counts alike; otherwise the largest alone would decide.
Growth fit_growth_curve(Growth growth, const std::vector<Point>& points) {
  const Curve& best = *std::ranges::min_element(
      curves, {}, [&](const Curve& curve) { return compute_log_ratio_moments(points, curve).variance; });
  const Moments ratios = compute_log_ratio_moments(points, best);
  growth.order = best.order;
  growth.coefficient_ns = std::exp(ratios.mean);
  growth.relative_residual = std::expm1(std::sqrt(ratios.variance));
  growth.exponent = compute_log_log_slope(points);
  return growth;
}

}  // namespace

std::vector<Growth> estimate_growth(const std::vector<ResultAssessment>& results) {
  std::map<std::pair<std::string, std::string>, std::vector<Point>> series;
  for (const ResultAssessment& each : results) {
    const Result& result = *each.result;
    const Metric* time = find_named(each.metrics, time_metric);
    if (time == nullptr || time->value.value_or(0) <= 0 || result.has_failed_check()) continue;
    const auto add = [&](const std::string& label, const std::string& size_name, double n) {
      if (n >= 1) series[{label, size_name}].push_back({n, *time->value});
    };
    for (const Value& size : result.swept.items) {
      Value other_params = result.swept;
      std::erase_if(other_params.items, [&](const Value& item) { return item.key == size.key; });
      if (size.kind == Value::Kind::number)
        add(format_result_label(result.scenario, other_params), size.key, size.get_number());
    }
    const Note* family = find_named(result.metadata.environment, "growth_family");
    const Note* n = find_named(result.metadata.environment, "growth_n");
    if (family != nullptr && n != nullptr)
      add(format_result_label(family->value, result.swept), "n", Value::typed(n->value).number_or_nan());
  }

  std::vector<Growth> estimates;
  for (const auto& [names, points] : series) {
    std::set<double> sizes;
    for (const Point& point : points) sizes.insert(point.n);
    constexpr std::size_t min_size_count = 3;
    constexpr double min_size_ratio = 4;
    if (sizes.size() >= min_size_count && *sizes.rbegin() >= min_size_ratio * *sizes.begin())
      estimates.push_back(fit_growth_curve({names.first, names.second, sizes.size()}, points));
  }
  return estimates;
}

}  // namespace host
