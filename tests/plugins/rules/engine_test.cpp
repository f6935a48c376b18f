#include <fmt/format.h>

#include <set>

#include "rules/engine/rule_set.hpp"
#include "rules/workload/cases.hpp"
#include "support/catch.hpp"

using namespace rules;

namespace {

struct Rules {
  Rules() { workload::add_services(engine, documents); }

  std::unique_ptr<Rule> compile(std::string_view members) {
    return engine.compile(documents.parse(fmt::format(R"({{"id": "r", "weight": 7, {}}})", members)));
  }

  std::string evaluate(std::string_view members, std::string_view document) {
    const auto rule = compile(members);
    const Result result = rule->evaluate(documents.parse(document), scratch);
    return fmt::format("{} {} {}", name_of(result.outcome), result.score, result.reason);
  }

  Documents documents;
  Engine engine;
  Scratch scratch;
};

}  // namespace

TEST_CASE_METHOD(Rules, "each operator passes, fails, and refuses what it cannot test") {
  struct Row {
    const char *op, *value, *passing, *failing, *untestable;
  };
  for (const Row& row : std::vector<Row>{{"==", "[1]", "[1.0]", "\"1\""},
                                         {"!=", "null", "0", "null"},
                                         {"<", "5", "4.5", "5", "\"4\""},
                                         {"<=", "5", "5.0", "6", "null"},
                                         {">", "\"b\"", "\"c\"", "\"b\"", "1"},
                                         {">=", "-1", "18446744073709551615", "-2", "true"},
                                         {"in", R"(["a", "b"])", "\"b\"", "1"},
                                         {"in", R"([1.5, null])", "1.5", "1"},
                                         {"not_in", R"(["a"])", "\"A\"", "\"a\""},
                                         {"contains", "\"b\"", "\"abc\"", "[\"abc\"]", "1"},
                                         {"contains", "2", "[1, 2]", "[]", "\"2\""},
                                         {"starts_with", "\"a\"", "\"ab\"", "\"ba\"", "[]"},
                                         {"ends_with", "\"a\"", "\"ba\"", "\"ab\"", "1"}}) {
    const auto rule = fmt::format(R"("type": "comparison", "path": "x", "op": "{}", "value": {})", row.op, row.value);
    CAPTURE(rule);
    const auto on = [&](const char* x) { return evaluate(rule, fmt::format(R"({{"x": {}}})", x)); };
    CHECK(on(row.passing).starts_with("pass 0 true: x "));
    CHECK(on(row.failing).starts_with("fail 7 false: x "));
    if (row.untestable != nullptr) CHECK(on(row.untestable).starts_with("error 7 cannot test"));
    CHECK(evaluate(rule, "{}") == "error 7 x is missing");
  }
  CHECK(evaluate(R"("type": "comparison", "path": "x", "op": "exists")", R"({"x": 0})") == "pass 0 true: x exists");
  CHECK(evaluate(R"("type": "comparison", "path": "x", "op": "exists")", R"({"x": null})").starts_with("fail"));
  CHECK(evaluate(R"("type": "comparison", "path": "x", "op": "not_exists")", "{}").starts_with("pass"));
}

TEST_CASE_METHOD(Rules, "a list blocks or allows") {
  const std::string rule = R"("type": "list_lookup", "path": "c", "list": "blocked_countries")";
  CHECK(evaluate(rule, R"({"c": "XA"})") == "fail 7 false: c is not on the list blocked_countries");
  CHECK(evaluate(rule + R"(, "mode": "allow")", R"({"c": "XA"})") == "pass 0 true: c is on the list blocked_countries");
  CHECK(evaluate(rule, R"({"c": null})") == "error 7 c is not a string or a number");
}

TEST_CASE_METHOD(Rules, "a threshold contributes its value or its weight") {
  const std::string rule = R"("type": "score_threshold", "path": "s", "threshold": 70)";
  CHECK(evaluate(rule, R"({"s": 70})") == "pass 70 true: s <= 70");
  CHECK(evaluate(rule, R"({"s": 70.5})") == "fail 70.5 false: s <= 70");
  CHECK(evaluate(rule + R"(, "op": ">", "contribute": "weight")", R"({"s": 70})") == "fail 7 false: s > 70");
  CHECK(evaluate(rule + R"(, "op": ">=")", R"({"s": 71})").starts_with("pass"));
  CHECK(evaluate(rule, R"({"s": "70"})") == "error 7 s is not a number");
}

TEST_CASE_METHOD(Rules, "an app gets the mapped input, and its failure is the rule's error") {
  engine.add_app("echo", [](Value input, Scratch&) { return input; });
  engine.add_app("down", [](Value, Scratch&) { return Value::error("no connection"); });
  const std::string rule =
      R"("type": "app", "input": {"n": "a.b"}, "result_path": "n", "op": "==", "value": 3, "app": )";
  CHECK(evaluate(rule + R"("echo")", R"({"a": {"b": 3}})") == "pass 0 true: n == 3");
  CHECK(evaluate(rule + R"("echo")", R"({"a": {}})") == "error 7 a.b is missing");
  CHECK(evaluate(rule + R"("down")", R"({"a": {"b": 3}})") == "error 7 no connection");
}

