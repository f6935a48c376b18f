#pragma once
// Which recorded runs a name can mean. experiment/resolver.hpp chooses among them.

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "store/history.hpp"

namespace host {

/// Which runs `latest`, a label or a revision can mean.
enum class RunScope : std::uint8_t { measurements, with_rankings };

struct RunCandidates {
  std::vector<RunHeader> runs;  ///< Newest first, complete or not.
  bool is_number = false;       ///< The name is the number of the only run.
  bool excludes_dirty = false;  ///< The name is a revision, at which a run without uncommitted changes is complete.

  /// Returns true if the name means `run` when no newer one qualifies.
  [[nodiscard]] bool is_eligible(const RunHeader& run) const;
};

/// Returns the runs that a number, `latest`, `latest~N`, a label or a git revision can mean; at least one is eligible.
/// With a `config_name`, `latest` counts only that config's runs, and a label or a revision prefers them.
/// Throws an InputError if the reference names no run, or different runs in different senses.
[[nodiscard]] RunCandidates list_candidates(History& history, const std::string& reference,
                                            const std::string& config_name, RunScope scope = RunScope::measurements);

/// Returns the newest eligible candidate.
[[nodiscard]] std::int64_t find_run(History& history, const std::string& reference, const std::string& config_name = "",
                                    RunScope scope = RunScope::measurements);

/// Returns the runs that measured a result with this scenario and label.
[[nodiscard]] std::set<std::int64_t> list_runs_with_result(History& history, const std::string& scenario,
                                                           const std::string& label);

/// Returns true for a number, `latest` and `latest~N`.
[[nodiscard]] bool is_positional_reference(std::string_view reference);

/// Returns true if the reference starts with `label:`, `git:` or `run:`, and so is never a path.
[[nodiscard]] bool has_reference_prefix(std::string_view reference);

/// Throws an InputError for a label that could not be told from another kind of reference.
void check_label(const std::string& label);

}  // namespace host
