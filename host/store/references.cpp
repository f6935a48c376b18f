#include "store/references.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "json/json.hpp"
#include "platform/git.hpp"

namespace host {
namespace {

using Headers = std::vector<RunHeader>;

constexpr std::string_view latest_offset_prefix = "latest~";
constexpr std::string_view run_prefix = "run:";
constexpr std::size_t short_commit_length = 12;

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_latest(std::string_view text) {
  return text == "latest" ||
         (text.starts_with(latest_offset_prefix) && is_number(text.substr(latest_offset_prefix.size())));
}

bool has_run_prefix(std::string_view text) {
  return text.starts_with(run_prefix) && is_positional_reference(text.substr(run_prefix.size()));
}

bool is_complete(const RunHeader& run) {
  return run.status == RunStatus::complete;
}

RunCandidates list_latest(Headers runs, const std::string& reference, const std::string& config_name) {
  std::erase_if(runs, [&](const RunHeader& run) { return !config_name.empty() && run.name != config_name; });
  const auto offset =
      reference == "latest" ? 0 : parse_integer(reference.substr(latest_offset_prefix.size())).value_or(INT64_MAX);
  const auto complete_count = std::ranges::count_if(runs, is_complete);
  if (offset >= complete_count) {
    throw InputError(fmt::format("there is no {}: the history has {}{}", reference,
                                 format_count(static_cast<std::size_t>(complete_count), "complete run"),
                                 config_name.empty() ? "" : fmt::format(" of the config \"{}\"", config_name)));
  }
  auto first = runs.begin();
  for (std::int64_t skipped_count = 0; skipped_count < offset; ++first) skipped_count += is_complete(*first) ? 1 : 0;
  return {{first, runs.end()}};
}

/// Returns the runs that `match`: only the config's, if one of those is complete.
RunCandidates list_matching(Headers runs, const std::string& config_name, bool prefers_clean, const auto& match) {
  const auto has_complete = [&runs](const auto& predicate) {
    return std::ranges::any_of(runs, [&](const RunHeader& run) { return is_complete(run) && predicate(run); });
  };
  const auto is_of_config = [&](const RunHeader& run) { return run.name == config_name; };
  std::erase_if(runs, std::not_fn(match));
  if (has_complete(is_of_config)) std::erase_if(runs, std::not_fn(is_of_config));
  const bool excludes_dirty = prefers_clean && has_complete([](const RunHeader& run) { return !run.dirty; });
  return {.runs = std::move(runs), .excludes_dirty = excludes_dirty};
}

/// Returns 0 if no run is eligible.
std::int64_t get_newest_id(const RunCandidates& candidates) {
  const auto found = std::ranges::find_if(candidates.runs, [&](auto& run) { return candidates.is_eligible(run); });
  return found != candidates.runs.end() ? found->id : 0;
}

}  // namespace

bool RunCandidates::is_eligible(const RunHeader& run) const {
  return is_number || (is_complete(run) && !(excludes_dirty && run.dirty));
}

RunCandidates list_candidates(History& history, const std::string& reference, const std::string& config_name,
                              RunScope scope) {
  const bool only_label = reference.starts_with("label:");
  const bool only_git = reference.starts_with("git:");
  const std::string text = has_reference_prefix(reference) ? reference.substr(reference.find(':') + 1) : reference;
  Headers runs = history.load_headers();
  std::ranges::reverse(runs);
  const bool is_unprefixed = !only_label && !only_git;
  for (const RunHeader& run : runs) {
    if (is_unprefixed && std::to_string(run.id) == text) return {.runs = {run}, .is_number = true};
  }
  if (scope == RunScope::measurements) std::erase_if(runs, [](const RunHeader& run) { return run.is_ranking(); });
  if (is_unprefixed && is_latest(text)) return list_latest(runs, text, config_name);

  std::string commit = only_label || text.empty() ? "" : resolve_revision(text);
  // The history may have come from a checkout that has commits which this one lacks.
  if (commit.empty() && is_commit_hash(text) && !only_label) commit = text;
  const RunCandidates labelled = list_matching(
      runs, config_name, false, [&](const RunHeader& run) { return !only_git && !text.empty() && run.label == text; });
  const RunCandidates committed = list_matching(
      runs, config_name, true, [&](const RunHeader& run) { return !commit.empty() && run.commit.starts_with(commit); });
  const std::int64_t labelled_id = get_newest_id(labelled);
  const std::int64_t committed_id = get_newest_id(committed);
  if (labelled_id != 0 && committed_id != 0 && labelled_id != committed_id) {
    throw InputError(
        fmt::format("\"{0}\" is both the label of run {1} and the git revision of run {2}; write label:{0} or git:{0}",
                    text, labelled_id, committed_id));
  }
  if (labelled_id != 0 || committed_id != 0) return labelled_id != 0 ? labelled : committed;
  if (!commit.empty())
    throw InputError(
        fmt::format("no complete run was recorded at {} (commit {})", text, commit.substr(0, short_commit_length)));
  if (is_number(text)) throw InputError(fmt::format("there is no run {}; `bench-host runs` lists them", text));

  Names labels{"latest"};
  for (const RunHeader& run : runs) {
    if (is_complete(run) && !run.label.empty() && !contains(labels, run.label)) labels.push_back(run.label);
  }
  throw InputError(
      fmt::format("\"{}\" is no run's number, label or git revision{}", reference, format_suggestion(text, labels)));
}

std::int64_t find_run(History& history, const std::string& reference, const std::string& config_name, RunScope scope) {
  return get_newest_id(list_candidates(history, reference, config_name, scope));
}

std::set<std::int64_t> list_runs_with_result(History& history, const std::string& scenario,
                                             const std::string& label) try {
  std::set<std::int64_t> ids;
  Rows row = history.database().query(
      "SELECT run_id, params FROM results WHERE scenario = ? AND side = 'new' AND status = 'ok'", scenario);
  while (row.next()) {
    const std::int64_t id = row.read_integer();
    if (format_result_label(scenario, parse_json(row.read_bytes())) == label) ids.insert(id);
  }
  return ids;
} catch (const std::range_error& error) {
  history.database().throw_damaged("a result", error);
}

bool is_positional_reference(std::string_view reference) {
  return is_number(reference) || is_latest(reference);
}

bool has_reference_prefix(std::string_view reference) {
  return reference.starts_with("label:") || reference.starts_with("git:") || has_run_prefix(reference);
}

void check_label(const std::string& label) {
  if (is_positional_reference(label) || has_reference_prefix(label)) {
    throw InputError(fmt::format("--label: \"{}\" already has a meaning where a run is named; choose another", label));
  }
}

}  // namespace host
