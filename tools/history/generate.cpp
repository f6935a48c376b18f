// Writes a synthetic history, through the code that records real runs.
// Usage: generate-history PATH [RUNS [SCENARIOS]]

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <random>

#include "experiment/run_writer.hpp"
#include "platform/files.hpp"
#include "platform/machine.hpp"

namespace {

using namespace host;

constexpr int rounds_per_result = 8;
constexpr std::int64_t between_runs_ms = 6 * 3600 * 1000;

/// A scenario whose time steps once, if at all, and whose latencies have a long tail.
struct Subject {
  Result blank;
  double time_ns = 0;
  double noise = 0;
  int step_run = 0;
  double step = 1;
  bool has_recall = false;
  std::vector<Histogram> latencies;  ///< Before and after the step. Drawing new ones for each round would take minutes.
};

Histogram draw_latencies(double mean_ns, std::mt19937_64& random) {
  std::normal_distribution<double> usual(0, 0.12);
  std::exponential_distribution<double> tail(1);
  Histogram histogram;
  for (int i = 0; i < 2000; ++i)
    histogram.add(static_cast<std::uint64_t>(mean_ns * std::exp(usual(random) + (i % 100 == 0 ? tail(random) : 0))));
  return histogram;
}

/// Of each ten, four are one sweep and one is a search with a recall. Every third has a step.
Subject make_subject(int number, int runs, std::mt19937_64& random) {
  std::uniform_real_distribution<double> uniform;
  const int family = number / 10;
  const int member = number % 10;
  Subject subject{.blank = {.plugin = "synthetic", .recipe = "sampling:\n  time: 1s\n", .status = Status::ok},
                  .time_ns = std::pow(10, 2 + 4 * uniform(random)),
                  .noise = 0.005 + 0.015 * uniform(random),
                  .step_run = static_cast<int>(runs * (0.05 + 0.9 * uniform(random))),
                  .step = number % 3 != 0   ? 1
                          : number % 2 == 0 ? 1.1 + uniform(random) / 3
                                            : 0.9 - uniform(random) / 3,
                  .has_recall = member == 4};
  Result& result = subject.blank;
  result.scenario = fmt::format("suite{}.{}", family,
                                member < 4           ? "lookup"
                                : subject.has_recall ? "search"
                                                     : fmt::format("case{}", member));
  if (member < 4) {
    result.swept.set("entries", std::pow(10, member + 2));
    subject.time_ns = 100.0 * (family + 1) * std::pow(2.5, member);
  }
  result.metadata.checks = {{"the answer is right"}};
  result.metadata.params = {{"seed", "1"}};
  if (subject.has_recall) result.metadata.metrics = {{"recall", "", Better::higher, MetricKind::exact}};
  for (const double factor : {1.0, subject.step})
    subject.latencies.push_back(draw_latencies(subject.time_ns * factor, random));
  return subject;
}

Result make_result(const Subject& subject, int run, std::int64_t started_ms, std::mt19937_64& random) {
  std::normal_distribution<double> normal;
  const bool stepped = run >= subject.step_run;
  const double outlier = random() % 300 == 0 ? 1.4 : 1;
  const double time_ns =
      subject.time_ns * (stepped ? subject.step : 1) * outlier * std::exp(subject.noise * normal(random));
  Result result = subject.blank;
  for (int number = 0; number < rounds_per_result; ++number) {
    Round& round = result.rounds.emplace_back();
    round.started_ms = started_ms + number * 1000;
    round.operations = static_cast<std::uint64_t>(2e7 / time_ns) + 1;
    round.time_ns =
        std::round(static_cast<double>(round.operations) * time_ns * std::exp(subject.noise * normal(random)));
    round.clock_ns = 20 + normal(random);
    round.peak_memory_bytes = (8 << 20) + random() % 100 * 4096;
    round.reference_ns = 1e5 * (1 + normal(random) / 100);
    round.latency = subject.latencies[stepped ? 1 : 0];
    if (subject.has_recall) round.readings = {{"recall", 1 - 2 / std::pow(subject.time_ns, 0.4)}};
  }
  return result;
}

void generate(const std::string& path, int runs, int scenarios) {
  if (std::filesystem::exists(path)) throw InputError(path + " exists already");
  std::mt19937_64 random(1);
  std::vector<Subject> subjects;
  for (int number = 0; number < scenarios; ++number) subjects.push_back(make_subject(number, runs, random));
  History history(path, History::Access::create);
  Transaction transaction(history.database(), Transaction::write);
  const std::int64_t now_ms = get_epoch_ms();
  for (int number = 0; number < runs; ++number) {
    const std::int64_t started_ms = now_ms - (runs - number) * between_runs_ms;
    Run run{{.uuid = make_random_uuid(),
             .name = "synthetic",
             .status = RunStatus::complete,
             .passed = true,
             .started_ms = started_ms,
             .finished_ms = started_ms + 60'000,
             .command = "generate-history",
             .commit = compute_sha256_hex(std::to_string(number)).substr(0, 40),
             .version = std::string(get_host_version())}};
    run.environment = describe_machine();
    run.policy = read_policy(Value::map());
    for (const Subject& subject : subjects)
      run.get_results().push_back(make_result(subject, number, started_ms, random));
    insert_run(history.database(), run, {});
    insert_figures(history.database(), evaluate(run, run.policy));
  }
  transaction.commit();
}

}  // namespace

int main(int argc, char** argv) try {
  const Names arguments(argv + 1, argv + argc);
  if (arguments.empty() || arguments.size() > 3) throw InputError("usage: generate-history PATH [RUNS [SCENARIOS]]");
  const auto count = [&arguments](std::size_t at, int otherwise) {
    return at < arguments.size() ? static_cast<int>(read_count(arguments[at], 1, 1'000'000)) : otherwise;
  };
  generate(arguments[0], count(1, 2000), count(2, 200));
} catch (const std::exception& error) {
  fmt::print(stderr, "generate-history: {}\n", error.what());
  return 2;
}
