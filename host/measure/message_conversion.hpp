#pragma once
// Converts between the model and the worker's messages.

#include <vector>

#include "measure/snapshot.hpp"
#include "model/redactor.hpp"
#include "model/run.hpp"
#include "protocol/messages.hpp"

namespace host {

[[nodiscard]] std::vector<ScenarioDescriptor> make_descriptors(const protocol::Catalog& catalog,
                                                               const std::string& plugin);

[[nodiscard]] protocol::Start make_start_request(const Snapshot& snapshot, const Job& job, std::uint64_t round);

/// Adds `warning` unless the result already has it.
void add_warning(Result& result, const std::string& warning);

void merge_dependencies(const ScenarioMetadata& reported, const Redactor& redactor, Result& result);

/// Adds a worker's scenario metadata to the result, with credentials hidden, and puts the report's readings
/// into base units. Returns an error message, or an empty string.
[[nodiscard]] std::string merge_metadata(protocol::Report& report, const Job& job, const Redactor& redactor,
                                         Result& result);

}  // namespace host
