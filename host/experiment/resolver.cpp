#include "experiment/resolver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "analysis/evaluation.hpp"
#include "binary/libraries.hpp"
#include "platform/files.hpp"
#include "platform/git.hpp"
#include "store/references.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

/// Returns the prefixed form of `name` if it is also a run's number or label or a git revision; otherwise "".
std::string qualify_run_name(const std::string& name, const std::string& history_path) {
  if (fs::exists(history_path)) {
    for (const RunHeader& run : History(history_path, History::Access::read).load_headers()) {
      if (run.label == name) return "label:" + name;
      if (std::to_string(run.id) == name || (name.starts_with("latest") && is_positional_reference(name)))
        return "run:" + name;
      if (is_commit_hash(name) && run.commit.starts_with(name)) return "git:" + name;
    }
  }
  return resolve_revision(name).empty() ? "" : "git:" + name;
}

bool is_excluded(const Selection& selection, const ResultKey& key) {
  return selection.is_filtered_out(key.scenario, key.label) || contains(selection.in_other_shards, key.label);
}

bool is_whole_suite(const Selection& selection) {
  return selection.filters.empty() && selection.in_other_shards.empty();
}

/// Returns the results of `run` that were not skipped and that no selection excludes.
std::vector<ResultKey> list_selected_results(const Run& run, const std::vector<Selection>& selections) {
  std::vector<ResultKey> keys;
  for (const Result& result : run.get_results()) {
    ResultKey key{result.scenario, result.get_label()};
    const auto excludes = [&key](const Selection& selection) { return is_excluded(selection, key); };
    if (result.status != Status::skipped && std::ranges::none_of(selections, excludes)) keys.push_back(std::move(key));
  }
  return keys;
}

/// Returns the first of `keys` that the run lacks or could not measure; null if there is none.
const ResultKey* find_unmeasured(const Run& run, const std::vector<ResultKey>& keys) {
  std::set<std::string> labels;
  for (const Result& result : run.get_results()) {
    if (result.status != Status::error && (result.status != Status::incomplete || !result.rounds.empty()))
      labels.insert(result.get_label());
  }
  const auto found = std::ranges::find_if(keys, [&](const ResultKey& key) { return !labels.contains(key.label); });
  return found != keys.end() ? &*found : nullptr;
}

class BaselineSearch {
 public:
  BaselineSearch(History& history, RunCandidates candidates, const BaselineQuery& query)
      : history_(history), candidates_(std::move(candidates)), query_(query), required_(query.results) {
    for (Run& outline : history.load_outlines()) selections_.emplace(outline.id, std::move(outline.selection));
    // A scenario that the new side has lost is required too, or a filtered baseline would hide its removal.
    if (const auto whole = find_whole_run())
      std::ranges::move(list_selected_results(*whole, query.selections), std::back_inserter(required_));
  }

  /// Returns the newest eligible run that measured its whole suite and did not fail its comparison.
  [[nodiscard]] std::optional<Run> find_whole_run() const {
    for (const RunHeader& header : candidates_.runs) {
      if (!candidates_.is_eligible(header) || !is_whole_suite(selections_.at(header.id))) continue;
      if (header.id == query_.new_run_id) continue;
      if (Run run = history_.load(header.id); !has_failed_comparison(run)) return run;
    }
    return std::nullopt;
  }

  /// Sets `skip_reasons` to a clause for each newer candidate.
  std::optional<Run> find_baseline(Names& skip_reasons) const {
    std::optional<Run> fallback;
    std::size_t fallback_reason_count = 0;
    std::set<std::int64_t> runs_with_result;
    std::string missing_label;
    for (const RunHeader& header : candidates_.runs) {
      std::string reason = get_skip_reason(header, skip_reasons.empty());
      if (reason.empty() && fallback && !runs_with_result.contains(header.id))
        reason = "did not measure " + missing_label;
      if (reason.empty()) {
        Run run = history_.load(header.id);
        const ResultKey* missing = find_unmeasured(run, query_.results);
        const bool has_failed = has_failed_comparison(run);
        if (!has_failed && missing == nullptr) return run;
        reason = has_failed ? "failed its own comparison" : "did not measure " + missing->label;
        // It stays the baseline unless an older run has every result: none has a scenario that is new.
        if (!has_failed && !fallback) {
          fallback_reason_count = skip_reasons.size();
          missing_label = missing->label;
          runs_with_result = list_runs_with_result(history_, missing->scenario, missing->label);
          fallback = std::move(run);
        }
      }
      skip_reasons.push_back(fmt::format("run {} {}", header.id, reason));
    }
    if (fallback) skip_reasons.resize(fallback_reason_count);
    return fallback;
  }

