#pragma once
// The bodies of CEL's operators. Those on numbers are inline, for the evaluator's fast paths.

#include <limits>
#include <type_traits>

#include "cel/language/functions.hpp"
#include "rules/value/compare.hpp"

namespace cel {

/// Arithmetic on int64 or uint64, with overflow as an error.
template <Builtin op, class Whole>
[[gnu::always_inline]] inline Value whole_arithmetic(Whole a, Whole b) {
  Whole result = 0;
  bool overflows = false;
  if constexpr (op == Builtin::add) {
    overflows = __builtin_add_overflow(a, b, &result);
  } else if constexpr (op == Builtin::subtract) {
    overflows = __builtin_sub_overflow(a, b, &result);
  } else if constexpr (op == Builtin::multiply) {
    overflows = __builtin_mul_overflow(a, b, &result);
  } else {
    if (b == 0) return Value::error(op == Builtin::divide ? "division by zero" : "modulus by zero");
    if constexpr (std::is_signed_v<Whole>) overflows = a == std::numeric_limits<Whole>::min() && b == -1;
    if (!overflows) result = op == Builtin::divide ? a / b : a % b;
  }
  if (overflows) [[unlikely]]
    return Value::error("integer overflow");
  return std::is_signed_v<Whole> ? Value::integer(result) : Value::unsigned_integer(result);
}

/// Both are numbers of one kind.
template <Builtin op>
Value on_numbers(Value a, Value b, Frame& /*frame*/) {
  if (a.is(Kind::integer)) return whole_arithmetic<op>(a.as_int(), b.as_int());
  if (a.is(Kind::unsigned_integer)) return whole_arithmetic<op>(a.as_uint(), b.as_uint());
  if (op == Builtin::add) return Value::real(a.as_real() + b.as_real());
  if (op == Builtin::subtract) return Value::real(a.as_real() - b.as_real());
  return Value::real(op == Builtin::multiply ? a.as_real() * b.as_real() : a.as_real() / b.as_real());
}

template <Builtin op, class A, class B>
[[gnu::always_inline]] inline Value relation(A a, B b) {
  if (op == Builtin::less) return Value::boolean(a < b);
  if (op == Builtin::at_most) return Value::boolean(a <= b);
  if (op == Builtin::greater) return Value::boolean(a > b);
  if (op == Builtin::at_least) return Value::boolean(a >= b);
  return Value::boolean((a == b) == (op == Builtin::equal));
}

template <Builtin op>
Value in_order(Value a, Value b, Frame& /*frame*/) {
  const std::partial_ordering order = *rules::compare(a, b);
  if (order == std::partial_ordering::unordered) return Value::boolean(false);
  return relation<op>(int{std::is_gt(order)}, int{std::is_lt(order)});
}

inline bool is_map_key(Value value) {
  return value.is(Kind::string) || value.is(Kind::integer) || value.is(Kind::unsigned_integer) ||
         value.is(Kind::boolean);
}

Value add(Value a, Value b, Frame& frame);
Value subtract(Value a, Value b, Frame& frame);
Value negate(Value a, Value none, Frame& frame);
Value invert(Value a, Value none, Frame& frame);
Value are_equal(Value a, Value b, Frame& frame);
Value are_unequal(Value a, Value b, Frame& frame);
Value is_in(Value item, Value collection, Frame& frame);
Value element_at(Value collection, Value key, Frame& frame);

/// Hashes `keys`, which must be map keys, within the evaluation's budgets.
[[nodiscard]] const rules::KeyIndex& build_key_index(std::span<const Value> keys, Frame& frame);
/// Returns an error for a key that is repeated or of the wrong kind. `keys` must outlive the map.
Value make_map(std::span<const Value> keys, const Value* values, Frame& frame);

/// Null where there is no such list.
[[nodiscard]] const rules::List* find_list(const rules::Lists* lists, std::string_view name);
[[nodiscard]] std::string no_such_list(const rules::Lists* lists, Value name);

inline Value look_up(const rules::List& list, Value item, Frame& frame) {
  if (!list.is_service()) return Value::boolean(list.contains(item));
  frame.check_clock();
  const bool found = list.contains(item);
  frame.check_clock();
  return Value::boolean(found);
}

}  // namespace cel
