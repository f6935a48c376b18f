#include "measure/rate_search.hpp"

#include <algorithm>
#include <cmath>

#include "stats/intervals.hpp"

namespace host {
namespace {

constexpr double initial_search_rate_per_s = 100;
constexpr double max_search_step = 4;
constexpr double search_resolution = 1.03;

/// Returns the increase of the median latency per unit of time, from the first third of the timeline to the last.
double compute_latency_slope(const LoadTimeline& timeline) {
  std::vector<double> times_ns;
  std::vector<double> latencies_ns;
  for (std::size_t index = 0; index < timeline.intervals.size(); ++index) {
    if (timeline.intervals[index].succeeded == 0) continue;
    times_ns.push_back(static_cast<double>(index * timeline.interval_ns));
    latencies_ns.push_back(static_cast<double>(timeline.intervals[index].p50_ns));
  }
  const auto third = std::ssize(times_ns) / 3;
  if (third == 0) return std::nan("");
  const auto compute_increase = [third](const std::vector<double>& values) {
    return compute_median({values.end() - third, values.end()}) -
           compute_median({values.begin(), values.begin() + third});
  };
  return compute_increase(latencies_ns) / compute_increase(times_ns);
}

}  // namespace

RateSearch::RateSearch(std::optional<double> estimate_per_s, double min_rate_per_s)
    : min_rate_per_s_(min_rate_per_s),
      step_(estimate_per_s ? search_resolution : max_search_step),
      next_per_s_(std::max(estimate_per_s.value_or(initial_search_rate_per_s), min_rate_per_s)) {}

void RateSearch::add_verdict(bool passed) {
  constexpr double rounding_tolerance = 1e-9;
  const double rate_per_s = *next_per_s_;
  (passed ? passed_per_s_ : failed_per_s_) = rate_per_s;
  next_per_s_.reset();
  if (passed_per_s_ && failed_per_s_) {
    if (*failed_per_s_ / *passed_per_s_ > search_resolution + rounding_tolerance)
      next_per_s_ = std::sqrt(*passed_per_s_ * *failed_per_s_);
  } else if (passed) {
    next_per_s_ = rate_per_s * step_;
  } else if (rate_per_s > min_rate_per_s_) {
    next_per_s_ = std::max(rate_per_s / step_, min_rate_per_s_);
  }
  step_ = std::min(step_ * step_, max_search_step);
}

double compute_achieved_share(const Observation& load, double rate_per_s) {
  constexpr double ns_per_s = 1e9;
  return ns_per_s * load.concurrency * static_cast<double>(load.operations) / load.time_ns / rate_per_s;
}

// The throughput alone would reject a slow service that keeps up, whose last operations end after the schedule does.
bool is_rate_sustained(const Observation& load, double rate_per_s) {
  constexpr double max_excess = 0.02;
  return compute_achieved_share(load, rate_per_s) >= 1 - max_excess ||
         compute_latency_slope(load.load_timeline) <= max_excess;
}

}  // namespace host
