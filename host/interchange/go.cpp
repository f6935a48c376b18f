// Go's benchmark text: `key: value` lines, and lines of a name, a count, and pairs of a value and a unit.

#include <fmt/format.h>

#include <map>
#include <set>

#include "interchange/go_lines.hpp"
#include "interchange/result_building.hpp"
#include "interchange/result_identity.hpp"
#include "interchange/tool_readers.hpp"
#include "json/json.hpp"

namespace host::go {
namespace {

using Settings = std::map<std::string, std::string>;

MetricInfo infer_metric(const std::string& unit) {
  if (unit == "B/op") return {"bytes_per_op", "B"};
  if (unit == "allocs/op") return {"allocs_per_op", ""};
  if (unit == "MB/s") return {"bytes_per_second", unit, Better::higher};
  const std::string name = unit == "time" || unit == "p95" ? "go." + unit : unit;
  if (unit.ends_with("/s") || unit.ends_with("/sec")) return {name, "/s", Better::higher};
  // A cost is named like "build-real-ns/op" or "p99-ms".
  const std::string measure = unit.substr(0, unit.find('/'));
  const std::string last = measure.substr(measure.find_last_of("-_") + 1);
  const Dimension dimension = get_unit_quantity(last == "bytes" ? "B" : last).dimension;
  if (dimension == Dimension::duration || dimension == Dimension::size) return {name, last == "bytes" ? "B" : last};
  return {name, "", Better::lower, unit.ends_with("/op") ? MetricKind::noisy : MetricKind::info};
}

/// `unit_metadata` has an entry such as "score better=higher" for each pair on a `Unit` line.
MetricInfo interpret_unit(const std::string& unit, const std::set<std::string>& unit_metadata) {
  MetricInfo info = infer_metric(unit);
  const bool is_higher_better = unit_metadata.contains(unit + " better=higher");
  if (!is_higher_better && !unit_metadata.contains(unit + " better=lower") && info.kind == MetricKind::info)
    return info;
  if (is_higher_better || unit_metadata.contains(unit + " better=lower"))
    info.better = is_higher_better ? Better::higher : Better::lower;
  info.kind = unit_metadata.contains(unit + " assume=exact") ? MetricKind::exact : MetricKind::noisy;
  return info;
}

struct Benchmark {
  std::string name;
  const Settings* settings = nullptr;
  Status status = Status::ok;
  std::string message;
  double iterations = 0;
  std::vector<RunningMean> metrics;          ///< By unit.
  std::map<int, RunningMean> process_times;  ///< The lines of one `-count` come from one process.

  [[nodiscard]] Result make_result(const std::set<std::string>& unit_metadata) const {
    if (status != Status::ok)
      return make_unmeasured_result(name, status, message.empty() ? "the tool gave no reason" : message);
    const RunningMean* time = find_named(metrics, "ns/op");
    Result result = time != nullptr ? make_timed_result(name, time->get_mean(), iterations)
                                    : Result{.scenario = name, .status = Status::ok};
    std::vector<double> times;
    for (const auto& [process, mean] : process_times) times.push_back(mean.get_mean());
    split_into_processes(result, times);
    for (const RunningMean& metric : metrics) {
      if (&metric == time) continue;
      const MetricInfo info = interpret_unit(metric.name, unit_metadata);
      // Without ns/op, its first time per operation is the one to gate.
      if (time == nullptr && metric.name.ends_with("/op") && get_base_unit(info.unit) == "ns")
        add_metric(result, {"time", info.unit}, metric.get_mean());
      add_metric(result, info, metric.get_mean());
    }
    return result;
  }
};

class GoOutputReader {
 public:
  void read(std::string_view line) {
    const Words words = split_words(line, " \t\r");
    if (words.empty()) return;
    const bool has_name = is_benchmark_name(words.front());
    if (const auto dashes = std::ranges::find(words, "---");
        words.end() - dashes >= 3 && is_benchmark_name(dashes[2])) {
      if (dashes[1] == "FAIL:" || dashes[1] == "SKIP:")
        finish_unmeasured(dashes[2], dashes[1] == "FAIL:" ? Status::error : Status::skipped);
      pending_name_.clear();
    } else if (has_name && is_measurement(words, 1)) {
      add_measurement(words.front(), words, 1);
    } else if (has_name && words.size() > 3 && parse_number(words[1]) &&
               std::ranges::find(words, "ns/op") != words.end()) {
      throw std::range_error(fmt::format(
          "the line of {} is truncated or damaged: it must have a count, and then pairs of a number and a unit",
          words.front()));
    } else if (has_name && (words.size() == 1 || line.find('\t') != std::string_view::npos || parse_number(words[1]))) {
      pending_name_ = words.front();  // With -v, or when it prints, its metrics follow on a later line.
      last_log_.clear();
    } else if (!pending_name_.empty() && is_measurement(words, 0)) {
      add_measurement(pending_name_, words, 0);
    } else {
      read_other_line(line, words);
    }
  }

