#pragma once

#include "measure/context.hpp"

namespace host {

/// Runs one process under Valgrind's callgrind, and gives the variant's result its instructions per operation; or a
/// warning that says why they could not be counted. `exact_count` is the operations that a loop's process must run.
/// Throws Interrupted.
void collect_callgrind_instructions(MeasurementContext& context, const JobVariant& variant,
                                    std::optional<std::uint64_t> exact_count);

}  // namespace host
