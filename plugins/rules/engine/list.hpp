#pragma once

#include <bit>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "rules/value/map.hpp"

namespace rules {

/// A named list that rules look values up in: one in memory, or a service that the caller provides.
class List {
 public:
  using Service = std::function<bool(Value)>;

  explicit List(const KeyIndex& entries) : entries_(&entries), filter_(std::bit_ceil(entries.all().size() / 4)) {
    for (const Value entry : entries.all()) {
      const Key key = Key::of(entry);
      filter_[word_of(key)] |= bits_of(key);
    }
  }
  explicit List(Service service) : service_(std::move(service)) {}

  [[nodiscard]] bool contains(Value value) const {
    if (is_service()) return service_(value);
    const Key key = Key::of(value);
    return (bits_of(key) & ~filter_[word_of(key)]) == 0 && entries_->position(key) != KeyIndex::absent;
  }

  /// A look-up in a service can take any time, so a caller with a deadline reads the clock around it.
  [[nodiscard]] bool is_service() const { return entries_ == nullptr; }

 private:
  [[nodiscard]] std::size_t word_of(const Key& key) const { return key.hash & (filter_.size() - 1); }
  static std::uint64_t bits_of(const Key& key) { return 1ULL << (key.hash >> 26) | 1ULL << (key.hash >> 20 & 63); }

  const KeyIndex* entries_ = nullptr;
  /// A Bloom filter. Most values are not on the list, and this says so from the cache, where the index does not fit.
  std::vector<std::uint64_t> filter_;
  Service service_;
};

using Lists = std::map<std::string, List, std::less<>>;

}  // namespace rules
