#pragma once
// A run's events, and Temporal's JSON form of them.

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace workflow {

/// Those from `activity_scheduled` on are the record of a command.
enum class EventType : std::uint8_t {
  other,
  started,
  task_scheduled,
  task_started,
  task_completed,
  activity_started,
  activity_completed,
  activity_failed,
  activity_timed_out,
  timer_fired,
  signalled,
  activity_scheduled,
  timer_started,
  timer_cancelled,
  marker,
  completed,
  failed,
  other_command,
};

/// An event's id is its place in the history, from 1.
struct Event {
  EventType type = EventType::other;
  /// Of the workflow, activity, signal, patch or failure; for an unknown command, of the event's type.
  std::string name;
  std::string payload;         ///< JSON; empty where there is none.
  std::int64_t refers_to = 0;  ///< The event that scheduled this activity or task, or started this timer.
  std::int64_t duration_ms = 0;
  std::int64_t time_ms = 0;  ///< Since 1970. Replay does not need it, so it is not read.

  [[nodiscard]] bool is_command() const { return type >= EventType::activity_scheduled; }
};

using History = std::vector<Event>;

/// The input is no history, or the code does not issue the commands that it records.
class ReplayError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Takes `EVENT_TYPE_TIMER_FIRED` and `TimerFired`, with or without a `{"history": ...}` wrapper. Throws ReplayError.
[[nodiscard]] History parse_history(std::string_view json);
/// Throws textio::InvalidInput.
[[nodiscard]] std::string read_history_text(const std::string& path);

[[nodiscard]] std::string to_json(const History& history);

/// "ActivityTaskScheduled", as Temporal's attribute names and its older files spell it.
[[nodiscard]] std::string_view name_of(EventType type);

/// "ActivityTaskScheduled callApp", "TimerStarted 3600000 ms": all that replay compares of a command.
[[nodiscard]] std::string describe(const Event& command);

}  // namespace workflow
