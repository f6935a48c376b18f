#pragma once
// Derives the cause of a regression from the samples of both variants.

#include <span>

#include "model/explanation.hpp"
#include "profile/code_module.hpp"

namespace host {

struct CauseOptions {
  /// The base's time per operation without a profiler. If set, the costs of both variants are scaled to it.
  std::optional<double> base_time_ns;
  double process_spread = 0;  ///< See CostTest.
  Names source_roots;         ///< A location within one of these directories is relative to it.
  std::size_t table_row_count = 0;
};

/// Each takes the candidate's recording and then the base's. This one leaves the allocations empty.
[[nodiscard]] Explanation analyze_cause(std::span<const StackRecording> recordings, ModuleCache& cache,
                                        const CauseOptions& options);

/// Returns the call sites that allocate more often or more bytes in the candidate, the largest increase in count first.
[[nodiscard]] std::vector<AllocationSite> find_added_allocations(std::span<const StackRecording> recordings,
                                                                 ModuleCache& cache, const Names& source_roots);

/// Returns "src/lex.cpp:41"; empty if `file` is.
[[nodiscard]] std::string format_location(const std::string& file, int line, const Names& source_roots);

}  // namespace host
