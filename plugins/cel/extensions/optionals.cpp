// Optional values: their functions, and the nodes for `.?`, `[?x]`, `or` and `optMap`.

#include <cmath>

#include "cel/extensions/extensions.hpp"
#include "cel/language/node_errors.hpp"
#include "cel/language/operators.hpp"
#include "cel/language/overloads.hpp"

namespace cel {
namespace optionals {
namespace {

using namespace kinds;

Value wrap_value(Value value, Value /*none*/, Frame& frame) {
  return Value::optional(frame.scratch.make<Value>(value));
}

bool is_zero_value(Value value) {
  constexpr std::int64_t first_second_of_year_1 = -62'135'596'800;
  switch (value.kind()) {
    case Kind::null: return true;
    case Kind::boolean:
    case Kind::integer:
    case Kind::unsigned_integer:
    case Kind::duration: return value.as_uint() == 0;
    case Kind::real: return value.as_real() == 0;
    case Kind::string:
    case Kind::bytes:
    case Kind::list:
    case Kind::map: return value.size() == 0;
    case Kind::timestamp: return value.as_int() == first_second_of_year_1 && value.nanos() == 0;
    default: return false;
  }
}

Value wrap_non_zero_value(Value value, Value none, Frame& frame) {
  return is_zero_value(value) ? Value::optional(nullptr) : wrap_value(value, none, frame);
}

Value has_value(Value optional, Value /*none*/, Frame& /*frame*/) {
  return Value::boolean(optional.size() != 0);
}

Value get_value(Value optional, Value /*none*/, Frame& /*frame*/) {
  return optional.size() != 0 ? optional.item(0) : Value::error("value() of optional.none()");
}

template <bool is_first>
Value get_end_item(Value list, Value /*none*/, Frame& /*frame*/) {
  return Value::optional(list.size() == 0 ? nullptr : &list.item(is_first ? 0 : list.size() - 1));
}

Value unwrap_items(Value list, Value /*none*/, Frame& frame) {
  frame.spend(list.size());
  auto* values = frame.scratch.allocate<Value>(list.size());
  std::size_t count = 0;
  for (const Value item : list.items()) {
    if (!item.is(Kind::optional))
      return frame.error("unwrap needs a list of optionals, but it holds " + describe(item));
    if (item.size() != 0) values[count++] = item.item(0);
  }
  return Value::list({values, count});
}

constexpr Overload wrappings[] = {{O, dyn}};
constexpr Overload presence_tests[] = {{B, O}};
constexpr Overload unwrappings[] = {{dyn, O}};
constexpr Overload alternatives[] = {{O, O, O}};
constexpr Overload defaults[] = {{dyn, O, dyn}};
constexpr Overload end_items[] = {{O, L}};
constexpr Overload list_unwrappings[] = {{L, L}};
constexpr Overload optional_indexes[] = {{O, L, I}, {O, L, U}, {O, L, R}, {O, M, dyn}, {O, O, dyn}};

// The compiler gives `or` and `orValue` a node of their own, and the checker makes `optional.none()` a literal.
constexpr Function functions[] = {
    {"optional.of", Style::global, wrappings, wrap_value, Trait::wraps_argument},
    {"optional.ofNonZeroValue", Style::global, wrappings, wrap_non_zero_value, Trait::wraps_argument},
    {"optional.unwrap", Style::global, list_unwrappings, unwrap_items},
    {"unwrapOpt", Style::method, list_unwrappings, unwrap_items},
    {"hasValue", Style::method, presence_tests, has_value},
    {"value", Style::method, unwrappings, get_value, Trait::returns_element},
    {"or", Style::method, alternatives, get_value, Trait::selects_optional},
    {"orValue", Style::method, defaults, get_value, Trait::selects_value},
    {"first", Style::method, end_items, get_end_item<true>, Trait::wraps_element},
    {"last", Style::method, end_items, get_end_item<false>, Trait::wraps_element},
    {"[?]", Style::global, optional_indexes, find_optional_element, Trait::indexes},
};

/// Returns the innermost value, or an empty optional.
Value unwrap_fully(Value value) {
  while (value.is(Kind::optional) && value.size() != 0) value = value.item(0);
  return value;
}

}  // namespace
}  // namespace optionals

std::span<const Function> get_optional_functions() {
  return optionals::functions;
}

Value find_optional_element(Value collection, Value key, Frame& frame) {
  collection = optionals::unwrap_fully(collection);
  if (collection.is(Kind::optional)) return collection;
  if (collection.is(Kind::map)) return Value::optional(find(collection, rules::Key::of(key)));
  if (!collection.is(Kind::list) || !key.is_number())
    return frame.error(no_such_overload(function(Builtin::index), name_of(collection.kind()), name_of(key.kind())));
  const double index = key.number();
  if (index != std::trunc(index)) return element_at(collection, key, frame);  // An error.
  return Value::optional(index >= 0 && index < collection.size() ? &collection.item(static_cast<std::size_t>(index))
                                                                 : nullptr);
}

namespace run {

Value follow_optional(Value start, std::span<const Step> steps, Frame& frame) {
  const Value* current = &start;
  for (const Step& step : steps) {
    if (!current->is(Kind::map)) [[unlikely]] {
      start = optionals::unwrap_fully(*current);
      current = &start;
      if (start.is(Kind::optional)) return start;
      if (!start.is(Kind::map)) return make_kind_error("a map", start, step.location, frame);
    }
    current = find(*current, step.key);
    if (current == nullptr) break;
  }
  return Value::optional(current);
}

Value optional_select(const Node& node, Frame& frame) {
  return follow_optional((*node.a)(frame), {node.steps, node.count}, frame);
}

Value optional_or(const Node& node, Frame& frame) {
  const Value optional = (*node.a)(frame);
  if (!optional.is(Kind::optional)) return make_kind_error("an optional", optional, node.location, frame);
  const bool returns_value = node.function->trait == Trait::selects_value;
  if (optional.size() != 0) return returns_value ? optional.item(0) : optional;
  const Value alternative = (*node.b)(frame);
  return returns_value || alternative.is(Kind::optional)
             ? alternative
             : make_kind_error("an optional", alternative, node.location, frame);
}

namespace {

template <bool is_flat>
Value map_optional(const Node& node, Frame& frame) {
  const Value optional = (*node.a)(frame);
  if (!optional.is(Kind::optional)) return make_kind_error("an optional", optional, node.location, frame);
  if (optional.size() == 0) return optional;
  frame.locals[node.slot] = optional.item(0);
  const Value result = (*node.b)(frame);
  if (!is_flat && !result.is(Kind::error)) return Value::optional(frame.scratch.make<Value>(result));
  return result.is(Kind::optional) ? result : make_kind_error("an optional", result, node.b->location, frame);
}

/// Evaluates an entry of a literal into `value`. Returns false if it is optional and empty.
bool evaluate_entry(const Node& entry, Value& value, Frame& frame) {
  value = entry(frame);
  if (!entry.is_optional_entry) return true;
  if (value.is(Kind::optional) && value.size() == 0) return false;
  value = value.is(Kind::optional) ? value.item(0) : make_kind_error("an optional", value, entry.location, frame);
  return true;
}

}  // namespace

Value optional_map(const Node& node, Frame& frame) {
  return map_optional<false>(node, frame);
}

Value optional_flat_map(const Node& node, Frame& frame) {
  return map_optional<true>(node, frame);
}

Value list_with_optionals(const Node& node, Frame& frame) {
  auto* items = frame.scratch.allocate<Value>(node.count);
  std::size_t count = 0;
  for (const Node* entry : std::span(node.items, node.count)) {
    if (evaluate_entry(*entry, items[count], frame) && items[count++].is(Kind::error)) return items[count - 1];
  }
  return Value::list({items, count});
}

Value map_with_optionals(const Node& node, Frame& frame) {
  auto* keys = frame.scratch.allocate<Value>(node.count / 2);
  auto* values = frame.scratch.allocate<Value>(node.count / 2);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < node.count; i += 2) {
    if (const Value key = keys[count] = (*node.items[i])(frame); key.is(Kind::error)) return key;
    if (evaluate_entry(*node.items[i + 1], values[count], frame) && values[count++].is(Kind::error))
      return values[count - 1];
  }
  return attach_location(make_map({keys, count}, values, frame), node.location);
}

}  // namespace run
}  // namespace cel
