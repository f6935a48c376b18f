#include "analysis/ranking.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "analysis/assessment.hpp"
#include "analysis/comparison.hpp"
#include "analysis/significance.hpp"

namespace host {
namespace {

struct RankableResult {
  GroupMember member;
  Metric time;
};

/// Returns why a result cannot be ranked beside `reference`, which is null for the first one; std::nullopt if it can.
std::optional<UnrankedEntry> check_rankable(RunKind kind, const GroupMember& member, const ResultAssessment& assessment,
                                            const Result* reference) {
  const Result& result = *member.result;
  const auto reject = [&](Status status, std::string reason) {
    return UnrankedEntry{member.variant->description, status, std::move(reason)};
  };
  if (assessment.status == Status::failed) return reject(Status::failed, join(assessment.failures, "; "));
  if (find_named(assessment.metrics, time_metric) == nullptr) {
    return reject(result.status == Status::ok ? Status::incomplete : result.status,
                  result.message.empty() ? "it was not measured" : result.message);
  }
  for (const std::string& param : member.variant->varied_params) {
    if (find_named(result.metadata.params, param) == nullptr)
      return reject(Status::skipped, "the scenario does not read " + param);
  }
  if (kind != RunKind::build_ranking || reference == nullptr) return std::nullopt;
  const std::string differences = describe_fact_differences(reference->metadata, result.metadata);
  if (differences.empty()) return std::nullopt;
  return reject(Status::failed, "its workload differs from the first entry's: " + differences);
}

Change compare_rankables(const RankableResult& base, const RankableResult& other,
                         const SignificanceCriteria& criteria) {
  return compare_paired({base.time, other.time}, compute_slice_log_ratios(*base.member.result, *other.member.result),
                        criteria);
}

/// Sorts `rankables` by their paired ratio to the best one, and returns their entries.
std::vector<RankedEntry> sort_rankables(std::vector<RankableResult>& rankables, const SignificanceCriteria& criteria) {
  // Entries may have different numbers of rounds, so only paired ratios order them. The first pass finds the best.
  std::ranges::stable_sort(rankables, std::greater(),
                           [](const RankableResult& each) { return each.time.rounds.size(); });
  std::vector<std::pair<RankedEntry, RankableResult>> sorted;
  for (std::size_t pass = 0; pass < rankables.size(); ++pass) {
    const RankableResult& best = rankables.front();
    sorted = {{{best.member.variant->description, best.member.result, 1, 0, 1, Interval{1, 1}}, best}};
    for (const RankableResult& other : std::span(rankables).subspan(1)) {
      const Change change = compare_rankables(best, other, criteria);
      RankedEntry entry{other.member.variant->description, other.member.result, 1, 0, 1 + change.change.value_or(0)};
      if (change.interval) entry.interval = {1 + change.interval->low, 1 + change.interval->high};
      sorted.emplace_back(std::move(entry), other);
    }
    const bool is_best = std::ranges::none_of(sorted, [](const auto& each) { return each.first.ratio < 1; });
    const bool is_last = is_best || pass + 1 == rankables.size();
    if (is_last) {
      for (auto& [entry, rankable] : sorted) entry.ratio = std::max(entry.ratio, 1.0);
    }
    std::ranges::stable_sort(sorted, {}, [](const auto& each) { return each.first.ratio; });
    std::ranges::transform(sorted, rankables.begin(), [](const auto& each) { return each.second; });
    if (is_last) break;
  }
  std::vector<RankedEntry> entries;
  for (auto& [entry, rankable] : sorted) {
    entry.value = rankables.front().time.value.value_or(0) * entry.ratio;
    entries.push_back(std::move(entry));
  }
  return entries;
}

void assign_ranks(Ranking& ranking, const std::vector<RankableResult>& rankables,
                  const SignificanceCriteria& criteria) {
  std::vector<RankedEntry>& entries = ranking.entries;
  for (std::size_t slower = 1; slower < entries.size(); ++slower) {
    const std::size_t rank_start = entries[slower - 1].rank - 1;
    bool is_separated = false;
    bool is_open_tie = false;
    for (std::size_t faster = 0; faster < slower; ++faster) {
      const Change change = compare_rankables(rankables[faster], rankables[slower], criteria);
      is_separated = is_separated || (faster >= rank_start && change.verdict == Verdict::regressed);
      if (change.verdict != Verdict::inconclusive) continue;
      is_open_tie = is_open_tie || faster >= rank_start;
      const Result& first = *entries[faster].result;
      const Result& second = *entries[slower].result;
      ranking.is_truncated = ranking.is_truncated || (first.is_truncated && second.is_truncated);
      // More rounds help only if both entries are still being sampled.
      if (first.status != Status::incomplete || second.status != Status::incomplete) continue;
      if (criteria.threshold > 0 && change.change > criteria.threshold) ranking.suspects_difference = true;
      for (double* required : {&entries[faster].required_rounds, &entries[slower].required_rounds})
        *required = *required == 0 ? change.required_pairs : std::min(*required, change.required_pairs);
    }
    entries[slower].rank = is_separated ? slower + 1 : rank_start + 1;
    ranking.has_open_tie = ranking.has_open_tie || (is_open_tie && !is_separated);
  }
}

Names list_winners(const Ranking& ranking) {
  Names winners;
  for (const RankedEntry& entry : ranking.entries) {
    if (entry.rank == 1) winners.push_back(entry.name);
  }
  return winners;
}

}  // namespace

std::string make_group_key(RunKind kind, const std::string& scenario, const Value& swept) {
  return format_result_label(kind == RunKind::scenario_ranking ? "" : scenario, swept);
}

std::vector<RankingGroup> group_results(const Run& run) {
  std::vector<RankingGroup> groups;
  std::map<std::string, std::size_t> indices;
  for (const Variant& variant : run.variants) {
    for (const Result& result : variant.results) {
      const auto [index, is_new] =
          indices.emplace(make_group_key(run.kind, result.scenario, result.swept), groups.size());
      if (is_new) groups.emplace_back();
      groups[index->second].push_back({&variant, &result});
    }
  }
  return groups;
}

double get_ranking_threshold(const RankingGroup& group, const Policy& policy) {
  const ScenarioPolicy scenario_policy = policy.get_scenario_policy(group.front().result->scenario);
  const Threshold* threshold = find_named(scenario_policy.thresholds, time_metric);
  return threshold != nullptr && threshold->fraction ? *threshold->fraction
                                                     : get_default_threshold(Method::paired, MetricId::time);
}

Ranking rank_group(const Run& run, const RankingGroup& group, SignificanceCriteria criteria) {
  const Result& first = *group.front().result;
  Ranking ranking{run.kind == RunKind::scenario_ranking ? run.selection.among : first.scenario, first.swept,
                  criteria.threshold};
  std::vector<RankableResult> rankables;
  for (const GroupMember& member : group) {
    const ResultAssessment assessment = assess_result(*member.result, {});
    const Result* reference = rankables.empty() ? nullptr : rankables.front().member.result;
    if (auto unranked = check_rankable(run.kind, member, assessment, reference)) {
      ranking.unranked.push_back(std::move(*unranked));
    } else {
      rankables.push_back({member, *find_named(assessment.metrics, time_metric)});
    }
  }
  if (rankables.empty()) return ranking;
  criteria.has_fixed_count = rankables.front().member.result->has_fixed_count;
  ranking.entries = sort_rankables(rankables, criteria);
  assign_ranks(ranking, rankables, criteria);
  return ranking;
}

std::vector<Ranking> rank_run(const Run& run, const Policy& policy) {
  const AlarmAlpha alarm_alpha(run, {}, Method::paired);
  std::vector<Ranking> rankings;
  for (const RankingGroup& group : group_results(run)) {
    rankings.push_back(
        rank_group(run, group, {get_ranking_threshold(group, policy), alarm_alpha.get_alpha(*group.front().result)}));
  }
  return rankings;
}

std::vector<WinnerChange> find_winner_changes(const std::vector<Ranking>& rankings) {
  struct SeriesState {
    Value value;
    Names winners;  // Those that have had rank 1 at every value since the last change.
  };
  std::map<std::pair<std::string, std::string>, SeriesState> states;
  std::vector<WinnerChange> changes;
  for (const Ranking& ranking : rankings) {
    if (ranking.entries.size() < 2) continue;
    const Names winners = list_winners(ranking);
    for (const Value& value : ranking.swept.items) {
      Value other_params = ranking.swept;
      std::erase_if(other_params.items, [&](const Value& item) { return item.key == value.key; });
      const std::string series = format_result_label(ranking.scenario, other_params);
      SeriesState& state = states.try_emplace({series, value.key}, value, winners).first->second;
      Names remaining = state.winners;
      std::erase_if(remaining, [&](const std::string& name) { return !contains(winners, name); });
      if (remaining.empty()) changes.push_back({series, value.key, state.value, value, state.winners, winners});
      state = {value, remaining.empty() ? winners : remaining};
    }
  }
  return changes;
}

}  // namespace host
