#include "measure/rate_search.hpp"

#include "support/catch.hpp"

TEST_CASE("a rate search ends within 3% below the capacity, from any estimate") {
  const double capacity = GENERATE(1.5, 99.0, 100.0, 12'345.0, 2e6);
  const auto estimate = GENERATE(std::optional<double>(), std::optional(0.0), std::optional(12'000.0));
  host::RateSearch search(estimate, 1);
  for (int probe_count = 0; search.get_next_rate(); ++probe_count) {
    REQUIRE(probe_count < 25);
    search.add_verdict(*search.get_next_rate() <= capacity);
  }
  CHECK(search.get_max_rate() <= capacity);
  CHECK(search.get_max_rate() >= capacity / 1.0301);
}

TEST_CASE("a rate is sustained if the latency is high, but not if it grows") {
  const auto make_load = [](std::uint64_t growth_ns) {
    // 1,000 operations, of which the last ends 1.2 s after the first was due.
    host::Observation load{
        .operations = 1000, .time_ns = 200e9, .concurrency = 200 / 1.2, .load_timeline = {20'000'000}};
    for (std::uint64_t index = 0; index < 50; ++index)
      load.load_timeline.intervals.push_back({20, 0, 200'000'000 + index * growth_ns});
    return load;
  };
  CHECK(host::is_rate_sustained(make_load(0), 1000));
  CHECK_FALSE(host::is_rate_sustained(make_load(1'000'000), 1000));
}
