#include "analysis/placement.hpp"

#include <fmt/format.h>

#include <cmath>

#include "stats/strata.hpp"

namespace host {

std::uint64_t count_layouts(const Result& result) {
  return result.rounds.empty() || result.rounds.back().layout == 0 ? 1 : result.rounds.size();
}

double estimate_placement_effect(const Metrics& metrics) {
  constexpr double alpha = 0.001;  // Every result of a suite is tested, and noise must not make one fragile.
  const Metric* time = find_named(metrics, time_metric);
  if (time == nullptr || !time->has_layouts) return 0;
  std::vector<double> log_times;
  for (const double round : time->rounds) {
    if (!(round > 0)) return 0;
    log_times.push_back(std::log(round));
  }
  return std::expm1(estimate_stratum_spread(log_times, layout_offset_count, alpha));
}

void add_placement_note(Comparison& comparison) {
  constexpr std::size_t max_named_count = 5;
  std::vector<const ComparedResult*> fragile;
  for (const ComparedResult& compared : comparison.results) {
    const auto time = std::ranges::find(compared.changes, MetricId::time, &Change::id);
    if (time != compared.changes.end() && time->threshold && compared.placement_effect > *time->threshold)
      fragile.push_back(&compared);
  }
  if (fragile.empty()) return;
  std::ranges::stable_sort(fragile, std::greater(), &ComparedResult::placement_effect);
  Names named;
  for (std::size_t index = 0; index < std::min(fragile.size(), max_named_count); ++index)
    named.push_back(
        fmt::format("{} ({})", fragile[index]->result->get_label(), format_percent(fragile[index]->placement_effect)));
  if (fragile.size() > named.size()) named.push_back(fmt::format("and {} more", fragile.size() - named.size()));
  comparison.notes.push_back(fmt::format(
      "Fragile: code placement alone changes the time of {} by more than the threshold. Verdicts are averages over "
      "layouts; one link may be faster or slower.",
      join(named)));
}

}  // namespace host
