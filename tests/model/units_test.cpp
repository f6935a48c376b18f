#include "model/units.hpp"

#include <cmath>
#include <random>

#include "model/names.hpp"
#include "support/catch.hpp"

using namespace host;

TEST_CASE("quantities are parsed in each supported notation") {
  using enum Dimension;
  const auto [text, value, dimension] = GENERATE(table<std::string, double, Dimension>({
      {"1e6", 1e6, none},
      {"10_000", 1e4, none},
      {"+.5", 0.5, none},
      {"0.2s", 2e8, duration},
      {"200 ms", 2e8, duration},
      {"50\u00B5s", 5e4, duration},
      {"50\u03BCs", 5e4, duration},
      {"50us", 5e4, duration},
      {"1m30s", 9e10, duration},
      {"15%", 0.15, fraction},
      {"15 %", 0.15, fraction},
      {"15\u00A0%", 0.15, fraction},
      {"64MiB", 67108864, size},
      {"500/s", 500, rate},
  }));
  CAPTURE(text);
  CHECK(parse_quantity(text).value().value == Approx(value));
  CHECK(parse_quantity(text).value().dimension == dimension);
}

TEST_CASE("ambiguous or non-numeric text is not parsed as a quantity") {
  const std::string text = GENERATE("", "ms", "1,5s", "10,000", "1 000", "1.2.3", "_1", "1__0", "nan", "inf", "1e999",
                                    "5 parsecs", "1s1m", "1s30", "+-1");
  CAPTURE(text);
  CHECK_FALSE(parse_quantity(text));
}

TEST_CASE("integers are parsed exactly") {
  CHECK(parse_integer("9007199254740993") == 9007199254740993);
  CHECK(parse_integer("010") == 10);
  CHECK(parse_integer("0x1F") == 31);
  CHECK(parse_integer("1.5e3") == 1500);
  CHECK_FALSE(parse_integer("1.5"));
  CHECK_FALSE(parse_integer("99999999999999999999"));
}

TEST_CASE("a formatted duration or size reads back within its three digits") {
  std::mt19937_64 random(4);
  for (int attempt = 0; attempt < 2000; ++attempt) {
    const double value = std::round(std::exp(std::uniform_real_distribution<double>(0, 28)(random)));
    const std::string text = format_value(value, attempt % 2 == 0 ? "ns" : "B");
    CAPTURE(text);
    REQUIRE(parse_quantity(text).value().value == Approx(value).epsilon(0.006));
  }
  CHECK(format_value(999.7, "ns") == "1.00 \u00B5s");
  CHECK(format_value(84'700'000, "") == "84.7M");
  CHECK(format_value(3, "") == "3");
  CHECK(format_change(0.111) == "+11.1%");
}

TEST_CASE("glob patterns have only the wildcards * and ?") {
  CHECK(glob_matches("rule:*", "rule:a/b"));
  CHECK(glob_matches("*a*b?", "xaxxabc"));
  CHECK(glob_matches("sort[int]", "sort[int]"));
  CHECK_FALSE(glob_matches("rule", "rule:a"));
  CHECK_FALSE(glob_matches("*a*a*a*a*a*a*a*a*b", std::string(2000, 'a')));
}
