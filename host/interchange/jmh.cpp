#include <fmt/format.h>

#include "interchange/result_building.hpp"
#include "interchange/result_identity.hpp"
#include "interchange/tool_readers.hpp"

namespace host {
namespace {

/// Turns a score in "us/op" or "ops/ms" into nanoseconds per operation.
class ScoreUnit {
 public:
  explicit ScoreUnit(std::string_view unit) : is_rate_(unit.starts_with("ops/")) {
    const std::string_view time = is_rate_ ? unit.substr(4) : unit.substr(0, unit.find("/op"));
    const Quantity unit_quantity = time == "day"
                                       ? Quantity{Nanoseconds(std::chrono::days(1)).count(), Dimension::duration}
                                       : get_unit_quantity(time == "hr" ? "h" : time);
    if (unit_quantity.dimension != Dimension::duration)
      throw std::range_error(fmt::format("JMH's unit \"{}\" is unknown", unit));
    unit_ns_ = unit_quantity.value;
  }

  [[nodiscard]] bool is_rate() const { return is_rate_; }
  [[nodiscard]] double to_nanoseconds(double score) const { return is_rate_ ? unit_ns_ / score : unit_ns_ * score; }

 private:
  bool is_rate_;
  double unit_ns_ = 1;
};

/// The mean score of each fork, which is a process of its own. In sample mode an iteration is a histogram.
std::vector<double> compute_fork_scores(const Value& metric) {
  std::vector<double> scores;
  for (const Value& fork : metric[metric.find("rawData") != nullptr ? "rawData" : "rawDataHistogram"].items) {
    RunningMean mean;
    for (const Value& iteration : fork.items) {
      if (!iteration.is_list()) mean.add(iteration.number_or_nan());
      for (const Value& bucket : iteration.items) {
        if (bucket.items.size() != 2) continue;
        mean.sum += bucket.items[0].get_number_or(0) * bucket.items[1].get_number_or(0);
        mean.count += bucket.items[1].get_number_or(0);
      }
    }
    scores.push_back(mean.get_mean());
  }
  return scores;
}

void add_secondary_metric(Result& result, const Value& metric) {
  std::string name = metric.key;
  if (const std::size_t dot = name.find("\u00B7"); dot != std::string::npos) name.replace(dot, 2, dot == 0 ? "" : ".");
  if (any_glob_matches({"p?.??*", "*.p?.??*", "*:p?.??*"}, name)) return;  // Sample mode repeats its percentiles here.
  std::string unit = metric["scoreUnit"].get_text_or_empty();
  if (unit.ends_with("/sec")) unit.resize(unit.size() - 2);
  if (unit.ends_with("/op")) unit.resize(unit.size() - 3);
  if (unit == "MB/s") unit = "MiB/s";  // Its profilers divide by 1024 twice.
  const bool is_cost = name == "gc.alloc.rate.norm";
  add_metric(
      result,
      {name == "time" ? "secondary.time" : name, unit, Better::lower, is_cost ? MetricKind::noisy : MetricKind::info},
      metric["score"].number_or_nan());
}

Result read_benchmark_result(const Value& entry) {
  const Value& primary = entry["primaryMetric"];
  const ScoreUnit unit(primary["scoreUnit"].get_text_or_empty());
  const std::string& benchmark = entry["benchmark"].get_text_or_empty();
  Result result = make_timed_result(benchmark, unit.to_nanoseconds(read_figure(primary["score"], "", benchmark)));
  result.swept = parse_params(entry["params"]);
  for (const char* fact : {"mode", "threads"}) {
    if (entry[fact].is_scalar()) result.metadata.facts.push_back({fact, entry[fact].spelling()});
  }
  std::vector<double> times = compute_fork_scores(primary);
  for (double& time : times) time = unit.to_nanoseconds(time);
  split_into_processes(result, times);
  // A throughput is of all threads together, and a time of one.
  for (Round& round : result.rounds)
    round.concurrency = unit.is_rate() ? 1 : std::max(1.0, entry["threads"].get_number_or(1));
  // In the other modes, the percentiles are of whole iterations.
  if (entry["mode"].get_text_or_empty() == "sample" && !unit.is_rate()) {
    for (const auto& [name, key] : {std::pair{"p50", "50.0"}, {"p95", "95.0"}, {"p99", "99.0"}, {"max", "100.0"}})
      add_duration(result, name, unit.to_nanoseconds(read_figure(primary["scorePercentiles"][key], "", benchmark)),
                   "ns");
  }
  for (const Value& metric : entry["secondaryMetrics"].items) add_secondary_metric(result, metric);
  return result;
}

}  // namespace

std::optional<Run> read_jmh(const Value& document) {
  if (!document.is_list() || document.items.empty() || document.items.front().find("primaryMetric") == nullptr)
    return std::nullopt;
  Run run{{.name = "jmh"}};
  run.environment.set("jdk", document.items.front()["jdkVersion"])
      .set("tool_version", document.items.front()["jmhVersion"]);
  for (const Value& entry : document.items) run.get_results().push_back(read_benchmark_result(entry));

  // A fact that tells two results of one name apart becomes part of their names.
  for (const std::string fact : {"mode", "threads", "jdkVersion"}) {
    std::vector<Value> values;
    for (const Value& entry : document.items) values.push_back(entry[fact]);
    distinguish_results(run.get_results(), fact, values);
  }
  return run;
}

}  // namespace host