TEST_CASE_METHOD(Rules, "a wrong definition is refused with its rule and key") {
  CHECK_THROWS_WITH(compile(R"("type": "x")"),
                    R"(rule ("r"): "type" is "x", but must be one of: app, comparison, list_lookup, score_threshold)");
  for (const auto& [members, message] : std::vector<std::pair<const char*, const char*>>{
           {R"("type": "comparison", "op": "exists")", R"("path" is missing)"},
           {R"("type": "comparison", "path": "a..b", "op": "exists")", "must be a path"},
           {R"("type": "comparison", "path": "a", "op": "in", "value": "US")", "must be of type list"},
           {R"("type": "comparison", "path": "a", "op": "<", "value": [])", "a number or a string"},
           {R"("type": "comparison", "path": "a", "op": "exists", "wieght": 1)", R"("wieght" is not a key)"},
           {R"("type": "list_lookup", "path": "a", "list": "x")", "one of: blocked_countries"},
           {R"("type": "score_threshold", "path": "a", "threshold": "70")", "must be a number"}}) {
    CHECK_THROWS_WITH(compile(members), ContainsSubstring(message));
  }
  CHECK_THROWS_WITH(engine.add_lists(documents.parse(R"({"l": [null]})"), "f"), ContainsSubstring("only strings"));
}

TEST_CASE_METHOD(Rules, "the measured rules agree with their oracles, and both outcomes occur") {
  for (const auto& rule : {workload::country_comparison(), workload::small_list_lookup(), workload::large_list_lookup(),
                           workload::sanctions_threshold(), workload::screening_app()}) {
    CAPTURE(rule.members);
    const auto compiled = engine.compile(documents.parse(rule.json("r")));
    std::set<Outcome> outcomes;
    for (const auto& merchant : workload::generate_merchants(200)) {
      const Result result = compiled->evaluate(documents.parse(to_json(merchant)), scratch);
      REQUIRE(result.outcome == rule.expected(merchant).outcome);
      REQUIRE(result.score == rule.expected(merchant).score);
      outcomes.insert(result.outcome);
    }
    CHECK(outcomes == std::set{Outcome::pass, Outcome::fail});
  }
}

TEST_CASE_METHOD(Rules, "a rule set sums, clamps and picks a band") {
  const RuleSet set(engine, documents.parse(R"({
    "clamp": {"min": 0, "max": 100}, "lists": {"bad": ["x"]},
    "bands": [{"below": 30, "decision": "approve"}, {"below": 70, "decision": "review"}, {"decision": "reject"}],
    "rules": [{"id": "score", "type": "score_threshold", "path": "s", "threshold": 70},
              {"id": "name", "type": "list_lookup", "path": "n", "list": "bad", "weight": 40}]})"));
  const auto assess = [&](std::string_view document) {
    const Assessment assessment = set.evaluate(documents.parse(document), scratch);
    return fmt::format("{} {} {} {}", assessment.decision, assessment.score, assessment.errors,
                       name_of(assessment.results[1].outcome));
  };
  CHECK(assess(R"({"s": -5, "n": "y"})") == "approve 0 0 pass");
  CHECK(assess(R"({"s": 29.5, "n": "y"})") == "approve 29.5 0 pass");
  CHECK(assess(R"({"s": 30, "n": "y"})") == "review 30 0 pass");
  CHECK(assess(R"({"s": 30, "n": "x"})") == "reject 70 0 fail");
  CHECK(assess(R"({"s": 90, "n": "x"})") == "reject 100 0 fail");
  CHECK(assess(R"({"s": 0})") == "review 40 1 error");
}

TEST_CASE_METHOD(Rules, "a wrong rule set is refused with its location") {
  const std::string rule = R"({"id": "a", "type": "comparison", "path": "a", "op": "exists"})";
  const std::string band = R"("bands": [{"decision": "ok"}])";
  for (const auto& [members, message] : std::vector<std::pair<std::string, const char*>>{
           {band + R"(, "rules": [])", R"("rules" is empty)"},
           {band + R"(, "rules": [)" + rule + "," + rule + "]", R"(the id "a" twice)"},
           {band + R"(, "rules": [)" + rule + ", 3]", "rule 2: must be an object"},
           {R"("aggregation": "max")", "one of: sum_weights"},
           {R"("clamp": {"min": 2, "max": 1})", R"(clamp: "min" is above)"},
           {R"("bands": [{"below": 1, "decision": "a"}])", "band 1: \"below\" must be left out"},
           {R"("bands": [{"below": 2, "decision": "a"}, {"below": 2, "decision": "b"}, {}])", "band 2"}}) {
    CHECK_THROWS_WITH(RuleSet(engine, documents.parse("{" + members + "}")), ContainsSubstring(message));
  }
}
