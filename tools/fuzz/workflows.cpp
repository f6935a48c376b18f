// Any bytes, as a workflow's history and as definitions. A history is refused or replayed. Definitions are refused, or
// each run that they record replays from its JSON to the same end.

#include "harness.hpp"
#include "replay/workflow/recorder.hpp"
#include "rules/value/json.hpp"

using namespace workflow;

namespace {

void check_history(std::string_view json) try {
  static const Catalog seeded;
  History history = parse_history(json);
  for (const Event& event : history) require(!event.is_command() || !describe(event).empty());
  seeded.run(history);
} catch (const ReplayError&) {
  return;
}

void check_recording(const Catalog& catalog) {
  const Script script{"",
                      "w",
                      R"({"name": "a", "country": "GB", "ids": 5})",
                      {{"collectionSubmitted", R"({"ownerShare": 60})"},
                       {"appCallback", R"({"status": "completed", "score": 4})"},
                       {"manualDecision", R"({"decision": "approve"})"}}};
  const History recorded = record(catalog, script);
  History read = parse_history(to_json(recorded));
  const EventType last = recorded.back().type;
  require(catalog.run(read) == (last == EventType::completed || last == EventType::failed));
}

void check_definitions(std::string_view json) {
  std::optional<Catalog> catalog;
  try {
    catalog.emplace(json);
  } catch (const rules::InvalidInput&) {
    return;
  }
  if (catalog->has_workflow("w")) check_recording(*catalog);
}

}  // namespace

void fuzz(std::string_view input) {
  input.find("\"workflows\"") == std::string_view::npos ? check_history(input) : check_definitions(input);
}
