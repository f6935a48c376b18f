#pragma once
// The worker's side of the profiler, which controls the preloaded sampler.

#include "worker/instrument.hpp"

namespace host::worker {

/// Call it before the plugin loads. Exits with a message if the sampler cannot start.
void start_stack_sampler();

/// Logs the call stack of an allocation, from the frame that `return_address` is in.
void log_allocation_stack(std::size_t size_bytes, const void* return_address);

/// With `logs_allocations`, it also reports the peak heap.
[[nodiscard]] std::unique_ptr<Instrument> make_stack_instrument(bool logs_allocations);

}  // namespace host::worker
