#pragma once
// The JSON file that a command may write to $BENCH_REPORT.

#include <bench/context.hpp>
#include <cstdint>
#include <string>

namespace command {

/// Records the metrics and spans in the file `path`, if it exists. `started_ns` is the command's start time.
/// Throws textio::InvalidInput if the report does not have the documented format.
void record_report(const std::string& path, std::int64_t started_ns, bench::Context& context);

}  // namespace command
