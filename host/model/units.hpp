#pragma once
// Parsing and formatting of numbers with units.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace host {

using Nanoseconds = std::chrono::duration<double, std::nano>;

/// A double represents every integer up to this magnitude exactly.
inline constexpr double max_exact_integer = 0x1p53;

enum class Dimension : std::uint8_t { none, duration, size, rate, size_rate, fraction };

/// In nanoseconds, bytes, events per second, bytes per second, or parts of one.
struct Quantity {
  double value = 0;
  Dimension dimension = Dimension::none;
};

/// Reads `1e6`, `10_000`, `0.2s`, `200 ms`, `50µs`, `1m30s`, `15 %`, `64MiB`, `500/s`. Empty for anything else.
[[nodiscard]] std::optional<Quantity> parse_quantity(std::string_view text);

/// Reads an integer with no unit, exactly: `42`, `10_000`, `1e6`, `0x1F`. `010` is ten.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);

/// Returns the quantity of one `unit`. An unknown unit has no dimension, or is a rate if it ends in `/s`.
[[nodiscard]] Quantity get_unit_quantity(std::string_view unit);

/// The unit that values of `unit` are stored in: "ns" for any duration, "B" for any size, otherwise itself.
[[nodiscard]] std::string get_base_unit(std::string_view unit);

/// Formats three significant digits, with the largest prefix that fits: "11.8 ns", "1.25 MiB", "84.7M".
[[nodiscard]] std::string format_value(double value, std::string_view unit);

/// Rounds to five significant digits. A measurement has no more, and each costs a byte where it is stored as text.
[[nodiscard]] double round_to_significant_digits(double value);

/// 0.12 gives "+12.0%".
[[nodiscard]] std::string format_change(double fraction);

/// 0.05 gives "5%".
[[nodiscard]] std::string format_percent(double fraction);

}  // namespace host
