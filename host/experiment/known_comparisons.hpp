#pragma once
// What the history already tells about two recorded runs, without measuring.

#include "experiment/run_repository.hpp"

namespace host {

/// Returns the decided comparisons of the recorded paired runs whose two variants have the builds and settings of a
/// result of `base` and of `current`. The newest run counts.
[[nodiscard]] KnownComparisons find_paired_comparisons(const Run& base, const Run& current, const Policy& policy,
                                                       RunRepository& repository);

/// Returns those, and the comparisons of the results that ran the same code and whose samples agree.
[[nodiscard]] KnownComparisons find_settled_comparisons(const Run& base, const Run& current, const Policy& policy,
                                                        RunRepository& repository);

/// Replaces the causes of `current`, which concern its own baseline, by those of the paired runs that `known` names.
void assign_known_causes(Run& current, const KnownComparisons& known, RunRepository& repository);

}  // namespace host
