#pragma once

#include <xxhash.h>

#include <array>
#include <charconv>
#include <string>
#include <string_view>

namespace retrieval {

/// Identifies a sequence of byte strings, to tell one corpus from another.
class Digest {
 public:
  void add(const void* bytes, std::size_t size) { state_ = XXH64(bytes, size, state_); }
  void add(std::string_view text) { add(text.data(), text.size()); }

  [[nodiscard]] std::string text() const {
    std::array<char, 16> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), state_, 16).ptr};
  }

 private:
  XXH64_hash_t state_ = 0;
};

}  // namespace retrieval
