// Files whose import could give a wrong pass: other versions of a format, failed runs and missing figures.

#include <sstream>

#include "interchange/sample_results.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace sample_results;

namespace {

Outcome evaluate_import(const std::string& text) {
  const Run run = read_results(text, "file").run;
  return evaluate(run, run.policy).outcome;
}

/// Returns "label metric=verdict" for each change in the gate.
std::string compare_imports(const std::string& base_text, const std::string& new_text) {
  const Run base = read_results(base_text, "base").run;
  const Run run = read_results(new_text, "new").run;
  const Evaluation evaluation = evaluate_against(base, run, run.policy);
  std::ostringstream out;
  for (const ComparedResult& compared : evaluation.comparison->results) {
    for (const Change& change : compared.changes) {
      if (change.gated)
        out << compared.result->get_label() << ' ' << change.metric << '=' << get_verdict_name(change.verdict) << "; ";
    }
  }
  return out.str();
}

std::string make_k6_export(const std::string& duration, const std::string& other_metrics = "") {
  return R"({"metrics": {"http_req_duration": {)" + duration + "}" + other_metrics + "}}";
}

std::string make_k6_versioned(const std::string& version, const std::string& check_rate) {
  return R"({"version": ")" + version +
         R"(", "metadata": {"k6_version": "2.0.0"}, "config": {"duration": 4}, "results": {
    "metrics": [{"name": "iteration_duration", "type": "trend", "contains": "time", "values": {"avg": 3, "p95": 7}},
                {"name": "iterations", "type": "counter", "values": {"count": 100}}],
    "checks": {"metrics": [{"name": "checks_succeeded", "type": "rate", "values": {"total": 100, "rate": )" +
         check_rate + "}}]}}}";
}

std::string make_catch2_case(const std::string& attributes, const std::string& benchmark, const std::string& mean) {
  return "<TestCase name='t' " + attributes + "><BenchmarkResults name='b' " + benchmark + "><mean " + mean +
         "/></BenchmarkResults><OverallResult success='true'/></TestCase>";
}

std::string make_vitest_file(const std::string& path, const std::string& mean, const std::string& status = "passed") {
  return R"({"name": ")" + path + R"(", "status": ")" + status +
         R"(", "assertionResults": [{"benchmarks": [{"tasks": [{"name": "a", "latency": {"mean": )" + mean + "}}]}]}]}";
}

}  // namespace

TEST_CASE("hyperfine's schema 2 gives rounds, parameters, memory and failures") {
  const std::string text = R"({"schema_version": 2, "results": [
    {"command": "gzip -1", "name": "fast", "parameters": {"level": {"value": "1"}},
     "measurements": [{"time_wall_clock": {"value": 1, "unit": "second"}, "memory_peak_resident": {"value": 4096, "unit": "byte"}, "exit_code": 0},
                      {"time_wall_clock": {"value": 3, "unit": "second"}, "memory_peak_resident": {"value": 4096, "unit": "byte"}, "exit_code": 0}],
     "summary": {"time_wall_clock": {"mean": 2, "unit": "second"}, "cpu_cycles": {"mean": 50}}},
    {"command": "crash", "measurements": [{"exit_code": null}], "summary": {"time_wall_clock": {"mean": 2, "unit": "second"}}}]})";
  CHECK(summarize_import(text) == "fast level=1=2e+09; crash: error, the command was killed by a signal; ");
  const Result result = read_results(text, "file").run.get_results().at(0);
  CHECK(result.rounds.size() == 2);
  CHECK(get_value(result, "peak_memory") == 4096);
  CHECK(get_value(result, "cycles") == 50);
}

TEST_CASE("peak memory that hyperfine 1 repeats from an earlier command is unknown") {
  const Run run = read_results(R"({"results": [{"command": "a", "mean": 1, "memory_usage_byte": [900]},
    {"command": "b", "mean": 1, "memory_usage_byte": [900]}, {"command": "c", "mean": 1, "memory_usage_byte": [950]}]})",
                               "file")
                      .run;
  CHECK(get_value(run.get_results().at(0), "peak_memory") == 900);
  CHECK(get_value(run.get_results().at(1), "peak_memory") == -1);
  CHECK(get_value(run.get_results().at(2), "peak_memory") == 950);
}

