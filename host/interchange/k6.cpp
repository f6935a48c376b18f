// k6's end-of-test summary: what handleSummary() is given, what --summary-export writes, and the versioned format.

#include <fmt/format.h>

#include <cmath>

#include "interchange/file.hpp"
#include "interchange/result_building.hpp"
#include "interchange/tool_readers.hpp"
#include "model/redactor.hpp"

namespace host {
namespace {

struct K6Metric {
  std::string name;
  const Value* tree = nullptr;

  /// Only --summary-export has the values at the top, and no type.
  [[nodiscard]] const Value& get_values() const { return tree->find("values") != nullptr ? (*tree)["values"] : *tree; }
  [[nodiscard]] bool is_typed() const { return tree->find("type") != nullptr; }
  [[nodiscard]] std::string get_stem() const { return to_lower_case(name.substr(0, name.find('{'))); }
  /// Returns NaN if the metric lacks `key`.
  [[nodiscard]] double read(std::string_view key, std::string_view unit = "") const {
    return read_figure(get_values()[key], unit, name);
  }

  [[nodiscard]] std::string get_type() const {
    if (is_typed()) return (*tree)["type"].get_text_or_empty();
    if (tree->find("passes") != nullptr) return "rate";
    if (tree->find("rate") != nullptr) return "counter";
    return tree->find("value") != nullptr ? "gauge" : "trend";
  }

  [[nodiscard]] bool is_known_time() const {
    if (is_typed()) return (*tree)["contains"].get_text_or_empty() == "time";
    return any_glob_matches({"http_req_*", "ws_connecting", "ws_ping", "*duration*", "*latency*", "*time", "*_ms"},
                            get_stem());
  }

