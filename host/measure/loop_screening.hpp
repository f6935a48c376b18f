#pragma once
// One short, traced round of a loop, which shows what its variants execute and whether it disturbs other jobs.

#include <span>

#include "measure/context.hpp"

namespace host {

struct Screening {
  /// By variant: copies of the results, each with the round and its fingerprint. A failure changes no other result.
  std::vector<Result> results;
  /// They also agree in the functions that they could call, as a rare path that the round missed would.
  bool has_same_reachable_code = false;
  bool can_run_concurrently = false;
};

/// Returns std::nullopt if a variant fails or skips, or if the variants cannot be interleaved. The round runs the
/// layout of round `number`. The caller holds the context's mutex.
[[nodiscard]] std::optional<Screening> screen_loop(MeasurementContext& context, std::vector<JobVariant> variants,
                                                   std::uint64_t number);

}  // namespace host
