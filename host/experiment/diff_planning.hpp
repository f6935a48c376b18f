#pragma once

#include "builder/build_cache.hpp"
#include "experiment/experiment.hpp"
#include "experiment/request.hpp"

namespace host {

struct DiffRequest {
  RunRequest run;  ///< Its sources are the config, if there is one.
  Names revisions;
  BuildSettings build;  ///< From the command line; it overrides the config's.
};

/// Builds two revisions of the repository at `root` in `cache`, and plans their comparison.
[[nodiscard]] ExperimentPlan plan_diff(const DiffRequest& request, const std::filesystem::path& root,
                                       const CacheEntry& cache, ExperimentContext& context);

}  // namespace host
