#include <bench/bench.hpp>

#include "rules/workload/testbed.hpp"

namespace workload = rules::workload;

BENCH_SCENARIO("rule:comparison", state, "subject.country is one of US, GB and DE") {
  workload::Testbed(state).measure(state, workload::country_comparison());
}

BENCH_SCENARIO("rule:list_lookup_small", state, "submission.country against a list of 10") {
  workload::Testbed(state).measure(state, workload::small_list_lookup());
}

BENCH_SCENARIO("rule:list_lookup_large", state, "subject.legalName against a list of 10,000") {
  workload::Testbed(state).measure(state, workload::large_list_lookup());
}

BENCH_SCENARIO("rule:score_threshold", state, "sanctions.score <= 70, contributing its value") {
  workload::Testbed(state).measure(state, workload::sanctions_threshold());
}

BENCH_SCENARIO("rule:app", state, "input mapping, an immediate app call and a check of its result") {
  workload::Testbed(state).measure(state, workload::screening_app());
}
