// The sets extension: lists as sets, under CEL's equality.

#include <algorithm>

#include "cel/extensions/extensions.hpp"
#include "cel/language/operators.hpp"
#include "cel/language/overloads.hpp"

namespace cel {
namespace sets {
namespace {

constexpr std::size_t min_hashed_size = 16;

/// Returns true if, for at least one of `items`, being in `set` equals `is_member`.
bool has_item_with_membership(Value set, Value items, bool is_member, Frame& frame) {
  const rules::KeyIndex* index = items.size() >= min_hashed_size ? index_if_large(set.items(), frame) : nullptr;
  return std::ranges::any_of(items.items(), [&](Value item) {
    frame.spend_on(item);
    return is_member ==
           (index != nullptr && is_map_key(item) ? index->contains(item) : is_in(item, set, frame).as_bool());
  });
}

Value contains_all(Value set, Value subset, Frame& frame) {
  return Value::boolean(!has_item_with_membership(set, subset, false, frame));
}

Value are_equivalent(Value a, Value b, Frame& frame) {
  return Value::boolean(contains_all(a, b, frame).as_bool() && contains_all(b, a, frame).as_bool());
}

Value have_common_item(Value a, Value b, Frame& frame) {
  return Value::boolean(has_item_with_membership(a, b, true, frame));
}

constexpr Overload relations[] = {{kinds::B, kinds::L, kinds::L}};

constexpr Function functions[] = {
    {"sets.contains", Style::global, relations, contains_all},
    {"sets.equivalent", Style::global, relations, are_equivalent},
    {"sets.intersects", Style::global, relations, have_common_item},
};

}  // namespace
}  // namespace sets

std::span<const Function> get_set_functions() {
  return sets::functions;
}

const rules::KeyIndex* index_if_large(std::span<const Value> values, Frame& frame) {
  frame.spend(values.size());
  return values.size() >= sets::min_hashed_size && std::ranges::all_of(values, is_map_key)
             ? &build_key_index(values, frame)
             : nullptr;
}

}  // namespace cel
