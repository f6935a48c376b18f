#pragma once
// The keys of a user's documents as CEL variables.

#include <span>
#include <vector>

#include "cel/language/environment.hpp"
#include "rules/engine/engine.hpp"

namespace cel {

/// Returns a variable for each key of any of the maps.
[[nodiscard]] std::vector<Variable> declare_variables(std::span<const rules::Documents::Line> maps);

/// Returns the value of each variable in `map`, in `arena`. One that the map lacks is an error where it is used.
[[nodiscard]] std::span<const Value> bind_variables(const std::vector<Variable>& variables, Value map,
                                                    rules::Arena& arena);

/// Gives the engine a variable for each top-level key of the subjects that is a plain name, unless it names a type.
void add_subject_variables(rules::Engine& engine, std::span<const rules::Documents::Line> subjects);

}  // namespace cel
