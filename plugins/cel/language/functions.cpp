#include "cel/language/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "cel/extensions/extensions.hpp"
#include "cel/language/conversions.hpp"
#include "cel/language/operators.hpp"
#include "cel/language/overloads.hpp"
#include "cel/language/regex.hpp"
#include "cel/language/text.hpp"
#include "cel/language/time.hpp"
#include "rules/value/path.hpp"

namespace cel {
namespace {

Value size(Value a, Value /*b*/, Frame& /*frame*/) {
  return Value::integer(a.is(Kind::string) ? count_letters(a.text()) : a.size());
}

Value contains(Value a, Value b, Frame& /*frame*/) {
  return Value::boolean(find_text(a.text(), b.text()) != std::string_view::npos);
}

Value starts_with(Value a, Value b, Frame& /*frame*/) {
  return Value::boolean(a.text().starts_with(b.text()));
}

Value ends_with(Value a, Value b, Frame& /*frame*/) {
  return Value::boolean(a.text().ends_with(b.text()));
}

Value matches(Value a, Value b, Frame& frame) {
  frame.check_clock();
  return Regex::of(b.text(), false)->search(a.text(), frame);
}

Value has_path(Value a, Value b, Frame& frame) {
  const auto path = rules::Path::parse(b.text(), frame.scratch);
  if (!path) return frame.error("hasPath needs a path such as \"a.b\", not " + describe(b));
  return Value::boolean(path->find_in(a) != nullptr);
}

Value in_list(Value a, Value b, Frame& frame) {
  if (a.is(Kind::list)) return is_in(b, a, frame);
  const rules::List* list = find_list(frame.setting.lists, a.text());
  return list != nullptr ? look_up(*list, b, frame) : frame.error(no_such_list(frame.setting.lists, a));
}

Value type_of(Value a, Value /*b*/, Frame& /*frame*/) {
  return Value::type(a.kind());
}

Value identity(Value a, Value /*b*/, Frame& /*frame*/) {
  return a;
}

template <TimePart part>
Value get(Value a, Value b, Frame& frame) {
  return time_part(part, a, b, frame);
}

using namespace kinds;

// clang-format off
constexpr Overload sums[] = {{I, I, I}, {U, U, U}, {R, R, R}, {S, S, S}, {Y, Y, Y}, {L, L, L},
                             {T, T, D}, {T, D, T}, {D, D, D}};
constexpr Overload differences[] = {{I, I, I}, {U, U, U}, {R, R, R}, {D, T, T}, {T, T, D}, {D, D, D}};
constexpr Overload products[] = {{I, I, I}, {U, U, U}, {R, R, R}};
constexpr Overload remainders[] = {{I, I, I}, {U, U, U}};
constexpr Overload orders[] = {{B, I, I}, {B, I, U}, {B, I, R}, {B, U, I}, {B, U, U}, {B, U, R}, {B, R, I}, {B, R, U},
                               {B, R, R}, {B, B, B}, {B, S, S}, {B, Y, Y}, {B, T, T}, {B, D, D}};
constexpr Overload equalities[] = {{B, dyn, dyn}};
constexpr Overload memberships[] = {{B, dyn, L}, {B, dyn, M}};
constexpr Overload indexes[] = {{dyn, L, I}, {dyn, L, U}, {dyn, L, R}, {dyn, M, dyn}, {O, O, dyn}};
constexpr Overload negations[] = {{I, I}, {R, R}};
constexpr Overload inversions[] = {{B, B}};
constexpr Overload path_tests[] = {{B, dyn, S}};
constexpr Overload list_tests[] = {{B, S, dyn}, {B, L, dyn}};
constexpr Overload string_tests[] = {{B, S, S}};
constexpr Overload sizes[] = {{I, S}, {I, Y}, {I, L}, {I, M}};
constexpr Overload timestamps[] = {{T, T}, {T, S}, {T, I}};
constexpr Overload durations[] = {{D, D}, {D, S}};
constexpr Overload ints[] = {{I, I}, {I, U}, {I, R}, {I, S}, {I, T}};
constexpr Overload uints[] = {{U, U}, {U, I}, {U, R}, {U, S}};
constexpr Overload doubles[] = {{R, R}, {R, I}, {R, U}, {R, S}};
constexpr Overload texts[] = {{S, S}, {S, B}, {S, I}, {S, U}, {S, R}, {S, Y}, {S, T}, {S, D}, {S, Kind::ip},
                              {S, Kind::cidr}};
constexpr Overload octets[] = {{Y, Y}, {Y, S}};
constexpr Overload bools[] = {{B, B}, {B, S}};
constexpr Overload types[] = {{Kind::type, dyn}};
constexpr Overload dyns[] = {{dyn, dyn}};
constexpr Overload date_parts[] = {{I, T}, {I, T, S}};
constexpr Overload clock_parts[] = {{I, T}, {I, T, S}, {I, D}};
// clang-format on

constexpr Function builtins[] = {
    {"+", Style::global, sums, add, Builtin::add},
    {"-", Style::global, differences, subtract, Builtin::subtract},
    {"*", Style::global, products, on_numbers<Builtin::multiply>, Builtin::multiply},
    {"/", Style::global, products, on_numbers<Builtin::divide>, Builtin::divide},
    {"%", Style::global, remainders, on_numbers<Builtin::modulo>, Builtin::modulo},
    {"<", Style::global, orders, in_order<Builtin::less>, Builtin::less},
    {"<=", Style::global, orders, in_order<Builtin::at_most>, Builtin::at_most},
    {">", Style::global, orders, in_order<Builtin::greater>, Builtin::greater},
    {">=", Style::global, orders, in_order<Builtin::at_least>, Builtin::at_least},
    {"==", Style::global, equalities, are_equal, Builtin::equal},
    {"!=", Style::global, equalities, are_unequal, Builtin::not_equal},
    {"in", Style::global, memberships, is_in, Builtin::in},
    {"[]", Style::global, indexes, element_at, Builtin::index},
    {"-", Style::global, negations, negate, Builtin::negate},
    {"!", Style::global, inversions, invert, Builtin::logical_not},
    {"hasPath", Style::global, path_tests, has_path, Builtin::has_path},
    {"inList", Style::global, list_tests, in_list, Builtin::in_list},
    {"matches", Style::either, string_tests, matches, Builtin::matches},
    {"timestamp", Style::global, timestamps, to_timestamp, Builtin::timestamp},
    {"duration", Style::global, durations, to_duration, Builtin::duration},
    {"size", Style::either, sizes, size},
    {"contains", Style::method, string_tests, contains},
    {"startsWith", Style::method, string_tests, starts_with},
    {"endsWith", Style::method, string_tests, ends_with},
    {"int", Style::global, ints, to_int},
    {"uint", Style::global, uints, to_uint},
    {"double", Style::global, doubles, to_double},
    {"string", Style::global, texts, to_string},
    {"bytes", Style::global, octets, to_bytes},
    {"bool", Style::global, bools, to_bool},
    {"type", Style::global, types, type_of},
    {"dyn", Style::global, dyns, identity},
    {"getFullYear", Style::method, date_parts, get<TimePart::year>},
    {"getMonth", Style::method, date_parts, get<TimePart::month>},
    {"getDate", Style::method, date_parts, get<TimePart::date>},
    {"getDayOfMonth", Style::method, date_parts, get<TimePart::day_of_month>},
    {"getDayOfWeek", Style::method, date_parts, get<TimePart::day_of_week>},
    {"getDayOfYear", Style::method, date_parts, get<TimePart::day_of_year>},
    {"getHours", Style::method, clock_parts, get<TimePart::hours>},
    {"getMinutes", Style::method, clock_parts, get<TimePart::minutes>},
    {"getSeconds", Style::method, clock_parts, get<TimePart::seconds>},
    {"getMilliseconds", Style::method, clock_parts, get<TimePart::milliseconds>},
};

static_assert(std::ranges::all_of(builtins, [](const Function& entry) {
  return entry.builtin == Builtin::other || &entry == &builtins[static_cast<std::size_t>(entry.builtin)];
}));

}  // namespace

const Function& function(Builtin builtin) {
  return builtins[static_cast<std::size_t>(builtin)];
}

const Function* find_function(std::string_view name, bool has_receiver) {
  static const std::span<const Function> tables[] = {{&function(Builtin::has_path), std::end(builtins)},
                                                     get_string_functions(),
                                                     get_optional_functions(),
                                                     get_list_functions(),
                                                     get_format_functions(),
                                                     get_math_functions(),
                                                     get_set_functions(),
                                                     get_network_functions(),
                                                     get_encoder_functions()};
  const Function* found = nullptr;
  for (const std::span<const Function> table : tables) {
    for (const Function& candidate : table) {
      if (candidate.name != name) continue;
      found = &candidate;
      if (candidate.style != (has_receiver ? Style::global : Style::method)) return found;
    }
  }
  return found;
}

std::int64_t count_letters(std::string_view utf8) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::size_t continuation_count = 0;
  std::size_t offset = 0;
  for (std::uint64_t word = 0; offset + sizeof word <= utf8.size(); offset += sizeof word) {
    std::memcpy(&word, utf8.data() + offset, sizeof word);
    continuation_count += ((word >> 7) & ~(word >> 6) & ones) * ones >> 56;  // The product sums the bytes' flags.
  }
  continuation_count += std::ranges::count_if(utf8.substr(offset), is_continuation_byte);
  return static_cast<std::int64_t>(utf8.size() - continuation_count);
}

std::string no_such_overload(const Function& function, std::string_view a, std::string_view b) {
  const auto is_number = [](std::string_view type) { return type == "int" || type == "uint" || type == "double"; };
  const bool mixes_numbers = function.builtin <= Builtin::not_equal && is_number(a) && is_number(b) && a != b;
  return fmt::format("no such overload: '{}' applied to ({}{}{}){}", function.name, a, b.empty() ? "" : ", ", b,
                     mixes_numbers ? "; convert one side with int(), uint() or double()" : "");
}

}  // namespace cel
