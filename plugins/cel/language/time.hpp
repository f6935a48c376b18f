#pragma once
// Timestamps (the years 1 to 9999) and durations (64 bits of nanoseconds).

#include <optional>
#include <string>

#include "cel/language/frame.hpp"

namespace cel {

/// Wide enough for any sum of timestamps and durations.
using Nanoseconds = __int128_t;
constexpr std::int64_t ns_per_second = 1'000'000'000;

/// A duration's length, or a timestamp's distance from 1970.
[[nodiscard]] Nanoseconds nanoseconds_of(Value time);
/// Each gives an error outside its range.
[[nodiscard]] Value checked_timestamp(Nanoseconds since_1970);
[[nodiscard]] Value checked_duration(Nanoseconds length);

/// RFC 3339.
[[nodiscard]] std::optional<Nanoseconds> parse_timestamp(std::string_view text);
/// A sign, then numbers with the units h, m, s, ms, us and ns: `-1h30.5m`.
[[nodiscard]] std::optional<Nanoseconds> parse_duration(std::string_view text);
[[nodiscard]] std::string format_timestamp(Value timestamp);
[[nodiscard]] std::string format_duration(Value duration);

enum class TimePart : std::uint8_t {
  year,
  month,
  date,
  day_of_month,
  day_of_week,
  day_of_year,
  hours,
  minutes,
  seconds,
  milliseconds,
};

/// `zone` is an IANA name or an offset such as `-02:30`; if it is not a string, UTC.
Value time_part(TimePart part, Value time, Value zone, Frame& frame);

}  // namespace cel
