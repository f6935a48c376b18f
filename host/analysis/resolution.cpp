#include "analysis/resolution.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/comparison.hpp"

namespace host {
namespace {

Change compare_with_scaled_times(double factor, const Result& base, Result current) {
  for (Round& round : current.rounds) {
    round.time_ns *= factor;
    for (double& time_ns : round.slice_times_ns) time_ns *= factor;
  }
  const Metrics base_metrics = summarize_result(base);
  const Metrics metrics = summarize_result(current);
  const ScenarioPolicy any_change{.thresholds = {{time_metric, 0.0}}};
  return compare_results({&base, &base_metrics}, {&current, &metrics}, any_change,
                         {.method = Method::paired, .is_interim = true})
      .front();
}

}  // namespace

std::vector<Resolution> compute_resolutions(const Run& run) {
  constexpr double min_change = 1e-4;
  constexpr double max_change = 10;
  constexpr double change_step_factor = 1.1;
  std::vector<Resolution> resolutions;
  for (const Result& result : run.get_results()) {
    const auto base = std::ranges::find(run.find_baseline()->results, result.get_label(), &Result::get_label);
    if (base == run.find_baseline()->results.end()) continue;
    const Change observed = compare_with_scaled_times(1, *base, result);
    if (!observed.interval || !observed.change) continue;
    for (double relative_change = min_change; relative_change < max_change; relative_change *= change_step_factor) {
      if (compare_with_scaled_times(1 + relative_change, *base, result).verdict != Verdict::regressed ||
          compare_with_scaled_times(1 / (1 + relative_change), *base, result).verdict != Verdict::improved)
        continue;
      resolutions.push_back(
          {result.get_label(), *observed.current, *observed.change, result.rounds.size(), relative_change});
      break;
    }
  }
  return resolutions;
}

}  // namespace host