 private:
  /// Returns what disqualifies a run without its results being read; empty if nothing does.
  [[nodiscard]] std::string get_skip_reason(const RunHeader& header, bool is_first) const {
    if (header.status != RunStatus::complete) return "is not complete";
    if (!candidates_.is_eligible(header)) return "had uncommitted changes";
    if (header.id == query_.new_run_id && !is_first) return "is the new side";
    const Selection& selection = selections_.at(header.id);
    const auto excluded = std::ranges::find_if(required_, [&](auto& key) { return is_excluded(selection, key); });
    return excluded != required_.end() ? "left out " + excluded->label : "";
  }

  History& history_;
  RunCandidates candidates_;
  const BaselineQuery& query_;
  std::vector<ResultKey> required_;
  std::map<std::int64_t, Selection> selections_;
};

std::string join_skip_reasons(Names reasons) {
  constexpr std::size_t max_listed = 10;
  if (reasons.size() > max_listed) {
    reasons[max_listed] = "and " + format_count(reasons.size() - max_listed, "older run");
    reasons.resize(max_listed + 1);
  }
  return join(reasons, "; ");
}

}  // namespace

ReferenceKind classify_reference(const std::string& reference, const std::string& history_path, bool accepts_build) {
  if (has_reference_prefix(reference)) return ReferenceKind::recorded_run;
  std::error_code absent;
  const bool is_directory = fs::is_directory(reference, absent);
  const bool is_plugin =
      reference.ends_with(".so") || (fs::is_regular_file(reference, absent) && is_elf(read_file(reference, 0)));
  const bool is_build = accepts_build && (is_directory || is_plugin);
  if (!is_build && (is_directory || is_positional_reference(reference))) return ReferenceKind::recorded_run;

  const bool exists = fs::exists(reference, absent);
  if (!exists && !is_build && !reference.ends_with(".json")) return ReferenceKind::recorded_run;
  const std::string qualified = qualify_run_name(reference, history_path);
  if (qualified.empty()) return is_build ? ReferenceKind::build : ReferenceKind::results_file;
  if (!exists) return ReferenceKind::recorded_run;
  throw InputError(fmt::format("\"{0}\" is ambiguous: it names both a {1} and a run or revision; write ./{0} or {2}",
                               reference, is_directory ? "directory" : "file", qualified));
}

BaselineQuery make_baseline_query(const Run& current, const std::string& config_name, const Names& filters) {
  BaselineQuery query{
      .config_name = config_name, .selections = {current.selection, {filters}}, .new_run_id = current.id};
  query.results = list_selected_results(current, {{filters}});
  return query;
}

ResolvedBaseline resolve_baseline(History& history, const std::string& reference, const BaselineQuery& query) {
  RunCandidates candidates = list_candidates(history, reference, query.config_name);
  if (candidates.is_number) return {history.load(candidates.runs.front().id)};
  Names skip_reasons;
  std::optional<Run> run = BaselineSearch(history, std::move(candidates), query).find_baseline(skip_reasons);
  if (!run) {
    throw InputError(fmt::format("no run that \"{}\" names can be the baseline: {}. Name a run by its number to use it",
                                 reference, join_skip_reasons(skip_reasons)));
  }
  std::string note = fmt::format("The baseline \"{}\" is run {}.", reference, run->id);
  if (!skip_reasons.empty()) note += fmt::format(" Skipped: {}.", join_skip_reasons(skip_reasons));
  return {std::move(*run), {std::move(note)}};
}

bool has_failed_comparison(const Run& run) {
  if (!run.find_baseline() || run.passed.value_or(false)) return false;
  const Evaluation evaluation = evaluate(run, run.policy);
  if (evaluation.outcome == Outcome::unmeasured) return true;
  return std::ranges::any_of(evaluation.comparison->results, [&](const ComparedResult& compared) {
    return std::ranges::any_of(compared.changes,
                               [&](const Change& change) { return is_gate_failure(change, run.policy); });
  });
}

std::set<std::int64_t> list_latest_baselines(History& history) {
  std::set<std::string> config_names;
  for (const RunHeader& run : history.load_headers()) {
    if (run.status == RunStatus::complete && !run.is_ranking()) config_names.insert(run.name);
  }
  std::set<std::int64_t> ids;
  for (const std::string& config_name : config_names) {
    BaselineQuery query{config_name};
    const BaselineSearch search(history, list_candidates(history, "latest", config_name), query);
    // A scenario that is added later is covered only by a run that has no filter.
    if (const auto whole = search.find_whole_run()) {
      ids.insert(whole->id);
      query.results = list_selected_results(*whole, {});
    }
    Names skip_reasons;
    if (const auto baseline = search.find_baseline(skip_reasons)) ids.insert(baseline->id);
  }
  return ids;
}

}  // namespace host
