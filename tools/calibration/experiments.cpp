#include "experiments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <thread>

#include "json/json.hpp"
#include "store/history.hpp"
#include "support/programs.hpp"
#include "workloads.hpp"

namespace calibration {
namespace {

using host::Value;

/// One thread for each CPU, which computes and walks through 8 MB, until this is destroyed.
class BackgroundLoad {
 public:
  explicit BackgroundLoad(bool on) {
    for (unsigned i = 0; on && i < std::thread::hardware_concurrency(); ++i) {
      threads_.emplace_back([](const std::stop_token& stop) {
        std::vector<std::uint64_t> memory(1 << 20);
        for (std::uint64_t state = 1; !stop.stop_requested();) {
          for (int step = 0; step < 100; ++step) state = state * 6364136223846793005U + 1442695040888963407U;
          memory[state >> 44] += state;
        }
      });
    }
  }

 private:
  std::vector<std::jthread> threads_;
};

std::string get_build_path(const char* kind, const std::string& build) {
  return tools::build_path(fmt::format("tools/calibration/{}_{}{}", kind, build, kind[0] == 'p' ? ".so" : ""));
}

void read_comparison(const Value& document, Suite& suite) {
  suite.failed = !document["comparison"]["passed"].get_bool();
  for (const Value& change : document["comparison"]["changes"].items) {
    const std::string& verdict = change["verdict"].text;
    if (change["metric"].text == "time") {
      suite.findings.push_back({change["scenario"].text, verdict, verdict, change["change"].get_number_or(0)});
      if (!change["low"].is_null())
        suite.findings.back().interval = {change["low"].get_number(), change["high"].get_number_or(0)};
    } else if (!change["gated"].get_bool()) {
      continue;
    } else if (verdict == "regressed" ||
               (verdict != "unchanged" && suite.findings.back().worst_verdict == "unchanged")) {
      suite.findings.back().worst_verdict = verdict;
    }
  }
}

/// Divides the suite's wall time among its scenarios, which may have run side by side.
void read_seconds(const host::Run& run, Suite& suite) {
  host::Nanoseconds total{};
  for (const host::Result& result : run.get_results()) total += result.wall_time;
  for (std::size_t index = 0; index < run.get_results().size(); ++index)
    suite.findings.at(index).seconds = suite.seconds * (run.get_results()[index].wall_time / total);
}

void run_comparison(Suite& suite, std::size_t repetition) {
  const Experiment& experiment = suite.experiment;
  const tools::ScratchHistory history;
  const std::string planted = get_build_path("plugin", std::to_string(experiment.planted_percent));
  if (experiment.method == "stored" || experiment.method == "drift") {
    for (const std::string& plugin : {get_build_path("plugin", "base"), planted}) {
      const BackgroundLoad busy(experiment.busy &&
                                (experiment.method == "stored" || (plugin == planted) == (repetition % 2 == 0)));
      suite.seconds += history.bench_host({"run", plugin}).seconds;
    }
    return read_comparison(history.bench_host({"compare", "1", "2"}).document, suite);
  }
  const BackgroundLoad busy(experiment.busy);
  host::Names arguments{"run", planted, "--against", get_build_path("plugin", "base")};
  if (experiment.method == "moved") {
    static const host::Names edits{"unused16", "functions", "unused32", "objects", "unused48", "string"};
    const auto get_path = [](const std::string& edit, int percent) {
      return tools::build_path(fmt::format("tools/calibration/moved_{}_{}.so", edit, percent));
    };
    arguments = {"run", get_path(edits[repetition % edits.size()], experiment.planted_percent), "--against",
                 get_path("base", 0)};
  }
  // Nearly all of these builds' code is the same, so screening would hide the statistics that are being calibrated.
  arguments.emplace_back("--measure-all");
  if (experiment.method == "any") arguments.insert(arguments.end(), {"--threshold", "0%"});
  const tools::Timed paired = history.bench_host(arguments);
  suite.seconds = paired.seconds;
  read_comparison(paired.document, suite);
  read_seconds(host::History(history.path(), host::History::Access::read).load(1), suite);
}

/// The two-sided Mann-Whitney test at 5%, which Google Benchmark's compare.py applies, for ten values a side.
bool differ_by_u_test(const std::vector<double>& first, const std::vector<double>& second) {
  constexpr long critical_u = 23;
  long u = 0;
  for (const double value : first) u += std::ranges::count_if(second, [value](double other) { return other < value; });
  return std::min(u, 100 - u) <= critical_u;
}

void run_google_benchmark(Suite& suite, const std::string& workload) {
  const BackgroundLoad busy(suite.experiment.busy);
  std::vector<std::vector<double>> sides;
  for (const std::string& build : {std::string("base"), std::to_string(suite.experiment.planted_percent)}) {
    const tools::Timed run = tools::run_for_json({get_build_path("google", build), "--benchmark_filter=^" + workload,
                                                  "--benchmark_repetitions=10", "--benchmark_format=json"});
    suite.seconds += run.seconds;
    sides.emplace_back();
    for (const Value& row : run.document["benchmarks"].items) {
      if (row["run_type"].text == "iteration") sides.back().push_back(row["real_time"].get_number());
    }
  }
  const double change = host::compute_moments(sides[1]).mean / host::compute_moments(sides[0]).mean - 1;
  const std::string verdict = !differ_by_u_test(sides[0], sides[1]) ? "unchanged"
                              : change > 0                          ? "regressed"
                                                                    : "improved";
  suite.failed = verdict == "regressed";
  suite.findings.push_back({workload, verdict, verdict, change, std::nullopt, suite.seconds});
}

/// Returns the planted percentages of the builds that `experiment` ranks, fastest first.
std::vector<int> list_ranked_percents(const Experiment& experiment) {
  return experiment.method == "rank4" ? std::vector{0, 0, 15, 100} : std::vector{0, 0, 1, 15, 30, 40, 40, 100};
}

/// Copies each build into the history's directory, so that equal builds have different paths.
host::Names copy_ranked_builds(const std::vector<int>& percents, const tools::ScratchHistory& history) {
  host::Names paths;
  for (const int percent : percents) {
    const std::string build = paths.empty() ? "base" : std::to_string(percent);
    paths.push_back(fmt::format("{}/entry{}.so", history.directory(), paths.size()));
    std::filesystem::copy_file(get_build_path("plugin", build), paths.back());
  }
  return paths;
}

/// Returns 1 plus the number of builds that are faster than `percent` by more than the default threshold.
int compute_expected_rank(int percent, const std::vector<int>& percents) {
  constexpr double threshold_ratio = 1.05;
  return 1 + static_cast<int>(std::ranges::count_if(
                 percents, [percent](int other) { return 100.0 + percent > threshold_ratio * (100 + other); }));
}

void run_ranking(Suite& suite, const std::string& filter) {
  const tools::ScratchHistory history;
  const std::vector<int> percents = list_ranked_percents(suite.experiment);
  const host::Names paths = copy_ranked_builds(percents, history);
  host::Names arguments{"rank", "--filter", filter};
  arguments.insert(arguments.end(), paths.begin(), paths.end());
  const BackgroundLoad busy(suite.experiment.busy);
  const tools::Timed ranked = history.bench_host(arguments);
  suite.seconds = ranked.seconds;
  for (const Value& ranking : ranked.document["rankings"].items) {
    std::size_t correct_count = 0;
    for (const Value& entry : ranking["entries"].items) {
      const auto path = std::ranges::find(paths, entry["name"].text);
      const int percent = percents.at(static_cast<std::size_t>(path - paths.begin()));
      if (entry["rank"].spelling() == std::to_string(compute_expected_rank(percent, percents))) ++correct_count;
    }
    suite.findings.push_back({ranking["scenario"].text, correct_count == paths.size() ? "correct" : "wrong"});
  }
}

void run_all_pairs(Suite& suite, const std::string& workload) {
  const tools::ScratchHistory history;
  const std::vector<int> percents = list_ranked_percents(suite.experiment);
  const host::Names paths = copy_ranked_builds(percents, history);
  const BackgroundLoad busy(suite.experiment.busy);
  bool is_correct = true;
  for (std::size_t slower = 0; slower < paths.size(); ++slower) {
    for (std::size_t faster = 0; faster < slower; ++faster) {
      const tools::Timed paired =
          history.bench_host({"run", paths[slower], "--against", paths[faster], "--measure-all", "--filter", workload});
      suite.seconds += paired.seconds;
      Suite pair;
      read_comparison(paired.document, pair);
      is_correct = is_correct && pair.failed == (compute_expected_rank(percents[slower], {percents[faster]}) > 1);
    }
  }
  suite.findings.push_back({workload, is_correct ? "correct" : "wrong"});
}

}  // namespace

Suite run_experiment(const Experiment& experiment, std::size_t repetition) {
  Suite suite{experiment};
  const std::string& workload = workloads()[repetition % workloads().size()].name;
  if (experiment.method == "google") {
    run_google_benchmark(suite, workload);
  } else if (experiment.method == "pairs8") {
    run_all_pairs(suite, workload);
  } else if (experiment.is_ranking()) {
    run_ranking(suite, experiment.method == "rank4" ? "*" : workload);
  } else {
    run_comparison(suite, repetition);
  }
  return suite;
}

}  // namespace calibration
