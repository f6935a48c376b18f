#include <set>

#include "end_to_end/session.hpp"
#include "model/metric_names.hpp"

using test::Session;

namespace {

test::ProcessResult run_original(test::Arguments arguments) {
  arguments.insert(arguments.begin(), test::get_build_path("tests/bin/google_original"));
  return test::run(arguments);
}

std::string compile_google_suite(const Session& session, const std::string& source) {
  return session.compile("suite", "#include <benchmark/benchmark.h>\n" + source,
                         {"-I", test::get_source_path("sdk/include/bench/google")});
}

}  // namespace

TEST_CASE("a Google Benchmark suite gets the original's names, in its order") {
  const auto listed = Session().run_json({"list", test::get_fixture_path("google_suite")});
  std::string names;
  for (const host::Value& each : listed.json["scenarios"].items) names += each["scenario"].text + "\n";
  CHECK(names == run_original({"--benchmark_list_tests"}).out);
}

TEST_CASE("a Google Benchmark suite gets the original's counters, errors and times") {
  const Session session;
  const auto host_output = session.run_json({"run", session.write_config("google_suite", "exclude: [\"names/*\"]")});
  const host::Value original_output = host::parse_json(
      run_original({"--benchmark_filter=-^names/", "--benchmark_min_time=0.01", "--benchmark_format=json"}).out);
  const host::Names built_in_keys{"family_index", "per_family_instance_index",
                                  "repetitions",  "repetition_index",
                                  "threads",      "iterations",
                                  "real_time",    "cpu_time"};
  std::size_t compared_count = 0;
  for (const host::Value& run : original_output["benchmarks"].items) {
    if (run["run_type"].text != "iteration") continue;
    const std::string name = run["name"].text;
    CAPTURE(name);
    ++compared_count;
    CHECK(host_output.get_result(name)["message"].text == run["error_message"].text);
    if (!run["error_message"].text.empty()) continue;
    CHECK(host_output.get_result(name)["environment"]["label"].text == run["label"].text);

    // The margin holds on a loaded machine; a pause or a batch that was accounted incorrectly exceeds it.
    const double original_ns = run[name.ends_with("manual_time") ? "real_time" : "cpu_time"].get_number();
    const double ratio = host_output.get_value(name, "time") / original_ns;
    if (original_ns > 100 && run["threads"].get_number() == 1) CHECK((ratio > 1 / 3.0 && ratio < 3));
    for (const host::Value& counter : run.items) {
      if (counter.kind != host::Value::Kind::number || host::contains(built_in_keys, counter.key)) continue;
      CAPTURE(counter.key);
      const std::string unit = host_output.get_result(name)["metrics"][counter.key]["unit"].text;
      const double scale = unit.ends_with("/s") ? 1 / ratio : unit == "ns" ? 1e9 * ratio : 1;
      CHECK(host_output.get_value(name, counter.key) ==
            Approx(counter.get_number() * scale).epsilon(unit.empty() ? 1e-9 : 0.25));
    }
  }
  CHECK(compared_count == host_output.json["results"].items.size());
  CHECK(host_output.get_value("paused", "allocations") == 0);
  CHECK(host_output.get_result("lambda")["environment"]["origin"].text == "main");
  CHECK(host_output.json["growth"].items.at(0)["order"].text == "O(n^2)");
}

TEST_CASE("a Google Benchmark suite can be compared in pairs, and warns of the options that it ignores") {
  const Session session;
  const std::string plugin = test::get_fixture_path("google_suite");
  const auto warned = session.run_text({"run", session.write_config("google_suite"), "--filter", "names/times*"});
  CHECK_THAT(warned.out, ContainsSubstring("MinTime is ignored"));

  const std::string config =
      session.write("args.yaml", "plugins: [{path: " + plugin + ", env: {BENCH_ARGS: 600}}]\ninclude: [from_main]");
  CHECK(session.run_text({"run", plugin, "--filter", "from_main"}).status == 0);
  CHECK(session.run_json({"run", config}).get_value("from_main", "steps") == 600);
  CHECK(session.run_json({"compare", "2", "3", "--remeasure"}).get_verdict("from_main") == "regressed");
}

