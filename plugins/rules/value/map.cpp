#include "rules/value/map.hpp"

#include <bit>
#include <cmath>
#include <memory>

namespace rules {

Key Key::of_scalar(Value value) {
  switch (value.kind()) {
    case Kind::boolean: return {boolean, value.as_uint()};
    case Kind::integer: return {value.as_int() < 0 ? negative : natural, value.as_uint()};
    case Kind::unsigned_integer: return {natural, value.as_uint()};
    case Kind::real: {
      const double number = value.as_real();
      if (number != std::trunc(number) || number < -0x1p63 || number >= 0x1p64) return {};
      return of_scalar(number < 0 ? Value::integer(static_cast<std::int64_t>(number))
                                  : Value::unsigned_integer(static_cast<std::uint64_t>(number)));
    }
    default: return {};
  }
}

static_assert(std::is_standard_layout_v<KeyIndex>);

KeyIndex::Slot* KeyIndex::probe_long(const Key& key) const {
  Slot* slot = probe(key, key.hash);
  while (slot->position != absent && key.is_long_text() &&
         keys_[slot->position].text() != std::string_view(key.text, key.size)) {
    slot = probe(key, static_cast<std::size_t>(slot - slots_) + 1);
  }
  return slot;
}

const KeyIndex& KeyIndex::build(std::span<const Value> keys, Arena& arena) {
  // A sparse table finds nearly every field at the first probe; a large one is kept denser, to fit the cache.
  const std::size_t capacity = std::bit_ceil(keys.size() * (keys.size() <= 64 ? 4 : 2));
  KeyIndex& index = *arena.make<KeyIndex>();
  index.keys_ = keys.data();
  index.size_ = static_cast<std::uint32_t>(keys.size());
  index.mask_ = static_cast<std::uint32_t>(capacity - 1);
  index.slots_ = arena.allocate<Slot>(capacity);
  std::uninitialized_fill_n(index.slots_, capacity, Slot{});
  for (std::uint32_t position = 0; position < keys.size(); ++position) {
    const Key key = Key::of(keys[position]);
    Slot& slot = *index.probe_long(key);
    if (slot.position == absent) {
      slot = {key.first, key.last, key.size, position};
    } else {
      index.repeated_ = &keys[position];
    }
  }
  return index;
}

}  // namespace rules
