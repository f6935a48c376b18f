#include "report/ranking_report.hpp"

#include <fmt/format.h>

#include <map>

#include "model/enum_names.hpp"
#include "report/note_groups.hpp"

namespace host {
namespace {

std::string format_ratio(double ratio) {
  constexpr double min_ratio_without_decimals = 100;
  return fmt::format("{:.{}f}x", ratio, ratio < min_ratio_without_decimals ? 2 : 0);
}

Table make_ranking_table(const Ranking& ranking) {
  Table table{{{"rank", true}, {"entry"}, {"time", true}, {"ratio", true}, {"interval"}},
              {},
              format_result_label(ranking.scenario, ranking.swept)};
  for (const RankedEntry& entry : ranking.entries) {
    const bool has_interval = entry.interval && &entry != &ranking.entries.front();
    table.rows.push_back(
        {{{std::to_string(entry.rank)},
          {entry.name, entry.rank == 1 ? TextStyle::good : TextStyle::plain},
          {format_value(entry.value, "ns")},
          {format_ratio(entry.ratio)},
          {has_interval ? format_ratio(entry.interval->low) + " .. " + format_ratio(entry.interval->high) : ""}}});
  }
  for (const UnrankedEntry& entry : ranking.unranked) {
    const TextStyle style = entry.status == Status::skipped ? TextStyle::faint : TextStyle::bad;
    table.rows.push_back(
        {{{"-", style}, {entry.name, style}, {}, {}, {std::string(get_enum_name(entry.status)), style}}});
  }
  return table;
}

std::string summarize_rankings(const Evaluation& evaluation) {
  std::map<std::string, std::size_t> win_counts;
  std::size_t ranked_count = 0;
  std::size_t failed_count = 0;
  for (const Ranking& ranking : evaluation.rankings) {
    for (const UnrankedEntry& entry : ranking.unranked) failed_count += entry.status != Status::skipped ? 1 : 0;
    if (ranking.entries.size() < 2) continue;
    ++ranked_count;
    for (const RankedEntry& entry : ranking.entries) win_counts[entry.name] += entry.rank == 1 ? 1 : 0;
  }
  std::size_t max_win_count = 0;
  for (const auto& [name, win_count] : win_counts) max_win_count = std::max(max_win_count, win_count);
  Names leaders;
  for (const Variant& variant : evaluation.run->variants) {
    if (max_win_count > 0 && win_counts[variant.description] == max_win_count) leaders.push_back(variant.description);
  }
  Names phrases;
  if (failed_count > 0) phrases.push_back(format_count(failed_count, "result") + " could not be ranked");
  if (!leaders.empty()) {
    phrases.push_back(
        fmt::format("{} {} first{}", join(leaders), leaders.size() == 1 ? "is" : "are",
                    ranked_count > 1 ? fmt::format(" in {} of {} rankings", max_win_count, ranked_count) : ""));
  }
  return phrases.empty() ? "nothing was ranked" : join(phrases, "; ");
}

Value serialize_entry(const RankedEntry& entry) {
  Value object =
      Value::map().set("name", entry.name).set("rank", entry.rank).set("value", entry.value).set("ratio", entry.ratio);
  set_interval(object, entry.interval);
  return std::move(object.set("rounds", entry.result->rounds.size()));
}

Value serialize_ranking_key(const Ranking& ranking) {
  return Value::map()
      .set("scenario", ranking.scenario)
      .set("params", ranking.swept)
      .set("metric", time_metric)
      .set("unit", "ns");
}

}  // namespace

Page make_ranking_page(const Evaluation& evaluation) {
  Page page{make_outcome_headline(evaluation, summarize_rankings(evaluation)), describe_context(evaluation)};
  for (const std::string& gap : evaluation.evidence_gaps) page.notes.push_back({gap, TextStyle::bad});
  NoteGroups groups;
  for (const Ranking& ranking : evaluation.rankings) {
    const std::string label = format_result_label(ranking.scenario, ranking.swept);
    if (!ranking.entries.empty()) page.tables.push_back(make_ranking_table(ranking));
    for (const UnrankedEntry& entry : ranking.unranked) {
      groups.add(label, fmt::format("{} is not ranked: {}", entry.name, entry.reason),
                 entry.status == Status::skipped ? TextStyle::plain : TextStyle::bad);
    }
    for (const RankedEntry& entry : ranking.entries) {
      for (const std::string& warning : entry.result->warnings)
        groups.add(fmt::format("{} ({})", label, entry.name), "warning: " + warning, TextStyle::warning);
    }
    if (ranking.has_open_tie)
      groups.add(label, "some entries share a rank only because they could not be told apart", TextStyle::plain);
  }
  for (const ReportNote& note : groups.list_notes()) page.notes.push_back(format_note(note));
  for (const WinnerChange& change : find_winner_changes(evaluation.rankings)) {
    const auto format_setting = [&](const Value& value) {
      return std::string(trim(format_result_label("", Value::map().set(change.param, value))));
    };
    page.notes.push_back({fmt::format("{}: the winner changes from {} to {} between {} and {}", change.series,
                                      join(change.winners_before), join(change.winners_after),
                                      format_setting(change.before), format_setting(change.after))});
  }
  for (const Variant& variant : evaluation.run->variants) {
    for (const std::string& note : variant.notes) page.notes.push_back({note, TextStyle::warning});
  }
  return page;
}

Value serialize_ranking(const Ranking& ranking) {
  Value entries = Value::list();
  for (const RankedEntry& entry : ranking.entries) entries.push(serialize_entry(entry));
  Value unranked = Value::list();
  for (const UnrankedEntry& entry : ranking.unranked)
    unranked.push(
        Value::map().set("name", entry.name).set("status", get_enum_name(entry.status)).set("reason", entry.reason));
  return serialize_ranking_key(ranking)
      .set("threshold", ranking.threshold)
      .set("entries", std::move(entries))
      .set("unranked", std::move(unranked));
}

void add_rankings(Value& document, const Evaluation& evaluation) {
  Value rankings = Value::list();
  for (const Ranking& ranking : evaluation.rankings) rankings.push(serialize_ranking(ranking));
  Value changes = Value::list();
  for (const WinnerChange& change : find_winner_changes(evaluation.rankings)) {
    changes.push(Value::map()
                     .set("series", change.series)
                     .set("param", change.param)
                     .set("before", change.before)
                     .set("after", change.after)
                     .set("winners_before", change.winners_before)
                     .set("winners_after", change.winners_after));
  }
  document.set("rankings", std::move(rankings)).set("winner_changes", std::move(changes));
}

void emit_ranking_records(const Evaluation& evaluation, const RecordSink& sink) {
  for (const Ranking& ranking : evaluation.rankings) {
    const auto emit = [&](const Value& entry, Status status, const std::string& message) {
      Value record = serialize_ranking_key(ranking);
      for (const char* key : {"name", "rank", "value", "ratio", "low", "high"}) {
        const Value* member = entry.find(key);
        record.set(key, member != nullptr ? *member : Value());
      }
      sink(record.set("status", get_enum_name(status)).set("message", message));
    };
    for (const RankedEntry& entry : ranking.entries) emit(serialize_entry(entry), Status::ok, "");
    for (const UnrankedEntry& entry : ranking.unranked)
      emit(Value::map().set("name", entry.name), entry.status, entry.reason);
  }
}

}  // namespace host
