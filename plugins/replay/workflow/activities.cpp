#include "replay/workflow/activities.hpp"

#include <fmt/format.h>

namespace workflow {
namespace {

const rules::RuleSet& rule_set(const Catalog& catalog, const std::string& name) {
  const rules::RuleSet* found = catalog.rule_set(name);
  if (found == nullptr) throw rules::InvalidInput("there is no rule set " + name);
  return *found;
}

std::string rules_answer(const Catalog& catalog, const Document& input) {
  rules::Scratch scratch;
  const rules::Assessment assessment = rule_set(catalog, input.text("ruleSet")).evaluate(input.at("context"), scratch);
  return fmt::format(R"({{"decision":{},"score":{}}})", textio::to_json_string(assessment.decision), assessment.score);
}

std::string app_answer(const Document& input) {
  if (input.text("app") == "document-verification") {
    return fmt::format(R"({{"verified":{}}})", input.text("context.submission.documentId").starts_with("doc_"));
  }
  const std::string name = input.text("context.input.name");
  return fmt::format(R"({{"score":{}}})", name.find("Offshore") != std::string::npos ? 55 : name.size() % 10);
}

/// Tries the rules for transactions on those with these ids, which are made up from the id.
std::string backtest_batch(const Catalog& catalog, const Document& input) {
  const rules::RuleSet& rules = rule_set(catalog, "transactions");
  const std::int64_t first = input.integer("first");
  const std::int64_t last = first + input.integer("count");
  std::int64_t flagged = input.integer("summary.flagged");
  rules::Documents transactions;
  rules::Scratch scratch;
  for (std::int64_t id = first; id < last; ++id) {
    const std::string json =
        fmt::format(R"({{"input":{{"paymentsIn24h":{},"amount":{}}}}})", id * 7 % 25, id * 131 % 12000);
    flagged += rules.evaluate(transactions.parse(json), scratch).decision == "review" ? 1 : 0;
  }
  return fmt::format(R"({{"evaluated":{},"flagged":{}}})", last, flagged);
}

std::string result_of(const Catalog& catalog, const Event& scheduled, std::int64_t id) {
  const Document input(scheduled.payload);
  if (scheduled.name == "evaluateRules") return rules_answer(catalog, input);
  if (scheduled.name == "callApp") return app_answer(input);
  if (scheduled.name == "backtestBatch") return backtest_batch(catalog, input);
  if (scheduled.name == "scanDocument")
    return fmt::format(R"({{"clean":{}}})", !input.text("context.input.file").ends_with(".exe"));
  if (scheduled.name == "recordDecision") return scheduled.payload;
  return fmt::format(R"({{"reference":{}}})", id);  // A notice to someone, whose record is the history itself.
}

}  // namespace

std::vector<Event> perform_activity(const Catalog& catalog, const History& history, std::int64_t id) {
  Event ending{EventType::activity_completed, "", "", id};
  try {
    ending.payload = result_of(catalog, history.at(static_cast<std::size_t>(id - 1)), id);
  } catch (const rules::InvalidInput&) {
    ending.type = EventType::activity_failed;
  }
  return {{EventType::activity_started, "", "", id}, std::move(ending)};
}

}  // namespace workflow
