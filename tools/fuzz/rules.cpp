// Any bytes, as JSON and as a rule or a rule set: it is refused, or it judges documents, itself among them, and each
// score is a number.

#include <cmath>

#include "harness.hpp"
#include "rules/engine/rule_set.hpp"
#include "rules/value/json.hpp"
#include "validation/utf8.hpp"

using namespace rules;

void fuzz(std::string_view input) try {
  static Documents fixed;
  static const Value lists = fixed.parse(R"({"names": ["a", "a name of more than sixteen bytes", 7]})");
  static const Value subject = fixed.parse(R"({"n": -7, "u": 18446744073709551615, "x": 2.5, "y": 1e308, "s": "héllo",
      "e": "", "b": true, "z": null, "l": [1, "a", 2.5], "m": {"a": {"b": [1, "a", {}]}}})");
  Documents documents;
  const Value definition = documents.parse(input);
  require(describe(definition) == describe(documents.parse(input)));

  Engine engine;
  engine.add_lists(lists, "lists");
  engine.add_app("echo", [](Value question, Scratch& /*scratch*/) { return question; });
  Scratch scratch;
  if (input.find("\"rules\"") == std::string_view::npos) {
    const auto rule = engine.compile(definition);
    for (const Value document : {subject, definition}) {
      const Result result = rule->evaluate(document, scratch);
      require(std::isfinite(result.score) && !result.reason.empty() && validation::is_utf8(result.reason));
    }
    return;
  }
  const RuleSet set(engine, definition);
  for (const Value document : {subject, definition}) {
    const Assessment assessment = set.evaluate(document, scratch);
    require(!std::isnan(assessment.score) && assessment.results.size() == set.rules().size());
  }
} catch (const InvalidInput&) {
  return;
}
