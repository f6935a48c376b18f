// Exact search: one pass over a copy of the embeddings in memory.
//
// That pass is bound by memory bandwidth, so the upper and lower 16 bits of the floats are kept apart. The upper bits
// give a rough score, and the lower bits are read only for a row that could then still be among the best.

#include <bit>
#include <cstring>
#include <limits>

#include "retrieval/store/dot.hpp"
#include "retrieval/store/vector_index.hpp"

namespace retrieval {
namespace {

// The upper bits keep 7 of the fraction, so each value is off by less than 2^-7 of itself. By Cauchy-Schwarz, so is the
// product of two unit vectors. Rounding in the two sums adds at most an epsilon per dimension.
double rough_error(std::size_t dimensions) {
  return 0x1p-7 + static_cast<double>(dimensions + 1) * std::numeric_limits<float>::epsilon();
}

class FlatIndex final : public VectorIndex {
 public:
  FlatIndex(sqlite::Database& database, std::size_t dimensions)
      : database_(database), dimensions_(dimensions), joined_(dimensions) {}

  void refresh() override {
    read_changes(database_, dimensions_, revision_, [&](Row row, sqlite::Blob bytes) {
      for (rows_ = std::max(rows_, row); blocks_.size() * block_rows < static_cast<std::size_t>(rows_);) {
        blocks_.emplace_back(2 * block_rows * dimensions_);
      }
      std::memcpy(joined_.data(), bytes.data(), bytes.size());
      const auto [upper, lower] = halves(row);
      for (std::size_t i = 0; i < dimensions_; ++i) {
        const auto bits = std::bit_cast<std::uint32_t>(joined_[i]);
        upper[i] = static_cast<std::uint16_t>(bits >> 16);
        lower[i] = static_cast<std::uint16_t>(bits);
      }
    });
  }

  Ranking nearest(const VectorQuery& query) override {
    // Few rows beat the worst of the best so far, so the list is seldom cut back.
    Ranking best;
    double bar = -std::numeric_limits<double>::infinity();
    const double error = rough_error(dimensions_);
    const auto consider = [&](Row row) {
      if (rough_dot(query.embedding.data(), halves(row).first, dimensions_) + error < bar) return;
      best.push_back({row, dot(query.embedding.data(), whole(row), dimensions_)});
      if (best.size() < 2 * query.limit) return;
      best = best_of(std::move(best), query.limit);
      bar = best.back().score;
    };
    if (query.among) {
      for (const Row row : *query.among) consider(row);
    } else {
      for (Row row = 1; row <= rows_; ++row) consider(row);
    }
    return best_of(std::move(best), query.limit);
  }

 private:
  // Growing by blocks never copies, so memory stays in proportion to the rows and no upsert pays for a doubling.
  static constexpr std::size_t block_rows = 1024;

  /// A block holds the upper halves of all its rows, and then the lower.
  std::pair<std::uint16_t*, std::uint16_t*> halves(Row row) {
    const auto index = static_cast<std::size_t>(row - 1);
    std::uint16_t* upper = blocks_.at(index / block_rows).data() + index % block_rows * dimensions_;
    return {upper, upper + block_rows * dimensions_};
  }

  /// Valid until the next call.
  const float* whole(Row row) {
    const auto [upper, lower] = halves(row);
    for (std::size_t i = 0; i < dimensions_; ++i)
      joined_[i] = std::bit_cast<float>(std::uint32_t{upper[i]} << 16 | lower[i]);
    return joined_.data();
  }

  sqlite::Database& database_;
  std::size_t dimensions_;
  std::int64_t revision_ = 0;
  Row rows_ = 0;
  std::vector<std::vector<std::uint16_t>> blocks_;
  Embedding joined_;
};

}  // namespace

std::unique_ptr<VectorIndex> flat_index(sqlite::Database& database, std::size_t dimensions) {
  return std::make_unique<FlatIndex>(database, dimensions);
}

}  // namespace retrieval
