// Highway includes this file once for each instruction set, and chooses among the copies at run time.

#include "retrieval/store/dot.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "retrieval/store/dot.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/contrib/dot/dot-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace retrieval::HWY_NAMESPACE {

namespace simd = hwy::HWY_NAMESPACE;
using Floats = simd::ScalableTag<float>;

float dot_product(const float* a, const float* b, std::size_t size) {
  return simd::Dot::Compute<0>(Floats(), a, b, size);
}

HWY_INLINE simd::Vec<Floats> add_products(const float* a, const std::uint16_t* upper_bits, simd::Vec<Floats> sum) {
  const auto narrow = simd::LoadU(simd::Rebind<std::uint16_t, Floats>(), upper_bits);
  const auto wide = simd::ShiftLeft<16>(simd::PromoteTo(simd::RebindToUnsigned<Floats>(), narrow));
  return simd::MulAdd(simd::LoadU(Floats(), a), simd::BitCast(Floats(), wide), sum);
}

float rough_dot_product(const float* a, const std::uint16_t* upper_bits, std::size_t size) {
  const std::size_t lanes = simd::Lanes(Floats());
  auto even = simd::Zero(Floats());
  auto odd = even;
  std::size_t i = 0;
  for (; i + 2 * lanes <= size; i += 2 * lanes) {
    even = add_products(a + i, upper_bits + i, even);
    odd = add_products(a + i + lanes, upper_bits + i + lanes, odd);
  }
  float sum = simd::GetLane(simd::SumOfLanes(Floats(), simd::Add(even, odd)));
  for (; i < size; ++i) sum += a[i] * std::bit_cast<float>(std::uint32_t{upper_bits[i]} << 16);
  return sum;
}

}  // namespace retrieval::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace retrieval {

HWY_EXPORT(dot_product);
HWY_EXPORT(rough_dot_product);

float dot(const float* a, const float* b, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(dot_product)(a, b, size);
}

float rough_dot(const float* a, const std::uint16_t* upper_bits, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(rough_dot_product)(a, upper_bits, size);
}

}  // namespace retrieval
#endif