  [[nodiscard]] bool is_time() const {
    // Whole words only: `get_account` and `resize_image` may be times.
    const Names non_time_patterns{"*_length_*", "*_size_*", "*_bytes_*", "*_count_", "*_cls_", "*_score_*"};
    std::string words = "_";
    for (const char c : name.substr(0, name.find('{'))) {
      const bool starts_word = c >= 'A' && c <= 'Z' && words.back() >= 'a' && words.back() <= 'z';
      words += starts_word ? std::string{'_', c} : std::string{c};
    }
    return get_type() == "trend" &&
           (is_known_time() || (!is_typed() && !any_glob_matches(non_time_patterns, to_lower_case(words) + '_')));
  }
};

void add_thresholds(Result& result, const K6Metric& metric) {
  for (const Value& threshold : (*metric.tree)["thresholds"].items) {
    const std::string source = threshold.key.empty() ? threshold["source"].get_text_or_empty() : threshold.key;
    const auto flag = parse_bool((threshold.is_map() ? threshold["ok"] : threshold).spelling());
    if (!flag)
      throw std::range_error(fmt::format("{}: the threshold {} is neither true nor false", metric.name, source));
    // A bare boolean says whether it failed.
    result.metadata.checks.push_back({"threshold " + metric.name + " " + source, *flag == threshold.is_map()});
  }
}

/// Returns the trend's statistics in nanoseconds, under the names of this program's metrics.
std::vector<NamedValue> read_trend_statistics(const K6Metric& metric) {
  std::vector<NamedValue> statistics;
  for (const Value& value : metric.get_values().items) {
    std::string name = value.key == "med" ? "p50" : value.key;
    std::erase_if(name, [](char c) { return c == '(' || c == ')'; });
    const bool is_statistic = name.starts_with('p') || name == "avg" || name == "min" || name == "max";
    if (is_statistic && !value.is_null()) statistics.push_back({name, metric.read(value.key, "ms")});
  }
  return statistics;
}

/// k6 writes zeros for a trend that has no samples. A phase of a request can also take no time, as TLS does without
/// HTTPS; then the requests' duration shows that there were samples.
bool has_samples(const K6Metric& metric, const std::vector<K6Metric>& metrics) {
  if (const double count = metric.read("count"); !std::isnan(count)) return count > 0;
  if (std::ranges::any_of(read_trend_statistics(metric), [](const NamedValue& each) { return each.value != 0; }))
    return true;
  const std::string stem = metric.get_stem();
  const K6Metric* duration = find_named(metrics, "http_req_duration" + metric.name.substr(stem.size()));
  return stem.starts_with("http_req_") && stem != "http_req_duration" && duration != nullptr &&
         has_samples(*duration, {});
}

// The time is a reading: with many users at once, its inverse would be no throughput.
Result read_trend_result(const K6Metric& metric) {
  std::vector<NamedValue> statistics = read_trend_statistics(metric);
  if (statistics.empty())
    return make_unmeasured_result(metric.name, Status::error, "it has no statistic; add avg to summaryTrendStats");
  // `summaryTrendStats` may leave out the mean. Without a `time`, nothing of the result would be in the gate.
  const NamedValue* time = nullptr;
  for (const char* name : {"avg", "p50", "p90", "p95", "p99"})
    time = time != nullptr ? time : find_named(statistics, name);
  if (time == nullptr) time = &*std::ranges::min_element(statistics, {}, &NamedValue::name);

  Result result{.scenario = metric.name, .status = Status::ok};
  add_metric(result, {"time", "ns"}, time->value);
  result.metadata.facts.push_back({"time_statistic", time->name});
  if (time->name != "avg") result.warnings.push_back(fmt::format("the file has no avg, so time is its {}", time->name));
  for (const auto& [name, value] : statistics) {
    if (name != "avg") add_metric(result, {name, "ns", Better::lower, MetricKind::info}, value);
  }
  if (!metric.is_known_time())
    result.warnings.emplace_back("taken to be a time; --summary-export does not say, and handleSummary() does");
  return result;
}

/// The rates of failure are exact metrics, so that any change for the worse fails the gate.
void add_rate(Result& result, const K6Metric& metric, const std::string& name) {
  if (metric.read("total") == 0 || metric.read("passes") + metric.read("fails") == 0) return;
  const double rate = metric.read(metric.get_values().find("rate") != nullptr ? "rate" : "value");
  const std::string stem = metric.get_stem();
  const bool is_known = stem == "checks" || stem == "http_req_failed";
  add_metric(result,
             {name, "ratio", stem == "checks" ? Better::higher : Better::lower,
              is_known ? MetricKind::exact : MetricKind::info},
             rate);
  constexpr double min_check_rate = 0.5;
  if (name == "checks") result.metadata.default_minimums.push_back({name, min_check_rate});
  if (name == "http_req_failed" && rate == 1) result.metadata.checks.push_back({"a request succeeds", false});
}

void add_test_metric(Result& result, const K6Metric& metric, double duration_s) {
  const std::string type = metric.get_type();
  const std::string stem = metric.get_stem();
  const std::string name = metric.name == "time" || metric.name == "p95" ? "k6." + metric.name : metric.name;
  const bool has_rate = metric.get_values().find("rate") != nullptr;
  if (type == "rate") {
    add_rate(result, metric, name);
  } else if (type == "counter" && (has_rate || duration_s > 0)) {
    const bool is_known = contains({"http_reqs", "grpc_reqs", "iterations"}, stem);
    const bool is_data_rate =
        (*metric.tree)["contains"].get_text_or_empty() == "data" || stem == "data_sent" || stem == "data_received";
    const char* unit = is_data_rate ? "B/s" : "/s";
    add_metric(result, {name, unit, Better::higher, is_known ? MetricKind::noisy : MetricKind::info},
               has_rate ? metric.read("rate", unit) : metric.read("count") / duration_s);
  } else {
    const char* key = type == "counter" ? "count" : "value";
    add_metric(result, {name, "", Better::lower, MetricKind::info}, metric.read(type == "trend" ? "avg" : key));
  }
}

/// Returns the metrics by name, because k6 writes them in a new order each time.
std::vector<K6Metric> list_k6_metrics(const Value& trees, const Value& check_trees) {
  std::vector<K6Metric> metrics;
  for (const Value& tree : trees.items) {
    if (tree.is_map()) metrics.push_back({Redactor()(tree.key.empty() ? tree["name"].spelling() : tree.key), &tree});
  }
  for (const Value& tree : check_trees.items) {
    if (tree["name"].get_text_or_empty() == "checks_succeeded" && find_named(metrics, "checks") == nullptr)
      metrics.push_back({"checks", &tree});
  }
  for (const K6Metric& metric : metrics) {
    const std::string& unit = (*metric.tree)["contains"].get_text_or_empty();
    if (!contains({"counter", "gauge", "rate", "trend"}, metric.get_type()) ||
        !contains({"", "default", "time", "data"}, unit))
      throw std::range_error(
          fmt::format(R"({}: unknown type "{}" or contains "{}")", metric.name, metric.get_type(), unit));
  }
  std::ranges::sort(metrics, {}, &K6Metric::name);
  return metrics;
}

}  // namespace

std::optional<Run> read_k6(const Value& document) {
  // handleSummary() receives the versioned format with its keys in snake case.
  const Value& metadata = document["metadata"];
  const bool is_camel_case = metadata.find("k6Version") != nullptr;
  const Value& tool_version = metadata[is_camel_case ? "k6Version" : "k6_version"];
  const bool is_versioned = !tool_version.is_null() && document.find("metrics") == nullptr;
  const Value& trees = is_versioned ? document["results"]["metrics"] : document["metrics"];
  const bool has_own_metric = trees.find("iterations") != nullptr || trees.find("http_req_duration") != nullptr ||
                              trees.find("iteration_duration") != nullptr;
  if (!is_versioned && !has_own_metric && (!trees.is_map() || document.find("root_group") == nullptr))
    return std::nullopt;
  if (is_versioned) require_schema_version("k6", "version", document["version"].spelling(), {"1.*"});

  const std::string& date = metadata[is_camel_case ? "generatedAt" : "generated_at"].get_text_or_empty();
  Run run{{.name = "k6", .started_ms = parse_date_ms(date).value_or(0)}};
  run.environment.set("tool_version", tool_version);
  std::vector<Result>& results = run.get_results();
  const std::vector<K6Metric> metrics = list_k6_metrics(trees, document["results"]["checks"]["metrics"]);
  for (const K6Metric& metric : metrics) {
    if (!metric.is_time()) continue;
    results.push_back(has_samples(metric, metrics)
                          ? read_trend_result(metric)
                          : make_unmeasured_result(metric.name, Status::skipped, "it has no samples"));
    results.back().shape = Shape::load;
    add_thresholds(results.back(), metric);
  }
  if (results.empty()) return run;
  // Counters, rates and gauges are of the whole test, and are attached to the iteration result if that has samples.
  Result& test_result = *std::ranges::min_element(results, {}, [](const Result& result) {
    return std::pair(result.status != Status::ok, result.scenario != "iteration_duration");
  });
  for (const K6Metric& metric : metrics) {
    if (metric.is_time()) continue;
    add_test_metric(test_result, metric, is_versioned ? document["config"]["duration"].number_or_nan() : NAN);
    add_thresholds(test_result, metric);
  }
  return run;
}

}  // namespace host
