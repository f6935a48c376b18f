#include <cmath>
#include <random>

#include "analysis/fake_runs.hpp"
#include "support/catch.hpp"

using namespace host;
using namespace test;
using enum Verdict;

namespace {

TestComparison compare_as_paired(const Result& base, const Result& current, const std::string& policy = "{}") {
  return evaluate_comparison(make_paired_run({base}, {current}, policy));
}

TestComparison compare_as_stored(const Result& base, const Result& current, const std::string& policy = "{}") {
  return evaluate_comparison(make_fake_run({base}), make_fake_run({current}, policy));
}

Result add_latency_samples(Result result, std::uint64_t duration_ns, int samples) {
  return transform_rounds(std::move(result), [&](Round& round) {
    round.clock_ns = 30;
    for (int i = 0; i < samples; ++i) round.latency.add(duration_ns);
  });
}

const Result constant_result = make_fake_result("a", 1000, 0);

}  // namespace

TEST_CASE("a verdict depends on the position of the whole interval") {
  CHECK(compare_as_paired(constant_result, make_fake_result("a", 1030)).get_verdict() == unchanged);
  CHECK(compare_as_paired(constant_result, make_fake_result("a", 1070)).get_verdict() == regressed);
  CHECK(compare_as_paired(constant_result, make_fake_result("a", 930)).get_verdict() == improved);
  CHECK(compare_as_paired(constant_result, make_fake_result("a", 1050)).get_verdict() == inconclusive);
  CHECK(compare_as_paired(constant_result, make_fake_result("a", 1070), "thresholds: {time: 10%}").get_verdict() ==
        unchanged);
  CHECK(compare_as_paired(constant_result, make_fake_result("a", 1020), "thresholds: {time: 0%}").get_verdict() ==
        regressed);
  CHECK(compare_as_paired(constant_result, constant_result, "thresholds: {time: 0%}").get_verdict() == inconclusive);
}

TEST_CASE("an inconclusive scenario reports its detectable change, and fails only a strict gate") {
  const Result noisy = make_fake_result("a", 1000, 0.2);
  CHECK_THAT(compare_as_paired(constant_result, noisy).get_change("time").message,
             ContainsSubstring("could have detected a change of"));
  CHECK(compare_as_paired(constant_result, noisy).outcome == Outcome::passed);
  CHECK(compare_as_paired(constant_result, noisy, "strict: true").outcome == Outcome::failed);
}

TEST_CASE("990 ns against 1.1 us is +11.1%, and a stored comparison allows 15%") {
  const TestComparison comparison = compare_as_stored(make_fake_result("a", 990), make_fake_result("a", 1100));
  CHECK(*comparison.get_change("time").change == Approx(1 / 9.0));
  CHECK(comparison.get_verdict() == unchanged);
  CHECK(compare_as_stored(constant_result, make_fake_result("a", 1400)).get_verdict() == regressed);
  CHECK(compare_as_stored(constant_result, make_fake_result("a", 1100), "thresholds: {time: 5%}").get_verdict() ==
        regressed);
}

TEST_CASE("a metric is compared in its own direction, and gated only when a threshold names it") {
  const MetricInfo rate{"throughput", "ops/s", Better::higher};
  const Result slow = add_metric(constant_result, rate, {100});
  const Result fast = add_metric(constant_result, rate, {200});
  for (const auto compare : {compare_as_paired, compare_as_stored}) {
    CHECK(compare(slow, fast, "{}").get_verdict("throughput") == improved);
    CHECK(compare(fast, slow, "{}").get_verdict("throughput") == regressed);
    CHECK(compare(fast, slow, "{}").outcome == Outcome::passed);
    CHECK(compare(fast, slow, "thresholds: {throughput: 10%}").outcome == Outcome::failed);
  }
}

TEST_CASE("a metric that rises from zero has a verdict but no ratio") {
  const MetricInfo allocations{"allocations", "", Better::lower, GENERATE(MetricKind::exact, MetricKind::noisy)};
  const Result none = add_metric(constant_result, allocations, {0});
  for (const auto compare : {compare_as_paired, compare_as_stored}) {
    CHECK(compare(none, none, "{}").get_verdict("allocations") == unchanged);
    const Change change = compare(none, add_metric(constant_result, allocations, {3}), "{}").get_change("allocations");
    CHECK(change.verdict == regressed);
    CHECK_FALSE(change.change);
  }
}

