#pragma once
// The only way in which workflow code meets the world, which makes it deterministic: it issues commands, and awaits
// events. While the history lasts, commands are compared with it and events come from it; after that, from a World.

#include <string>
#include <vector>

#include "replay/workflow/history.hpp"

namespace workflow {

/// What a run waits for: whichever comes first. Activities and timers are named by the ids of their commands.
struct Awaited {
  std::int64_t activity = 0;
  std::int64_t timer = 0;
  std::string signal;
};

class World {
 public:
  virtual ~World() = default;
  [[nodiscard]] virtual std::int64_t now_ms() = 0;
  /// Returns the events that have happened since the history's last; none suspends the run.
  [[nodiscard]] virtual std::vector<Event> happen(const History& history, const Awaited& awaited) = 0;
};

/// Unwinds workflow code when the history has ended, and nothing more happens yet.
struct Suspended : std::exception {};

class Journal {
 public:
  /// With no world, the history is only read. Throws Suspended.
  Journal(History& history, World* world);

  /// Returns the id of the command's event. Throws ReplayError if the history records another.
  std::int64_t issue(Event command);
  /// Throws Suspended, or ReplayError if the history records a further command here.
  Event await(const Awaited& awaited);
  /// Whether this run takes the new path of a change: a new run does, and an old one if it did before.
  bool patched(const std::string& name);
  /// After the last command. Throws ReplayError if the history goes on.
  void finish() const;

 private:
  [[nodiscard]] const Event* recorded_command() const;
  void begin_task(const Awaited& awaited);
  void append(Event event);
  [[noreturn]] void differ(const std::string& issued) const;

  History& history_;
  World* world_;
  std::size_t next_ = 1;
  bool live_ = false;  // Whether the current task is new, and not from the history.
  std::vector<std::size_t> unclaimed_;
  std::vector<std::pair<std::string, bool>> patches_;
};

}  // namespace workflow
