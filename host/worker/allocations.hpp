#pragma once
// Counts what the scenario allocates while it is timed.

#include <cstdint>
#include <optional>
#include <string>

namespace host::worker {

/// Asks the preloaded counting library, or else a sanitizer, to report allocations. Call it before the plugin loads.
/// `plugin_path` must live as long as the process.
void hook_allocations(const std::string& plugin_path);

/// Does the same through bench-heap.so, and also logs the call stack of each counted allocation and tracks the blocks.
void track_heap(const std::string& plugin_path);

/// Returns and resets the most bytes that were allocated at once while a thread was timed; 0 without `track_heap`.
std::uint64_t take_peak_heap_bytes();

/// Sets whether the calling thread is being timed. Threads that never call this count while any thread is.
void set_allocation_counting(bool is_counting);

struct AllocationTotals {
  std::uint64_t blocks = 0;
  std::uint64_t bytes = 0;
};

/// Returns and resets the totals. Returns std::nullopt if no allocation hook is installed.
std::optional<AllocationTotals> take_allocation_totals();

}  // namespace host::worker