  /// Keeps packages apart where Go, before version 1.9, names each only after its benchmarks.
  void begin_package(std::string_view package) {
    change_setting("package", package);
    has_error_in_package_ = false;
  }

  [[nodiscard]] std::optional<Run> finish() {
    if (benchmarks_.empty() && pending_name_.empty() && !settings_.contains("goos")) return std::nullopt;
    if (!pending_name_.empty())
      throw std::range_error(fmt::format("it is truncated: {} has no measurements", pending_name_));
    abandon_process();
    Run run{{.name = "go", .commit = get_setting("commit")}};
    run.environment.set("cpu", Value::or_null(get_setting("cpu")))
        .set("architecture", Value::or_null(get_setting("goarch")))
        .set("os", Value::or_null(get_setting("goos")));
    for (const Benchmark& benchmark : benchmarks_) {
      Result& result = run.get_results().emplace_back(benchmark.make_result(unit_metadata_));
      if (!unfinished_benchmarks_.contains(run.get_results().size() - 1)) continue;
      result.metadata.checks.push_back(
          {"go test finishes", false, "no PASS, FAIL or ok follows, so it was killed or the file is truncated"});
    }
    for (const auto& [key, last_value] : settings_) {
      std::vector<Value> values;
      for (const Benchmark& each : benchmarks_)
        values.push_back(each.settings->contains(key) ? Value::or_null(each.settings->at(key)) : Value());
      if (distinct_settings_.size() > 1) distinguish_results(run.get_results(), key, values);
    }
    return run;
  }

 private:
  [[nodiscard]] std::string get_setting(const std::string& key) const {
    return settings_.contains(key) ? settings_.at(key) : "";
  }

  void change_setting(const std::string& key, std::string_view value) {
    constexpr std::size_t max_key_count = 100;
    settings_[key] = value;
    current_settings_ = nullptr;
    if (settings_.size() > max_key_count && !benchmarks_.empty())
      throw std::range_error(fmt::format("it exceeds the limit of {} distinct `key: value` keys", max_key_count));
  }

  std::size_t get_index(const std::string& name) {
    if (current_settings_ == nullptr) current_settings_ = &*distinct_settings_.insert(settings_).first;
    const auto [entry, is_new] = indices_.emplace(std::pair(current_settings_, name), benchmarks_.size());
    if (is_new) benchmarks_.push_back({name, current_settings_});
    return entry->second;
  }

  [[nodiscard]] std::string qualify_name(std::string_view name) const {
    const std::string package = get_setting("pkg");
    return fmt::format("{}{}{}", package, package.empty() ? "" : ".", name);
  }

  void add_measurement(std::string_view name, const Words& words, std::size_t first) {
    Benchmark& benchmark = benchmarks_[process_benchmarks_.emplace_back(get_index(qualify_name(name)))];
    benchmark.iterations += *parse_number(words[first]);
    for (std::size_t i = first + 1; i < words.size(); i += 2) {
      ensure_named(benchmark.metrics, words[i + 1]).add(*parse_number(words[i]));
      if (words[i + 1] == "ns/op") benchmark.process_times[process_index_].add(*parse_number(words[i]));
    }
    pending_name_.clear();
    failed_index_.reset();
  }

  void finish_unmeasured(std::string_view name, Status status) {
    failed_index_ = get_index(qualify_name(name));
    has_error_in_package_ = has_error_in_package_ || status == Status::error;
    Benchmark& benchmark = benchmarks_[*failed_index_];
    if (benchmark.status != Status::error) benchmark.status = status;
    if (benchmark.message.empty() && !pending_name_.empty()) benchmark.message = last_log_;
  }

  /// Adds an error for a failure that no benchmark accounts for: of a test, of the build, or a crash between
  /// benchmarks.
  void add_package_failure(const std::string& package) {
    if (has_error_in_package_) return;
    Benchmark& failure = benchmarks_[get_index(package.empty() ? "go test" : package)];
    failure.status = Status::error;
    failure.message = crash_line_.empty() ? "go test failed" : crash_line_;
    has_error_in_package_ = true;
  }

  void end_process() {
    ++process_index_;
    pending_name_.clear();
    crash_line_.clear();
    process_benchmarks_.clear();
    has_test_header_ = false;
  }

