#include "interchange/google_benchmark.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>

#include "interchange/file.hpp"

namespace host {
namespace {

/// Any other number in a row is a counter.
bool is_counter(const Value& member) {
  static constexpr auto standard_fields =
      std::to_array<std::string_view>({"family_index", "per_family_instance_index", "repetitions", "repetition_index",
                                       "threads", "iterations", "real_time", "cpu_time", "time", "complexity_n"});
  return (member.kind == Value::Kind::number || member.is_null()) &&
         std::ranges::find(standard_fields, member.key) == standard_fields.end();
}

bool is_complexity_fit(const Value& row) {
  const std::string& name = row["name"].get_text_or_empty();
  return (name.ends_with("_BigO") || name.ends_with("_RMS")) &&
         (row["iterations"].get_number_or(0) == 0 || row["run_type"].get_text_or_empty() == "aggregate");
}

std::string_view get_time_unit(const Value& row) {
  const std::string& unit = row["time_unit"].get_text_or_empty();
  if (unit.empty()) return "ns";
  if (get_unit_quantity(unit).dimension == Dimension::duration) return unit;
  throw std::range_error(fmt::format("{} has the unknown time_unit \"{}\"", row["name"].get_text_or_empty(), unit));
}

/// The file does not say what a user's counter means, so it is shown and not compared.
MetricInfo interpret_field(const std::string& metric) {
  if (metric == "cpu_time") return {metric, "ns"};
  if (metric == "bytes_per_second") return {metric, "B/s", Better::higher};
  if (metric == "items_per_second") return {metric, "/s", Better::higher};
  if (metric == "max_bytes_used") return {metric, "B"};
  if (metric == "allocs_per_iter") return {metric, ""};
  // A counter must not shadow a built-in metric of the same name.
  return {metric == "p95" || metric == "ops_per_s" ? "counter." + metric : metric, "", Better::lower, MetricKind::info};
}

/// Before version 1.5, only the name has it.
double read_thread_count(const Value& row, const std::string& name) {
  constexpr std::string_view marker = "/threads:";
  const std::size_t offset = name.rfind(marker);
  const double in_name = offset != std::string::npos ? std::atof(name.c_str() + offset + marker.size()) : 1;
  return std::max(row["threads"].get_number_or(in_name), 1.0);
}

/// The factors that convert a multithreaded benchmark's figures to those of the library's current version: the time of
/// one thread's iteration, and the rate of all threads.
struct ThreadScaling {
  double real_time = 1;
  double cpu_time = 1;
  double rate = 1;
};

/// Returns std::nullopt if `library_version` is not one of the library's, as in some vendored builds.
std::optional<ThreadScaling> compute_thread_scaling(const Value& library_version, const std::string& name,
                                                    double thread_count) {
  using Version = std::array<int, 4>;  // As `git describe` gives it: the last number counts commits since the tag.
  constexpr Version first_with_version_field{1, 8, 3, 0};
  constexpr Version first_with_thread_time{1, 8, 5, 12};
  constexpr Version first_with_total_rate{1, 9, 4, 84};
  Version version{};
  if (!library_version.is_null()) {
    const std::string text = library_version.spelling();
    std::sscanf(text.c_str() + (text.starts_with('v') ? 1 : 0), "%5d.%5d.%5d%*[-.]%5d", &version[0], &version[1],
                &version[2], &version[3]);
    if (version < first_with_version_field || version[0] != 1) return std::nullopt;
  }
  if (version >= first_with_total_rate) return ThreadScaling{};
  if (version >= first_with_thread_time) return ThreadScaling{.rate = thread_count};
  const bool is_process_time = glob_matches("*/process_time*", name);
  const bool is_rate_of_all_threads = is_process_time || any_glob_matches({"*/real_time*", "*/manual_time*"}, name);
  return ThreadScaling{thread_count, is_process_time ? thread_count : 1, is_rate_of_all_threads ? 1 : thread_count};
}

}  // namespace

bool GoogleBenchmarkReader::consume_row(const Value& root, const Value& row) {
  const bool is_google_row =
      root.find("context") != nullptr || row.find("real_time") != nullptr || !benchmarks_.empty();
  if (!is_google_row || row.find("stats") != nullptr) return false;
  if (is_complexity_fit(row)) return true;
  const std::string& type = row["run_type"].get_text_or_empty();
  const std::string& statistic = row["aggregate_name"].get_text_or_empty();
  marks_aggregates_ = marks_aggregates_ || !type.empty();
  std::string name = row["run_name"].get_text_or_empty();
  if (name.empty()) {
    name = row["name"].get_text_or_empty();
    if (!statistic.empty() && name.ends_with("_" + statistic)) name.resize(name.size() - statistic.size() - 1);
  }

  // Two benchmarks may have one name; the indices tell them from repetitions.
  std::string key = name;
  if (const Value* family = row.find("family_index"))
    key += '\n' + family->spelling() + ' ' + row["per_family_instance_index"].spelling();
  const auto [entry, is_new] = indices_.emplace(std::move(key), benchmarks_.size());
  if (is_new) benchmarks_.push_back({std::move(name)});
  Benchmark& benchmark = benchmarks_[entry->second];
  if (row["error_occurred"].get_bool_or(false)) {
    benchmark.status = Status::error;
    benchmark.message = row["error_message"].get_text_or_empty();
  } else if (row["skipped"].get_bool_or(false)) {
    if (benchmark.status == Status::error) return true;
    benchmark.status = Status::skipped;
    benchmark.message = row["skip_message"].get_text_or_empty();
  } else if (type != "aggregate") {
    add_row(benchmark, row, Source::repetitions);
  } else if (statistic == "mean" || statistic == "median") {
    add_row(benchmark, row, statistic == "mean" ? Source::mean : Source::median);
  }
  return true;
}

void GoogleBenchmarkReader::add_row(Benchmark& benchmark, const Value& row, Source source) {
  if (source < benchmark.source) return;
  if (source > benchmark.source)
    benchmark = {std::move(benchmark.name), source, benchmark.status, std::move(benchmark.message)};
  const std::string_view unit = get_time_unit(row);
  benchmark.time_ns.add(read_figure(row["real_time"], unit, benchmark.name));
  benchmark.thread_count = read_thread_count(row, benchmark.name);
  if (source == Source::repetitions) benchmark.iterations += row["iterations"].get_number_or(0);
  if (const Value* cpu = row.find("cpu_time"))
    ensure_named(benchmark.metrics, cpu->key).add(read_figure(*cpu, unit, benchmark.name));
  for (const Value& member : row.items) {
    if (is_counter(member)) ensure_named(benchmark.metrics, member.key).add(member.number_or_nan());
  }
}

/// Before version 1.5 only its name marked an aggregate, and a mean always came with a standard deviation.
void GoogleBenchmarkReader::fold_old_aggregates() {
  std::vector<bool> folded(benchmarks_.size());
  for (std::size_t i = 0; i < benchmarks_.size(); ++i) {
    const std::string name = benchmarks_[i].name;
    const std::string stem = name.substr(0, name.rfind('_'));
    const bool has_aggregates = indices_.contains(stem + "_mean") && indices_.contains(stem + "_stddev");
    if (!has_aggregates || !contains({"_mean", "_median", "_stddev", "_cv", "_min", "_max"}, name.substr(stem.size())))
      continue;
    folded[i] = indices_.contains(stem) || !name.ends_with("_mean");
    benchmarks_[i].name = stem;
  }
  std::size_t index = 0;
  std::vector<Benchmark> remaining;
  for (Benchmark& benchmark : benchmarks_) {
    if (!folded[index++]) remaining.push_back(std::move(benchmark));
  }
  benchmarks_ = std::move(remaining);
}

Result GoogleBenchmarkReader::read_benchmark_result(Benchmark& benchmark, const Value& context) {
  if (benchmark.status != Status::ok) {
    return make_unmeasured_result(std::move(benchmark.name), benchmark.status,
                                  benchmark.message.empty() ? "the tool gave no reason" : benchmark.message);
  }
  const bool has_threads = benchmark.thread_count > 1;
  const std::optional<ThreadScaling> known_scaling =
      has_threads ? compute_thread_scaling(context["library_version"], benchmark.name, benchmark.thread_count)
                  : ThreadScaling{};
  const ThreadScaling scaling = known_scaling.value_or(ThreadScaling{});
  Result result = make_timed_result(std::move(benchmark.name), benchmark.time_ns.get_mean() * scaling.real_time,
                                    benchmark.iterations);
  if (benchmark.source == Source::median) result.warnings.emplace_back("the file has no mean, so this is the median");
  if (has_threads) result.metadata.facts.push_back({"time_of", known_scaling ? "one thread" : "an unknown version"});
  if (!known_scaling)
    result.warnings.emplace_back("library_version is unknown, so time may be divided by the number of threads");
  for (Round& round : result.rounds) round.concurrency = benchmark.thread_count;
  for (const RunningMean& metric : benchmark.metrics) {
    const bool is_rate = metric.name == "bytes_per_second" || metric.name == "items_per_second";
    const double factor = metric.name == "cpu_time" ? scaling.cpu_time : is_rate ? scaling.rate : 1;
    add_metric(result, interpret_field(metric.name), metric.get_mean() * factor);
  }
  return result;
}

std::optional<Run> GoogleBenchmarkReader::finish(const Value& document) {
  const Value& context = document["context"];
  if (context.find("num_cpus") != nullptr || !benchmarks_.empty())
    require_schema_version("Google Benchmark", "json_schema_version", context["json_schema_version"].spelling(), {"1"});
  if (benchmarks_.empty() && (context.find("num_cpus") == nullptr || !document["benchmarks"].is_list()))
    return std::nullopt;
  if (!marks_aggregates_) fold_old_aggregates();
  Run run{{.name = "google-benchmark", .started_ms = parse_date_ms(context["date"].get_text_or_empty()).value_or(0)}};
  run.environment.set("cores", context["num_cpus"])
      .set("hostname", context["host_name"])
      .set("tool_version", context["library_version"]);
  run.get_results().reserve(benchmarks_.size());
  for (Benchmark& benchmark : benchmarks_) run.get_results().push_back(read_benchmark_result(benchmark, context));
  return run;
}

}  // namespace host
