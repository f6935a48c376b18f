#include <array>
#include <fstream>
#include <random>
#include <sstream>

#include "interchange/sample_results.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace host;
using namespace sample_results;

TEST_CASE("Google Benchmark's repetitions make one round, and its other rows are distinguished") {
  CHECK(summarize_import(google) == "a #2=3000; a=7; NaN=5e+06; broken: error, no input; absent: skipped, no GPU; ");
  const Run run = read_results(google, "file").run;
  CHECK(run.get_results()[0].rounds.size() == 1);
  CHECK(run.started_ms == parse_date_ms("2031-05-17T09:30:00Z"));
  CHECK(
      summarize_import(
          R"({"context": {"executable": "C:\\users\\x.exe"}, "benchmarks": [{"name": "x_mean", "real_time": 2}, {"name": "x_stddev", "real_time": 1},
                   {"name": "running_mean", "real_time": 3}]})") == "x=2; running_mean=3; ");
}

TEST_CASE("Go's text separates packages, and handles a benchmark that prints, fails or panics") {
  CHECK(summarize_import(go) ==
        "one.BenchmarkA-4=15; one.BenchmarkLoud-4=7; one.BenchmarkBad-4: error, bad_test.go:9: no input; "
        "two.BenchmarkA-4=99; two.BenchmarkDies-4: error, exit status 2; ");
  const Result first = read_results(go, "file").run.get_results()[0];
  CHECK(first.rounds.size() == 1);
  CHECK(summarize_import("BenchmarkA 1 5 ns/op\nok  \tone\nBenchmarkA 1 7 ns/op\nok  \ttwo") ==
        "BenchmarkA package=one=5; BenchmarkA package=two=7; ");
  CHECK(get_value(first, "bytes_per_second") == 2.5e6);
  CHECK(read_results("BenchmarkA 1 5 ns/op\nPASS\nBenchmarkA 1 7 ns/op\nPASS", "file")
            .run.get_results()[0]
            .rounds.size() == 2);
  CHECK(summarize_import(R"({"Time":"","Package":"p","Output":"BenchmarkA \t"})"
                         "\n"
                         R"({"Package":"p","Output":"1 5 ns/op\n"})") == "BenchmarkA=5; ");
}

TEST_CASE("JMH's forks and hyperfine's runs are rounds, because each is a process") {
  CHECK(summarize_import(jmh) == "b mode=thrpt n=10=5000; b mode=avgt n=10=2000; c: error, the tool gave it no time; ");
  CHECK(read_results(jmh, "file").run.get_results()[0].rounds.size() == 2);
  CHECK(read_results(jmh, "file").run.get_results()[1].rounds.size() == 1);
  CHECK(summarize_import(hyperfine) ==
        "psql postgres://me:***@db/x=2e+08; false: error, the command exited with status 1; ");
  CHECK(read_results(hyperfine, "file").run.get_results()[0].rounds.size() == 2);
}

TEST_CASE("both of k6's shapes give the same result, though they spell a failed threshold in opposite ways") {
  for (
      const char* metric :
      {R"j({"avg": 2, "p(95)": 3, "thresholds": {"p(95)<1": true}})j",
       R"j({"type": "trend", "contains": "time", "values": {"avg": 2, "p(95)": 3}, "thresholds": {"p(95)<1": {"ok": false}}})j"}) {
    const Result result = read_results(std::string(R"({"metrics": {"http_req_duration": )") + metric + "}}", "file")
                              .run.get_results()
                              .at(0);
    CHECK(get_value(result) == 2e6);
    CHECK(get_value(result, "p95") == 3e6);
    CHECK(result.has_failed_check());
  }
}

TEST_CASE("Vitest, tinybench, pytest-benchmark and Catch2 are read in their own units") {
  CHECK(summarize_import(
            R"({"files": [{"groups": [{"fullName": "g", "benchmarks": [{"name": "a", "mean": 0.5}, {"name": "b"}]},
                                          {"fullName": "h", "benchmarks": [{"name": "a", "mean": 0.25}]}]}]})") ==
        "g > a=500000; g > b: error, the tool gave it no time; h > a=250000; ");
  CHECK(
      summarize_import(
          R"({"testResults": [{"name": "/x/f.js", "assertionResults": [{"benchmarks": [{"name": "g", "tasks": [{"name": "a", "latency": {"mean": 0.5}}]}]}]}]})") ==
      "f.js > g > a=500000; ");
  CHECK(
      summarize_import(R"([{"name": "a", "result": {"latency": {"mean": 0.5}}}, {"name": "b", "state": "errored"}])") ==
      "a=500000; b: error, it threw an error; ");
  CHECK(
      summarize_import(
          R"({"machine_info": {}, "benchmarks": [{"fullname": "f.py::a", "params": {"n": 100000000000000000000000}, "stats": {"mean": 2e-6}}]})") ==
      "f.py::a=2000; ");
  CHECK(summarize_import("seed: 4\n<?xml version=\"1.0\"?>\n" + catch2.substr(catch2.find("<Catch"))) ==
        summarize_import(catch2));
  CHECK(summarize_import(catch2) == "t/s/b=1500; t/b: error, no input; ");
}

