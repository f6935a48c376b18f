#pragma once
// The options that several commands share.

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "experiment/request.hpp"
#include "model/policy.hpp"
#include "model/run.hpp"

namespace host::cli {

[[nodiscard]] Options make_history_options();

/// Which default applies where the working directory has no history.
enum class HistoryUse : std::uint8_t {
  existing,  ///< The one that `diff` keeps outside it, if that exists.
  local,     ///< A new one in the working directory.
  external,  ///< The one that `diff` keeps outside it.
};

[[nodiscard]] std::string get_history_path(const Invocation& invocation, HistoryUse use = HistoryUse::existing);

[[nodiscard]] Options make_branch_options();
[[nodiscard]] Options make_filter_options();
/// `--filter` and `--set`.
[[nodiscard]] Options make_single_scenario_options();
[[nodiscard]] Options make_selection_options();
/// The sources, the baseline, the history, `--filter`, `--set` and `--shard`.
[[nodiscard]] RunRequest read_selection_request(const Invocation& invocation);

/// The same, with the label and the gate's options of a run that is recorded.
[[nodiscard]] RunRequest read_recording_request(const Invocation& invocation);

/// Throws an InputError if `--filter` selects no result in any of the runs.
void require_filter_match(const Invocation& invocation, const std::vector<Run*>& runs);

/// Keeps only the results that `--filter` selects, after `require_filter_match`.
void apply_filters(const Invocation& invocation, const std::vector<Run*>& runs);

[[nodiscard]] Options make_gate_options();
[[nodiscard]] GateOptions read_gate_options(const Invocation& invocation);
[[nodiscard]] SchedulingOptions read_scheduling_options(const Invocation& invocation);

}  // namespace host::cli
