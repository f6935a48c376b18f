#include "analysis/growth.hpp"

#include <cmath>
#include <deque>
#include <functional>

#include "support/catch.hpp"

namespace {

std::vector<host::Growth> estimate_test_growth(const std::vector<double>& sizes,
                                               const std::function<double(double)>& time_ns) {
  std::deque<host::Result> results;
  std::vector<host::ResultAssessment> assessments;
  double noise = 1.03;
  for (const double n : sizes) {
    host::Result& result = results.emplace_back(host::Result{.scenario = "s", .swept = host::Value::map().set("n", n)});
    result.rounds.push_back({{.operations = 1, .time_ns = time_ns(n) * (noise = 1 / noise)}});
    assessments.push_back(host::assess_result(result, {}));
  }
  return host::estimate_growth(assessments);
}

}  // namespace

TEST_CASE("the growth estimate selects the correct curve despite noise") {
  const std::vector<double> sizes{10, 100, 1000, 10'000};
  CHECK(estimate_test_growth(sizes, [](double) { return 50; }).at(0).order == "O(1)");
  CHECK(estimate_test_growth(sizes, [](double n) { return 9 * std::log2(n); }).at(0).order == "O(log n)");
  CHECK(estimate_test_growth(sizes, [](double n) { return 20 + 3 * n; }).at(0).order == "O(n)");
  CHECK(estimate_test_growth(sizes, [](double n) { return n * std::log2(n); }).at(0).order == "O(n log n)");
  const host::Growth cubic = estimate_test_growth(sizes, [](double n) { return 2 * n * n * n; }).at(0);
  CHECK(cubic.order == "O(n^3)");
  CHECK(cubic.coefficient_ns == Approx(2));
  CHECK(cubic.exponent == Approx(3).margin(0.02));
}

TEST_CASE("growth is not estimated from two sizes, or from a narrow range of sizes") {
  CHECK(estimate_test_growth({10, 1000}, [](double n) { return n; }).empty());
  CHECK(estimate_test_growth({10, 20, 30}, [](double n) { return n; }).empty());
}
