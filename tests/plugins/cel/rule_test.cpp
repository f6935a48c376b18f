#include <fmt/format.h>

#include <set>
#include <thread>

#include "cel/cel_rule.hpp"
#include "cel/language/program.hpp"
#include "cel/workload/expressions.hpp"
#include "cel/workload/sets.hpp"
#include "rules/engine/rule_set.hpp"
#include "support/catch.hpp"
#include "velocity/store/velocity_rule.hpp"

using namespace rules;
using namespace std::chrono_literals;

namespace {

struct CelRules {
  CelRules() {
    workload::add_services(engine, documents);
    cel::add_rule_type(engine);
    std::string items = "0";
    for (int i = 1; i < 500; ++i) items += "," + std::to_string(i);
    data = documents.parse(fmt::format(R"({{"items": [{}], "text": "{}"}})", items, std::string(500'000, 'a')));
  }

  std::string evaluate(std::string_view expression) {
    const auto rule =
        engine.compile(documents.parse(fmt::format(R"({{"id": "r", "type": "cel", "expression": "{}"}})", expression)));
    const Result result = rule->evaluate(data, scratch);
    return fmt::format("{}: {}", name_of(result.outcome), result.reason);
  }

  void check_times_out(const std::string& expression) {
    CAPTURE(expression);
    const auto start = std::chrono::steady_clock::now();
    CHECK(evaluate(expression) == "error: expression timed out after 50ms");
    const auto elapsed = std::chrono::steady_clock::now() - start;
    CHECK(elapsed >= 50ms);
    CHECK(elapsed < 1s);
  }

  Documents documents;
  Engine engine;
  Scratch scratch;
  Value data;
};

}  // namespace

TEST_CASE_METHOD(CelRules, "a cel rule passes, fails, or says why it could do neither") {
  CHECK(evaluate("inList('blocked_countries', 'XA')") == "pass: true: inList('blocked_countries', 'XA')");
  CHECK(evaluate("inList('blocked_' + 'countries', 'US')").starts_with("fail: false: "));
  CHECK(evaluate("data.absent") == R"(error: column 6: no such key: "absent")");
  CHECK(evaluate("data.items[3]") == "error: expression gave 3, not a bool");
  CHECK_THROWS_WITH(evaluate("1 +"), ContainsSubstring(R"(rule ("r"): "expression" does not compile: column 4)"));
  CHECK_THROWS_WITH(evaluate("1 + 1"), ContainsSubstring("must give a bool, not int"));
}

TEST_CASE_METHOD(CelRules, "the time budget stops look-ups in a slow list service") {
  engine.add_list("slow", List([](Value) {
                    std::this_thread::sleep_for(5ms);
                    return false;
                  }));
  check_times_out("data.items.exists(a, data.items.exists(b, inList('slow', a + b)))");
}

TEST_CASE_METHOD(CelRules, "the time budget stops pure expressions, and nothing absorbs it") {
  check_times_out(
      "data.items.all(a, data.items.all(b, data.items.all(c, data.items.all(d, a + b + c + d >= 0)))) || true");
  check_times_out("data.items.all(a, data.items.all(b, size(data.text + 'b') > 0))");
  check_times_out("data.items.all(a, data.items.all(b, !data.text.matches('a.*b')))");
  check_times_out("data.items.all(a, data.items.all(b, !'a'.matches('[b-z]{500}' + string(b))))");

  std::string doubled = "[1]";  // 40 small lists, which hold 2^40 numbers between them.
  for (int i = 0; i < 40; ++i) doubled += ".map(x, [x, x])";
  check_times_out(doubled + ".all(x, x == x)");
}

TEST_CASE_METHOD(CelRules, "memory is bounded, and usable again afterwards") {
  cel::Environment environment = cel::rule_environment(engine);
  environment.limits.time = 1h;
  const cel::Program greedy("data.items.map(x, data.text + string(x))", environment);
  CHECK(greedy.explain(greedy.evaluate({&data, 1}, scratch)) == "expression needs more than 64 MiB of memory");
  scratch.clear();
  const cel::Program frugal("data.items.all(x, (data.text + string(x)).startsWith('a'))", environment);
  CHECK(describe(frugal.evaluate({&data, 1}, scratch)) == "true");
  const cel::Program failing("data.items.exists(x, size(data.text + 'b') / (x / 499) > 0)", environment);
  CHECK(describe(failing.evaluate({&data, 1}, scratch)) == "true");
  CHECK_THAT(evaluate("data.text.matches('(a|b){500}c')"), ContainsSubstring("too long for this regular expression"));
}

TEST_CASE_METHOD(CelRules, "the measured expressions agree with their oracles, and both outcomes occur") {
  for (const auto& expression : cel::workload::expressions()) {
    CAPTURE(expression.name);
    const auto rule = engine.compile(documents.parse(expression.rule().json("r")));
    std::set<Outcome> outcomes;
    for (const auto& merchant : workload::generate_merchants(200)) {
      const Outcome outcome = rule->evaluate(documents.parse(to_json(merchant)), scratch).outcome;
      REQUIRE(outcome == expression.rule().expected(merchant).outcome);
      outcomes.insert(outcome);
    }
    CHECK(outcomes.size() == 2);
  }
}

TEST_CASE_METHOD(CelRules, "the measured sets agree with their oracles, and every decision occurs") {
  const velocity::Activity activity(300, 3000);
  const auto store = velocity::make_indexed_store();
  store->add(activity.events());
  velocity::add_rule_type(engine, *store);
  for (const auto& definition : {cel::workload::kyb_onboarding(), cel::workload::synthetic_50(activity)}) {
    const RuleSet set(engine, documents.parse(definition.json()));
    std::set<std::string_view> decisions;
    for (const auto& merchant : workload::generate_merchants(300)) {
      const Assessment assessment = set.evaluate(documents.parse(to_json(merchant)), scratch);
      REQUIRE(assessment.score == definition.expected(merchant).score);
      REQUIRE(assessment.decision == definition.expected(merchant).decision);
      decisions.insert(assessment.decision);
    }
    CHECK(decisions.size() == 3);
  }
}
