#include "cel/language/operators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cel/extensions/extensions.hpp"
#include "cel/language/time.hpp"

namespace cel {
namespace {

template <class T>
std::span<const T> concatenate(std::span<const T> a, std::span<const T> b, Frame& frame) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  frame.spend((a.size_bytes() + b.size_bytes()) / 16);
  T* both = frame.scratch.allocate<T>(a.size() + b.size());
  std::ranges::copy(b, std::ranges::copy(a, both).out);
  return {both, a.size() + b.size()};
}

bool equal(Value a, Value b, Frame& frame) {
  return rules::equal(a, b, [&](Value part) { frame.spend_on(part); });
}

}  // namespace

Value add(Value a, Value b, Frame& frame) {
  if (a.is_number()) return on_numbers<Builtin::add>(a, b, frame);
  if (a.is(Kind::list)) return Value::list(concatenate(a.items(), b.items(), frame));
  if (a.is(Kind::string) || a.is(Kind::bytes)) {
    const auto both = concatenate<char>(a.text(), b.text(), frame);
    return (a.is(Kind::string) ? Value::string : Value::bytes)({both.data(), both.size()});
  }
  const Nanoseconds sum = nanoseconds_of(a) + nanoseconds_of(b);
  return a.kind() == b.kind() ? checked_duration(sum) : checked_timestamp(sum);
}

Value subtract(Value a, Value b, Frame& frame) {
  if (a.is_number()) return on_numbers<Builtin::subtract>(a, b, frame);
  const Nanoseconds difference = nanoseconds_of(a) - nanoseconds_of(b);
  return a.kind() == b.kind() ? checked_duration(difference) : checked_timestamp(difference);
}

Value negate(Value a, Value /*none*/, Frame& /*frame*/) {
  return a.is(Kind::real) ? Value::real(-a.as_real())
                          : whole_arithmetic<Builtin::subtract>(std::int64_t{0}, a.as_int());
}

Value invert(Value a, Value /*none*/, Frame& /*frame*/) {
  return Value::boolean(!a.as_bool());
}

Value are_equal(Value a, Value b, Frame& frame) {
  return Value::boolean(equal(a, b, frame));
}

Value are_unequal(Value a, Value b, Frame& frame) {
  return Value::boolean(!equal(a, b, frame));
}

Value is_in(Value item, Value collection, Frame& frame) {
  if (collection.is(Kind::map)) return Value::boolean(collection.keys().contains(item));
  return Value::boolean(
      std::ranges::any_of(collection.items(), [&](Value other) { return equal(item, other, frame); }));
}

Value element_at(Value collection, Value key, Frame& frame) {
  if (collection.is(Kind::optional)) return find_optional_element(collection, key, frame);
  if (collection.is(Kind::map)) {
    const Value* found = find(collection, rules::Key::of(key));
    return found != nullptr ? *found : frame.error("no such key: " + describe(key));
  }
  const double index = key.number();
  if (index != std::trunc(index)) return frame.error("a list index must be a whole number, not " + describe(key));
  if (index < 0 || index >= collection.size()) {
    return frame.error(fmt::format("index {} is out of range for a list of {}", describe(key), collection.size()));
  }
  return collection.items()[static_cast<std::size_t>(index)];
}

const rules::KeyIndex& build_key_index(std::span<const Value> keys, Frame& frame) {
  // Hashing is not interrupted, and a list can hold one long string many times.
  std::size_t size_bytes = 0;
  for (const Value key : keys) size_bytes += sizeof(Value) + key.size();
  if (size_bytes > rules::Scratch::limit_bytes) throw rules::ArenaFull("the keys are too long");
  frame.spend(size_bytes / 16);
  return rules::KeyIndex::build(keys, frame.scratch);
}

Value make_map(std::span<const Value> keys, const Value* values, Frame& frame) {
  for (const Value key : keys) {
    if (!is_map_key(key)) return frame.error(fmt::format("unsupported key type: {}", name_of(key.kind())));
  }
  const rules::KeyIndex& index = build_key_index(keys, frame);
  if (index.repeated() != nullptr) return frame.error("repeated key: " + describe(*index.repeated()));
  rules::MapBuilder map(index, frame.scratch);
  std::copy_n(values, keys.size(), map.values());
  return map.map();
}

const rules::List* find_list(const rules::Lists* lists, std::string_view name) {
  if (lists == nullptr) return nullptr;
  const auto found = lists->find(name);
  return found != lists->end() ? &found->second : nullptr;
}

std::string no_such_list(const rules::Lists* lists, Value name) {
  std::string known;
  if (lists != nullptr) {
    for (const auto& list : *lists) known += (known.empty() ? "; the lists are: " : ", ") + list.first;
  }
  return "no such list: " + describe(name) + known;
}

}  // namespace cel
