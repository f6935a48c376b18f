#include "sample/histogram.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "support/catch.hpp"

using host::Histogram;

TEST_CASE("quantiles lie within a bucket of the true ones, through merging and storing") {
  std::mt19937_64 random(GENERATE(range(0, 20)));
  std::lognormal_distribution<double> durations(static_cast<double>(random() % 20),
                                                0.1 + static_cast<double>(random() % 3));
  std::vector<std::uint64_t> values(1 + random() % 3000);
  std::array<Histogram, 3> parts;
  for (std::uint64_t& value : values) parts.at(random() % 3).add(value = static_cast<std::uint64_t>(durations(random)));
  std::ranges::sort(values);

  Histogram merged;
  for (const Histogram& part : parts) merged.merge(Histogram::from_bytes(part.to_bytes()));
  CHECK(merged.count() == values.size());
  CHECK(merged.max_ns() == static_cast<double>(values.back()));
  for (const double quantile : {0.5, 0.75, 0.95, 0.99}) {
    const auto expected = static_cast<double>(
        values[static_cast<std::size_t>(std::ceil(quantile * static_cast<double>(values.size()) - 1e-9)) - 1]);
    CHECK(merged.quantile_ns(quantile) == Approx(expected).epsilon(1.0 / 64));
  }
}

TEST_CASE("a histogram of one duration returns it exactly, and an empty one returns NaN") {
  Histogram one;
  CHECK(std::isnan(one.quantile_ns(0.5)));
  one.add(123'456'789);
  CHECK(one.quantile_ns(0.5) == 123'456'789);
  CHECK_THROWS_AS(Histogram::from_bytes(one.to_bytes() + "\x80"), std::range_error);
}

TEST_CASE("an inconsistent stored histogram is rejected") {
  // The sum, the minimum and the maximum; then each bucket's index delta and count.
  CHECK(host::Histogram::from_bytes("\x13\x05\x09\x05\x02\x04\x01").count() == 3);
  for (const char* bytes : {"\x13\x05\x09", "\x13\x09\x05\x05\x02\x04\x01", "\x13\x05\x08\x05\x02\x04\x01",
                            "\x13\x05\x09\x05\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01\x04\x01",
                            "\x13\x05\x09\x85\x80\x80\x80\x10\x02\x04\x01"}) {
    CHECK_THROWS_AS(host::Histogram::from_bytes(bytes), std::range_error);
  }
}
