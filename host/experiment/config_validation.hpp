#pragma once
// Config errors that are detectable only once its scenarios have run. Each function throws an InputError.

#include <vector>

#include "analysis/evaluation.hpp"
#include "config/jobs.hpp"

namespace host {

/// Rejects a parameter that none of the scenarios for which it was set has read.
void check_params_read(const std::vector<ParamUse>& uses, const std::vector<Result>& results);

/// Rejects a baseline that is to stand for another version, but measures something that is not archived with it.
void require_archived_subject(const Result& base);

/// Rejects a budget or threshold on a metric that no variant reported, and a budget in the wrong unit.
void check_metrics_reported(const Evaluation& evaluation);

/// Rejects a pattern or a metric, in a config that is applied to two stored runs, that matches nothing in either.
void check_config_applies(const Config& config, const Run& base, const Run& current);

}  // namespace host
