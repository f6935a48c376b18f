#include "model/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "model/names.hpp"

namespace host {
namespace {

struct Unit {
  std::string_view name;
  double factor = 1;
  Dimension dimension = Dimension::none;
};

constexpr auto units = [] {
  using enum Dimension;
  return std::to_array<Unit>({
      {"", 1, none},
      {"%", 0.01, fraction},
      {"ns", 1, duration},
      {"us", 1e3, duration},
      {"\u00B5s", 1e3, duration},
      {"\u03BCs", 1e3, duration},
      {"ms", 1e6, duration},
      {"s", 1e9, duration},
      {"sec", 1e9, duration},
      {"m", 60e9, duration},
      {"min", 60e9, duration},
      {"h", 3600e9, duration},
      {"d", 86400e9, duration},
      {"B", 1, size},
      {"kB", 1e3, size},
      {"KB", 1e3, size},
      {"MB", 1e6, size},
      {"GB", 1e9, size},
      {"KiB", 0x1p10, size},
      {"MiB", 0x1p20, size},
      {"GiB", 0x1p30, size},
      {"/s", 1, rate},
      {"ops/s", 1, rate},
      {"k/s", 1e3, rate},
      {"M/s", 1e6, rate},
      {"/min", 1 / 60.0, rate},
      {"B/s", 1, size_rate},
      {"kB/s", 1e3, size_rate},
      {"MB/s", 1e6, size_rate},
      {"GB/s", 1e9, size_rate},
      {"KiB/s", 0x1p10, size_rate},
      {"MiB/s", 0x1p20, size_rate},
      {"GiB/s", 0x1p30, size_rate},
  });
}();

const Unit* find_unit(std::string_view name) {
  const auto* found = std::ranges::find(units, name, &Unit::name);
  return found == units.end() ? nullptr : found;
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Drops a leading plus, and underscores between digits.
std::string strip_digit_separators(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string stripped;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool separator =
        text[i] == '_' && i > 0 && i + 1 < text.size() && is_digit(text[i - 1]) && is_digit(text[i + 1]);
    if (!separator) stripped += text[i];
  }
  return stripped;
}

std::string format_three_digits(double value) {
  constexpr double min_fixed_notation = 0.001;
  constexpr double max_fixed_notation = 1e6;
  constexpr double min_without_decimals = 99.95;  // Rounds to 100.
  const double magnitude = std::abs(value);
  if (magnitude != 0 && (magnitude < min_fixed_notation || magnitude >= max_fixed_notation))
    return fmt::format("{:.2e}", value);
  if (magnitude >= min_without_decimals) return fmt::format("{:.0f}", value);
  return magnitude == 0 ? "0" : fmt::format("{:#.3g}", value);
}

std::string format_scaled(double value, std::span<const Unit> multiples, std::string_view separator,
                          std::string_view suffix) {
  constexpr double round_up_threshold = 0.9995;  // Rounds to 1.00 at three significant digits.
  const Unit* selected_unit = &multiples.front();
  for (const Unit& unit : multiples) {
    if (std::abs(value) >= unit.factor * round_up_threshold) selected_unit = &unit;
  }
  const double scaled_value = value / selected_unit->factor;
  const bool is_integer_count =
      selected_unit->factor == 1 && selected_unit->name != "ns" && scaled_value == std::round(scaled_value);
  return fmt::format("{}{}{}{}", is_integer_count ? fmt::format("{}", scaled_value) : format_three_digits(scaled_value),
                     separator, selected_unit->name, suffix);
}

}  // namespace

std::optional<Quantity> parse_quantity(std::string_view text) {
  const std::string stripped = strip_digit_separators(text);
  std::string_view rest = stripped;
  std::optional<Quantity> total;
  for (double previous_factor = 0; !total || !rest.empty();) {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), number);
    if (error != std::errc{}) return std::nullopt;
    const std::string_view::iterator unit_end = std::find_if(end, rest.end(), is_digit);
    std::string_view name = trim({end, unit_end});
    for (const std::string_view no_break_space : {"\u00A0", "\u202F"}) {
      if (name.starts_with(no_break_space)) name.remove_prefix(no_break_space.size());
    }
    const Unit* unit = find_unit(name);
    if (unit == nullptr || !std::isfinite(number * unit->factor)) return std::nullopt;
    // Only durations come in parts, each in a smaller unit than the one before.
    const bool is_continuation = total && total->value >= 0 && total->dimension == Dimension::duration &&
                                 unit->dimension == Dimension::duration && unit->factor < previous_factor;
    if (total && !is_continuation) return std::nullopt;
    const double part = unit->dimension == Dimension::fraction ? number / 100 : number * unit->factor;
    total = Quantity{(total ? total->value : 0) + part, unit->dimension};
    previous_factor = unit->factor;
    rest = {unit_end, rest.end()};
  }
  return total;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  const std::string stripped = strip_digit_separators(text);
  const bool is_hex = stripped.starts_with("0x") && !stripped.starts_with("0x-");
  const std::string_view digits = std::string_view(stripped).substr(is_hex ? 2 : 0);
  std::int64_t integer = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), integer, is_hex ? 16 : 10);
  if (error == std::errc{} && end == digits.end()) return integer;
  const auto number = parse_quantity(text);
  const bool is_exact = number && number->dimension == Dimension::none && number->value == std::round(number->value) &&
                        std::abs(number->value) <= max_exact_integer;
  return is_exact ? std::optional(static_cast<std::int64_t>(number->value)) : std::nullopt;
}

