// The macros that evaluate an expression for each element of a list or a map, with one variable or two.

#include "cel/extensions/extensions.hpp"
#include "cel/language/node_errors.hpp"
#include "cel/language/operators.hpp"

namespace cel::run {
namespace {

/// One variable is bound to a list's items or a map's keys. Two are bound to the index or the key, and the value.
template <bool has_two_variables>
class Range {
 public:
  explicit Range(Value collection)
      : collection_(collection),
        elements_(has_two_variables || collection.is(Kind::list) ? collection.items() : collection.keys().all()) {}

  [[nodiscard]] std::size_t get_size() const { return elements_.size(); }
  [[nodiscard]] Value get_element(std::size_t index) const { return elements_[index]; }
  [[nodiscard]] Value get_key(std::size_t index) const {
    return collection_.is(Kind::list) ? Value::integer(static_cast<std::int64_t>(index))
                                      : collection_.keys().all()[index];
  }

  /// Binds the variables and runs the node's test, if it has one. Memory that only the test needed is released, and
  /// with it the message of an error, unless the caller `reads_error`.
  [[gnu::always_inline]] Value test_element(const Node& node, std::size_t index, Frame& frame,
                                            bool reads_error = true) const {
    frame.spend(node.count);
    if constexpr (has_two_variables) frame.locals[node.slot - 1] = get_key(index);
    frame.locals[node.slot] = elements_[index];
    if (node.b == nullptr) return Value::boolean(true);
    const auto mark = frame.scratch.mark();
    const Value verdict = (*node.b)(frame);
    if (!verdict.is(Kind::boolean) && reads_error) [[unlikely]]
      return make_kind_error("a bool", verdict, node.b->location, frame);
    frame.scratch.rewind(mark);
    return verdict;
  }

 private:
  Value collection_;
  std::span<const Value> elements_;
};

template <bool has_two_variables, Value (*loop)(Range<has_two_variables>, const Node&, Frame&)>
Value run_over_range(const Node& node, Frame& frame) {
  const Value range = (*node.a)(frame);
  if (!range.is(Kind::list) && !range.is(Kind::map))
    return make_kind_error("a list or a map", range, node.location, frame);
  return loop(Range<has_two_variables>(range), node, frame);
}

/// An element whose test gives `decisive` decides, whatever the others give, errors included.
template <bool decisive, class AnyRange>
[[gnu::always_inline]] inline Value quantify(AnyRange range, const Node& node, Frame& frame) {
  Value result = Value::boolean(!decisive);
  for (std::size_t i = 0; i < range.get_size(); ++i) {
    const Value verdict = range.test_element(node, i, frame, !result.is(Kind::error));
    if (is_bool(verdict, decisive)) return verdict;
    if (verdict.is(Kind::error) && !result.is(Kind::error)) result = verdict;
  }
  return result;
}

template <class AnyRange>
[[gnu::always_inline]] inline Value has_one_match(AnyRange range, const Node& node, Frame& frame) {
  std::size_t match_count = 0;
  for (std::size_t i = 0; i < range.get_size(); ++i) {
    const Value verdict = range.test_element(node, i, frame);
    if (verdict.is(Kind::error)) return verdict;
    match_count += verdict.as_uint();
  }
  return Value::boolean(match_count == 1);
}

template <class AnyRange>
[[gnu::always_inline]] inline Value collect_list(AnyRange range, const Node& node, Frame& frame) {
  auto* kept = frame.scratch.allocate<Value>(range.get_size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < range.get_size(); ++i) {
    const Value verdict = range.test_element(node, i, frame);
    if (verdict.is(Kind::error)) return verdict;
    if (node.c == nullptr) {  // With no branch on the verdict, which the processor could not predict.
      kept[count] = range.get_element(i);
      count += verdict.as_uint();
    } else if (verdict.as_bool()) {
      const Value item = kept[count++] = (*node.c)(frame);
      if (item.is(Kind::error)) return item;
    }
  }
  return Value::list({kept, count});
}

Value collect_map(Range<true> range, const Node& node, Frame& frame) {
  auto* keys = frame.scratch.allocate<Value>(range.get_size());
  auto* values = frame.scratch.allocate<Value>(range.get_size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < range.get_size(); ++i) {
    const Value verdict = range.test_element(node, i, frame);
    if (verdict.is(Kind::error)) return verdict;
    if (!verdict.as_bool()) continue;
    keys[count] = range.get_key(i);
    if (const Value value = values[count++] = (*node.c)(frame); value.is(Kind::error)) return value;
  }
  return attach_location(make_map({keys, count}, values, frame), node.location);
}

Value merge_maps(Range<true> range, const Node& node, Frame& frame) {
  const Value maps = collect_list(range, node, frame);
  if (maps.is(Kind::error)) return maps;
  std::size_t count = 0;
  for (const Value map : maps.items()) {
    if (!map.is(Kind::map)) return make_kind_error("a map", map, node.c->location, frame);
    count += map.size();
  }
  auto* keys = frame.scratch.allocate<Value>(count);
  auto* values = frame.scratch.allocate<Value>(count);
  std::size_t offset = 0;
  for (const Value map : maps.items()) {
    std::ranges::copy(map.keys().all(), keys + offset);
    std::ranges::copy(map.items(), values + offset);
    offset += map.size();
  }
  return attach_location(make_map({keys, count}, values, frame), node.location);
}

Value sort_by_key(const Node& node, Frame& frame) {
  const Value list = (*node.a)(frame);
  if (!list.is(Kind::list)) return make_kind_error("a list", list, node.location, frame);
  const Value keys = collect_list(Range<false>(list), node, frame);
  return keys.is(Kind::error) ? keys : attach_location(sort_by_keys(list, keys, frame), node.location);
}

template <bool has_two_variables>
Node::Run* select_loop(Form form) {
  using AnyRange = Range<has_two_variables>;
  switch (form) {
    case Form::all: return run_over_range<has_two_variables, quantify<false, AnyRange>>;
    case Form::exists: return run_over_range<has_two_variables, quantify<true, AnyRange>>;
    case Form::exists_one: return run_over_range<has_two_variables, has_one_match<AnyRange>>;
    default: return run_over_range<has_two_variables, collect_list<AnyRange>>;
  }
}

}  // namespace

Node::Run* select_comprehension(Form form, bool has_two_variables) {
  if (form == Form::sort_by) return sort_by_key;
  if (form == Form::transform_map) return run_over_range<true, collect_map>;
  if (form == Form::transform_entries) return run_over_range<true, merge_maps>;
  return has_two_variables ? select_loop<true>(form) : select_loop<false>(form);
}

}  // namespace cel::run