TEST_CASE("faster with less recall in one round fails, and so does losing the metric") {
  const MetricInfo recall{"recall", "", Better::higher, MetricKind::exact};
  const Result base = add_metric(constant_result, recall, {0.9});
  const TestComparison comparison =
      compare_as_paired(base, add_metric(make_fake_result("a", 500), recall, {0.9, 0.9, 0.899}));
  CHECK(comparison.get_verdict() == improved);
  CHECK(comparison.get_verdict("recall") == regressed);
  CHECK(comparison.outcome == Outcome::failed);
  CHECK(compare_as_paired(base, constant_result).get_verdict("recall") == removed);
  CHECK(compare_as_paired(base, add_metric(constant_result, recall, {0.9, std::nan("")})).outcome == Outcome::failed);
  CHECK(compare_as_paired(constant_result, base).outcome == Outcome::passed);
}

TEST_CASE("the median of slices decides a change only where the sum agrees, and never gives unchanged") {
  const Result sliced = transform_rounds(constant_result, [](Round& round) { round.slice_times_ns = {1000}; });
  const auto make_sliced_result = [](double operation_ns, double ratio) {
    return transform_rounds(make_fake_result("a", operation_ns, 0.15),
                            [ratio](Round& round) { round.slice_times_ns = {1000 * ratio}; });
  };
  CHECK(compare_as_paired(sliced, make_sliced_result(1100, 1.1)).get_verdict() == regressed);
  CHECK(compare_as_paired(sliced, make_sliced_result(1000, 1.1)).get_verdict() == inconclusive);
  CHECK(compare_as_paired(sliced, make_sliced_result(1000, 1.0)).get_verdict() == inconclusive);
  const Result rarely_slow =
      transform_rounds(make_fake_result("a", 1300), [](Round& round) { round.slice_times_ns = {1000}; });
  CHECK(compare_as_paired(sliced, rarely_slow).get_verdict() == regressed);
}

TEST_CASE("p95 is gated unless the clock resolution or the sample count is insufficient") {
  CHECK(compare_as_paired(add_latency_samples(constant_result, 1000, 100),
                          add_latency_samples(constant_result, 1300, 100))
            .get_verdict("p95") == regressed);
  CHECK(compare_as_paired(add_latency_samples(constant_result, 1000, 100),
                          add_latency_samples(constant_result, 1300, 100), "thresholds: {p95: off}")
            .outcome == Outcome::passed);
  CHECK(compare_as_paired(add_latency_samples(constant_result, 1000, 5), add_latency_samples(constant_result, 1300, 5))
            .changes.size() == 1);
  const TestComparison too_short =
      compare_as_paired(add_latency_samples(constant_result, 10, 100), add_latency_samples(constant_result, 20, 100),
                        "{strict: true, thresholds: {p95: 15%}}");
  CHECK(too_short.outcome == Outcome::failed);
  CHECK(too_short.get_change("p95").message == "too short for the clock to resolve");

  const Result below_clock_resolution = add_latency_samples(constant_result, 10, 100);
  const ResultAssessment bound =
      assess_result(below_clock_resolution,
                    make_fake_run({constant_result}, "scenarios: [{match: a, budgets: {p95: {max: 40ns}}}]").policy);
  CHECK(find_named(bound.metrics, "p95")->upper_bound);
  CHECK(bound.status == Status::ok);
}

TEST_CASE("a suite of many unchanged scenarios keeps its false alarms within one budget") {
  std::mt19937_64 random(6);
  std::lognormal_distribution<double> noise(0, 0.03);
  int failed = 0;
  for (int suite = 0; suite < 60; ++suite) {
    std::vector<Result> base;
    std::vector<Result> results;
    for (int i = 0; i < 100; ++i) {
      base.push_back(make_fake_result(std::to_string(i), 1000));
      results.push_back(transform_rounds(base.back(), [&](Round& round) { round.time_ns *= noise(random); }));
    }
    failed += evaluate_comparison(make_paired_run(base, results, "thresholds: {time: 0%}")).outcome == Outcome::failed
                  ? 1
                  : 0;
  }
  CHECK(failed <= 2);
}

TEST_CASE("a shard gets only its fraction of the suite's false-alarm probability") {
  Run run = make_paired_run({constant_result}, {make_fake_result("a", 1100, 0.035)});
  CHECK(evaluate_comparison(run).get_verdict() == regressed);
  run.selection.shards = 100;
  CHECK(evaluate_comparison(run).get_verdict() == inconclusive);
}

