#include "cel/language/time.hpp"

#include <cctz/civil_time.h>
#include <cctz/time_zone.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace cel {
namespace {

constexpr cctz::civil_second epoch(1970, 1, 1, 0, 0, 0);

/// 64 bits of nanoseconds span only 584 years.
using TimePoint = cctz::time_point<std::chrono::duration<Nanoseconds, std::nano>>;

/// Consumes text from the front. After a mismatch it is no longer `finished`, whatever follows.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool finished() const { return matched_ && at_end(); }
  void require(bool condition) { matched_ = matched_ && condition; }

  bool accept(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  /// Exactly `digits` digits, and then `separator`.
  int number(int digits, int most, std::string_view separator = "") {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits) value = value * 10 + digit();
    require(digits == 0 && value <= most && accept(separator));
    return value;
  }

  /// Any number of digits. It stops growing beyond every valid duration.
  Nanoseconds whole() {
    Nanoseconds value = 0;
    while (at_digit()) value = std::min(value * 10 + digit(), Nanoseconds{1} << 64);
    return value;
  }

  static constexpr std::int64_t fraction_scale = ns_per_second * ns_per_second;

  /// The digits after a decimal point, times `fraction_scale`.
  std::int64_t fraction() {
    std::int64_t value = 0;
    for (std::int64_t scale = fraction_scale / 10; at_digit(); scale /= 10) value += digit() * scale;
    return value;
  }

  /// -1, +1, or 0 where there is no sign.
  int sign() { return accept("-") ? -1 : int{accept("+")}; }

  int offset_seconds() {
    const int hours = number(2, 23, ":");
    return (hours * 60 + number(2, 59)) * 60;
  }

 private:
  int digit() {
    const int value = rest_[0] - '0';
    rest_.remove_prefix(1);
    return value;
  }

  std::string_view rest_;
  bool matched_ = true;
};

