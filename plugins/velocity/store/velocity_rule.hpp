#pragma once

#include <string>
#include <vector>

#include "rules/engine/engine.hpp"
#include "velocity/store/event_store.hpp"

namespace velocity {

/// Adds the rule type `velocity`. The store must outlive the rules.
void add_rule_type(rules::Engine& engine, EventStore& store);

/// Reads JSON Lines of {subject, type, time_ms, amount, counterparty}; the last two may be left out. The events point
/// into `documents`. Throws rules::InvalidInput.
[[nodiscard]] std::vector<Event> read_events(rules::Documents& documents, const std::string& path);

}  // namespace velocity
