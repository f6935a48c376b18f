#include "stats/steps.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "json/json.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

using namespace host;
using Indices = std::vector<std::size_t>;

namespace {

Indices find_step_indices(const std::vector<double>& values, double min_relative_change = 0.05) {
  Indices indices;
  for (const Step& step : find_steps(values, min_relative_change)) indices.push_back(step.index);
  return indices;
}

/// Levels, each a count and a value, with relative noise.
std::vector<double> generate_series(const std::vector<std::pair<int, double>>& levels, double noise,
                                    unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::vector<double> values;
  for (const auto& [count, level] : levels) {
    for (int i = 0; i < count; ++i) values.push_back(level * std::exp(noise * normal(random)));
  }
  return values;
}

std::vector<double> load_published_series(const std::string& name) {
  std::vector<double> values;
  const Value document = parse_json(test::read_file(*test::find_external_data("changepoints") / (name + ".json")));
  for (const Value& value : document["values"].items) values.push_back(value.get_number());
  return values;
}

}  // namespace

TEST_CASE("a step has the correct index and size") {
  const auto steps = find_steps(generate_series({{40, 100}, {25, 120}}, 0.02), 0.05);
  REQUIRE(steps.size() == 1);
  CHECK(steps[0].index == 40);
  CHECK(steps[0].after / steps[0].before == Approx(1.2).margin(0.02));
  CHECK(find_step_indices(generate_series({{3, 100}, {3, 130}}, 0.01)) == Indices{3});
  CHECK(find_step_indices(generate_series({{10, 0}, {10, 3}}, 0)) == Indices{10});
}

TEST_CASE("a short level in a long series is found, and one or two outliers are not") {
  CHECK(find_step_indices(generate_series({{900, 100}, {5, 130}, {1000, 100}}, 0.02)) == Indices{900, 905});
  CHECK(
      find_step_indices(generate_series({{1, 300}, {30, 100}, {1, 50}, {30, 100}, {2, 200}, {30, 100}, {1, 900}}, 0.02))
          .empty());
}

TEST_CASE("a step below the threshold, a constant and a short series have no change point") {
  const auto small = generate_series({{50, 100}, {50, 103}}, 0.002);
  CHECK(find_step_indices(small).empty());
  CHECK(find_step_indices(small, 0.01) == Indices{50});
  CHECK(find_step_indices(generate_series({{50, 7}}, 0), 0).empty());
  CHECK(find_step_indices(generate_series({{50, 0}}, 0), 0).empty());
  CHECK(find_step_indices({1, 1, 9, 9, 9}).empty());
}

TEST_CASE("noise alone seldom makes a change point, and a clear step is seldom missed") {
  for (const int length : {6, 12, 40, 300}) {
    int false_alarms = 0;
    int detected_count = 0;
    for (unsigned seed = 0; seed < 200; ++seed) {
      false_alarms += find_step_indices(generate_series({{length, 100}}, 0.1, seed), 0).empty() ? 0 : 1;
      const Indices step_indices =
          find_step_indices(generate_series({{length / 2, 100}, {length / 2, 130}}, 0.02, seed));
      detected_count += step_indices == Indices{static_cast<std::size_t>(length / 2)} ? 1 : 0;
    }
    CAPTURE(length);
    CHECK(false_alarms <= 4);
    CHECK(detected_count >= 180);
  }
}

TEST_CASE("a 30% step of three runs or more is found at its exact run, and flat series have none") {
  const double noise = GENERATE(0.0, 0.01);
  unsigned series_count = 0;
  unsigned miss_count = 0;
  unsigned false_alarm_count = 0;
  for (const int length : {9, 13, 24, 50}) {
    for (int start = 3; start + 3 <= length; ++start) {
      for (const int duration : {3, 4, 5, 8}) {
        const int remainder = length - start - duration;
        if (remainder != 0 && remainder < 3) continue;
        Indices expected{static_cast<std::size_t>(start), static_cast<std::size_t>(start + duration)};
        if (remainder == 0) expected.pop_back();
        const auto series = generate_series({{start, 100}, {duration, 130}, {remainder, 100}}, noise, ++series_count);
        miss_count += find_step_indices(series) == expected ? 0 : 1;
        false_alarm_count +=
            find_step_indices(generate_series({{length, 100}}, noise, series_count), 0).empty() ? 0 : 1;
      }
    }
  }
  CHECK(miss_count == 0);
  CHECK(false_alarm_count * 100 <= series_count);
}

TEST_CASE("the published series have their known change points") {
  SKIP_UNLESS(test::find_external_data("changepoints"), "the change point series are absent");
  std::vector<double> throughput = load_published_series("tigerbeetle");
  CHECK(find_step_indices(throughput) == Indices{15, 71});
  for (double& value : throughput) value = 1e9 / value;
  CHECK(find_step_indices(throughput) == Indices{15, 71});
  CHECK(find_step_indices(load_published_series("tcpd-quality_control_5"), 0).empty());
  const Indices single = find_step_indices(load_published_series("tcpd-quality_control_2"));
  REQUIRE(single.size() == 1);
  CHECK(static_cast<double>(single[0]) == Approx(97).margin(5));
  // This one also drifts, which reads as smaller steps.
  const auto steps = find_steps(load_published_series("tcpd-quality_control_1"), 0.05);
  const Step largest = std::ranges::max(steps, {}, [](const Step& step) { return std::abs(step.after - step.before); });
  CHECK(static_cast<double>(largest.index) == Approx(146).margin(5));
}
