// The math extension.

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "cel/extensions/extensions.hpp"
#include "cel/language/operators.hpp"
#include "cel/language/overloads.hpp"

namespace cel {
namespace math {
namespace {

using namespace kinds;

/// `a` is a number, or a list of them if there is no `b`. The first of equal numbers wins.
template <bool is_greatest>
Value find_extreme(Value a, Value b, Frame& frame) {
  const Value pair[] = {a, b};
  const std::span<const Value> numbers = a.is(Kind::list) ? a.items() : std::span(pair, b.is(no_argument) ? 1 : 2);
  if (numbers.empty()) return Value::error("an empty list has no greatest or least number");
  frame.spend(numbers.size());
  Value extreme = numbers.front();
  for (const Value number : numbers) {
    if (!number.is_number()) return frame.error("no such overload: expected numbers, but found " + describe(number));
    const std::partial_ordering order = rules::compare_numbers(number, extreme);
    if (order == std::partial_ordering::unordered && numbers.size() > 1) return Value::error("NaN has no order");
    if (is_greatest ? std::is_gt(order) : std::is_lt(order)) extreme = number;
  }
  return extreme;
}

template <auto compute>
Value apply_to_double(Value a, Value /*none*/, Frame& /*frame*/) {
  const auto result = compute(a.number());
  if constexpr (std::is_same_v<decltype(result), const bool>) {
    return Value::boolean(result);
  } else {
    return Value::real(result);
  }
}

Value compute_magnitude(Value a, Value none, Frame& frame) {
  if (a.is(Kind::real)) return Value::real(std::abs(a.as_real()));
  return a.is(Kind::integer) && a.as_int() < 0 ? negate(a, none, frame) : a;
}

/// Returns `bits` as the kind of `model`, which is an int or a uint.
Value make_integer(Value model, std::uint64_t bits) {
  return model.is(Kind::integer) ? Value::integer(static_cast<std::int64_t>(bits)) : Value::unsigned_integer(bits);
}

Value compute_sign(Value a, Value /*none*/, Frame& /*frame*/) {
  const int sign = (a.number() > 0 ? 1 : 0) - (a.number() < 0 ? 1 : 0);
  if (!a.is(Kind::real)) return make_integer(a, static_cast<std::uint64_t>(sign));
  return std::isnan(a.as_real()) ? a : Value::real(sign);
}

template <class Operation>
Value combine_bits(Value a, Value b, Frame& /*frame*/) {
  return make_integer(a, Operation()(a.as_uint(), b.as_uint()));
}

Value invert_bits(Value a, Value /*none*/, Frame& /*frame*/) {
  return make_integer(a, ~a.as_uint());
}

/// A right shift of an int does not extend its sign.
template <bool is_left>
Value shift_bits(Value a, Value count, Frame& frame) {
  if (count.as_int() < 0) return frame.error(fmt::format("the shift count {} is negative", count.as_int()));
  if (count.as_int() >= 64) return make_integer(a, 0);
  return make_integer(a, is_left ? a.as_uint() << count.as_uint() : a.as_uint() >> count.as_uint());
}

// clang-format off
constexpr Overload extremes[] = {{I, I}, {U, U}, {R, R}, {dyn, L}, {I, I, I}, {U, U, U}, {R, R, R},
                                 {dyn, I, U}, {dyn, I, R}, {dyn, U, I}, {dyn, U, R}, {dyn, R, I}, {dyn, R, U}};
// clang-format on
constexpr Overload roundings[] = {{R, R}};
constexpr Overload classifications[] = {{B, R}};
constexpr Overload roots[] = {{R, R}, {R, I}, {R, U}};
constexpr Overload same_kinds[] = {{I, I}, {U, U}, {R, R}};
constexpr Overload bit_combinations[] = {{I, I, I}, {U, U, U}};
constexpr Overload bit_inversions[] = {{I, I}, {U, U}};
constexpr Overload shifts[] = {{I, I, I}, {U, U, I}};

constexpr auto round_up = [](double x) { return std::ceil(x); };
constexpr auto round_down = [](double x) { return std::floor(x); };
constexpr auto round_to_nearest = [](double x) { return std::round(x); };
constexpr auto round_to_zero = [](double x) { return std::trunc(x); };
constexpr auto compute_root = [](double x) { return std::sqrt(x); };
constexpr auto is_nan = [](double x) { return std::isnan(x); };
constexpr auto is_infinite = [](double x) { return std::isinf(x); };
constexpr auto is_finite = [](double x) { return std::isfinite(x); };

constexpr Function functions[] = {
    {"math.greatest", Style::global, extremes, find_extreme<true>, Trait::folds_arguments},
    {"math.least", Style::global, extremes, find_extreme<false>, Trait::folds_arguments},
    {"math.ceil", Style::global, roundings, apply_to_double<round_up>},
    {"math.floor", Style::global, roundings, apply_to_double<round_down>},
    {"math.round", Style::global, roundings, apply_to_double<round_to_nearest>},
    {"math.trunc", Style::global, roundings, apply_to_double<round_to_zero>},
    {"math.sqrt", Style::global, roots, apply_to_double<compute_root>},
    {"math.isNaN", Style::global, classifications, apply_to_double<is_nan>},
    {"math.isInf", Style::global, classifications, apply_to_double<is_infinite>},
    {"math.isFinite", Style::global, classifications, apply_to_double<is_finite>},
    {"math.abs", Style::global, same_kinds, compute_magnitude},
    {"math.sign", Style::global, same_kinds, compute_sign},
    {"math.bitAnd", Style::global, bit_combinations, combine_bits<std::bit_and<>>},
    {"math.bitOr", Style::global, bit_combinations, combine_bits<std::bit_or<>>},
    {"math.bitXor", Style::global, bit_combinations, combine_bits<std::bit_xor<>>},
    {"math.bitNot", Style::global, bit_inversions, invert_bits},
    {"math.bitShiftLeft", Style::global, shifts, shift_bits<true>},
    {"math.bitShiftRight", Style::global, shifts, shift_bits<false>},
};

}  // namespace
}  // namespace math

std::span<const Function> get_math_functions() {
  return math::functions;
}

}  // namespace cel
