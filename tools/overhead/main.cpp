// What the framework itself costs, in turns with Google Benchmark. Each figure is the median of five.

#include <fmt/format.h>

#include <functional>
#include <iostream>

#include "platform/files.hpp"
#include "report/page.hpp"
#include "stats/intervals.hpp"
#include "support/programs.hpp"

namespace {

using Measure = std::function<double()>;

const std::string plugin = tools::build_path("tools/overhead/overhead_plugin.so");

tools::Timed ours(const std::string& name, const std::string& sampling = "{}") {
  const tools::ScratchHistory history;
  host::write_file(history.directory() + "/sampling.yaml", "sampling: " + sampling);
  return history.bench_host({"run", history.directory() + "/sampling.yaml", plugin, "--filter", name});
}

tools::Timed googles(const std::string& name) {
  return tools::run_for_json(
      {tools::build_path("tools/overhead/overhead_google"), "--benchmark_filter=^" + name, "--benchmark_format=json"});
}

double our_ns(const std::string& name, const std::string& sampling = "{}") {
  return ours(name, sampling).document["results"].items.at(0)["metrics"]["time"]["value"].get_number();
}

double google_ns(const std::string& name) {
  return googles(name).document["benchmarks"].items.at(0)["real_time"].get_number();
}

double compile_ns(const std::string& source, const host::Names& flags) {
  const tools::ScratchHistory scratch;
  host::write_file(scratch.directory() + "/one.cpp", source);
  host::Names command{"g++", "-std=c++17", "-O2", scratch.directory() + "/one.cpp", "-o", scratch.directory() + "/one"};
  command.insert(command.end(), flags.begin(), flags.end());
  return 1e9 * tools::run_for_json(command).seconds;
}

host::Row row(const std::string& name, const Measure& first, const Measure& second = {}) {
  std::vector<double> firsts;
  std::vector<double> seconds;
  for (int turn = 0; turn < 5; ++turn) {
    firsts.push_back(first());
    if (second) seconds.push_back(second());
  }
  const auto shown = [](double ns) {
    return ns > 9e3 && ns < 11e3 ? fmt::format("{:.0f} ns", ns) : host::format_value(ns, "ns");
  };
  return {{{name}, {shown(host::compute_median(firsts))}, {shown(host::compute_median(seconds))}}};
}

/// Two real runs of 1,000 results, each with eight rounds of 1,000 singly timed operations.
host::Row large_comparison() {
  const tools::ScratchHistory history;
  std::string seeds = "0";
  for (int seed = 1; seed < 1000; ++seed) seeds += fmt::format(", {}", seed);
  host::write_file(history.directory() + "/large.yaml",
                   fmt::format("include: [steady]\nsampling: {{iterations: 80000, min_rounds: 8}}\nscenarios: "
                               "[{{match: steady, sweep: {{seed: [{}]}}}}]",
                               seeds));
  for (int run = 0; run < 2; ++run) history.bench_host({"run", history.directory() + "/large.yaml", plugin});
  return row("stored compare of 1,000 scenarios",
             [&] { return 1e9 * history.bench_host({"compare", "1", "2"}).seconds; });
}

}  // namespace

int main(int argc, char** argv) {
  const bool only_large = argc > 1 && std::string(argv[1]) == "--large";
  host::Table sheet{{{""}, {"bench-host", true}, {"Google Benchmark", true}}};
  if (only_large) {
    sheet.rows = {large_comparison()};
  } else {
    sheet.rows = {
        row(
            "an empty loop", [] { return our_ns("empty"); }, [] { return google_ns("empty"); }),
        row(
            "the same, 100 ms into a process",
            [] { return our_ns("empty", "{warmup: 100ms, min_rounds: 5, time: 40ms}"); },
            [] { return google_ns("empty"); }),
        row(
            "added by a fresh input", [] { return our_ns("fresh") - our_ns("in_place"); },
            [] { return google_ns("fresh") - google_ns("in_place"); }),
        row(
            "a 10 \u00B5s busy-wait", [] { return our_ns("busy_wait"); }, [] { return google_ns("busy_wait"); }),
        row(
            "a steady scenario's whole run", [] { return 1e9 * ours("steady").seconds; },
            [] { return 1e9 * googles("steady").seconds; }),
        row(
            "building one scenario",
            [] {
              return compile_ns(
                  "#include <bench/bench.hpp>\nBENCH_SCENARIO(\"one\", state) { int n = 0; for (auto _ : state) "
                  "bench::keep(++n); }",
                  {"-shared", "-fPIC", "-I", tools::source_path("sdk/include")});
            },
            [] {
              return compile_ns(
                  "#include <benchmark/benchmark.h>\nvoid one(benchmark::State& state) { int n = 0; for (auto _ : "
                  "state) "
                  "benchmark::DoNotOptimize(++n); }\nBENCHMARK(one);\nBENCHMARK_MAIN();",
                  {"-lbenchmark"});
            })};
  }
  std::cout << host::render_table({.tables = {sheet}}, false);
}