TEST_CASE("an unknown schema version or an ambiguous number is refused by name") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {R"({"schema_version": 3, "metadata": {"hyperfine_version": "3.0"}})",
       "hyperfine with the unknown schema_version 3"},
      {make_k6_versioned("2.0.0", "1"), "k6 with the unknown version 2.0.0"},
      {R"({"context": {"num_cpus": 1, "json_schema_version": 2}})", "unknown json_schema_version 2"},
      {"<Catch2TestRun xml-format-version='4'/>", "unknown xml-format-version 4"},
      {R"({"schema_version": 2, "results": [{"command": "a", "summary": {"time_wall_clock": {"unit": "tick"}}}]})",
       "unit \"tick\""},
      {make_k6_export(R"("type": "histogram")"), "unknown type \"histogram\""},
      {make_k6_export(R"("avg": "1,5")"), "http_req_duration: avg is \"1,5\""},
      {make_k6_export(R"("avg": "15 kB")"), "avg is \"15 kB\""},
      {"<Catch>" + make_catch2_case("", "", "value='1,500'") + "</Catch>", "t/b: value is \"1,500\""},
      {"a log\nof two lines\n{\"results\": [}", "at line 3"},
  }));
  CHECK_THROWS_WITH(summarize_import(text), ContainsSubstring(message));
}

TEST_CASE("numbers are read from text, in a locale, and after a log") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {make_k6_export(R"("avg": "1.5")"), "http_req_duration=1.5e+06; "},
      {make_k6_export(R"("avg": "1.5s")"), "http_req_duration=1.5e+09; "},
      {"{\"testResults\": [" + make_vitest_file("f", "\"0.25\"") + "]}", "f > a=250000; "},
      {"<Catch>" + make_catch2_case("", "", "value='1.500,5' ci='0,95'") + "</Catch>", "t/b=1500.5; "},
      {"<Catch>" + make_catch2_case("", "", "value='1,500' ci='0.95'") + "</Catch>", "t/b=1500; "},
      {"<Catch>" + make_catch2_case("", "resamples='100.000'", "value='1.500' ci='0'") + "</Catch>", "t/b=1500; "},
      {"[info] ready\n{\n\"context\": {}, \"benchmarks\": [{\"name\": \"a\", \"real_time\": 4}]}", "a=4; "},
      {"go: downloading x\n{\"Action\":\"output\",\"Output\":\"BenchmarkA 1 5 ns/op\\n\"}", "BenchmarkA=5; "},
  }));
  CHECK(summarize_import(text) == expected);
}

TEST_CASE("a failed, crashed or unfinished run does not import as passed") {
  const std::string header = "goos: linux\npkg: p\nBenchmarkA 1 5 ns/op\n";
  const std::string passed_case = make_catch2_case("", "", "value='5'");
  const Names texts{header,
                    header + header + "PASS\n",
                    header + "panic: nil map\n",
                    header + "signal: killed\nFAIL\tp\t1s\n",
                    header + "--- FAIL: TestB (0s)\nFAIL\n",
                    header + "PASS\nok  \tp\t1s\nFAIL\tq [build failed]\nFAIL\n",
                    header + "PASS\nexit status 66\nFAIL\tp\t1s\n",
                    "<Catch>" + passed_case + "<TestCase name='u'><OverallResult success='false'/></TestCase></Catch>",
                    "<Catch>" + passed_case + "<TestCase name='u'><FatalErrorCondition/></TestCase></Catch>",
                    "{\"testResults\": [" + make_vitest_file("f", "1", "failed") + "]}",
                    "{\"success\": false, \"testResults\": [" + make_vitest_file("f", "1") + "]}",
                    make_k6_versioned("1.0.0", "0.1"),
                    make_k6_export(R"("avg": 1)", R"(, "http_req_failed": {"passes": 9, "fails": 0, "value": 1})"),
                    make_k6_export(R"("avg": 1, "thresholds": {"avg<1": "true"})")};
  for (const std::string& text : texts) {
    CAPTURE(text);
    CHECK(evaluate_import(text) != Outcome::passed);
  }
}

TEST_CASE("Go's output passes if it ends, or if it is not from go test") {
  CHECK(evaluate_import("goos: linux\npkg: p\npanic: recovered\nBenchmarkA 1 5 ns/op\nPASS\n") == Outcome::passed);
  CHECK(evaluate_import("goos: linux\nBenchmarkA 1 5 ns/op\n") == Outcome::passed);
}

TEST_CASE("k6's versioned summary is read, and a rise in failures is a regression") {
  const Result result = read_results(make_k6_versioned("1.2.0", "1"), "file").run.get_results().at(0);
  CHECK(get_value(result, "p95") == 7e6);
  CHECK(get_value(result, "iterations") == 25);
  CHECK_THAT(compare_imports(make_k6_versioned("1.0.0", "1"), make_k6_versioned("1.0.0", "0.98")),
             ContainsSubstring("checks=regressed"));
  CHECK_THAT(compare_imports(
                 make_k6_export(R"("avg": 1)", R"(, "http_req_failed": {"passes": 0, "fails": 50, "value": 0})"),
                 make_k6_export(R"("avg": 1)", R"(, "http_req_failed": {"passes": 1, "fails": 49, "value": 0.02})")),
             ContainsSubstring("http_req_failed=regressed"));
}

