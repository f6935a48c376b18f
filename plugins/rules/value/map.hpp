#pragma once

#include <cstdint>
#include <span>

#include "rules/value/arena.hpp"
#include "rules/value/key.hpp"
#include "rules/value/value.hpp"

namespace rules {

/// A fixed list of keys, with a hash table of their positions. Maps that have the same keys share one, which keeps it
/// in the cache and leaves each map a bare array of values. Alone, it is a set.
class KeyIndex {
 public:
  static constexpr std::uint32_t absent = 0xffffffff;

  /// `keys` are strings, bools or whole numbers, and must live as long as the index.
  static const KeyIndex& build(std::span<const Value> keys, Arena& arena);

  [[nodiscard]] std::span<const Value> all() const { return {keys_, size_}; }
  /// A key that was given twice, or null. Such a key is found at its first position.
  [[nodiscard]] const Value* repeated() const { return repeated_; }

  [[nodiscard, gnu::always_inline]] std::uint32_t position(const Key& key) const {
    return (key.is_long_text() ? probe_long(key) : probe(key, key.hash))->position;
  }
  [[nodiscard]] bool contains(Value value) const { return position(Key::of(value)) != absent; }

 private:
  struct Slot {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::uint32_t size = Key::unusable;
    std::uint32_t position = absent;
  };

  /// The first slot from `at` on that has the key's words and size, or is empty.
  [[nodiscard, gnu::always_inline]] Slot* probe(const Key& key, std::size_t at) const {
    for (;; ++at) {
      Slot* slot = &slots_[at & mask_];
      if (((slot->first ^ key.first) | (slot->last ^ key.last) | (slot->size ^ key.size)) == 0) [[likely]]
        return slot;
      if (slot->position == absent) return slot;
    }
  }
  /// The key's slot, or the empty one where it would go.
  [[nodiscard]] Slot* probe_long(const Key& key) const;

  std::uint32_t size_ = 0;  ///< First: Value::size reads it.
  std::uint32_t mask_ = 0;
  Slot* slots_ = nullptr;
  const Value* keys_ = nullptr;
  const Value* repeated_ = nullptr;
};

/// Makes a map. Set one value for each key before anything reads it.
class MapBuilder {
 public:
  MapBuilder(const KeyIndex& keys, Arena& arena) : keys_(&keys), values_(arena.allocate<Value>(keys.all().size())) {}
  Value& operator[](std::size_t position) { return values_[position]; }
  [[nodiscard]] Value* values() { return values_; }
  [[nodiscard]] Value map() const {
    Value map(Kind::map, 0, Value::address(values_));
    map.head_ |= Value::address(keys_) << 8;
    return map;
  }

 private:
  const KeyIndex* keys_;
  Value* values_;
};

/// Null where the key is absent, or `map` is not a map.
[[nodiscard, gnu::always_inline]] inline const Value* find(const Value& map, const Key& key) {
  if (!map.is(Kind::map)) [[unlikely]]
    return nullptr;
  const std::uint32_t position = map.keys().position(key);
  return position != KeyIndex::absent ? &map.item(position) : nullptr;
}

}  // namespace rules
