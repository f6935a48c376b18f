#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace host {

/// Durations in buckets at most 1/64 of their value wide, with the exact count, sum, minimum and maximum.
class Histogram {
 public:
  struct Bucket {
    std::uint32_t index = 0;
    std::uint64_t count = 0;
    /// The bucket holds the whole nanoseconds from `first_ns` up to, but not including, `end_ns`.
    [[nodiscard]] double first_ns() const;
    [[nodiscard]] double end_ns() const { return Bucket{index + 1}.first_ns(); }
    static auto fields(auto& self) { return std::tie(self.index, self.count); }
  };

  void add(std::uint64_t duration_ns);
  void merge(const Histogram& other);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double sum_ns() const { return static_cast<double>(sum_ns_); }
  [[nodiscard]] double max_ns() const { return static_cast<double>(max_ns_); }
  [[nodiscard]] const std::vector<Bucket>& buckets() const { return buckets_; }
  /// The nearest-rank quantile, for `quantile` in (0, 1]. NaN when empty.
  [[nodiscard]] double quantile_ns(double quantile) const;

  /// The stored form, described in docs/history.md. `from_bytes` throws std::range_error on anything else.
  [[nodiscard]] std::string to_bytes() const;
  [[nodiscard]] static Histogram from_bytes(std::string_view bytes);

  /// Throws std::range_error if the totals are inconsistent with the buckets.
  void check() const;
  static auto fields(auto& self) {
    return std::tie(self.buckets_, self.count_, self.sum_ns_, self.min_ns_, self.max_ns_);
  }

 private:
  std::vector<Bucket> buckets_;  // Sorted by index; none is empty.
  std::uint64_t count_ = 0;
  std::uint64_t sum_ns_ = 0;
  std::uint64_t min_ns_ = 0;
  std::uint64_t max_ns_ = 0;
};

}  // namespace host
