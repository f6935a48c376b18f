#pragma once
// A corpus from a seed. It is made with integer arithmetic alone, so every compiler gives the same bytes.

#include <array>

#include "retrieval/store/store.hpp"

namespace retrieval {

class Corpus {
 public:
  static constexpr std::size_t dimensions = 384;
  static constexpr int min_size = 500;
  static constexpr int max_size = 10'000'000;
  static constexpr int default_size = 10'000;
  static constexpr int hub = 0;
  static constexpr int spoke_interval = 10;  ///< Every tenth entity points to the hub.
  static constexpr std::array<const char*, 4> platforms{"drive", "chat", "mail", "wiki"};
  static constexpr std::int64_t first_time = 1'704'067'200;
  static constexpr std::int64_t time_span = 366 * 86'400;

  Corpus(int size, std::uint64_t seed);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::uint64_t seed() const { return seed_; }
  /// In words, for a result's facts.
  [[nodiscard]] std::string shape() const;
  /// Any index gives an entity; those from `size()` on are new to the corpus.
  [[nodiscard]] Entity entity(int index) const;
  /// An embedding that is drawn like the entities', and is none of theirs.
  [[nodiscard]] Embedding probe(int number) const;

  [[nodiscard]] static std::string id(int index) { return "entity-" + std::to_string(index); }
  /// A word of that entity's text, and of no other.
  [[nodiscard]] static std::string needle(int index) { return "needle" + std::to_string(index); }
  /// The vocabulary, most frequent first. No two words share a stem.
  [[nodiscard]] static std::string word(std::size_t rank);

  /// Writes the corpus into a new store.
  void build(const std::string& file, VectorMode mode) const;

 private:
  class Random;
  using Direction = std::array<std::int16_t, dimensions>;

  std::string words(Random& random, std::size_t topic, int count) const;
  Embedding embedding(Random& random, std::size_t topic) const;

  int size_;
  std::uint64_t seed_;
  std::vector<std::uint64_t> cumulative_weights_;
  std::vector<Direction> directions_;  ///< For each topic, its centre and then its axes.
};

}  // namespace retrieval
