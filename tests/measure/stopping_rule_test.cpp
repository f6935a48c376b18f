#include "measure/stopping_rule.hpp"

#include "support/catch.hpp"

using namespace host;
using namespace std::chrono_literals;

namespace {

/// Returns the number of rounds, each of 100 ms of work, after which the rule first decides not to `sample`.
std::pair<std::uint64_t, StoppingDecision> run_stopping_rule(const InterimEstimate& estimate,
                                                             const Sampling& sampling = {}, bool has_deadline = false) {
  const Job job{.descriptor = {.shape = Shape::trial}, .sampling = sampling};
  StoppingRule rule(has_deadline);
  for (std::uint64_t round_count = 1;; ++round_count) {
    const BudgetUsage usage{.round_count = round_count, .work_time = round_count * 100ms, .last_work_time = 100ms};
    const StoppingDecision decision =
        rule.decide({.job = job, .usage = usage, .is_paired = true}, [&] { return estimate; });
    if (decision != StoppingDecision::sample) return {round_count, decision};
  }
}

}  // namespace

TEST_CASE("a settled result stops at the minimum number of rounds") {
  CHECK(run_stopping_rule({}).first == 6);
  CHECK(run_stopping_rule({}, {.min_rounds = 9}).first == 9);
}

TEST_CASE("an exact count is measured whatever the result shows") {
  CHECK(run_stopping_rule({}, {.trials = 30}).first == 30);
  CHECK(run_stopping_rule({1}, {.trials = 2}).first == 2);
}

TEST_CASE("an unsettled result uses its time budget, and a suspected regression more, up to 20 s") {
  CHECK(run_stopping_rule({50}) == std::pair(std::uint64_t{100}, StoppingDecision::stop));
  CHECK(run_stopping_rule({50, true}).first == 200);
}

TEST_CASE("a configured time is a limit even for a suspected regression") {
  CHECK(run_stopping_rule({50, true}, {.time = 1s}, true) == std::pair(std::uint64_t{10}, StoppingDecision::stop));
}

TEST_CASE("a result that three budgets could not settle stops after 20 rounds, or waits for spare time") {
  CHECK(run_stopping_rule({1000}) == std::pair(std::uint64_t{20}, StoppingDecision::stop));
  CHECK(run_stopping_rule({1000}, {}, true) == std::pair(std::uint64_t{20}, StoppingDecision::defer));
}
