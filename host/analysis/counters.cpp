#include "analysis/counters.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/exact.hpp"
#include "model/instruction_counting.hpp"
#include "model/metric_names.hpp"

namespace host {

void add_changed_counters(std::vector<Change>& changes, const Metrics& base, const Metrics& current,
                          bool has_same_instruction_counter) {
  constexpr double threshold = 0.05;
  constexpr double min_allocation_difference = 0.5;
  const bool has_regression =
      std::ranges::any_of(changes, [](const Change& each) { return each.verdict == Verdict::regressed; });
  for (const Metric& current_metric : current) {
    const Metric* base_metric = find_named(base, current_metric.name);
    if (current_metric.source != MetricSource::counter || base_metric == nullptr ||
        base_metric->source != current_metric.source)
      continue;
    if (!current_metric.value || !base_metric->value ||
        std::ranges::find(changes, current_metric.name, &Change::metric) != changes.end())
      continue;
    if (current_metric.name == instructions_metric && !has_same_instruction_counter) continue;
    const double difference = std::abs(*current_metric.value - *base_metric->value);
    const bool is_relevant = has_regression
                                 ? difference > find_counter(current_metric.name)->min_difference
                                 : current_metric.name == "allocations" && difference >= min_allocation_difference;
    Change change = compare_values({*base_metric, current_metric}, threshold);
    change.gated = false;
    if (is_relevant && change.verdict != Verdict::unchanged) changes.push_back(std::move(change));
  }
}

}  // namespace host
