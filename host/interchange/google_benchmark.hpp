#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "interchange/result_building.hpp"

namespace host {

/// Reads Google Benchmark's JSON a row at a time, as its files can be very large.
class GoogleBenchmarkReader {
 public:
  /// Returns false if `row`, an item of `benchmarks`, belongs to another tool.
  bool consume_row(const Value& root, const Value& row);
  /// Returns std::nullopt if `document`, without the consumed rows, belongs to another tool.
  [[nodiscard]] std::optional<Run> finish(const Value& document);

 private:
  /// Which rows the metrics are from. Each kind supersedes those before it.
  enum class Source : std::uint8_t { none, median, mean, repetitions };

  struct Benchmark {
    std::string name;
    Source source = Source::none;
    Status status = Status::ok;
    std::string message;
    double iterations = 0;
    double thread_count = 1;
    RunningMean time_ns;
    std::vector<RunningMean> metrics;
  };

  static void add_row(Benchmark& benchmark, const Value& row, Source source);
  static Result read_benchmark_result(Benchmark& benchmark, const Value& context);
  void fold_old_aggregates();

  std::vector<Benchmark> benchmarks_;
  std::unordered_map<std::string, std::size_t> indices_;
  bool marks_aggregates_ = false;
};

}  // namespace host