TEST_CASE("a stored comparison reports no regression for a slower or busier machine") {
  const Result slower = make_fake_result("a", 1400);
  const TestComparison drifted =
      compare_as_stored(constant_result, transform_rounds(slower, [](Round& round) { round.reference_ns *= 1.3; }));
  CHECK(drifted.get_verdict() == inconclusive);
  CHECK_THAT(drifted.get_change("time").message, ContainsSubstring("the machine was 30% slower"));
  CHECK(compare_as_stored(constant_result, transform_rounds(make_fake_result("a", 3000),
                                                            [](Round& round) { round.reference_ns *= 1.3; }))
            .get_verdict() == regressed);

  const auto mark_machine_busy = [](Round& round) {
    round.busy_share = 1;
    round.wait_discounted = false;
  };
  CHECK(compare_as_stored(constant_result, transform_rounds(make_fake_result("a", 9000), mark_machine_busy))
            .get_verdict() == inconclusive);
  CHECK(compare_as_stored(transform_rounds(slower, mark_machine_busy), constant_result).get_verdict() == inconclusive);
  const Result woken_late = transform_rounds(slower, [](Round& round) { round.wait_discounted = false; });
  CHECK(compare_as_stored(transform_rounds(constant_result, mark_machine_busy), woken_late).get_verdict() ==
        inconclusive);
  CHECK(compare_as_stored(transform_rounds(constant_result, mark_machine_busy),
                          transform_rounds(slower, mark_machine_busy))
            .get_verdict() == regressed);
}

TEST_CASE("a stored interval allows for drift, so a slower base machine does not make a regression unchanged") {
  const Interval interval = *compare_as_stored(constant_result, constant_result).get_change("time").interval;
  CHECK(interval.high > 0.02);
  const Result slow_machine =
      transform_rounds(make_fake_result("a", 1400), [](Round& round) { round.reference_ns *= 1.4; });
  CHECK(compare_as_stored(slow_machine, make_fake_result("a", 1400)).get_verdict() == inconclusive);
}

TEST_CASE("a scenario that the base's filter left out is unmeasured, not added") {
  Run base = make_fake_run({constant_result});
  const Run run = make_fake_run({constant_result, make_fake_result("b", 1000)});
  CHECK(evaluate_comparison(base, run).outcome == Outcome::passed);
  base.selection.filters = {"a"};
  CHECK(evaluate_comparison(base, run).outcome == Outcome::unmeasured);
}

TEST_CASE("an acceptance needs a name that identifies the baseline's content") {
  Run run = make_paired_run({constant_result}, {make_fake_result("a", 2000)},
                            "accept: [{match: a, verdict: regressed, base: 3f9c2ab, reason: x}]");
  CHECK(evaluate_comparison(run).outcome == Outcome::passed);
  run.find_baseline()->is_dirty = true;
  CHECK(evaluate_comparison(run).outcome == Outcome::failed);
  run.find_baseline()->label = "3f9c2ab";
  CHECK(evaluate_comparison(run).outcome == Outcome::passed);
  run.find_baseline()->is_label_reused = true;
  CHECK(evaluate_comparison(run).outcome == Outcome::failed);
}

TEST_CASE("a named metric that one variant lacks does not pass") {
  Result counted = constant_result;
  counted.counters = {{"allocations", 3}};
  CHECK(compare_as_paired(constant_result, counted).outcome == Outcome::passed);
  CHECK(compare_as_paired(constant_result, counted, "thresholds: {allocations: 0%}").outcome == Outcome::unmeasured);
  CHECK(compare_as_paired(counted, constant_result, "thresholds: {allocations: 0%}").outcome == Outcome::unmeasured);
}

TEST_CASE("a run that --max-time truncated passes only if at least half of its gated results are decided") {
  Result truncated = make_fake_result("b", 1000, 0.2);
  truncated.is_truncated = true;
  Result second_truncated = truncated;
  second_truncated.scenario = "c";
  const std::vector<Result> base{constant_result, make_fake_result("b", 1000), make_fake_result("c", 1000)};
  CHECK(evaluate_comparison(make_paired_run(base, {constant_result, truncated, base[2]})).outcome == Outcome::passed);
  const Run run = make_paired_run(base, {constant_result, truncated, second_truncated});
  const Evaluation evaluation = evaluate(run, run.policy);
  CHECK(evaluation.outcome == Outcome::unmeasured);
  CHECK_THAT(evaluation.evidence_gaps.at(0), ContainsSubstring("2 of 3") && ContainsSubstring("--max-time"));
}

TEST_CASE("the values of a change agree with its estimate") {
  Result outlier = constant_result;
  outlier.rounds.front().time_ns *= 4;
  const Change change = compare_as_paired(outlier, make_fake_result("a", 1200)).get_change("time");
  CHECK(*change.current / *change.base - 1 == Approx(*change.change));
}