Quantity get_unit_quantity(std::string_view unit) {
  const Unit* known = unit == "m" || unit == "d" ? nullptr : find_unit(unit);  // Ambiguous as metric units.
  if (known != nullptr) return {known->factor, known->dimension};
  return {1, unit.ends_with("/s") ? Dimension::rate : Dimension::none};
}

std::string get_base_unit(std::string_view unit) {
  const Quantity unit_quantity = get_unit_quantity(unit);
  if (unit_quantity.value == 1) return std::string(unit);
  switch (unit_quantity.dimension) {
    case Dimension::duration: return "ns";
    case Dimension::size: return "B";
    case Dimension::size_rate: return "B/s";
    case Dimension::rate: return "/s";
    default: return "ratio";
  }
}

std::string format_value(double value, std::string_view unit) {
  static constexpr auto durations = std::to_array<Unit>({{"ns", 1}, {"\u00B5s", 1e3}, {"ms", 1e6}, {"s", 1e9}});
  static constexpr auto sizes = std::to_array<Unit>({{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}});
  static constexpr auto counts = std::to_array<Unit>({{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}});
  if (!std::isfinite(value)) return "-";
  if (unit == "ns") return format_scaled(value, durations, " ", "");
  if (unit == "B" || unit == "B/s") return format_scaled(value, sizes, " ", unit.substr(1));
  if (unit == "ratio") return fmt::format("{:.4g}%", value * 100);
  const std::string suffix = unit.empty() || unit.starts_with('/') ? std::string(unit) : fmt::format(" {}", unit);
  if (std::abs(value) < 1 && value != 0) return fmt::format("{:.4g}{}", value, suffix);
  return format_scaled(value, counts, "", suffix);
}

double round_to_significant_digits(double value) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, 4).ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

std::string format_change(double fraction) {
  constexpr double min_visible_change = 0.0005;  // A smaller change would print as +0.0% or -0.0%.
  if (std::abs(fraction) < min_visible_change) return "0.0%";
  return fmt::format("{:+.{}f}%", fraction * 100, std::abs(fraction) < 10 ? 1 : 0);
}

std::string format_percent(double fraction) {
  return fmt::format("{:.{}g}%", fraction * 100, std::abs(fraction) < 10 ? 3 : 6);
}

}  // namespace host
