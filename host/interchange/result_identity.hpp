#pragma once
// Gives each imported result a label of its own that does not depend on its position in the file.

#include <string>
#include <vector>

#include "model/run.hpp"

namespace host {

/// `values` has one for each result. Where results share a label and differ in their value, it becomes their parameter
/// `name`, unless it is null.
void distinguish_results(std::vector<Result>& results, const std::string& name, const std::vector<Value>& values);

/// Hides credentials, and appends " #2", " #3" and so on to results that still share a label, from the fastest to the
/// slowest. The order of `results` is kept.
void assign_unique_labels(std::vector<Result>& results);

}  // namespace host