TEST_CASE("a k6 trend without a mean is gated by another statistic, which is never compared with a mean") {
  CHECK(compare_imports(make_k6_export(R"("med": 1)"), make_k6_export(R"("med": 2)")) ==
        "http_req_duration time=regressed; ");
  CHECK(compare_imports(make_k6_export(R"("avg": 2)"), make_k6_export(R"("med": 1)")) ==
        "http_req_duration time=incomparable; ");
}

TEST_CASE("a time of 0 is not an improvement") {
  CHECK(summarize_import(make_k6_export(R"("avg": 0, "max": 0)")) == "http_req_duration: skipped, it has no samples; ");
  CHECK(summarize_import(make_k6_export(
            R"("avg": 1)",
            R"(, "http_req_tls_handshaking": {"avg": 0}, "get_account": {"avg": 2}, "bodySize": {"avg": 2})")) ==
        "get_account=2e+06; http_req_duration=1e+06; http_req_tls_handshaking=0; ");
  const std::string zero = R"({"results": [{"command": "a", "mean": 0, "times": [0, 0]}]})";
  const std::string positive = R"({"results": [{"command": "a", "mean": 1}]})";
  CHECK(compare_imports(positive, zero) == "a time=removed; ");
  CHECK(compare_imports(zero, positive) == "a time=inconclusive; ");
}

TEST_CASE("a result's label does not depend on its position in the file") {
  struct Case {
    std::string prefix, first, separator, second, suffix, labels;
  };
  const Case each = GENERATE(values<Case>({
      {"<Catch>", make_catch2_case("tags='[x]'", "", "value='1'"), "", make_catch2_case("tags='[y]'", "", "value='9'"),
       "</Catch>", "t/b tags=[x]|t/b tags=[y]"},
      {"{\"testResults\": [", make_vitest_file("/r/a/src/i.ts", "1"), ",", make_vitest_file("/r/aa/src/i.ts", "9"),
       "]}", "a/src/i.ts > a|aa/src/i.ts > a"},
      {"", "gc: on\nBenchmarkA 1 1 ns/op\n", "", "gc: off\nBenchmarkA 1 9 ns/op\n", "",
       "BenchmarkA gc=on|BenchmarkA gc=off"},
      {"{\"results\": [", R"({"command": "a", "mean": 1})", ",", R"({"command": "a", "mean": 9})", "]}", "a|a #2"},
      {"[", R"({"latency": {"mean": 1}})", ",", R"({"latency": {"mean": 9}})", "]", "task|task #2"},
  }));
  const Run run = read_results(each.prefix + each.first + each.separator + each.second + each.suffix, "file").run;
  const Run reversed = read_results(each.prefix + each.second + each.separator + each.first + each.suffix, "file").run;
  CHECK(run.get_results().at(0).get_label() + '|' + run.get_results().at(1).get_label() == each.labels);
  CHECK(reversed.get_results().at(1).get_label() + '|' + reversed.get_results().at(0).get_label() == each.labels);
}

TEST_CASE("Go's Unit lines give a metric its direction") {
  const std::string metadata = "Unit score better=higher assume=exact\n";
  CHECK(compare_imports(metadata + "BenchmarkA 1 5 ns/op 9 score\n", metadata + "BenchmarkA 1 5 ns/op 8 score\n") ==
        "BenchmarkA time=unchanged; BenchmarkA score=regressed; ");
}

TEST_CASE("each version of Google Benchmark gives the same figures for the same multithreaded work") {
  const auto [version, figures] = GENERATE(table<std::string, std::string>({
      {"null", R"("real_time": 10, "items_per_second": 8)"},
      {"\"v1.8.5\"", R"("real_time": 10, "items_per_second": 8)"},
      {"\"v1.8.5-20-gabcdef12\"", R"("real_time": 40, "items_per_second": 2)"},
      {"\"1.9.4\"", R"("real_time": 40, "items_per_second": 2)"},
      {"\"v1.10.0\"", R"("real_time": 40, "items_per_second": 8)"},
  }));
  const Result result = read_results(R"({"context": {"library_version": )" + version +
                                         R"(}, "benchmarks": [{"name": "a/real_time/threads:4", )" + figures + "}]}",
                                     "file")
                            .run.get_results()
                            .at(0);
  CHECK(get_value(result) == 40);
  CHECK(get_value(result, "items_per_second") == 8);
  CHECK(get_value(result, "ops_per_s") == Approx(1e8));
}
