#include "cli/report_redaction.hpp"

#include <fmt/format.h>

#include <set>

#include "model/result_redaction.hpp"

namespace host::cli {
namespace {

Value redact_document(Value value, const Redactor& redactor) {
  value.key = redactor.redact_identifier(value.key);
  if (value.kind == Value::Kind::text) value.text = redactor.redact_identifier(value.text);
  for (Value& item : value.items) item = redact_document(std::move(item), redactor);
  return value;
}

Page redact_page(Page page, const Redactor& redactor) {
  const auto redact = [&redactor](std::string& text) { text = redactor.redact_identifier(text); };
  redact(page.headline.text);
  redact(page.context);
  redact(page.conclusion.text);
  for (Table& table : page.tables) {
    redact(table.title);
    for (Row& row : table.rows) std::ranges::for_each(row.cells, redact, &Cell::text);
  }
  std::ranges::for_each(page.failures, redact, &Cell::text);
  std::ranges::for_each(page.notes, redact, &Cell::text);
  std::ranges::for_each(page.suggestions, redact, &Suggestion::purpose);
  std::ranges::for_each(page.suggestions, redact, &Suggestion::code);
  return page;
}

}  // namespace

Report redact_report(const Report& report, const Redactor& redactor) {
  Report redacted = report;
  if (report.page) redacted.page = [&] { return redact_page(report.page(), redactor); };
  if (report.document) redacted.document = [&] { return redact_document(report.document(), redactor); };
  if (report.records) {
    redacted.records = [&](const RecordSink& sink) {
      report.records([&](const Value& record) { sink(redact_document(record, redactor)); });
    };
  }
  return redacted;
}

void add_redaction_note(Evaluation& evaluation) {
  if (!evaluation.comparison) return;
  std::set<std::string> names;
  for (const ComparedResult& compared : evaluation.comparison->results) {
    for (std::string& name : list_redacted_names(*compared.result)) names.insert(std::move(name));
  }
  if (names.empty()) return;
  evaluation.comparison->notes.push_back(
      fmt::format("Credentials are hidden in {}, so a difference between the two variants there is not detected.",
                  join(Names(names.begin(), names.end()))));
}

}  // namespace host::cli
