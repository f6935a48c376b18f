// Seeded simulations of whole experiments, with their sequential stopping.

#include <cmath>

#include "measure/fake_platform.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace std::chrono_literals;
using test::FakeBehavior;
using test::FakeExperiment;

namespace {

constexpr int simulation_count = 100;

/// Each process has a speed of its own, and the machine's speed swings by a fifth every few rounds.
Evaluation simulate(FakeExperiment& experiment, int seed) {
  experiment.job.sampling.time = 200ms;
  experiment.job.sampling.warmup_count = 1;
  experiment.job.sampling.timeout = 50ms;  // It shortens the calibration.
  experiment.platform.get_machine_slowdown = [](Nanoseconds now) { return 1 + 0.2 * std::sin(now / 70ms); };
  return experiment.measure(static_cast<std::uint64_t>(seed));
}

std::vector<FakeBehavior> make_noisy_behaviors(const std::vector<double>& factors) {
  std::vector<FakeBehavior> behaviors;
  for (const double factor : factors) behaviors.push_back({1e6 * factor, {}, 0.015});
  return behaviors;
}

}  // namespace

TEST_CASE("equal variants are told apart in at most 5% of experiments, however many there are") {
  const std::size_t variant_count = GENERATE(2, 3, 8);
  int false_alarm_count = 0;
  for (int seed = 0; seed < simulation_count; ++seed) {
    FakeExperiment experiment(make_noisy_behaviors(std::vector(variant_count, 1.0)), RunKind::build_ranking,
                              "thresholds: {time: 0%}");
    false_alarm_count += simulate(experiment, seed).rankings.at(0).entries.back().rank > 1 ? 1 : 0;
  }
  CHECK(false_alarm_count <= simulation_count / 20);
}

TEST_CASE("the gate fails equal builds in at most 5% of suites") {
  int false_alarm_count = 0;
  for (int seed = 0; seed < simulation_count; ++seed) {
    FakeExperiment experiment(make_noisy_behaviors({1, 1}), RunKind::measurement, "thresholds: {time: 0%}");
    experiment.scenarios = {"x", "y", "z"};
    false_alarm_count += simulate(experiment, seed).outcome == Outcome::passed ? 0 : 1;
  }
  CHECK(false_alarm_count <= simulation_count / 20);
}

TEST_CASE("at least 95% of intervals hold the true ratio to the best entry") {
  std::vector<double> factors(GENERATE(2, 3, 8));
  for (std::size_t index = 0; index < factors.size(); ++index) factors[index] = std::pow(1.08, index);
  int covered_count = 0;
  int interval_count = 0;
  for (int seed = 0; seed < simulation_count; ++seed) {
    FakeExperiment experiment(make_noisy_behaviors(factors), RunKind::build_ranking);
    const Evaluation evaluation = simulate(experiment, seed);
    const std::vector<RankedEntry>& entries = evaluation.rankings.at(0).entries;
    const auto get_factor = [&](const RankedEntry& entry) { return factors.at(entry.name.front() - 'a'); };
    for (const RankedEntry& entry : std::span(entries).subspan(1)) {
      const double truth = get_factor(entry) / get_factor(entries.front());
      covered_count += entry.interval.value().low <= truth && truth <= entry.interval->high ? 1 : 0;
      ++interval_count;
    }
  }
  CHECK(covered_count >= 0.95 * interval_count);
}

TEST_CASE("entries at 1, 1, 1.15 and 2 times the work rank 1, 1, 3 and 4") {
  int correct_count = 0;
  for (int seed = 0; seed < simulation_count; ++seed) {
    FakeExperiment experiment(make_noisy_behaviors({2, 1, 1.15, 1}), RunKind::build_ranking);
    const Evaluation evaluation = simulate(experiment, seed);
    std::map<std::string, std::size_t> ranks;
    for (const RankedEntry& entry : evaluation.rankings.at(0).entries) ranks[entry.name] = entry.rank;
    correct_count += ranks == std::map<std::string, std::size_t>{{"a", 4}, {"b", 1}, {"c", 3}, {"d", 1}} ? 1 : 0;
  }
  CHECK(correct_count >= 99);
}
