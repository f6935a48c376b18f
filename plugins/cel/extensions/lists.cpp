// The lists extension. `sortBy` is a comprehension, which ends in `sort_by_keys`.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cel/extensions/extensions.hpp"
#include "cel/language/operators.hpp"
#include "cel/language/overloads.hpp"

namespace cel {
namespace lists {
namespace {

using namespace kinds;

Value get_slice(std::span<const Value> arguments, Frame& frame) {
  const std::int64_t start = arguments[1].as_int();
  const std::int64_t end = arguments[2].as_int();
  if (start < 0 || start > end || end > arguments[0].size())
    return frame.error(fmt::format("slice({}, {}) is out of range for a list of {}", start, end, arguments[0].size()));
  return Value::list(arguments[0].items().subspan(start, end - start));
}

/// Returns the number of items, and writes them to `output` unless that is null.
std::size_t copy_flattened(Value list, std::int64_t depth, Value* output, Frame& frame) {
  frame.spend(1 + list.size());
  std::size_t count = 0;
  for (const Value item : list.items()) {
    if (depth > 0 && item.is(Kind::list)) {
      count += copy_flattened(item, depth - 1, output != nullptr ? output + count : nullptr, frame);
      continue;
    }
    if (output != nullptr) output[count] = item;
    ++count;
  }
  return count;
}

Value flatten_list(Value list, Value depth_argument, Frame& frame) {
  const std::int64_t depth = depth_argument.is(no_argument) ? 1 : depth_argument.as_int();
  if (depth < 0) return frame.error(fmt::format("flatten's depth {} is negative", depth));
  auto* items = frame.scratch.allocate<Value>(copy_flattened(list, depth, nullptr, frame));
  return Value::list({items, copy_flattened(list, depth, items, frame)});
}

Value remove_duplicates(Value list, Value /*none*/, Frame& frame) {
  const rules::KeyIndex* index = index_if_large(list.items(), frame);
  auto* kept = frame.scratch.allocate<Value>(list.size());
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < list.size(); ++i) {
    const Value item = list.item(i);
    frame.spend_on(item);
    const bool is_first = index != nullptr ? index->position(rules::Key::of(item)) == i
                                           : !is_in(item, Value::list({kept, count}), frame).as_bool();
    if (is_first) kept[count++] = item;
  }
  return Value::list({kept, count});
}

Value make_range(Value size, Value /*none*/, Frame& frame) {
  constexpr std::int64_t max_size = 1'000'000;
  if (size.as_int() < 0 || size.as_int() > max_size)
    return frame.error(fmt::format("lists.range takes a size from 0 to {}, not {}", max_size, size.as_int()));
  frame.spend(size.as_uint());
  auto* items = frame.scratch.allocate<Value>(size.as_uint());
  for (std::int64_t i = 0; i < size.as_int(); ++i) items[i] = Value::integer(i);
  return Value::list({items, size.as_uint()});
}

Value reverse_sequence(Value sequence, Value /*none*/, Frame& frame) {
  if (sequence.is(Kind::string)) return reverse_string(sequence, frame);
  frame.spend(sequence.size());
  auto* items = frame.scratch.allocate<Value>(sequence.size());
  std::ranges::reverse_copy(sequence.items(), items);
  return Value::list({items, sequence.size()});
}

Value sort_list(Value list, Value /*none*/, Frame& frame) {
  return sort_by_keys(list, list, frame);
}

constexpr Overload slices[] = {{L, L, I, I}};
constexpr Overload flattenings[] = {{L, L}, {L, L, I}};
constexpr Overload rearrangements[] = {{L, L}};
constexpr Overload reversals[] = {{L, L}, {S, S}};
constexpr Overload ranges[] = {{L, I}};

constexpr Function functions[] = {
    {"slice", Style::method, slices, get_slice, Trait::keeps_type},
    {"flatten", Style::method, flattenings, flatten_list},
    {"distinct", Style::method, rearrangements, remove_duplicates, Trait::keeps_type},
    {"reverse", Style::method, reversals, reverse_sequence, Trait::keeps_type},
    {"sort", Style::method, rearrangements, sort_list, Trait::keeps_type},
    {"lists.range", Style::global, ranges, make_range, Trait::returns_ints},
};

}  // namespace
}  // namespace lists

std::span<const Function> get_list_functions() {
  return lists::functions;
}

Value sort_by_keys(Value list, Value keys, Frame& frame) {
  for (const Value key : keys.items()) {
    frame.spend_on(key);
    if (key.kind() != keys.item(0).kind())
      return frame.error(fmt::format("cannot sort {} among {}", name_of(key.kind()), name_of(keys.item(0).kind())));
    if (rules::compare(key, key) != std::partial_ordering::equivalent)
      return frame.error(fmt::format("cannot sort {}, which has no order", describe(key)));
  }
  const std::span order(frame.scratch.allocate<std::uint32_t>(list.size()), list.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    frame.spend_on(keys.item(a));
    const std::partial_ordering relation = *rules::compare(keys.item(a), keys.item(b));
    return std::is_eq(relation) ? a < b : std::is_lt(relation);
  });
  auto* items = frame.scratch.allocate<Value>(list.size());
  for (std::size_t i = 0; i < order.size(); ++i) items[i] = list.item(order[i]);
  return Value::list({items, list.size()});
}

}  // namespace cel
