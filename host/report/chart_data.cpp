#include "report/chart_data.hpp"

#include <utility>

#include "model/metric_names.hpp"
#include "model/serialization.hpp"

namespace host {

const std::vector<double>& list_charted_quantiles() {
  static const std::vector<double> quantiles{0.01,    0.1,     0.25,    0.4,      0.5,      0.6,     0.7,    0.75,
                                             0.8,     0.85,    0.9,     0.93,     0.95,     0.97,    0.98,   0.99,
                                             0.993,   0.995,   0.997,   0.998,    0.999,    0.9995,  0.9998, 0.9999,
                                             0.99995, 0.99998, 0.99999, 0.999995, 0.999998, 0.999999};
  return quantiles;
}

void merge_latency_histograms(Run& run) {
  for (Variant& variant : run.variants) {
    for (Result& result : variant.results) {
      if (result.rounds.empty()) continue;
      Histogram merged;
      for (Round& round : result.rounds) merged.merge(std::exchange(round.latency, {}));
      result.rounds.front().latency = std::as_const(merged);  // A copy has no spare capacity.
    }
  }
}

Value serialize_latency(const Result& result) {
  constexpr double rounding_tolerance = 1e-6;
  Histogram merged;
  double clock_ns = 0;
  for (const Round& round : result.rounds) {
    merged.merge(round.latency);
    clock_ns += round.clock_ns / static_cast<double>(result.rounds.size());
  }
  if (merged.count() < 2) return {};
  Value values = Value::list();
  for (const double quantile : list_charted_quantiles()) {
    if ((1 - quantile) * static_cast<double>(merged.count()) < 1 - rounding_tolerance) break;
    // A percentile that tables show keeps every digit, so that it is rounded once, as it is there.
    const bool is_metric = std::ranges::count(percentiles, quantile, &Percentile::quantile) > 0;
    const double value_ns = merged.quantile_ns(quantile);
    values.push(is_metric ? value_ns : round_to_significant_digits(value_ns));
  }
  return Value::map()
      .set("clock", clock_ns)
      .set("count", merged.count())
      .set("values", std::move(values))
      .set("max", merged.max_ns());
}

Value serialize_timeline(const Result& result) {
  std::vector<const Round*> trials;
  for (const Round& round : result.rounds) {
    if (!round.timeline.empty() && result.shape != Shape::load) trials.push_back(&round);
  }
  std::ranges::sort(trials, {}, &Round::time_ns);
  return trials.empty() ? Value::list() : serialize_reported(*trials[trials.size() / 2])["timeline"];
}

Value serialize_load_rounds(const Result& result) {
  constexpr std::size_t max_charted_rounds = 12;
  Value rounds = Value::list();
  for (const Round& round : result.rounds) {
    if (round.load_timeline.intervals.empty() || rounds.items.size() == max_charted_rounds) continue;
    const Value reported = serialize_reported(round);
    rounds.push(Value(reported["load"]).set("marks", reported["timeline"]));
  }
  return rounds;
}

}  // namespace host