TEST_CASE("a success rate that is sampled while it looks worse keeps its false-alarm rate") {
  std::mt19937_64 random(11);
  std::bernoulli_distribution succeeds(0.6);
  int alarm_count = 0;
  constexpr int experiment_count = 100;
  for (int experiment = 0; experiment < experiment_count; ++experiment) {
    Result base = constant_result;
    Result current = constant_result;
    base.rounds.clear();
    current.rounds.clear();
    bool has_alarmed = false;
    while (base.rounds.size() < 60 && !has_alarmed) {
      for (Result* result : {&base, &current})
        result->rounds.emplace_back(constant_result.rounds.front()).outcomes = {{"ok", succeeds(random) ? 1U : 0U, 1}};
      has_alarmed = base.rounds.size() >= 6 &&
                    compare_as_paired(base, current, "thresholds: {time: off, ok: 0%}").get_verdict("ok") == regressed;
    }
    alarm_count += has_alarmed ? 1 : 0;
  }
  CHECK(alarm_count <= 3);
}

TEST_CASE("another CPU makes stored runs incomparable") {
  Run base = make_fake_run({constant_result});
  Run run = base;
  base.environment.set("cpu", "Old Lake");
  run.environment.set("cpu", "New Lake");
  CHECK(evaluate_comparison(base, run).get_change("time").message == "the CPU is New Lake, and was Old Lake");
  CHECK(evaluate_comparison(base, run).outcome == Outcome::failed);
}

TEST_CASE("a removed scenario fails the gate, unless a filter, an acceptance or gate: false exempts it") {
  const std::vector<Result> base{constant_result, make_fake_result("b", 1000)};
  CHECK(evaluate_comparison(make_paired_run(base, {constant_result})).outcome == Outcome::failed);
  CHECK(evaluate_comparison(make_fake_run(base), make_fake_run({make_fake_result("c", 1000)})).outcome ==
        Outcome::failed);
  CHECK(evaluate_comparison(make_paired_run(base, {constant_result}, "scenarios: [{match: b, gate: false}]")).outcome ==
        Outcome::passed);
  CHECK(evaluate_comparison(make_paired_run(base, {constant_result},
                                            "accept: [{match: b, verdict: removed, base: 3f9c2ab, reason: x}]"))
            .outcome == Outcome::passed);
  CHECK(evaluate_comparison(make_paired_run(base, {constant_result},
                                            "accept: [{match: b, verdict: regressed, base: 3f9c2ab, reason: x}]"))
            .outcome == Outcome::failed);
  Run filtered = make_paired_run(base, {constant_result});
  filtered.selection.filters = {"a"};
  CHECK(evaluate_comparison(filtered).outcome == Outcome::passed);
}

TEST_CASE("a decrease in a success rate regresses once there are enough attempts") {
  const auto make_outcome_result = [](std::uint64_t succeeded, std::uint64_t attempts) {
    return transform_rounds(constant_result, [=](Round& round) { round.outcomes = {{"ok", succeeded, attempts}}; });
  };
  CHECK(compare_as_paired(make_outcome_result(1, 1), make_outcome_result(0, 1)).get_verdict("ok") == regressed);
  CHECK(compare_as_paired(make_outcome_result(1, 1), make_outcome_result(1, 1)).get_verdict("ok") == inconclusive);
  CHECK(compare_as_paired(make_outcome_result(1000, 1000), make_outcome_result(999, 1000)).get_verdict("ok") ==
        unchanged);
  CHECK(compare_as_paired(make_outcome_result(1000, 1000), make_outcome_result(990, 1000), "thresholds: {ok: 0.1%}")
            .get_verdict("ok") == regressed);
}

TEST_CASE("an error takes precedence over a failure, and a missing metric fails its budget") {
  Result crashed = make_fake_result("b", 1000);
  crashed.status = Status::error;
  const Run run = make_fake_run({constant_result, crashed}, "scenarios: [{match: a, budgets: {size: {max: 1}}}]");
  const Evaluation evaluation = evaluate(run, run.policy);
  CHECK(evaluation.outcome == Outcome::unmeasured);
  CHECK_THAT(evaluation.results.front().failures.at(0), ContainsSubstring("missing"));
}

TEST_CASE("a metric that is NaN or infinite has no value, and fails its budget with that reason") {
  const double reading = GENERATE(std::nan(""), HUGE_VAL, -HUGE_VAL);
  const Run run = make_fake_run({add_metric(constant_result, {"size"}, {reading})},
                                "scenarios: [{match: a, budgets: {size: {max: 1}}}]");
  const Evaluation evaluation = evaluate(run, run.policy);
  CHECK(evaluation.outcome == Outcome::failed);
  CHECK_FALSE(find_named(evaluation.results.front().metrics, "size")->value);
  CHECK_THAT(evaluation.results.front().failures.at(0), ContainsSubstring("NaN") && ContainsSubstring("infinite"));
}
