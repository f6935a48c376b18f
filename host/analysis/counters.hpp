#pragma once
// Counter changes that may explain a change in time.

#include <vector>

#include "analysis/change.hpp"

namespace host {

/// Appends an ungated change for each counter that differs if `changes` has a regression; otherwise only for
/// `allocations`.
void add_changed_counters(std::vector<Change>& changes, const Metrics& base, const Metrics& current,
                          bool has_same_instruction_counter);

}  // namespace host
