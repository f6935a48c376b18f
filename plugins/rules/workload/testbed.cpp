#include "rules/workload/testbed.hpp"

namespace rules::workload {
namespace {

std::size_t count_param(bench::State& state, const char* name, std::size_t fallback, std::size_t most) {
  const std::size_t count = state.param(name, fallback);
  if (count < 1 || count > most) state.param(name).reject("must be from 1 to " + std::to_string(most));
  return count;
}

}  // namespace

std::size_t merchant_count(bench::State& state) {
  return count_param(state, "merchants", 1024, 1'000'000);
}

std::size_t event_count(bench::State& state) {
  return count_param(state, "events", 10'000, 100'000'000);
}

Testbed::Testbed(bench::State& state) : merchants(generate_merchants(merchant_count(state))) {
  add_services(engine, documents);
  for (const Merchant& merchant : merchants) subjects.push_back(documents.parse(to_json(merchant)));
}

void Testbed::measure(bench::State& state, const Case& rule) {
  const auto compiled = engine.compile(documents.parse(rule.json("measured")));
  std::vector<Expected> expected;
  double passes = 0;
  for (const Merchant& merchant : merchants) {
    expected.push_back(rule.expected(merchant));
    passes += expected.back().outcome == Outcome::pass ? 1 : 0;
  }
  rotate(state, subjects.size(), [&](std::size_t i, Scratch& scratch) {
    const Result result = compiled->evaluate(subjects[i], scratch);
    return result.outcome == expected[i].outcome && result.score == expected[i].score;
  });
  state.metric("pass_share", passes / static_cast<double>(subjects.size()), "", bench::higher_is_better, bench::info);
}

}  // namespace rules::workload
