#include <bench/bench.hpp>

#include "cel/cel_rule.hpp"
#include "cel/language/program.hpp"
#include "cel/workload/expressions.hpp"
#include "cel/workload/sets.hpp"
#include "rules/engine/rule_set.hpp"
#include "rules/workload/testbed.hpp"
#include "velocity/store/velocity_rule.hpp"

namespace cel::workload {
namespace {

using rules::workload::rotate;
using rules::workload::Testbed;

void measure_rule(bench::State& state, const Expression& expression) {
  Testbed testbed(state);
  add_rule_type(testbed.engine);
  testbed.measure(state, expression.rule());
}

void measure_from_source(bench::State& state, const Expression& expression) {
  const Testbed testbed(state);
  const Environment environment = rule_environment(testbed.engine);
  std::vector<char> expected;
  for (const auto& merchant : testbed.merchants) expected.push_back(static_cast<char>(expression.holds(merchant)));
  rotate(state, expected.size(), [&](std::size_t i, rules::Scratch& scratch) {
    const Value result = Program(expression.source, environment).evaluate({&testbed.subjects[i], 1}, scratch);
    return result.is(Kind::boolean) && result.as_bool() == (expected[i] != 0);
  });
}

void measure_set(bench::State& state, Testbed& testbed, const SetCase& definition) {
  add_rule_type(testbed.engine);
  const rules::RuleSet set(testbed.engine, testbed.documents.parse(definition.json()));
  std::vector<SetCase::Expected> expected;
  for (const auto& merchant : testbed.merchants) expected.push_back(definition.expected(merchant));
  rotate(state, expected.size(), [&](std::size_t i, rules::Scratch& scratch) {
    const rules::Assessment found = set.evaluate(testbed.subjects[i], scratch);
    return found.errors == 0 && found.score == expected[i].score && found.decision == expected[i].decision;
  });
}

}  // namespace

BENCH_REGISTER {
  for (const Expression& expression : expressions()) {
    const std::string name(expression.name);
    const std::string description(expression.description);
    bench::add("rule:cel_" + name, [&](bench::State& state) {
      measure_rule(state, expression);
    }).describe("precompiled CEL: " + description);
    bench::add("cel:" + name, [&](bench::State& state) {
      measure_from_source(state, expression);
    }).describe("parse, check and evaluate: " + description);
  }
}

BENCH_SCENARIO("set:kyb-onboarding", state, "6 rules for onboarding a business, summed to a decision") {
  Testbed testbed(state);
  measure_set(state, testbed, kyb_onboarding());
}

BENCH_SCENARIO("set:synthetic-50", state, "50 rules of every type, a third of them CEL, summed to a decision") {
  Testbed testbed(state);
  const velocity::Activity activity(testbed.merchants.size(), rules::workload::event_count(state));
  const auto store = velocity::make_indexed_store();
  store->add(activity.events());
  velocity::add_rule_type(testbed.engine, *store);
  measure_set(state, testbed, synthetic_50(activity));
}

}  // namespace cel::workload