TEST_CASE("a Google benchmark is called once per process after the first, and never beyond an exact count") {
  const Session session;
  compile_google_suite(session, R"(#include <fstream>
void logged(benchmark::State& state) {
  long turns = 0;
  for (auto _ : state) benchmark::DoNotOptimize(++turns);
  std::ofstream("log", std::ios::app) << turns << ' ' << getpid() << '\n';
}
BENCHMARK(logged);
BENCHMARK(logged)->Name("twice");
BENCHMARK(logged)->Name("twice");
void left(benchmark::State& state) { for (auto _ : state) break; }
BENCHMARK(left);
void absent(benchmark::State& state) { state.SkipWithMessage("no GPU"); for (auto _ : state) std::abort(); }
BENCHMARK(absent);)");
  const auto record_calls = [&](const std::string& sampling) {
    std::filesystem::remove(session / "log");
    session.run_text({"run", session.write("c.yaml", "plugins: [suite.so]\ninclude: [logged]\nsampling: " + sampling)});
    return test::read_lines(session / "log");
  };
  long iteration_count = 0;
  for (const std::string& call : record_calls("{iterations: 12345, warmup: 10, min_rounds: 3}"))
    iteration_count += std::stol(call);
  CHECK(iteration_count == 12345 + 3 * 10);

  const host::Names adaptive = record_calls("{min_rounds: 4, time: 40ms, counters: false}");
  const auto get_process_id = [&](std::size_t from_end) {
    return adaptive.at(adaptive.size() - from_end).substr(adaptive.at(adaptive.size() - from_end).find(' '));
  };
  CHECK((get_process_id(1) != get_process_id(2) && get_process_id(2) != get_process_id(3) &&
         get_process_id(3) != get_process_id(4)));

  const auto run =
      session.run_json({"run", "suite.so", "--filter", "left", "--filter", "absent", "--filter", "twice#2"});
  CHECK_THAT(run.get_result("left")["message"].text, ContainsSubstring("returned before its loop had ended"));
  CHECK(run.get_result("absent")["status"].text == "skipped");
  CHECK(run.get_result("twice#2")["status"].text == "ok");
}

TEST_CASE("a suite's main may call RunSpecifiedBenchmarks several times, and then exit") {
  const Session session;
  compile_google_suite(session, R"(int main() {
  for (const std::string& name : std::vector<std::string>{"first", "second"}) {
    benchmark::RegisterBenchmark(name, [&name](benchmark::State& state) { for (auto _ : state) state.SetLabel(name); })->Iterations(5);
    benchmark::RunSpecifiedBenchmarks();
    benchmark::ClearRegisteredBenchmarks();
  }
  std::exit(0);
})");
  const auto run = session.run_json({"run", "suite.so"});
  CHECK(run.get_result("first/iterations:5")["environment"]["label"].text == "first");
  CHECK(run.get_result("second/iterations:5")["environment"]["label"].text == "second");
}

TEST_CASE("each call of RunSpecifiedBenchmarks runs the cases that its filter selects, on the data of that call") {
  const Session session;
  compile_google_suite(session, R"(int size = 0;
void report(benchmark::State& state) { for (auto _ : state) state.counters["size"] = size; }
BENCHMARK(report)->Name("a")->Iterations(5);
BENCHMARK(report)->Name("b")->Iterations(5);
int main() {
  size = 1; benchmark::RunSpecifiedBenchmarks("^a");
  size = 2; benchmark::RunSpecifiedBenchmarks("-^a");
  size = 3; benchmark::RunSpecifiedBenchmarks();
})");
  const auto run = session.run_json({"run", "suite.so"});
  CHECK(run.json["results"].items.size() == 4);
  CHECK(run.get_value("a/iterations:5", "size") == 1);
  CHECK(run.get_value("b/iterations:5", "size") == 2);
  CHECK(run.get_value("a/iterations:5#2", "size") == 3);
  CHECK(run.get_value("b/iterations:5#2", "size") == 3);
}

