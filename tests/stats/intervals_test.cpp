#include "stats/intervals.hpp"

#include <random>

#include "support/catch.hpp"

using namespace host;

TEST_CASE("intervals agree with published values") {
  const std::vector<double> values{1, 2, 3, 4, 5};
  CHECK(compute_mean_interval(compute_moments(values), 0.05)->high == Approx(3 + 2.776445 * std::sqrt(0.5)));
  CHECK_FALSE(compute_mean_interval({1, 3, 0}, 0.05));
  CHECK(compute_median({4, 1, 3, 2}) == 2.5);
  // Newcombe, Statistics in Medicine 17 (1998): 81 of 263, and 56 of 70 against 48 of 80.
  CHECK(compute_rate_interval({81, 263}, 0.05).low == Approx(0.2553).margin(1e-4));
  CHECK(compute_rate_interval({81, 263}, 0.05).high == Approx(0.3662).margin(1e-4));
  CHECK(compute_rate_difference_interval({48, 80}, {56, 70}, 0.05).low == Approx(0.0524).margin(1e-4));
  CHECK(compute_rate_difference_interval({48, 80}, {56, 70}, 0.05).high == Approx(0.3339).margin(1e-4));
}

TEST_CASE("the sequential interval keeps its coverage under repeated evaluation, unlike Student's") {
  std::mt19937_64 random(1);
  std::normal_distribution<double> noise;
  constexpr int experiments = 400;
  int sequential_misses = 0;
  int student_misses = 0;
  for (int experiment = 0; experiment < experiments; ++experiment) {
    std::vector<double> values;
    bool sequential_missed = false;
    bool student_missed = false;
    const auto excludes_zero = [](const std::optional<Interval>& interval) {
      return interval && (interval->low > 0 || interval->high < 0);
    };
    while (values.size() < 100) {
      values.push_back(noise(random));
      sequential_missed =
          sequential_missed || excludes_zero(compute_sequential_interval(compute_moments(values), 0.05, 0));
      student_missed = student_missed || excludes_zero(compute_mean_interval(compute_moments(values), 0.05));
    }
    sequential_misses += sequential_missed ? 1 : 0;
    student_misses += student_missed ? 1 : 0;
  }
  CHECK(sequential_misses <= experiments / 20);
  CHECK(student_misses > experiments / 5);
}

TEST_CASE("the sequential interval needs six values, and is never narrower than the resolution allows") {
  CHECK_FALSE(compute_sequential_interval({5, 0, 1}, 0.05, 0));
  CHECK_FALSE(compute_sequential_interval({6, 0, 1}, 1e-9, 0));
  CHECK(compute_sequential_interval({6, 0, 0}, 0.05, 0.01)->high > 0.01);
}

TEST_CASE("Welch's interval covers the difference of unequal samples") {
  std::mt19937_64 random(2);
  std::normal_distribution<double> noise;
  int covered_count = 0;
  for (int experiment = 0; experiment < 2000; ++experiment) {
    std::vector<double> first(5);
    std::vector<double> second(20);
    for (double& value : first) value = 10 * noise(random);
    for (double& value : second) value = 3 + noise(random);
    const Interval interval = *compute_difference_interval(compute_moments(first), compute_moments(second), 0.05);
    covered_count += interval.low <= 3 && 3 <= interval.high ? 1 : 0;
  }
  CHECK(covered_count / 2000.0 == Approx(0.95).margin(0.015));
}

TEST_CASE("a few outliers do not move the robust centre") {
  const std::vector<double> values{0.01, -0.01, 0, 0.02, -0.02, 0, 0.01, -0.01, 3};
  CHECK(std::abs(compute_robust_moments(values, 0.05).mean) < 0.01);
  CHECK(compute_robust_moments({1, 2, 3}, 10).variance == compute_moments(std::vector<double>{1, 2, 3}).variance);
}
