#include "analysis/resolution.hpp"

#include "analysis/fake_runs.hpp"
#include "support/catch.hpp"

TEST_CASE("the smallest detectable change is the interval's half-width plus the measured bias") {
  // For 12 pairs with a spread of 2%, the sequential interval's half-width is 2.6%. The search advances in steps of
  // 10%.
  const auto [operation_ns, min_expected, max_expected] =
      GENERATE(table<double, double, double>({{1000.0, 0.025, 0.03}, {1100.0, 0.125, 0.145}}));
  CAPTURE(operation_ns);
  const host::Run run =
      test::make_paired_run({test::make_fake_result("a", 1000, 0)}, {test::make_fake_result("a", operation_ns, 0.02)});
  const std::vector<host::Resolution> resolutions = host::compute_resolutions(run);
  REQUIRE(resolutions.size() == 1);
  CHECK(resolutions.front().pairs == 12);
  CHECK(resolutions.front().smallest_change > min_expected);
  CHECK(resolutions.front().smallest_change < max_expected);
}
