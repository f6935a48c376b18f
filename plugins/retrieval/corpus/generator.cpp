#include "retrieval/corpus/generator.hpp"

#include <algorithm>

namespace retrieval {
namespace {

constexpr std::size_t topics = 20;
constexpr std::size_t vocabulary = 20'000;
constexpr std::size_t words_per_topic = 200;
constexpr int hub_edges = 1'200;

// As with learned embeddings, most of a topic's spread lies along a few axes; the rest is noise in every dimension.
constexpr std::size_t axes = 24;
constexpr int centre_weight = 40;
constexpr int axis_spread = 16;
constexpr int noise_spread = 400;

enum class Stream : std::uint64_t { topic, entity, probe };

}  // namespace

/// SplitMix64. The standard's distributions differ between libraries.
class Corpus::Random {
 public:
  Random(std::uint64_t seed, Stream stream, int number) : state_(seed) {
    state_ = next() + static_cast<std::uint64_t>(stream);
    state_ = next() + static_cast<std::uint64_t>(number);
    state_ = next();
  }

  std::uint64_t below(std::uint64_t bound) { return next() % bound; }

  /// From -spread to spread, most often near 0.
  int around_zero(int spread) {
    const std::uint64_t bits = next();
    const auto part = [&](int shift) { return static_cast<int>((bits >> shift & 0xffff) * (spread + 1) >> 16); };
    return part(0) - part(16);
  }

 private:
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  std::uint64_t state_;
};

Corpus::Corpus(int size, std::uint64_t seed) : size_(size), seed_(seed), directions_(topics * (1 + axes)) {
  if (size < min_size || size > max_size) throw std::invalid_argument("a corpus has from 500 to 10000000 entities");
  std::uint64_t total = 0;
  for (std::size_t rank = 0; rank < vocabulary; ++rank)
    cumulative_weights_.push_back(total += 1'000'000'000 / (rank + 3));
  Random random(seed, Stream::topic, 0);
  for (Direction& direction : directions_) {
    for (auto& value : direction) value = static_cast<std::int16_t>(random.around_zero(32));
  }
}

std::string Corpus::shape() const {
  return std::to_string(size_) + " entities, " + std::to_string(topics) + " topics, " + std::to_string(dimensions) +
         " dimensions";
}

std::string Corpus::word(std::size_t rank) {
  // The Porter stemmer changes no word that is made of these syllables.
  constexpr std::string_view consonants = "bdfgklmnprstvz";
  constexpr std::string_view vowels = "aou";
  constexpr std::size_t syllables = consonants.size() * vowels.size();
  std::string text;
  for (std::size_t rest = rank + syllables; rest > 0; rest /= syllables) {
    text += consonants[rest % consonants.size()];
    text += vowels[rest % syllables / consonants.size()];
  }
  return text;
}

// A quarter of the words come from the topic's own band, and the others by Zipf's law.
std::string Corpus::words(Random& random, std::size_t topic, int count) const {
  std::string text;
  for (int i = 0; i < count; ++i) {
    if (i > 0) text += ' ';
    if (random.below(4) == 0) {
      text += word((1 + topic) * words_per_topic + random.below(words_per_topic));
    } else {
      const auto place = std::ranges::upper_bound(cumulative_weights_, random.below(cumulative_weights_.back()));
      text += word(place - cumulative_weights_.begin());
    }
  }
  return text;
}

Embedding Corpus::embedding(Random& random, std::size_t topic) const {
  Direction sum;
  for (auto& value : sum) value = static_cast<std::int16_t>(random.around_zero(noise_spread));
  for (std::size_t axis = 0; axis <= axes; ++axis) {
    const int weight = axis == 0 ? centre_weight : random.around_zero(axis_spread);
    const Direction& direction = directions_[topic * (1 + axes) + axis];
    for (std::size_t i = 0; i < dimensions; ++i) sum[i] = static_cast<std::int16_t>(sum[i] + weight * direction[i]);
  }
  return {sum.begin(), sum.end()};
}

Entity Corpus::entity(int index) const {
  constexpr std::array types{"document", "message", "task"};
  constexpr std::array lengths{32, 32, 32, 32, 32, 32, 192, 192, 192, 1024};
  Random random(seed_, Stream::entity, index);
  const std::size_t topic = random.below(topics);

  Entity made{{.id = id(index), .type = types[index % types.size()]}};
  made.summary.platform = platforms[random.below(platforms.size())];
  made.summary.time = first_time + static_cast<std::int64_t>(random.below(time_span));
  made.summary.title = words(random, topic, 4);
  const int length = lengths[random.below(lengths.size())];
  made.text = needle(index) + ' ' + words(random, topic, length - 1);
  made.embedding = embedding(random, topic);
  if (index == hub) {
    const int count = std::min(hub_edges, size_ - 1);
    for (int edge = 1; edge <= count; ++edge) made.edges.push_back(id(edge * ((size_ - 1) / count)));
  } else {
    for (int edge = 0; edge < 3; ++edge) made.edges.push_back(id(1 + static_cast<int>(random.below(size_ - 1))));
    if (index % spoke_interval == 0) made.edges.push_back(id(hub));
  }
  return made;
}

Embedding Corpus::probe(int number) const {
  Random random(seed_, Stream::probe, number);
  return embedding(random, number % topics);
}

void Corpus::build(const std::string& file, VectorMode mode) const {
  constexpr int batch_size = 2'500;
  Store store(file, Layout{mode, dimensions});
  for (int first = 0; first < size_; first += batch_size) {
    std::vector<Entity> batch;
    for (int index = first; index < std::min(size_, first + batch_size); ++index) batch.push_back(entity(index));
    store.upsert(batch);
  }
  store.save_index();
}

}  // namespace retrieval
