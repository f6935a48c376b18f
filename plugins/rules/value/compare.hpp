#pragma once
// Equality and order, as CEL defines them: numbers of all three kinds lie on one line.

#include <compare>
#include <cstddef>
#include <optional>

#include "rules/value/map.hpp"

namespace rules {

[[nodiscard]] inline std::partial_ordering compare_numbers(Value a, Value b) {
  if (a.is(Kind::integer) && b.is(Kind::integer)) return a.as_int() <=> b.as_int();
  if (a.is(Kind::real) || b.is(Kind::real)) return a.number() <=> b.number();
  if (a.is(Kind::integer) && a.as_int() < 0) return std::partial_ordering::less;
  if (b.is(Kind::integer) && b.as_int() < 0) return std::partial_ordering::greater;
  return a.as_uint() <=> b.as_uint();
}

/// Empty where the two kinds have no order. NaN is `unordered`.
[[nodiscard]] inline std::optional<std::partial_ordering> compare(Value a, Value b) {
  if (a.is_number() && b.is_number()) return compare_numbers(a, b);
  if (a.kind() != b.kind()) return std::nullopt;
  switch (a.kind()) {
    case Kind::string:
    case Kind::bytes: return a.text() <=> b.text();
    case Kind::boolean:
    case Kind::duration: return a.as_int() <=> b.as_int();
    case Kind::timestamp: return a.as_int() != b.as_int() ? a.as_int() <=> b.as_int() : a.nanos() <=> b.nanos();
    default: return std::nullopt;
  }
}

/// Deep equality. `visit(value)` is called for each part of `a` that is read, and may throw: a value can hold one list
/// many times over, so comparing it can take far longer than building it did.
template <class Visit>
[[nodiscard]] bool equal(Value a, Value b, const Visit& visit) {
  visit(a);
  if (a.is_number() && b.is_number()) return std::is_eq(compare_numbers(a, b));
  if (a.kind() != b.kind() || a.size() != b.size()) return false;
  switch (a.kind()) {
    case Kind::string:
    case Kind::ip:
    case Kind::cidr:
    case Kind::bytes: return a.text() == b.text();
    case Kind::optional:
    case Kind::list:
      for (std::size_t i = 0; i < a.size(); ++i) {
        if (!equal(a.items()[i], b.items()[i], visit)) return false;
      }
      return true;
    case Kind::map:
      for (std::size_t i = 0; i < a.size(); ++i) {
        const Value key = a.keys().all()[i];
        visit(key);
        const Value* other = find(b, Key::of(key));
        if (other == nullptr || !equal(a.items()[i], *other, visit)) return false;
      }
      return true;
    default: return a.as_uint() == b.as_uint();
  }
}

[[nodiscard]] inline bool equal(Value a, Value b) {
  return equal(a, b, [](Value) {});
}

}  // namespace rules
