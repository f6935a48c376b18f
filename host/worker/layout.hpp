#pragma once
// Address-space randomisation leaves two things the same in every process of a build, so that more rounds would not
// average their effect out. These functions randomise both.

#include <cstdint>
#include <string>

namespace host::worker {

/// Makes the page and cache-line offsets of a scenario's allocations depend on `seed` alone. Otherwise they would
/// depend on what the worker had allocated before, down to the length of the plugin's name, and that moves a hash
/// table's speed by 2% in every process alike.
void randomize_heap_offset(std::uint64_t seed);

/// Copies the code of the loaded objects below `directory` to private physical pages: page placement changes cache
/// conflicts between copies of a binary. Returns the increase in resident memory, in bytes.
std::uint64_t remap_code(const std::string& directory);

[[nodiscard]] std::uint64_t read_peak_memory_bytes();

/// Returns freed heap memory to the system, and lowers the peak to the larger of `floor_bytes` and the resident size.
void reset_peak_memory(std::uint64_t floor_bytes);

}  // namespace host::worker
