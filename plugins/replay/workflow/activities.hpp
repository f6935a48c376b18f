#pragma once

#include <vector>

#include "replay/workflow/catalog.hpp"

namespace workflow {

/// Carries out the activity that the event `id` scheduled, and returns the events of its start and its end. Rules are
/// really evaluated; the outside vendors are small stand-ins whose answers follow from their input.
[[nodiscard]] std::vector<Event> perform_activity(const Catalog& catalog, const History& history, std::int64_t id);

}  // namespace workflow