/// 0 where no unit follows.
std::int64_t read_unit(Scanner& in) {
  static constexpr std::pair<std::string_view, std::int64_t> units[] = {
      {"ns", 1},         {"us", 1'000},        {"\u00b5s", 1'000},        {"\u03bcs", 1'000},
      {"ms", 1'000'000}, {"s", ns_per_second}, {"m", 60 * ns_per_second}, {"h", 3600 * ns_per_second}};
  for (const auto& [name, length] : units) {
    if (in.accept(name)) return length;
  }
  return 0;
}

std::string fraction_text(std::uint64_t nanos) {
  if (nanos == 0) return "";
  const std::string digits = fmt::format(".{:09}", nanos);
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

std::optional<cctz::civil_second> civil_time(std::int64_t seconds, std::string_view zone, Frame& frame) {
  Scanner in(zone);
  const int sign = in.sign() < 0 ? -1 : 1;
  const int offset = in.offset_seconds();
  if (in.finished()) return epoch + seconds + sign * offset;

  // cctz would also take a file's path, or `localtime`, which differs from machine to machine.
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/_+-";
  if (zone.empty() || zone.size() > 64 || zone[0] < 'A' || zone[0] > 'Z') return std::nullopt;
  if (zone.find_first_not_of(letters) != std::string_view::npos) return std::nullopt;
  frame.spend(100);  // The first use of a zone reads a file.
  cctz::time_zone found;
  if (!cctz::load_time_zone(std::string(zone), &found)) return std::nullopt;
  return cctz::convert(cctz::time_point<cctz::seconds>(cctz::seconds(seconds)), found);
}

std::int64_t duration_part(TimePart part, std::int64_t ns) {
  switch (part) {
    case TimePart::hours: return ns / ns_per_second / 3600;
    case TimePart::minutes: return ns / ns_per_second / 60;
    case TimePart::seconds: return ns / ns_per_second;
    default: return ns % ns_per_second / 1'000'000;
  }
}

}  // namespace

Nanoseconds nanoseconds_of(Value time) {
  return time.is(Kind::duration) ? time.as_int() : Nanoseconds{time.as_int()} * ns_per_second + time.nanos();
}

Value checked_timestamp(Nanoseconds since_1970) {
  constexpr std::int64_t first_second = cctz::civil_second(1) - epoch;
  constexpr std::int64_t seconds_in_range = cctz::civil_second(10'000) - cctz::civil_second(1);
  const Nanoseconds since_first = since_1970 - Nanoseconds{first_second} * ns_per_second;
  if (since_first < 0 || since_first >= Nanoseconds{seconds_in_range} * ns_per_second) {
    return Value::error("timestamp out of range");
  }
  return Value::timestamp(first_second + static_cast<std::int64_t>(since_first / ns_per_second),
                          static_cast<std::uint32_t>(since_first % ns_per_second));
}

Value checked_duration(Nanoseconds length) {
  const auto narrow = static_cast<std::int64_t>(length);
  return narrow == length ? Value::duration(narrow) : Value::error("duration out of range");
}

std::optional<Nanoseconds> parse_timestamp(std::string_view text) {
  // cctz alone would also accept white space, one-digit fields, offsets without minutes and leap seconds.
  static const RE2 rfc_3339(R"(\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:[0-5]\d(?:\.\d+)?(?:[Zz]|[+-]\d\d:\d\d))");
  std::string normalized(text);
  if (!RE2::FullMatch(normalized, rfc_3339)) return std::nullopt;
  std::ranges::replace(normalized, 't', 'T');
  std::ranges::replace(normalized, 'z', 'Z');
  TimePoint time;
  if (!cctz::parse("%E4Y-%m-%dT%H:%M:%E*S%Ez", normalized, cctz::utc_time_zone(), &time)) return std::nullopt;
  return time.time_since_epoch().count();
}

std::optional<Nanoseconds> parse_duration(std::string_view text) {
  if (text == "0" || text == "+0" || text == "-0") return 0;
  Scanner in(text);
  const int sign = in.sign() < 0 ? -1 : 1;
  Nanoseconds total = 0;
  do {
    bool has_digits = in.at_digit();
    const Nanoseconds whole = in.whole();
    std::int64_t fraction = 0;
    if (in.accept(".")) {
      has_digits = has_digits || in.at_digit();
      fraction = in.fraction();
    }
    const std::int64_t unit = read_unit(in);
    if (!has_digits || unit == 0) return std::nullopt;
    total =
        std::min(total + whole * unit + Nanoseconds{fraction} * unit / Scanner::fraction_scale, Nanoseconds{1} << 64);
  } while (!in.at_end());
  return sign * total;
}

std::string format_timestamp(Value timestamp) {
  const TimePoint time{TimePoint::duration(nanoseconds_of(timestamp))};
  return cctz::format("%E4Y-%m-%dT%H:%M:%E*SZ", time, cctz::utc_time_zone());
}

std::string format_duration(Value duration) {
  const bool is_negative = duration.as_int() < 0;
  const std::uint64_t ns = is_negative ? 0 - duration.as_uint() : duration.as_uint();
  return fmt::format("{}{}{}s", is_negative ? "-" : "", ns / ns_per_second, fraction_text(ns % ns_per_second));
}

Value time_part(TimePart part, Value time, Value zone, Frame& frame) {
  if (time.is(Kind::duration)) return Value::integer(duration_part(part, time.as_int()));
  const auto civil = zone.is(Kind::string) ? civil_time(time.as_int(), zone.text(), frame) : epoch + time.as_int();
  if (!civil) return frame.error("unknown time zone " + describe(zone));
  switch (part) {
    case TimePart::year: return Value::integer(civil->year());
    case TimePart::month: return Value::integer(civil->month() - 1);
    case TimePart::date: return Value::integer(civil->day());
    case TimePart::day_of_month: return Value::integer(civil->day() - 1);
    case TimePart::day_of_week:  // cctz starts the week on Monday, and CEL on Sunday.
      return Value::integer((static_cast<int>(cctz::get_weekday(cctz::civil_day(*civil))) + 1) % 7);
    case TimePart::day_of_year: return Value::integer(cctz::get_yearday(cctz::civil_day(*civil)) - 1);
    case TimePart::hours: return Value::integer(civil->hour());
    case TimePart::minutes: return Value::integer(civil->minute());
    case TimePart::seconds: return Value::integer(civil->second());
    default: return Value::integer(time.nanos() / 1'000'000);
  }
}

}  // namespace cel
