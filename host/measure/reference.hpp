#pragma once

namespace host {

/// Times a fixed workload, to tell a slower machine from slower code. Histories hold its timings, so it must never
/// change.
[[nodiscard]] double time_reference_ns();

}  // namespace host
