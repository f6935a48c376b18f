#include "analysis/fake_runs.hpp"
#include "support/catch.hpp"

TEST_CASE("a comparison gates max_rate, and not the latency at that rate") {
  const auto make_load = [](double latency_ns, double max_rate) {
    host::Result result = test::make_fake_result("load", latency_ns, 0);
    result.shape = host::Shape::load;
    return test::add_metric(result, {"max_rate", "/s", host::Better::higher}, std::vector(12, max_rate));
  };
  const auto faster = test::evaluate_comparison(test::make_paired_run({make_load(1e6, 1000)}, {make_load(3e6, 2000)}));
  CHECK(faster.get_verdict("max_rate") == host::Verdict::improved);
  CHECK_FALSE(faster.get_change("time").gated);
  const auto slower = test::evaluate_comparison(test::make_paired_run({make_load(1e6, 1000)}, {make_load(1e6, 800)}));
  CHECK(slower.get_verdict("max_rate") == host::Verdict::regressed);
  CHECK(slower.get_change("max_rate").gated);
}

TEST_CASE("one named case that loses regresses, unless the metric has a threshold") {
  const auto make_search = [](double first, double second) {
    const host::Result result = test::add_metric(test::make_fake_result("search", 1e6),
                                                 {"recall", "", host::Better::higher, host::MetricKind::exact},
                                                 std::vector(12, (first + second) / 2));
    return test::transform_rounds(
        result, [&](host::Round& round) { round.case_readings = {{"recall", {{"a", first}, {"b", second}}}}; });
  };
  const host::Result base = make_search(1, 0.25);
  const host::Result current = make_search(0.75, 1);
  const auto strict = test::evaluate_comparison(test::make_fake_run({base}), test::make_fake_run({current}));
  CHECK(strict.get_verdict("recall") == host::Verdict::regressed);
  CHECK(strict.get_change("recall").message == "1 of 2 cases lost: a (1 to 0.75)");
  const auto tolerant = test::evaluate_comparison(test::make_paired_run({base}, {current}, "thresholds: {recall: 2%}"));
  CHECK(tolerant.get_verdict("recall") == host::Verdict::improved);
}
