#include "interchange/file.hpp"
#include "support/catch.hpp"

TEST_CASE("dates are read in each tool's format, and impossible ones are rejected") {
  constexpr std::int64_t expected_ms = 1'000'000'000'000;
  for (const char* text : {"2001-09-09T01:46:40Z", "2001-09-09 01:46:40", "2001/09/09-01:46:40",
                           "2001-09-09T03:46:40+02:00", "2001-09-09 00:16:40 -0130", "2001-9-9T02:46:40+01"}) {
    CAPTURE(text);
    CHECK(host::parse_date_ms(text) == expected_ms);
  }
  CHECK(host::parse_date_ms("2001-09-09T01:46:40.123456+00:00") == expected_ms + 123);
  CHECK(host::parse_date_ms("1970-01-02") == 86'400'000);
  for (const char* text : {"", "2023-02-30", "01/02/2024", "2024-01-01 x", "99999999999-01-01", "1969-01-01"}) {
    CAPTURE(text);
    CHECK_FALSE(host::parse_date_ms(text));
  }
}
