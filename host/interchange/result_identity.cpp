#include "interchange/result_identity.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "model/metric_names.hpp"
#include "model/result_redaction.hpp"

namespace host {
namespace {

Names list_labels(const std::vector<Result>& results) {
  Names labels;
  labels.reserve(results.size());
  for (const Result& result : results) labels.push_back(result.get_label());
  return labels;
}

/// Returns infinity for a result without a time, so that it sorts last.
double compute_sort_time_ns(const Result& result) {
  double sum = 0;
  for (const Round& round : result.rounds) {
    const NamedValue* reading = find_named(round.readings, time_metric);
    sum += reading != nullptr ? reading->value : round.time_ns / static_cast<double>(round.operations);
  }
  const double mean = sum / static_cast<double>(result.rounds.size());
  return std::isfinite(mean) ? mean : INFINITY;
}

void number_duplicate_labels(std::vector<Result>& results) {
  const Names labels = list_labels(results);
  std::unordered_map<std::string, int> ordinals(results.size());
  for (const std::string& label : labels) ordinals.emplace(label, 0);
  for (std::size_t i = 0; i < results.size(); ++i) {
    int& ordinal = ordinals[labels[i]];
    if (++ordinal == 1) continue;
    const std::string name = results[i].scenario;
    results[i].scenario = fmt::format("{} #{}", name, ordinal);
    while (ordinals.contains(results[i].get_label())) results[i].scenario = fmt::format("{} #{}", name, ++ordinal);
    results[i].warnings.emplace_back(
        "the file has several results of this name, which are numbered from the fastest; give each its own name");
  }
}

}  // namespace

void distinguish_results(std::vector<Result>& results, const std::string& name, const std::vector<Value>& values) {
  struct LabelGroup {
    std::string first_value;
    bool has_other_value = false;
  };
  const Names labels = list_labels(results);
  std::unordered_map<std::string_view, LabelGroup> groups;
  for (std::size_t i = 0; i < results.size(); ++i) {
    LabelGroup& group = groups.try_emplace(labels[i], LabelGroup{values[i].spelling()}).first->second;
    group.has_other_value = group.has_other_value || group.first_value != values[i].spelling();
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    Value& swept = results[i].swept;
    if (groups[labels[i]].has_other_value && !values[i].is_null())
      swept.set(swept.find(name) != nullptr ? "tool." + name : name, values[i]);
  }
}

void assign_unique_labels(std::vector<Result>& results) {
  const Names labels = list_labels(results);
  std::vector<double> times;
  for (const Result& result : results) times.push_back(compute_sort_time_ns(result));
  std::vector<std::size_t> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::tie(labels[i], times[i], results[i].message); });

  std::vector<Result> sorted;
  sorted.reserve(results.size());
  for (const std::size_t index : order) sorted.push_back(std::move(results[index]));
  redact_results(sorted, get_process_redactor(), true);
  number_duplicate_labels(sorted);
  for (std::size_t i = 0; i < order.size(); ++i) results[order[i]] = std::move(sorted[i]);
}

}  // namespace host
