#pragma once
// The full account of one result's change. Times are in nanoseconds, and all but the heap is per operation.

#include "model/cause.hpp"

namespace host {

struct FunctionRow : FunctionCost {
  bool is_significant = false;  ///< Whether its time has increased by more than chance explains.
};

/// The allocations that one function makes, directly or through the run-time library.
struct AllocationSite {
  std::string function;
  std::string location;  ///< Its line that allocates the most bytes in the candidate.
  Names callers;         ///< Outermost first, on the stack that gained the most bytes.
  double base_count = 0;
  double new_count = 0;
  double base_bytes = 0;
  double new_bytes = 0;
};

/// The most bytes that were allocated at once during the timed region, those of the set-up included.
struct PeakHeap {
  std::uint64_t base_bytes = 0;
  std::uint64_t new_bytes = 0;
};

struct Explanation {
  std::string label;
  std::string context;  ///< Names the two variants.
  double base_time_ns = 0;
  double new_time_ns = 0;
  std::size_t sample_count = 0;
  Cause cause;
  std::vector<FunctionRow> functions;  ///< By descending added time.
  std::vector<AllocationSite> allocation_sites;
  std::optional<PeakHeap> peak_heap;  ///< Absent if allocations could not be traced; a note of the cause says why.
};

}  // namespace host
