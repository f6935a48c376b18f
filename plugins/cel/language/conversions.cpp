#include "cel/language/conversions.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "cel/language/time.hpp"
#include "rules/value/json.hpp"
#include "validation/utf8.hpp"

namespace cel {
namespace {

Value unreadable(Value a, std::string_view type, Frame& frame) {
  return frame.error(fmt::format("cannot convert {} to {}", describe(a), type));
}

Value out_of_range(Value a, std::string_view type, Frame& frame) {
  return frame.error(fmt::format("{} is out of range for {}", describe(a), type));
}

template <class Number>
std::errc read(std::string_view text, Number& number) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  return end == text.data() + text.size() ? problem : std::errc::invalid_argument;
}

template <class Whole>
Value whole_from_text(Value a, Value (*make)(Whole), std::string_view type, Frame& frame) {
  Whole number = 0;
  const std::errc problem = read(a.text(), number);
  if (problem == std::errc{}) return make(number);
  return problem == std::errc::result_out_of_range ? out_of_range(a, type, frame) : unreadable(a, type, frame);
}

template <class Whole>
Value whole_to_text(Whole number, Frame& frame) {
  constexpr std::size_t most_digits = 20;
  char* room = frame.scratch.allocate<char>(most_digits);
  return Value::string({room, std::to_chars(room, room + most_digits, number).ptr});
}

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  double number = 0;
  const std::errc problem = read(text, number);
  if (problem == std::errc{}) return number;
  const std::size_t exponent = text.find_first_of("eE");
  if (problem == std::errc::result_out_of_range && exponent != std::string_view::npos && text[exponent + 1] == '-') {
    return text.starts_with('-') ? -0.0 : 0.0;
  }
  return std::nullopt;
}

Value to_int(Value a, Value /*none*/, Frame& frame) {
  if (a.is(Kind::string)) return whole_from_text(a, Value::integer, "int", frame);
  if (a.is(Kind::real)) {
    return std::abs(a.as_real()) < 0x1p63 ? Value::integer(static_cast<std::int64_t>(a.as_real()))
                                          : out_of_range(a, "int", frame);
  }
  return a.is(Kind::unsigned_integer) && a.as_int() < 0 ? out_of_range(a, "int", frame) : Value::integer(a.as_int());
}

Value to_uint(Value a, Value /*none*/, Frame& frame) {
  if (a.is(Kind::string)) return whole_from_text(a, Value::unsigned_integer, "uint", frame);
  if (a.is(Kind::real)) {
    const bool fits = a.as_real() >= 0 && a.as_real() < 0x1p64;
    return fits ? Value::unsigned_integer(static_cast<std::uint64_t>(a.as_real())) : out_of_range(a, "uint", frame);
  }
  return a.is(Kind::integer) && a.as_int() < 0 ? out_of_range(a, "uint", frame) : Value::unsigned_integer(a.as_uint());
}

Value to_double(Value a, Value /*none*/, Frame& frame) {
  if (a.is_number()) return Value::real(a.number());
  const std::optional<double> number = parse_real(a.text());
  return number ? Value::real(*number) : unreadable(a, "double", frame);
}

Value to_string(Value a, Value /*none*/, Frame& frame) {
  const auto kept = [&](const std::string& text) { return Value::string(frame.scratch.copy(text)); };
  switch (a.kind()) {
    case Kind::boolean: return Value::string(a.as_bool() ? "true" : "false");
    case Kind::integer: return whole_to_text(a.as_int(), frame);
    case Kind::unsigned_integer: return whole_to_text(a.as_uint(), frame);
    case Kind::real:
      if (std::isnan(a.as_real())) return Value::string("NaN");
      if (std::isinf(a.as_real())) return Value::string(a.as_real() > 0 ? "+Inf" : "-Inf");
      return kept(fmt::format("{}", a.as_real()));
    case Kind::bytes:
      return validation::is_utf8(a.text()) ? Value::string(a.text()) : Value::error("invalid UTF-8 in bytes");
    case Kind::timestamp: return kept(format_timestamp(a));
    case Kind::ip:
    case Kind::cidr: return kept(format_address(a));
    case Kind::duration: return kept(format_duration(a));
    default: return a;
  }
}

Value to_bytes(Value a, Value /*none*/, Frame& /*frame*/) {
  return Value::bytes(a.text());
}

Value to_bool(Value a, Value /*none*/, Frame& frame) {
  if (a.is(Kind::boolean)) return a;
  for (const std::string_view word : {"true", "True", "TRUE", "t", "T", "1"}) {
    if (a.text() == word) return Value::boolean(true);
  }
  for (const std::string_view word : {"false", "False", "FALSE", "f", "F", "0"}) {
    if (a.text() == word) return Value::boolean(false);
  }
  return unreadable(a, "bool", frame);
}

Value to_timestamp(Value a, Value /*none*/, Frame& frame) {
  if (a.is(Kind::timestamp)) return a;
  if (a.is(Kind::integer)) return checked_timestamp(Nanoseconds{a.as_int()} * ns_per_second);
  const auto instant = parse_timestamp(a.text());
  return instant ? checked_timestamp(*instant) : unreadable(a, "a timestamp such as 2026-01-31T09:30:00Z", frame);
}

Value to_duration(Value a, Value /*none*/, Frame& frame) {
  if (a.is(Kind::duration)) return a;
  const auto length = parse_duration(a.text());
  return length ? checked_duration(*length) : unreadable(a, "a duration such as 1h30m", frame);
}

}  // namespace cel
