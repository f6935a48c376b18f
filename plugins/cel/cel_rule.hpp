#pragma once

#include "cel/language/environment.hpp"
#include "rules/engine/engine.hpp"

namespace cel {

/// What a rule's expression sees: the document as `data`, and the engine's lists.
[[nodiscard]] Environment rule_environment(const rules::Engine& engine);

/// Adds the rule type `cel`, which passes when its `expression` is true.
void add_rule_type(rules::Engine& engine);

}  // namespace cel
