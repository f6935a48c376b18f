#include "replay/workflow/run.hpp"

namespace workflow {

std::string Context::json() const {
  return textio::to_json_object({members_.begin(), members_.end()});
}

rules::Value Document::at(std::string_view path) const {
  rules::Arena arena;
  const auto steps = rules::Path::parse(path, arena);
  const rules::Value* found = steps ? steps->find_in(root_) : nullptr;
  return found != nullptr ? *found : rules::Value();
}

std::string Document::text(std::string_view path) const {
  const rules::Value value = at(path);
  return value.is(rules::Kind::string) ? std::string(value.text()) : "";
}

std::int64_t Document::integer(std::string_view path) const {
  const rules::Value value = at(path);
  return value.is(rules::Kind::integer) ? value.as_int() : 0;
}

std::string Run::call(std::string_view activity, std::string input) {
  Event outcome = journal.await(
      {.activity = journal.issue({EventType::activity_scheduled, std::string(activity), std::move(input)})});
  if (outcome.type != EventType::activity_completed) throw Failure("ActivityFailure");
  return std::move(outcome.payload);
}

std::optional<std::string> Run::await_signal(const std::string& signal, std::int64_t deadline_ms) {
  const std::int64_t timer = journal.issue({.type = EventType::timer_started, .duration_ms = deadline_ms});
  Event event = journal.await({.timer = timer, .signal = signal});
  if (event.type == EventType::timer_fired) return std::nullopt;
  journal.issue({.type = EventType::timer_cancelled, .refers_to = timer});
  return std::move(event.payload);
}

}  // namespace workflow
