#pragma once
// The verdicts that follow from two results' fingerprints.

#include "analysis/change.hpp"

namespace host {

/// Makes a noisy metric `unchanged` where the results ran the same code, and its samples do not contradict that or the
/// code's placement explains them. A paired comparison does the former only for a screened result.
void apply_fingerprints(Change& change, const Result& base, const Result& current, Method method);

}  // namespace host
