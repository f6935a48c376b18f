#pragma once
// Tells callgrind which instructions to count.

#include "worker/instrument.hpp"

namespace host::worker {

/// Threads that have no instrument count from the first timed interval on. `is_only_thread` says that no other thread
/// has one, so that the set-up can run uninstrumented.
[[nodiscard]] std::unique_ptr<Instrument> make_callgrind_instrument(bool is_only_thread);

/// Makes callgrind write its counts to its next numbered file, and reset them.
void dump_callgrind_counts();

}  // namespace host::worker
