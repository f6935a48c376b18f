#include "replay/workflow/journal.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace workflow {
namespace {

bool is_input(const Event& event) {
  return event.type >= EventType::activity_completed && event.type <= EventType::signalled;
}

bool answers(const Event& event, const Awaited& awaited) {
  if (event.type == EventType::signalled) return !awaited.signal.empty() && event.name == awaited.signal;
  return event.refers_to != 0 &&
         event.refers_to == (event.type == EventType::timer_fired ? awaited.timer : awaited.activity);
}

bool is_same_command(const Event& issued, const Event& recorded) {
  return issued.type == recorded.type && issued.name == recorded.name && issued.duration_ms == recorded.duration_ms &&
         issued.refers_to == recorded.refers_to;
}

}  // namespace

Journal::Journal(History& history, World* world) : history_(history), world_(world) {
  begin_task({});
}

const Event* Journal::recorded_command() const {
  return next_ < history_.size() && history_[next_].is_command() ? &history_[next_] : nullptr;
}

void Journal::append(Event event) {
  event.time_ms = world_->now_ms();
  history_.push_back(std::move(event));
}

void Journal::differ(const std::string& issued) const {
  const Event* recorded = recorded_command();
  throw ReplayError(fmt::format("event {}: the history has {}, but the code {}", next_ + 1,
                                recorded != nullptr ? describe(*recorded) : "no further command", issued));
}

std::int64_t Journal::issue(Event command) {
  if (live_) {
    append(std::move(command));
  } else if (recorded_command() == nullptr || !is_same_command(command, *recorded_command())) {
    differ("issues " + describe(command));
  }
  return static_cast<std::int64_t>(++next_);
}

// A task is what the code does between two waits. It sees the events that came before its WorkflowTaskCompleted.
void Journal::begin_task(const Awaited& awaited) {
  live_ = false;
  for (bool has_news = next_ == 1;; ++next_) {
    if (next_ == history_.size()) {
      if (world_ == nullptr) throw Suspended();
      const auto scheduled = static_cast<std::int64_t>(next_ + 1);
      live_ = has_news;
      const std::vector<Event> task{{EventType::task_scheduled},
                                    {EventType::task_started, "", "", scheduled},
                                    {EventType::task_completed, "", "", scheduled}};
      for (const Event& event : live_ ? task : world_->happen(history_, awaited)) append(event);
      if (next_ == history_.size()) throw Suspended();
    }
    const Event& event = history_[next_];
    if (event.is_command()) differ("is waiting");
    if (event.type == EventType::task_completed) break;
    if (!is_input(event)) continue;
    unclaimed_.push_back(next_);
    has_news = true;
  }
  ++next_;
}

Event Journal::await(const Awaited& awaited) {
  for (;; begin_task(awaited)) {
    const auto found =
        std::ranges::find_if(unclaimed_, [&](std::size_t index) { return answers(history_[index], awaited); });
    if (found == unclaimed_.end()) continue;
    Event event = history_[*found];
    unclaimed_.erase(found);
    return event;
  }
}

bool Journal::patched(const std::string& name) {
  const auto known = std::ranges::find(patches_, name, &std::pair<std::string, bool>::first);
  if (known != patches_.end()) return known->second;
  const Event marker{EventType::marker, "patch " + name};
  const bool takes_it = live_ || (recorded_command() != nullptr && is_same_command(marker, *recorded_command()));
  if (takes_it) issue(marker);
  return patches_.emplace_back(name, takes_it).second;
}

void Journal::finish() const {
  if (next_ < history_.size())
    throw ReplayError(fmt::format("event {}: the history goes on, but the run has ended", next_ + 1));
}

}  // namespace workflow
