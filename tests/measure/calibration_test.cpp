#include "measure/fake_platform.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace std::chrono_literals;
using test::FakeBehavior;
using test::FakeExperiment;

namespace {

double measure_time_change(FakeExperiment& experiment) {
  return *experiment.measure().comparison->results.at(0).changes.at(0).change;
}

/// Returns extra time for each of the first `cold_count` operations.
auto make_cold_start(std::uint64_t cold_count, double extra_ns) {
  return [=](std::uint64_t first, std::uint64_t count) {
    return extra_ns * static_cast<double>(std::min(first + count, cold_count) - std::min(first, cold_count));
  };
}

auto make_periodic_stall(std::uint64_t period, double stall_ns) {
  return [=](std::uint64_t first, std::uint64_t count) {
    const std::uint64_t stall_count = (first + count) / period - first / period;
    return stall_ns * static_cast<double>(stall_count);
  };
}

}  // namespace

TEST_CASE("a steady loop gets one calibration process, a 1 ms warm-up and 6 ms rounds") {
  FakeExperiment experiment({{1000}, {1000}});
  experiment.measure();
  CHECK(experiment.platform.processes.size() == 2 + 2 * 6);
  CHECK(experiment.platform.processes.front().operation_count >= 520'000);
  CHECK(experiment.platform.processes.back().first_counted_operation == 1000);
  CHECK(experiment.get_result(0).rounds.back().operations == 6000);
}

TEST_CASE("a worker is told exactly how many operations its round will run") {
  FakeExperiment experiment({{GENERATE(3.0, 1000.0, 5e6)}, {700}});
  experiment.measure();
  const test::FakeProcess& process = experiment.platform.processes.back();
  CHECK(process.start.remaining_operations == process.operation_count);
}

TEST_CASE("a warm-up of any length within the calibration is left out") {
  const std::uint64_t cold_count = GENERATE(300, 5000, 20'000, 100'000);
  FakeExperiment experiment({{1500, make_cold_start(cold_count, 1500)}, {1000, make_cold_start(cold_count, 2000)}});
  CHECK(measure_time_change(experiment) == Approx(0.5).margin(0.001));
  CHECK(experiment.platform.processes.back().first_counted_operation >= cold_count);
}

TEST_CASE("a small late slowdown of one variant is found from the ratio") {
  const auto late_slowdown = [](std::uint64_t first, std::uint64_t count) {
    return 100.0 * static_cast<double>(count) - make_cold_start(200'000, 100)(first, count);
  };
  FakeExperiment experiment({{1000, late_slowdown}, {1000}});
  CHECK(measure_time_change(experiment) == Approx(0.1).margin(0.001));
}

TEST_CASE("a machine that speeds up during calibration causes no long warm-up") {
  FakeExperiment experiment({{1000}, {1000}});
  experiment.platform.get_machine_slowdown = [](Nanoseconds now) { return now < 500ms ? 1.5 : 1.0; };
  experiment.measure();
  CHECK(experiment.platform.processes.back().first_counted_operation < 25'000);
}

TEST_CASE("a periodic stall counts in proportion, in either variant") {
  const std::uint64_t period = GENERATE(5000, 33'333, 130'000, 240'000);
  const FakeBehavior stalling{1000, make_periodic_stall(period, 300.0 * static_cast<double>(period))};
  FakeExperiment slower({stalling, {1000}});
  CHECK(measure_time_change(slower) == Approx(0.3).margin(0.03));
  FakeExperiment faster({{1000}, stalling});
  CHECK(measure_time_change(faster) == Approx(1 / 1.3 - 1).margin(0.03));
}

TEST_CASE("a small stall lengthens the rounds only if it has the same position in each process") {
  const bool is_random = GENERATE(false, true);
  std::uint64_t position = 100'000;
  const auto stall = [&](std::uint64_t first, std::uint64_t count) {
    if (first == 0 && is_random) position += 50'000;
    return first <= position && position < first + count ? 15e6 : 0.0;
  };
  FakeExperiment experiment({{1000, stall}, {1000}});
  experiment.measure();
  CHECK((experiment.get_result(0).rounds.back().operations == 6000) == is_random);
}

TEST_CASE("a longer sampling time finds a rarer stall") {
  FakeExperiment experiment({{1000, make_periodic_stall(900'000, 900e6)}, {1000}});
  experiment.job.sampling.time = 8s;
  CHECK(measure_time_change(experiment) == Approx(1).margin(0.1));
}

TEST_CASE("one disturbance during calibration does not lengthen the rounds") {
  FakeExperiment experiment({{1000}, {1000}});
  experiment.platform.get_machine_slowdown = [](Nanoseconds now) { return now > 300ms && now < 301ms ? 200.0 : 1.0; };
  experiment.measure();
  CHECK(experiment.get_result(0).rounds.back().operations == 6000);
}

TEST_CASE("a configured warm-up and an exact count are followed exactly") {
  FakeExperiment experiment({{1000}, {1200}});
  experiment.job.sampling.iterations = 1003;
  experiment.job.sampling.warmup_count = 7;
  experiment.measure();
  std::map<std::string, std::uint64_t> operation_counts;
  for (const test::FakeProcess& process : experiment.platform.processes) {
    CHECK(process.first_counted_operation == 7);
    operation_counts[process.build] += process.operation_count - 7;
  }
  CHECK(operation_counts == std::map<std::string, std::uint64_t>{{"a", 1003}, {"b", 1003}});
  CHECK(experiment.get_result(0).has_fixed_count);
}

TEST_CASE("a far faster variant runs more operations in each slice") {
  constexpr double cold_start_ns = 500;
  const auto cold_start = [](std::uint64_t /*first*/, std::uint64_t /*count*/) { return cold_start_ns; };
  const std::vector<FakeBehavior> behaviors{{100, cold_start}, {50'000, cold_start}};
  FakeExperiment ranking(behaviors, RunKind::build_ranking);
  const Evaluation evaluation = ranking.measure();
  const std::vector<RankedEntry>& entries = evaluation.rankings.at(0).entries;
  CHECK(entries.at(0).value == Approx(100).epsilon(0.02));
  CHECK(entries.at(1).ratio == Approx(500).epsilon(0.02));

  FakeExperiment comparison(behaviors);
  comparison.job.sampling.interleave = GENERATE(true, false);
  CHECK(1 + measure_time_change(comparison) == Approx(1.0 / 500).epsilon(0.02));
}

TEST_CASE("variants whose state grows keep equal counts, however far apart they are") {
  const auto make_growing = [](double ns_per_item) {
    return FakeBehavior{0, [ns_per_item](std::uint64_t first, std::uint64_t count) {
                          return ns_per_item * static_cast<double>(count) *
                                 (static_cast<double>(first) + static_cast<double>(count) / 2);
                        }};
  };
  const double ratio = GENERATE(4.1, 8.2, 100.0);
  FakeExperiment experiment({make_growing(ratio), make_growing(1)});
  CHECK(1 + measure_time_change(experiment) == Approx(ratio));
}

TEST_CASE("disturbances of a far faster variant do not make the slower one's rounds long") {
  const auto disturbance = [random = std::mt19937_64(GENERATE(1, 2, 3))](std::uint64_t /*first*/,
                                                                         std::uint64_t /*count*/) mutable {
    return random() % 500 == 0 ? 3e7 : 0;
  };
  FakeExperiment experiment({{3000}, {1, disturbance}});
  experiment.job.sampling.interleave = GENERATE(true, false);
  experiment.measure();
  for (const Round& round : experiment.get_result(0).rounds) CHECK(Nanoseconds(round.time_ns) < 1100ms);
  CHECK(experiment.get_result(0).status == Status::ok);
}

TEST_CASE("a long automatic warm-up counts toward the sampling budget") {
  const FakeBehavior behavior{1000, make_cold_start(100'000, 2000), 0.1};
  FakeExperiment experiment({behavior, behavior}, RunKind::measurement, "thresholds: {time: 0%}");
  experiment.measure();
  CHECK(experiment.get_result(0).rounds.size() < 30);
}
