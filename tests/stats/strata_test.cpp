#include "stats/strata.hpp"

#include <array>
#include <random>

#include "support/catch.hpp"

TEST_CASE("a stratified interval covers the mean of its strata, and is not widened by their spread") {
  constexpr std::array stratum_means{0.4, 0.0, -0.1, -0.3};
  const auto clip_width = GENERATE(std::optional<double>(), std::optional(0.02));
  std::mt19937_64 random(1);
  std::normal_distribution<double> noise(0, 0.02);
  int miss_count = 0;
  for (int repetition = 0; repetition < 200; ++repetition) {
    std::vector<double> values;
    bool has_missed = false;
    std::optional<host::Interval> interval;
    while (values.size() < 40) {
      values.push_back(stratum_means[values.size() % stratum_means.size()] + noise(random));
      interval = host::compute_sequential_interval(
          host::compute_stratified_moments(values, stratum_means.size(), clip_width), 0.05, 0);
      has_missed = has_missed || (interval && (interval->low > 0 || interval->high < 0));
    }
    miss_count += has_missed ? 1 : 0;
    CHECK(interval->high - interval->low < 0.05);
  }
  CHECK(miss_count <= 10);
}

TEST_CASE("a spread between strata is reported only if noise does not explain it") {
  CHECK(host::estimate_stratum_spread({1.0, 2.0, 1.01, 2.01, 0.99, 1.99}, 2, 0.05) == Approx(1));
  CHECK(host::estimate_stratum_spread({1.0, 2.0, 3.0, 0.5, 0.2, 2.9}, 2, 0.05) == 0);
}
