#pragma once
// Small result files of other tools, and what importing them gives.

#include <sstream>

#include "analysis/evaluation.hpp"
#include "interchange/file.hpp"

namespace sample_results {

inline const std::string google = R"({"context": {"date": "2031-05-17T11:30:00+02:00", "num_cpus": 4}, "benchmarks": [
  {"name": "a", "run_name": "a", "run_type": "iteration", "family_index": 0, "iterations": 9, "real_time": 2, "time_unit": "us", "hits": NaN},
  {"name": "a", "run_name": "a", "run_type": "iteration", "family_index": 0, "iterations": 9, "real_time": 4, "time_unit": "us", "hits": -Infinity},
  {"name": "a_mean", "run_name": "a", "run_type": "aggregate", "aggregate_name": "mean", "family_index": 0, "real_time": 3, "time_unit": "us"},
  {"name": "a", "run_name": "a", "run_type": "iteration", "family_index": 1, "real_time": 7, "time_unit": "ns"},
  {"name": "NaN_mean", "run_name": "NaN", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 5, "time_unit": "ms"},
  {"name": "NaN_cv", "run_name": "NaN", "run_type": "aggregate", "aggregate_name": "cv", "real_time": 0.1, "time_unit": "ms"},
  {"name": "a_BigO", "run_name": "a", "run_type": "aggregate", "aggregate_name": "BigO", "big_o": "N"},
  {"name": "broken", "run_type": "iteration", "error_occurred": true, "error_message": "no input", "real_time": 0},
  {"name": "absent", "run_type": "iteration", "skipped": true, "skip_message": "no GPU", "real_time": 0}]})";

inline const std::string go = R"(goos: linux
pkg: one
BenchmarkA-4   100   10 ns/op   2.5 MB/s   3 allocs/op
BenchmarkA-4   100   20 ns/op   2.5 MB/s   3 allocs/op
BenchmarkLoud-4   	says hello
     100	 7 ns/op
--- FAIL: BenchmarkBad-4
    bad_test.go:9: no input
FAIL
pkg: two
BenchmarkA
BenchmarkA-4   100   99 ns/op
BenchmarkDies-4   	panic: oh no
exit status 2
)";

inline const std::string catch2 = R"(<?xml version="1.0"?><Catch2TestRun><TestCase name="t"><Section name="s">
  <BenchmarkResults name="b" samples="10" iterations="2"><mean value="1.5e+03"/></BenchmarkResults></Section>
  <BenchmarkResults name="b"><failed message="no input"/></BenchmarkResults></TestCase></Catch2TestRun>)";

inline const std::string jmh = R"([
  {"benchmark": "b", "mode": "thrpt", "params": {"n": "10"}, "primaryMetric": {"score": 200, "scoreUnit": "ops/ms", "rawData": [[90, 110], [300, 300]]}},
  {"benchmark": "b", "mode": "avgt", "params": {"n": "10"}, "primaryMetric": {"score": 2, "scoreUnit": "us/op", "rawData": [[1, 2, 3]]}},
  {"benchmark": "c", "mode": "avgt", "primaryMetric": {"score": "NaN", "scoreUnit": "us/op"}}])";

inline const std::string hyperfine = R"({"results": [
  {"command": "psql postgres://me:hunter22@db/x", "mean": 0.2, "times": [0.1, 0.3], "exit_codes": [0, 0]},
  {"command": "false", "mean": 0.1, "times": [0.1], "exit_codes": [1]}]})";

inline double get_value(const host::Result& result, const std::string& metric = "time") {
  const host::Metrics metrics = summarize_result(result);
  return find_named(metrics, metric) != nullptr ? find_named(metrics, metric)->value.value_or(-1) : -1;
}

/// "label=ns" or "label: status", for each result.
inline std::string summarize_import(const std::string& text) {
  std::ostringstream out;
  const host::Run run = host::read_results(text, "file").run;
  for (const host::Result& result : run.get_results()) {
    out << result.get_label();
    result.status == host::Status::ok
        ? out << '=' << get_value(result)
        : out << (result.status == host::Status::error ? ": error, " : ": skipped, ") << result.message;
    out << "; ";
  }
  return out.str();
}

}  // namespace sample_results
