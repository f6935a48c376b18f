#pragma once

#include <cstddef>
#include <cstdint>

namespace retrieval {

/// The dot product, with the widest vector instructions that this CPU turns out to have.
[[nodiscard]] float dot(const float* a, const float* b, std::size_t size);

/// The same, with floats that are cut down to their upper 16 bits.
[[nodiscard]] float rough_dot(const float* a, const std::uint16_t* upper_bits, std::size_t size);

}  // namespace retrieval
