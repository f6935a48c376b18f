#include "sample/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "sample/bytes.hpp"

namespace host {
namespace {

constexpr unsigned precision_bits = 6;
constexpr unsigned buckets_per_octave = 1U << precision_bits;

constexpr std::uint32_t get_bucket_index(std::uint64_t ns) {
  if (ns < buckets_per_octave) return static_cast<std::uint32_t>(ns);
  const auto shift = static_cast<unsigned>(std::bit_width(ns)) - precision_bits - 1;
  return shift * buckets_per_octave + static_cast<std::uint32_t>(ns >> shift);
}

}  // namespace

double Histogram::Bucket::first_ns() const {
  if (index < buckets_per_octave) return index;
  return std::ldexp(buckets_per_octave + index % buckets_per_octave, static_cast<int>(index / buckets_per_octave) - 1);
}

void Histogram::add(std::uint64_t duration_ns) {
  const std::uint32_t index = get_bucket_index(duration_ns);
  auto bucket = std::ranges::lower_bound(buckets_, index, {}, &Bucket::index);
  if (bucket == buckets_.end() || bucket->index != index) bucket = buckets_.insert(bucket, {index, 0});
  ++bucket->count;
  min_ns_ = count_ == 0 ? duration_ns : std::min(min_ns_, duration_ns);
  max_ns_ = std::max(max_ns_, duration_ns);
  sum_ns_ += duration_ns;
  ++count_;
}

void Histogram::merge(const Histogram& other) {
  if (other.count_ == 0) return;
  std::vector<Bucket> merged;
  merged.reserve(buckets_.size() + other.buckets_.size());
  auto own_bucket = buckets_.begin();
  for (Bucket other_bucket : other.buckets_) {
    for (; own_bucket != buckets_.end() && own_bucket->index < other_bucket.index; ++own_bucket)
      merged.push_back(*own_bucket);
    if (own_bucket != buckets_.end() && own_bucket->index == other_bucket.index)
      other_bucket.count += (own_bucket++)->count;
    merged.push_back(other_bucket);
  }
  merged.insert(merged.end(), own_bucket, buckets_.end());
  buckets_ = std::move(merged);
  min_ns_ = count_ == 0 ? other.min_ns_ : std::min(min_ns_, other.min_ns_);
  max_ns_ = std::max(max_ns_, other.max_ns_);
  sum_ns_ += other.sum_ns_;
  count_ += other.count_;
}

double Histogram::quantile_ns(double quantile) const {
  if (count_ == 0) return std::numeric_limits<double>::quiet_NaN();
  const auto total = static_cast<double>(count_);
  constexpr double rounding_tolerance = 1e-9;
  double rank = std::max(1.0, std::ceil(quantile * total - rounding_tolerance));
  if (rank >= total) return max_ns();
  for (const Bucket& bucket : buckets_) {
    const auto bucket_count = static_cast<double>(bucket.count);
    if (rank <= bucket_count) {
      const double first = std::max(bucket.first_ns(), static_cast<double>(min_ns_));
      const double last = std::min(bucket.end_ns() - 1, max_ns());
      return first + (last - first) * (rank - 0.5) / bucket_count;
    }
    rank -= bucket_count;
  }
  return max_ns();
}

std::string Histogram::to_bytes() const {
  if (count_ == 0) return {};
  ByteWriter out;
  for (const std::uint64_t number : {sum_ns_, min_ns_, max_ns_}) out.put(number);
  std::uint32_t previous = 0;
  for (const Bucket& bucket : buckets_) {
    out.put(Bucket{bucket.index - previous, bucket.count});
    previous = bucket.index;
  }
  return std::move(out.bytes());
}

Histogram Histogram::from_bytes(std::string_view bytes) {
  Histogram histogram;
  if (bytes.empty()) return histogram;
  ByteReader in(bytes);
  for (std::uint64_t* number : {&histogram.sum_ns_, &histogram.min_ns_, &histogram.max_ns_}) in.get(*number);
  histogram.buckets_.reserve(bytes.size() / 2);
  for (std::uint32_t index = 0; !in.rest().empty();) {
    const auto delta = in.read<Bucket>();
    index += delta.index;
    histogram.buckets_.push_back({index, delta.count});
    histogram.count_ += delta.count;
  }
  histogram.check();
  return histogram;
}

void Histogram::check() const {
  constexpr std::uint64_t max_total_count = std::uint64_t{1} << 53;  // Ranks are doubles.
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < buckets_.size(); ++i) {
    const auto [index, bucket_count] = buckets_[i];
    if (i > 0 && index <= buckets_[i - 1].index) throw std::range_error("a histogram's buckets are out of order");
    if (bucket_count == 0 || bucket_count > max_total_count - total)
      throw std::range_error("a histogram's count is out of range");
    total += bucket_count;
  }
  const bool extremes_match = buckets_.empty()
                                  ? (sum_ns_ | min_ns_ | max_ns_) == 0
                                  : min_ns_ <= max_ns_ && get_bucket_index(min_ns_) == buckets_.front().index &&
                                        get_bucket_index(max_ns_) == buckets_.back().index;
  if (total != count_ || !extremes_match) throw std::range_error("a histogram's totals do not match its buckets");
}

}  // namespace host
