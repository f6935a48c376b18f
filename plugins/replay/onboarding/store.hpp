#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "replay/workflow/history.hpp"
#include "sqlite/database.hpp"

namespace onboarding {

struct RunState {
  std::string status;   ///< running, waiting_collection, waiting, completed or failed.
  std::string outcome;  ///< The decision, or the failure's type.
  std::string token;
};

/// A signal that has been accepted, and is not yet in its run's history.
struct PendingSignal {
  std::int64_t id = 0;
  workflow::Event event;
};

/// What a worker has done to a run since it last saved.
struct Progress {
  std::size_t saved_events = 0;
  std::int64_t delivered_signal = 0;  ///< The last one.
  std::string status;
  std::string outcome;
  std::optional<std::int64_t> due_ms;  ///< When it next needs a worker, unless a signal comes first.
};

[[nodiscard]] std::int64_t now_ms();

/// Subjects, runs and their histories. Each change is durable when its call returns. Threads may share it.
class Store {
 public:
  /// Throws if another process has the file open.
  explicit Store(const std::string& path);

  std::int64_t add_subject(const std::string& json);
  /// Empty if there is no such subject.
  std::optional<std::int64_t> start_run(const std::string& workflow, std::int64_t subject, const std::string& token);
  [[nodiscard]] std::optional<RunState> state_of(std::int64_t run);
  /// False unless the run is waiting for its collection.
  bool submit(std::int64_t run, const std::string& json);

  /// Up to `limit` runs that need a worker now, the longest waiting first.
  [[nodiscard]] std::vector<std::int64_t> due_runs(std::size_t limit);
  [[nodiscard]] workflow::History history_of(std::int64_t run);
  [[nodiscard]] std::vector<PendingSignal> signals_for(std::int64_t run);
  /// Stores the history's new events together with the progress.
  void save(std::int64_t run, const workflow::History& history, const Progress& progress);

  [[nodiscard]] std::int64_t active_runs();

 private:
  void insert_events(std::int64_t run, const workflow::History& history, std::size_t first);

  std::mutex mutex_;
  sqlite::Database database_;
};

}  // namespace onboarding
