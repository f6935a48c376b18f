#include <fmt/format.h>

#include <sstream>

#include "report/report.hpp"

namespace host {
namespace {

void append_receipt(Table& table, const std::string& title, const Round& round) {
  table.rows.push_back({{{title}, {format_value(round.time_ns, "ns")}}});
  for (const Note& note : round.receipt) {
    std::string name = note.name;
    std::istringstream lines(note.value);
    for (std::string line; std::getline(lines, line); name.clear())
      table.rows.push_back({{{name, TextStyle::faint}, {line}}, true});
  }
  for (const TimedSpan& span : round.timeline) {
    const std::string extent =
        fmt::format("{} from {}", format_value(span.duration_ns, "ns"), format_value(span.start_ns, "ns"));
    table.rows.push_back({{{"span " + span.name, TextStyle::faint}, {extent}}, true});
  }
}

void append_receipts(Table& table, const Variant& variant, std::string_view suffix) {
  for (const Result& result : variant.results) {
    for (std::size_t round_index = 0; round_index < result.rounds.size(); ++round_index) {
      if (result.rounds[round_index].receipt.empty()) continue;
      append_receipt(table, fmt::format("{}, trial {}{}", result.get_label(), round_index + 1, suffix),
                     result.rounds[round_index]);
    }
  }
}

}  // namespace

Report add_receipts(Report report) {
  report.page = [make_page = report.page, &run = *report.evaluation->run] {
    Table table{{{"receipt"}, {""}}};
    for (const Variant& variant : run.variants) {
      const std::string name = variant.role == VariantRole::baseline ? "the base" : variant.description;
      append_receipts(table, variant, name.empty() ? "" : " of " + name);
    }
    Page page = make_page();
    if (!table.rows.empty()) page.tables.push_back(std::move(table));
    return page;
  };
  return report;
}

}  // namespace host
