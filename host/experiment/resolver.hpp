#pragma once
// Turns a name on the command line into a recorded run, a file of results or a build, for every command.

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "store/history.hpp"

namespace host {

enum class ReferenceKind : std::uint8_t { recorded_run, results_file, build };

/// `accepts_build` is true where a plugin or a directory of plugins may be named.
/// Throws an InputError if `reference` is both a path and the name of a run.
[[nodiscard]] ReferenceKind classify_reference(const std::string& reference, const std::string& history_path,
                                               bool accepts_build);

struct ResultKey {
  std::string scenario;
  std::string label;
};

/// What a baseline is needed for.
struct BaselineQuery {
  std::string config_name;
  std::vector<ResultKey> results;     ///< Those of the new side.
  std::vector<Selection> selections;  ///< The filters and the shard that narrow the new side.
  std::int64_t new_run_id = 0;        ///< The new side, if it is in the history.
};

/// Returns the query for a stored run, narrowed by the command line's `filters`.
[[nodiscard]] BaselineQuery make_baseline_query(const Run& current, const std::string& config_name,
                                                const Names& filters);

struct ResolvedBaseline {
  Run run;
  Names notes;  ///< Which run the name means, and which newer runs were skipped.
};

/// A number means that run. Any other name means the newest complete run that did not fail its own comparison and
/// that covers the query. Throws an InputError, which lists the skipped runs, if there is none.
[[nodiscard]] ResolvedBaseline resolve_baseline(History& history, const std::string& reference,
                                                const BaselineQuery& query);

/// Returns true if the run was measured against a baseline, and that comparison failed or could not be completed.
[[nodiscard]] bool has_failed_comparison(const Run& run);

/// Returns, for every config, the runs that `--against latest` can take for the whole suite.
[[nodiscard]] std::set<std::int64_t> list_latest_baselines(History& history);

}  // namespace host
