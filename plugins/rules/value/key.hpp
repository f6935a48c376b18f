#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "rules/value/value.hpp"

namespace rules {

/// A string, bool or whole number, hashed for look-up. `first`, `last` and `size` hold all of a number, and all of a
/// string of up to 16 bytes, so most keys are compared without reading their text again.
struct Key {
  static constexpr std::uint32_t inline_size = 16;
  /// Sizes that no string has.
  enum Tag : std::uint32_t { boolean = 0xfffffffc, negative, natural, unusable };

  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::uint32_t size = unusable;
  std::uint32_t hash = 0;
  const char* text = nullptr;

  Key() = default;

  [[gnu::always_inline]] explicit Key(std::string_view name)
      : size(static_cast<std::uint32_t>(name.size())), text(name.data()) {
    std::uint64_t middle = size;
    if (size >= 8) {
      first = load<std::uint64_t>(0);
      last = load<std::uint64_t>(size - 8);
      if (size > inline_size) {  // Up to 32 bytes with no loop, whose end would be mispredicted.
        middle += mix(load<std::uint64_t>(8), load<std::uint64_t>(size - 16));
        for (std::uint32_t at = 16; at + 16 < size; at += 8) middle = mix(middle, load<std::uint64_t>(at));
      }
    } else if (size >= 4) {
      first = load<std::uint32_t>(0);
      last = load<std::uint32_t>(size - 4);
    } else if (size != 0) {
      first = load<std::uint8_t>(0) | load<std::uint8_t>(size / 2) << 8 | load<std::uint8_t>(size - 1) << 16;
    }
    hash = static_cast<std::uint32_t>(mix(first, last ^ middle));
  }

  /// 1, 1u and 1.0 are one key. A value that cannot be a key gives one that is never found.
  [[gnu::always_inline]] static Key of(Value value) {
    return value.is(Kind::string) ? Key(value.text()) : of_scalar(value);
  }

  [[nodiscard]] bool is_long_text() const { return size > inline_size && size < boolean; }
  /// For two strings of one size, up to `inline_size`.
  [[nodiscard]] bool is_same_short_text(const Key& other) const {
    return ((first ^ other.first) | (last ^ other.last)) == 0;
  }

 private:
  Key(Tag tag, std::uint64_t bits) : first(bits), size(tag), hash(static_cast<std::uint32_t>(mix(bits, tag))) {}
  static Key of_scalar(Value value);

  template <class Word>
  [[nodiscard]] Word load(std::size_t at) const {
    Word word;
    std::memcpy(&word, text + at, sizeof word);
    return word;
  }

  static std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    const auto product = static_cast<__uint128_t>(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd6e8feb86659fd93);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
};

}  // namespace rules
