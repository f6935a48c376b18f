#pragma once

#include "analysis/change.hpp"

namespace host {

/// Adds to `change` the names of the cases in which the exact `metric` became worse, where both results report it by
/// case. One such case regresses, whatever the others do, unless the change has a threshold: that applies to the
/// metric's own value.
void compare_named_cases(Change& change, const Metric& metric, const Result& base, const Result& current);

}  // namespace host
