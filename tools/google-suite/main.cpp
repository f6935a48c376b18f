// Times a paired verdict on the suite, and a plain run of the original for each of the two builds. Every case is
// measured.

#include <fmt/format.h>

#include <iostream>
#include <map>

#include "report/page.hpp"
#include "stats/intervals.hpp"
#include "support/programs.hpp"

int main(int argc, char** argv) {
  const std::string plugin = tools::build_path("tools/google-suite/suite_plugin.so");
  const tools::Timed ours = tools::ScratchHistory().bench_host(
      {"run", plugin, "--against", plugin, "--measure-all", "--shard", argc > 1 ? argv[1] : "1/1"});
  std::map<std::string, double> our_ns;
  std::map<std::string, int> verdicts;
  host::Names names;
  for (const host::Value& change : ours.document["comparison"]["changes"].items) {
    if (change["metric"].text != "time") continue;
    names.push_back(change["scenario"].text);
    our_ns[names.back()] = change["new"].get_number();
    ++verdicts[change["verdict"].text];
  }

  double original_s = 0;
  std::vector<double> ratios;
  for (int build = 0; build < 2; ++build) {
    const tools::Timed theirs =
        tools::run_for_json({tools::build_path("tools/google-suite/suite_original"), "--benchmark_format=json",
                             "--benchmark_filter=^(" + host::join(names, "|") + ")$"});
    original_s += theirs.seconds;
    for (const host::Value& run : theirs.document["benchmarks"].items)
      ratios.push_back(our_ns.at(run["name"].text) / run["cpu_time"].get_number());
  }

  host::Table sheet{{{host::format_count(names.size(), "case")}, {"", true}}};
  const auto add = [&sheet](const std::string& name, const std::string& value) {
    sheet.rows.push_back({{{name}, {value}}});
  };
  add("bench-host, a paired verdict", fmt::format("{:.1f} s", ours.seconds));
  add("Google Benchmark, a run of each build", fmt::format("{:.1f} s", original_s));
  add("our time per operation over its, median", fmt::format("{:.3f}", host::compute_median(ratios)));
  for (const auto& [verdict, count] : verdicts) add(verdict, std::to_string(count));
  std::cout << host::render_table({.tables = {sheet}}, false);
}