TEST_CASE("iterations that run with the timer paused are an error, and a pause between iterations is not") {
  const Session session;
  compile_google_suite(session, R"(
#define CASE(name, body) void name(benchmark::State& state) { long i = 0; for (auto _ : state) { body; benchmark::DoNotOptimize(++i); } } \
  BENCHMARK(name)
CASE(bad_always, state.PauseTiming());
CASE(bad_once, if (i == 3) state.PauseTiming());
CASE(bad_alternate, state.PauseTiming(); if (i % 2) state.ResumeTiming());
CASE(good_balanced, state.PauseTiming(); state.ResumeTiming());
CASE(good_scoped, benchmark::ScopedPauseTiming pause(state); if (!state.in_timed_section()) std::abort());
CASE(good_between, state.ResumeTiming(); state.PauseTiming());
CASE(good_twice, state.PauseTiming(); state.ResumeTiming(); state.PauseTiming());)");
  const auto run =
      session.run_json({"run", "suite.so", session.write("c.yaml", "sampling: {min_rounds: 2, time: 10ms}")});
  CHECK(run.status == 3);
  for (const char* name : {"bad_always", "bad_once", "bad_alternate"})
    CHECK_THAT(run.get_result(name)["message"].text, ContainsSubstring("ResumeTiming"));
  for (const char* name : {"good_balanced", "good_scoped", "good_between", "good_twice"})
    CHECK(run.get_result(name)["status"].text == "ok");
}

TEST_CASE("counters leave out the iterations that a call finishes after its process has enough") {
  SKIP_UNLESS(test::sanitizer.empty(), "a sanitizer replaces the allocator");
  const Session session;
  compile_google_suite(session, R"(void slow(benchmark::State& state) {
  for (auto _ : state) { benchmark::DoNotOptimize(new int); usleep(30000); }
}
BENCHMARK(slow);)");
  const std::string config = session.write("c.yaml", "sampling: {min_rounds: 2, time: 10ms}");
  CHECK(session.run_json({"run", "suite.so", config, "--against", "suite.so"}).get_value("slow", "allocations") == 1);
}

TEST_CASE("no user counter replaces a built-in metric") {
  host::Names names{"time", "ops_per_s", "max", "peak_memory"};
  for (const host::Percentile& percentile : host::percentiles) names.emplace_back(percentile.name);
  for (const host::Counter& counter : host::counters) names.emplace_back(counter.name);
  const Session session;
  compile_google_suite(session, R"(void counted(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
  state.counters["counter.max"] = 7;
  for (const char* name : {")" + host::join(names, "\", \"") +
                                    R"("}) state.counters[name] = -42;
}
BENCHMARK(counted);)");
  const auto run =
      session.run_json({"run", "suite.so", session.write("c.yaml", "sampling: {min_rounds: 2, time: 10ms}")});
  for (const std::string& name : names) {
    CAPTURE(name);
    CHECK(run.get_value("counted", (name == "max" ? "counter.counter." : "counter.") + name) == -42);
    CHECK(run.get_value("counted", name) != -42);
  }
  CHECK(run.get_value("counted", "counter.max") == 7);
}

TEST_CASE("the cases of a suite with a costly start-up share each round's process, and a failure ends only its own") {
  const Session session;
  compile_google_suite(session, R"(#include <unistd.h>
#include <fstream>
void run_case(benchmark::State& state) {
  if (state.range(0) == 2) std::abort();
  if (state.range(0) == 4) return state.SkipWithError("no data");
  std::ofstream("processes-" + std::to_string(state.range(0)), std::ios::app) << getpid() << "\n";
  for (auto _ : state) benchmark::ClobberMemory();
}
BENCHMARK(run_case)->DenseRange(1, 6);
int main() {
  usleep(400'000);
  benchmark::RunSpecifiedBenchmarks();
  std::ofstream("exited", std::ios::app) << "yes\n";
})");
  session.write("config.yaml", "{plugins: [suite.so], sampling: {min_rounds: 3, time: 1us}}");
  const auto run = session.run_json({"run", "config.yaml"});
  CHECK(run.get_result("run_case/2")["status"].text == "error");
  CHECK(run.get_result("run_case/4")["status"].text == "error");
  std::set<std::string> all_processes;
  for (const std::string index : {"1", "3", "5", "6"}) {
    CHECK(run.get_result("run_case/" + index)["rounds"].get_number() == 3);
    const host::Names lines = test::read_lines(session / ("processes-" + index));
    CHECK(std::set(lines.begin(), lines.end()).size() >= 3);
    all_processes.insert(lines.begin(), lines.end());
  }
  CHECK(all_processes.size() < 4 * 3);
  CHECK(test::read_lines(session / "exited").size() >= 1 + 3);
}
