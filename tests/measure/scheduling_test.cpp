#include <set>

#include "measure/fake_platform.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace std::chrono_literals;
using test::FakeBehavior;
using test::FakeExperiment;

TEST_CASE("each order of the variants is followed by its reverse, so a linear drift cancels") {
  const std::size_t variant_count = GENERATE(2, 3, 8);
  FakeExperiment experiment(std::vector<FakeBehavior>(variant_count), RunKind::build_ranking);
  experiment.platform.get_machine_slowdown = [](Nanoseconds now) { return 1 + now / 100s; };
  const Evaluation evaluation = experiment.measure();
  const std::vector<std::string>& slices = experiment.platform.counted_slices;
  const auto block_size = static_cast<std::ptrdiff_t>(2 * variant_count);
  REQUIRE(std::ssize(slices) % block_size == 0);
  std::set<std::string> first_movers;
  bool are_palindromes = true;
  for (auto block = slices.begin(); block != slices.end(); block += block_size) {
    are_palindromes =
        are_palindromes && std::equal(block, block + block_size, std::reverse_iterator(block + block_size));
    first_movers.insert(*block);
  }
  CHECK(are_palindromes);
  CHECK(first_movers.size() == variant_count);
  CHECK(evaluation.rankings.at(0).entries.back().ratio == Approx(1).margin(1e-6));
}

TEST_CASE("jobs take their rounds in turn") {
  FakeExperiment experiment(std::vector<FakeBehavior>{{1e6}});
  experiment.job.descriptor.shape = Shape::trial;
  experiment.job.sampling.trials = 3;
  experiment.scenarios = {"x", "y"};
  experiment.measure();
  std::string order;
  for (const test::FakeProcess& process : experiment.platform.processes) order += process.start.plugin_path.front();
  CHECK(order == "xyxyxy");
}

TEST_CASE("each round runs another layout, and records its number") {
  FakeExperiment experiment({{.operation_ns = 1e6, .offset_slowdowns = {1, 2, 3, 4}}});
  experiment.job.descriptor.shape = Shape::trial;
  experiment.job.sampling.trials = 5;
  experiment.has_layouts = true;
  experiment.measure();
  for (std::uint32_t index = 0; index < 5; ++index) {
    const Round& round = experiment.get_result(0).rounds.at(index);
    CHECK(round.layout == index + 1);
    CHECK(round.time_ns == 1e6 * (1 + round.layout % 4));
  }
}

TEST_CASE("code that only moved is unchanged and fragile, and a slowdown beside the move is found") {
  const double factor = GENERATE(1.0, 1.1);
  const std::uint64_t seed = GENERATE(range(1, 11));
  FakeExperiment experiment(
      {{.operation_ns = 1000 * factor, .process_noise = 0.01, .offset_slowdowns = {1.5, 1, 1, 1.2}},
       {.process_noise = 0.01, .offset_slowdowns = {1, 1, 1.2, 1.5}}});
  experiment.has_layouts = true;
  const Comparison comparison = *experiment.measure(seed).comparison;
  CHECK(comparison.results.at(0).get_verdict() == (factor == 1 ? Verdict::unchanged : Verdict::regressed));
  CHECK(comparison.results.at(0).placement_effect == Approx(0.5).margin(0.06));
  CHECK_THAT(comparison.notes.at(0), ContainsSubstring("Fragile"));
}

TEST_CASE("warm-up trials are run and discarded") {
  FakeExperiment experiment(std::vector<FakeBehavior>{{1e6}});
  experiment.job.descriptor.shape = Shape::trial;
  experiment.job.sampling.trials = 3;
  experiment.job.sampling.warmup_count = 2;
  experiment.measure();
  CHECK(experiment.platform.processes.size() == 5);
  CHECK(experiment.get_result(0).rounds.size() == 3);
}

TEST_CASE("a load's duration is divided among its rounds") {
  FakeExperiment experiment(std::vector<FakeBehavior>{{1e6}});
  experiment.job.descriptor.shape = Shape::load;
  experiment.job.load = {.rate_per_s = 50, .duration = 3s};
  experiment.measure();
  CHECK(experiment.platform.processes.size() == 6);
  const protocol::LoadPlan& plan = experiment.platform.processes.back().start.load;
  CHECK(plan.duration_ns == 500e6);
  CHECK(plan.warmup_ns == 100e6);
  CHECK(plan.rate_per_s == 50);
}

TEST_CASE("a clear comparison stops after six pairs, and a noisy one gets more") {
  FakeExperiment clear({{1200}, {1000}});
  CHECK(clear.measure().outcome == Outcome::failed);
  CHECK(clear.get_result(0).rounds.size() == 6);
  FakeExperiment noisy({{.process_noise = 0.04}, {.process_noise = 0.04}});
  CHECK(noisy.measure().comparison->results.at(0).get_verdict() == Verdict::unchanged);
  CHECK(noisy.get_result(0).rounds.size() > 6);
}

TEST_CASE("max_time starts no round that would end later, and a run that it leaves undecided exits 3") {
  FakeExperiment experiment({{1e9, {}, 0.2}, {1e9, {}, 0.2}});
  experiment.job.descriptor.shape = Shape::trial;
  experiment.max_time = 7s;
  const Evaluation evaluation = experiment.measure();
  CHECK(experiment.get_result(0).rounds.size() == 3);
  CHECK(experiment.get_result(0).is_truncated);
  CHECK(evaluation.outcome == Outcome::unmeasured);
}

TEST_CASE("time that max_time leaves over goes to an undecided comparison") {
  const auto count_rounds = [](std::optional<Nanoseconds> max_time) {
    FakeExperiment experiment({{1e9, {}, 0.1}, {1e9, {}, 0.1}}, RunKind::measurement, "thresholds: {time: 0%}");
    experiment.job.descriptor.shape = Shape::trial;
    experiment.max_time = max_time;
    CHECK(experiment.measure().outcome == Outcome::passed);
    return experiment.get_result(0).rounds.size();
  };
  CHECK(count_rounds(std::nullopt) <= 10);
  CHECK(count_rounds(100s) >= 45);
}

TEST_CASE("an entry whose rank is settled gets no more rounds") {
  FakeExperiment experiment({{1e6, {}, 0.03}, {1e6, {}, 0.03}, {3e6, {}, 0.03}}, RunKind::build_ranking);
  const Evaluation evaluation = experiment.measure();
  CHECK(evaluation.rankings.at(0).entries.at(2).rank == 3);
  CHECK(experiment.get_result(2).rounds.size() == 6);
  CHECK(experiment.get_result(0).rounds.size() > 6);
  CHECK(experiment.get_result(1).rounds.size() == experiment.get_result(0).rounds.size());
}