TEST_CASE("a file of results reads the same with a byte-order mark and CRLF") {
  for (const std::string& text : {google, go, catch2, jmh}) {
    std::string saved = "\xEF\xBB\xBF\r\n";
    for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
    CHECK(summarize_import(saved) == summarize_import(text));
  }
}

TEST_CASE("an unknown or truncated results file is rejected with the reason") {
  for (const std::string& text : {google, catch2, jmh, hyperfine}) {
    for (std::size_t size = 1; size < text.size(); size += 7)
      CHECK_THROWS_WITH(summarize_import(text.substr(0, size)), ContainsSubstring("truncated"));
  }
  for (const char* text :
       {"BenchmarkA 1 5 ns/op\nBenchmarkB 1 5", "BenchmarkA 1 5 ns/o", "BenchmarkA 1 5 ns/op\nBench"})
    CHECK_THROWS_WITH(summarize_import(text), ContainsSubstring("truncated"));
  for (const char* text : {"{}", "[]", "<a/>", "hello", "Benchmark results are below\n"})
    CHECK_THROWS_WITH(summarize_import(text), ContainsSubstring("no known format"));
  CHECK_THROWS_WITH(summarize_import(" \n"), "cannot read file: it is empty");
  CHECK_THROWS_WITH(summarize_import("<Catch/>"), ContainsSubstring("no benchmark"));
}

TEST_CASE("an error in a results file gives its location") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"\n{\"results\": [\n{\"mean\": NaN},\n]}", "at line 4, column 1"},
      {R"({"context": {"executable": "C:\x.exe"}})", "column 32: syntax error while parsing value - invalid string"},
      {"<Catch>\n<TestCase name=\"caf\xE9\"/></Catch>", "file:2: this is not UTF-8"},
      {std::string("\xFF\xFE{\0}\0", 6), "file:1: this is not UTF-8"},
      {"BenchmarkA\t1\t5,5 ns/op\nBenchmarkB\t1\t5 ns/op\n", "the line of BenchmarkA is truncated or damaged"},
      {"{\"Action\":\"start\"}\n\n{\"Action\":\n", "the event on line 3"},
  }));
  CHECK_THROWS_WITH(summarize_import(text), ContainsSubstring(message));
}

TEST_CASE("a file of results with any byte changed is read, or rejected with an InputError") {
  std::mt19937 random(1);
  int rejected_count = 0;
  for (const std::string& original : {google, go, catch2, jmh, hyperfine}) {
    for (int i = 0; i < 300; ++i) {
      std::string text = original;
      text[random() % text.size()] = "0-e\"[{}:, \n<x\xFF"[random() % 14];
      try {
        (void)summarize_import(text);
      } catch (const InputError&) {
        ++rejected_count;
      }
    }
  }
  CHECK(rejected_count > 100);
}

TEST_CASE("an export that could not be imported is not written") {
  Run run = read_results(google, "in.json").run;
  CHECK(read_results(export_run(run, {}), "out.json").run.uuid == run.uuid);
  run.config.append(5'000'001, ',').append(5'000'000, '[');
  CHECK_THROWS_WITH(export_run(run, {}), ContainsSubstring("import its history instead"));
}

TEST_CASE("real files of the eight tools give their known values") {
  const auto directory = test::find_external_data("results");
  SKIP_UNLESS(directory, "other tools' result files are absent");
  int file_count = 0;
  for (const auto& tool : std::filesystem::directory_iterator(*directory)) {
    std::ifstream expected(tool.path() / "EXPECTED.tsv");
    std::array<std::string, 4> row;
    std::getline(expected, row[0]);
    while (std::getline(std::getline(std::getline(std::getline(expected, row[0], '\t'), row[1], '\t'), row[2], '\t'),
                        row[3])) {
      CAPTURE(row[0]);
      const Run run = read_results_file(tool.path() / row[0]).run;
      CHECK(run.get_results().size() == std::stoul(row[1]));
      CHECK_THAT(run.get_results()[0].scenario, ContainsSubstring(row[2]));
      CHECK(get_value(run.get_results()[0]) == Approx(std::stod(row[3])).epsilon(1e-9));
      ++file_count;
    }
  }
  CHECK(file_count >= 8);
}

TEST_CASE("a password among a benchmark's parameters is hidden in its name") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {R"({"benchmarks": [{"name": "test_ab[me-ab]", "params": {"user": "me", "password": "ab"}, "stats": {"mean": 1}}]})",
       "test_ab[me-***]"},
      {R"({"results": [{"command": "login abc", "mean": 1, "parameters": {"password": "abc"}}]})",
       "login *** password=***"},
      {"BenchmarkLogin/password=abc/size=1 1 5 ns/op\nPASS", "BenchmarkLogin/password=***/size=1"},
  }));
  CHECK(read_results(text, "file").run.get_results().at(0).get_label() == expected);
}
