#pragma once

#include <chrono>
#include <optional>
#include <set>

#include "analysis/evaluation.hpp"
#include "store/history.hpp"
#include "store/run_lock.hpp"
#include "store/writing.hpp"

namespace host {

/// Keeps the history in step with a run that is being measured.
class RunWriter {
 public:
  /// Stores the run, as running, with its builds. `source` must stay valid until `close` returns.
  /// Throws an InputError if a scenario's name holds a credential.
  RunWriter(History& history, Run& run, ContentSource source);

  void mark_changed(const Result& result) { changed_.insert(&result); }
  /// Stores what has changed: at once on a fast disk, and on a slow one as often as costs a tenth of the time.
  /// While another program locks the history, the changes stay pending and measuring goes on.
  void save_if_due();
  /// Stores the rest, the run's status and its derived figures. While it waits for a lock, the run is in an export
  /// beside the history, which stays if the wait fails.
  void close(const Evaluation& evaluation);

 private:
  using Clock = std::chrono::steady_clock;

  void write_changes();
  /// Returns the export's path; empty if it cannot be written.
  [[nodiscard]] std::string write_recovery_export(const Run& run) const;

  Database& database_;
  ContentSource source_;
  std::optional<RunLock> lock_;
  std::set<const Result*> changed_;
  Clock::time_point due_;
  int blocked_save_count_ = 0;  ///< Since the last successful save.
};

/// Stores a run's summaries and verdicts, within the caller's transaction.
void insert_figures(Database& database, const Evaluation& evaluation);

}  // namespace host
