#include "store/pruning.hpp"

#include <algorithm>
#include <map>

#include "platform/machine.hpp"
#include "store/writing.hpp"

namespace host {

std::vector<RunHeader> list_expired_runs(History& history, const Retention& retention) {
  const std::vector<RunHeader> headers = history.load_headers();
  std::map<std::pair<std::string, bool>, std::size_t> newer_run_counts;
  std::vector<RunHeader> expired;
  for (auto run = headers.rbegin(); run != headers.rend(); ++run) {
    const bool is_among_newest =
        retention.newest && newer_run_counts[{run->name, run->is_ranking()}] < *retention.newest;
    const bool is_recent =
        retention.age && std::chrono::milliseconds(get_epoch_ms() - run->started_ms) < *retention.age;
    if (run->status == RunStatus::complete) ++newer_run_counts[{run->name, run->is_ranking()}];
    const bool is_protected =
        !run->label.empty() || run->status == RunStatus::running || retention.baseline_ids.contains(run->id);
    if (!is_among_newest && !is_recent && !is_protected) expired.push_back(*run);
  }
  std::ranges::reverse(expired);
  return expired;
}

void delete_runs(History& history, const std::vector<RunHeader>& runs) {
  Database& database = history.database();
  Transaction transaction(database, Transaction::write);
  for (const RunHeader& run : runs) delete_run(database, run.id);
  drop_unused_builds(database);
  database.run_statement("PRAGMA incremental_vacuum");
  transaction.commit();
}

}  // namespace host
