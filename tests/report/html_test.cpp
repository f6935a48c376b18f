// Writes reports of synthetic runs, which browser_test.py then uses in Chromium.

#include "report/html.hpp"

#include <fmt/format.h>

#include "analysis/fake_runs.hpp"
#include "report/fake_causes.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace host;
using namespace test;

namespace {

/// Gives each round a latency distribution whose tail is steep around p99.
Result add_latency_tail(Result result) {
  return transform_rounds(std::move(result), [](Round& round) {
    for (std::uint64_t index = 0; index < 2000; ++index)
      round.latency.add(index < 1970 ? 10'000 + index : 20'000 + 3'000 * (index - 1970));
  });
}

/// Gives each trial one long span, and fifteen short ones within it.
Result add_trial_timeline(Result result) {
  result.shape = Shape::trial;
  return transform_rounds(std::move(result), [](Round& round) {
    round.timeline = {{"whole", 0, 16e6}};
    for (int index = 0; index < 15; ++index) round.timeline.push_back({fmt::format("step{}", index), index * 1e6, 1e6});
  });
}

/// Gives each round two intervals of a load with a fault, and reports eight metrics.
Result add_load_timeline(Result result) {
  result.shape = Shape::load;
  for (int index = 0; index < 8; ++index)
    result = add_metric(result, {.name = fmt::format("reported_metric_{}", index), .kind = MetricKind::info}, {1});
  return transform_rounds(std::move(result), [](Round& round) {
    round.load_timeline = {1'000'000'000, {{90, 0, 100, 200, 300}, {40, 7, 100, 200, 900}, {1, 0, 1, 1, 1}}};
    round.timeline = {{"fault", 1.2e9, 1e8}};
  });
}

Run make_browser_comparison() {
  std::vector<Result> base{add_latency_tail(make_fake_result("latency", 10'000)),
                           add_trial_timeline(make_fake_result("failover", 16e6)),
                           make_fake_result("rule:velocity_count_24h_with_a_long_name", 80),
                           add_load_timeline(make_fake_result("load", 100))};
  for (int index = 0; index < 144; ++index) {
    base.push_back(make_fake_result("sweep", 100 + index));
    base.back().swept.set("store", fmt::format("store{}", index % 12)).set("mode", fmt::format("mode{}", index / 12));
  }
  std::vector<Result> results = base;
  results[2].warnings = {"the cache was cold"};
  for (int index = 0; index < 30; ++index) {
    base.push_back(make_fake_result(fmt::format("ungated{}", index), 100));
    results.push_back(make_fake_result(fmt::format("ungated{}", index), 190));
  }
  base.push_back(make_fake_result("parse", 1000));
  results.push_back(add_cause(make_fake_result("parse", 1240), make_fake_cause()));
  return make_paired_run(base, results, "{scenarios: [{match: 'ungated*', gate: false}]}");
}

Run make_browser_ranking() {
  Run run = make_fake_run({make_fake_result("lookup", 30)});
  run.kind = RunKind::build_ranking;
  run.variants.push_back({.results = {make_fake_result("lookup", 10)}});
  run.variants.push_back({.results = {{.scenario = "lookup", .status = Status::error, .message = "was killed"}}});
  for (std::size_t index = 0; index < run.variants.size(); ++index) {
    run.variants[index].role = VariantRole::entry;
    run.variants[index].description = fmt::format("<b>{}.so", index);
  }
  return run;
}

}  // namespace

TEST_CASE("the HTML report works in Chromium, with a mouse, a keyboard and a phone's width") {
  SKIP_UNLESS(run({"sh", "-c", "command -v chromedriver && /usr/bin/python3 -c 'import selenium'"}).status == 0,
              "chromium-driver or python3-selenium is not installed");
  const TempDir directory;
  const Run comparison = make_browser_comparison();
  const Run ranking = make_browser_ranking();
  const Evaluation evaluation = evaluate(comparison, comparison.policy);
  directory.write("comparison.html", render_html(evaluation, {}));
  directory.write("filtered.html", render_html(evaluation, {}, {"latency"}));
  directory.write("ranking.html", render_html(evaluate(ranking, ranking.policy), {}));
  directory.write("p99.txt", format_value(*find_named(evaluation.results[0].metrics, "p99")->value, "ns"));
  const ProcessResult tested =
      run({"/usr/bin/python3", "-B", get_source_path("tests/report/browser_test.py")}, {}, directory.path());
  INFO(tested.err);
  CHECK(tested.status == 0);
}