  /// Ends a process that printed no summary line. Other programs write Go's format without a `pkg:` or a summary.
  void abandon_process() {
    if (process_benchmarks_.empty() && crash_line_.empty()) return;
    if (!crash_line_.empty()) {
      add_package_failure(get_setting("pkg"));
    } else if (has_test_header_) {
      unfinished_benchmarks_.insert(process_benchmarks_.begin(), process_benchmarks_.end());
    }
    end_process();
  }

  void read_failure_summary(std::string_view line, const Words& words) {
    if (words.size() > 1) {
      if (crash_line_.empty()) crash_line_ = trim(line);
      add_package_failure(std::string(words[1]));
    } else if (!benchmarks_.empty() && std::ranges::count(benchmarks_, Status::error, &Benchmark::status) == 0) {
      add_package_failure(get_setting("pkg"));  // Otherwise this repeats a failure, or the package's line follows.
    }
  }

  void read_configuration(std::string_view line, const Words& words) {
    static const Names per_process_keys{"date", "time", "timestamp", "runstamp"};
    const std::string key(words.front().substr(0, words.front().size() - 1));
    if (key == "goos") abandon_process();
    has_test_header_ = has_test_header_ || (key == "pkg" && settings_.contains("goos"));
    if (!contains(per_process_keys, key)) change_setting(key, trim(line.substr(words.front().size())));
  }

  void read_other_line(std::string_view line, const Words& words) {
    if (line.starts_with(' ') || line.starts_with('\t')) {
      if (failed_index_ && benchmarks_[*failed_index_].message.empty())
        benchmarks_[*failed_index_].message = trim(line);
      last_log_ = trim(line);
      return;
    }
    const std::string_view first = words.front();
    const bool is_summary = ends_package(line) || (words.size() == 1 && (first == "PASS" || first == "FAIL"));
    const bool has_failed = is_summary && first == "FAIL";
    if ((has_failed || reports_crash(line)) && !pending_name_.empty()) {
      last_log_ = trim(line);
      finish_unmeasured(pending_name_, Status::error);
      pending_name_.clear();
    }
    failed_index_.reset();
    if (is_summary) {
      if (has_failed) read_failure_summary(line, words);
      end_process();
    } else if (reports_crash(line)) {
      if (crash_line_.empty()) crash_line_ = trim(line);
    } else if (first == "Unit") {
      for (std::size_t i = 2; i < words.size(); ++i) unit_metadata_.insert(fmt::format("{} {}", words[1], words[i]));
    } else if (is_configuration_key(first)) {
      // While a benchmark is pending, such a line is its own output, unless it is of the header that -v prints late.
      if (pending_name_.empty() || contains({"goos:", "goarch:", "pkg:", "cpu:"}, first))
        read_configuration(line, words);
    }
  }

  std::vector<Benchmark> benchmarks_;
  std::map<std::pair<const Settings*, std::string>, std::size_t> indices_;
  Settings settings_;
  std::set<Settings> distinct_settings_;
  const Settings* current_settings_ = nullptr;  ///< The copy of `settings_` in `distinct_settings_`, once it is needed.
  std::set<std::string> unit_metadata_;
  std::string pending_name_;
  std::string last_log_;
  std::optional<std::size_t> failed_index_;  ///< The benchmark whose failure the next indented line explains.
  std::set<std::size_t> unfinished_benchmarks_;
  bool has_error_in_package_ = false;

  int process_index_ = 0;
  std::vector<std::size_t> process_benchmarks_;
  std::string crash_line_;
  bool has_test_header_ = false;
};

}  // namespace
}  // namespace host::go

namespace host {

std::optional<Run> read_go(std::string_view text) {
  go::GoOutputReader reader;
  const go::Words lines = go::split_words(text, "\r\n");
  for (auto first = lines.begin(); first != lines.end();) {
    const auto last = std::find_if(first, lines.end() - 1, go::ends_package);
    if (go::ends_package(*last)) reader.begin_package(go::split_words(*last, " \t\r")[1]);
    for (; first <= last; ++first) reader.read(*first);
  }
  auto run = reader.finish();
  if (run && go::is_truncated_output(text))
    throw std::range_error("it is truncated: its last line stops within a word");
  return run;
}

std::string extract_go_output(std::string_view lines) {
  std::map<std::string, std::string> by_package;
  for (const std::string_view line : go::split_words(lines, "\r\n")) {
    if (!line.starts_with('{')) continue;
    try {
      const Value event = parse_json(line);
      by_package[event["Package"].get_text_or_empty()] += event["Output"].get_text_or_empty();
    } catch (const std::range_error& error) {
      throw std::range_error(
          fmt::format("the event on line {}: {}", std::count(lines.begin(), line.begin(), '\n') + 1, error.what()));
    }
  }
  std::string text;
  for (const auto& [package, output] : by_package) text += output;
  return text;
}

}  // namespace host
