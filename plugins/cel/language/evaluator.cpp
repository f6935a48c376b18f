#include "cel/language/evaluator.hpp"

#include <fmt/format.h>

#include "cel/language/node_errors.hpp"
#include "cel/language/operators.hpp"
#include "cel/language/regex.hpp"

namespace cel::run {

[[gnu::noinline]] Value make_kind_error(std::string_view expected, Value found, SourceLocation location, Frame& frame) {
  if (found.is(Kind::error)) return found;
  return attach_location(
      frame.error(fmt::format("no such overload: expected {}, but found {}", expected, name_of(found.kind()))),
      location);
}

namespace {

/// `step` is one of the node's. The steps from an optional operand on give an optional.
[[gnu::cold, gnu::noinline]] Value no_field(Value operand, const Step& step, const Node& node, Frame& frame) {
  if (operand.is(Kind::optional)) return follow_optional(operand, {&step, node.steps + node.count}, frame);
  const Value name = Value::string({step.key.text, step.key.size});
  if (operand.is(Kind::map)) return attach_location(element_at(operand, name, frame), step.location);
  return make_kind_error("a map with the field " + describe(name), operand, step.location, frame);
}

[[gnu::always_inline]] inline Value follow(const Value& start, const Node& node, Frame& frame) {
  const Value* at = &start;
  for (const Step& step : std::span(node.steps, node.count)) {
    const Value* found = find(*at, step.key);
    if (found == nullptr) [[unlikely]]
      return no_field(*at, step, node, frame);
    at = found;
  }
  return *at;
}

/// Most operands are a variable's field, which this reads with no call.
[[gnu::always_inline]] inline Value operand(const Node& node, Frame& frame) {
  return node.run == variable ? follow(frame.variables[node.slot], node, frame) : node(frame);
}

[[gnu::cold, gnu::noinline]] Value refuse(const Node& node, Value a, Value b, Frame& frame) {
  const std::string_view second = b.is(no_argument) ? "" : name_of(b.kind());
  return attach_location(frame.error(no_such_overload(*node.function, name_of(a.kind()), second)), node.location);
}

/// `a` is not an error, and `b` only as no_argument.
Value apply(const Node& node, Value a, Value b, Frame& frame) {
  if (!node.function->accepts(a.kind(), b.kind())) [[unlikely]]
    return refuse(node, a, b, frame);
  frame.spend_on(a);
  frame.spend_on(b);
  return attach_location(node.function->body(a, b, frame), node.location);
}

[[gnu::noinline]] Value apply_unary(const Node& node, Value a, Frame& frame) {
  return a.is(Kind::error) ? a : apply(node, a, Value::error(""), frame);
}

[[gnu::noinline]] Value apply_binary(const Node& node, Value a, Value b, Frame& frame) {
  if (a.is(Kind::error)) return a;
  return b.is(Kind::error) ? b : apply(node, a, b, frame);
}

template <Builtin op, bool right_is_constant>
Value fast_binary(const Node& node, Frame& frame) {
  const Value a = (*node.a)(frame);
  const Value b = right_is_constant ? node.constant : (*node.b)(frame);
  if (a.is(Kind::integer) && b.is(Kind::integer)) [[likely]] {
    if constexpr (op <= Builtin::modulo) {
      return attach_location(whole_arithmetic<op>(a.as_int(), b.as_int()), node.location);
    } else {
      return relation<op>(a.as_int(), b.as_int());
    }
  }
  if (a.is(Kind::real) && b.is(Kind::real)) {
    if constexpr (op < Builtin::modulo) return on_numbers<op>(a, b, frame);
    if constexpr (op > Builtin::modulo) return relation<op>(a.as_real(), b.as_real());
  }
  return apply_binary(node, a, b, frame);
}

/// `decisive` on either side decides, whatever the other side is, an error included.
template <bool decisive>
Value logical(const Node& node, Frame& frame) {
  const Value a = (*node.a)(frame);
  if (is_bool(a, decisive)) return a;
  const Value b = (*node.b)(frame);
  if (a.is(Kind::boolean) && b.is(Kind::boolean)) [[likely]]
    return b;
  return is_bool(b, decisive) ? b : make_kind_error("a bool", a.is(Kind::boolean) ? b : a, node.location, frame);
}

/// Evaluates every second item into `out`. Returns the first error, or null.
Value evaluate_alternate(const Node& node, std::uint32_t first, Value* out, Frame& frame) {
  for (std::uint32_t i = first; i < node.count; i += 2) {
    const Value item = *out++ = (*node.items[i])(frame);
    if (item.is(Kind::error)) return item;
  }
  return {};
}

bool fits_overload(const Overload& overload, const std::array<Kind, max_argument_count>& kinds) {
  return kinds[0] == overload.a && kinds[1] == overload.b && kinds[2] == overload.c && kinds[3] == overload.d;
}

[[gnu::cold, gnu::noinline]] Value refuse_arguments(const Node& node, std::span<const Value> arguments, Frame& frame) {
  std::string others;
  for (const Value argument : arguments.subspan(1))
    others.append(others.empty() ? "" : ", ").append(name_of(argument.kind()));
  return attach_location(frame.error(no_such_overload(*node.function, name_of(arguments[0].kind()), others)),
                         node.location);
}

/// Calls `holds(a)` unless `a` is an error.
template <class Holds>
[[gnu::always_inline]] inline Value ask(const Node& node, Frame& frame, const Holds& holds) {
  const Value a = operand(*node.a, frame);
  return a.is(Kind::error) ? a : holds(a);
}

}  // namespace

Value constant(const Node& node, Frame& /*frame*/) {
  return node.constant;
}

Value variable(const Node& node, Frame& frame) {
  return follow(frame.variables[node.slot], node, frame);
}

Value local(const Node& node, Frame& frame) {
  return follow(frame.locals[node.slot], node, frame);
}

Value select(const Node& node, Frame& frame) {
  return follow((*node.a)(frame), node, frame);
}

Value has(const Node& node, Frame& frame) {
  Value a = (*node.a)(frame);
  for (; a.is(Kind::optional); a = a.item(0)) {
    if (a.size() == 0) return Value::boolean(false);
  }
  return a.is(Kind::map) ? Value::boolean(find(a, *node.key) != nullptr)
                         : make_kind_error("a map", a, node.location, frame);
}

Value list(const Node& node, Frame& frame) {
  auto* items = frame.scratch.allocate<Value>(node.count);
  for (std::uint32_t i = 0; i < node.count; ++i) {
    items[i] = (*node.items[i])(frame);
    if (items[i].is(Kind::error)) return items[i];
  }
  return Value::list({items, node.count});
}

Value map(const Node& node, Frame& frame) {
  const std::span keys(frame.scratch.allocate<Value>(node.count / 2), node.count / 2);
  if (const Value problem = evaluate_alternate(node, 0, keys.data(), frame); problem.is(Kind::error)) return problem;
  auto* values = frame.scratch.allocate<Value>(keys.size());
  if (const Value problem = evaluate_alternate(node, 1, values, frame); problem.is(Kind::error)) return problem;
  return attach_location(make_map(keys, values, frame), node.location);
}

Value map_of_known_keys(const Node& node, Frame& frame) {
  rules::MapBuilder builder(*node.keys, frame.scratch);
  const Value problem = evaluate_alternate(node, 1, builder.values(), frame);
  return problem.is(Kind::error) ? problem : builder.map();
}

Value logical_and(const Node& node, Frame& frame) {
  return logical<false>(node, frame);
}

Value logical_or(const Node& node, Frame& frame) {
  return logical<true>(node, frame);
}

Value conditional(const Node& node, Frame& frame) {
  const Value condition = (*node.a)(frame);
  if (!condition.is(Kind::boolean)) return make_kind_error("a bool", condition, node.location, frame);
  return (*(condition.as_bool() ? node.b : node.c))(frame);
}

/// An error is bound like any value, so it arises only where the name is used.
Value bind(const Node& node, Frame& frame) {
  frame.locals[node.slot] = operand(*node.a, frame);
  return (*node.b)(frame);
}

Value call_with_span(const Node& node, Frame& frame) {
  std::array<Value, max_argument_count> values;
  std::array kinds{no_argument, no_argument, no_argument, no_argument};
  for (std::uint32_t i = 0; i < node.count; ++i) {
    const Node& argument = *node.items[i];
    const Value value = values[i] = argument.run == constant ? argument.constant : operand(argument, frame);
    if (value.is(Kind::error)) return value;
    kinds[i] = value.kind();
    frame.spend_on(value);
  }
  const std::span arguments(values.data(), node.count);
  for (const Overload& overload : node.function->overloads) {
    if (fits_overload(overload, kinds))
      return attach_location(node.function->span_body(arguments, frame), node.location);
  }
  return refuse_arguments(node, arguments, frame);
}

Value call(const Node& node, Frame& frame) {
  const Value a = operand(*node.a, frame);
  return node.b != nullptr ? apply_binary(node, a, (*node.b)(frame), frame) : apply_unary(node, a, frame);
}

Value logical_not(const Node& node, Frame& frame) {
  const Value a = (*node.a)(frame);
  return a.is(Kind::boolean) ? Value::boolean(!a.as_bool()) : apply_unary(node, a, frame);
}

Value compare_text(const Node& node, Frame& frame) {
  return ask(node, frame, [&](Value a) {
    const bool same =
        a.is(Kind::string) && a.size() == node.key->size && node.key->is_same_short_text(rules::Key(a.text()));
    return Value::boolean(same == (node.function->builtin == Builtin::equal));
  });
}

Value in_keys(const Node& node, Frame& frame) {
  return ask(node, frame, [&](Value a) {
    frame.spend_on(a);
    return Value::boolean(node.keys->contains(a));
  });
}

Value has_path(const Node& node, Frame& frame) {
  return ask(node, frame, [&](Value a) { return Value::boolean(node.path->find_in(a) != nullptr); });
}

Value in_named_list(const Node& node, Frame& frame) {
  return ask(node, frame, [&](Value a) {
    frame.spend_on(a);
    return look_up(*node.list, a, frame);
  });
}

Value matches(const Node& node, Frame& frame) {
  const Value a = operand(*node.a, frame);
  if (!a.is(Kind::string)) return apply_binary(node, a, node.constant, frame);
  if (const RegexAutomaton* automaton = node.regex->get_automaton()) {
    frame.spend_on(a);
    if (const std::optional<bool> is_match = automaton->search(a.text())) return Value::boolean(*is_match);
  }
  return attach_location(node.regex->search(a.text(), frame), node.location);
}

Node::Run* binary(Builtin op, bool right_is_constant) {
  static constexpr auto table = []<std::size_t... i>(std::index_sequence<i...>) {
    return std::array{&fast_binary < static_cast<Builtin>(i / 2), i % 2 == 1 > ...};
  }(std::make_index_sequence<2 * (static_cast<std::size_t>(Builtin::not_equal) + 1)>());
  return table[2 * static_cast<std::size_t>(op) + (right_is_constant ? 1 : 0)];
}

}  // namespace cel::run
