#pragma once
// Synthetic runs with exact timings.

#include <functional>

#include "analysis/evaluation.hpp"

namespace test {

/// Returns a result of 12 rounds whose time per operation alternates `spread` above and below `operation_ns`.
host::Result make_fake_result(const std::string& scenario, double operation_ns, double spread = 0.001);

host::Result add_metric(host::Result result, const host::MetricInfo& info, const std::vector<double>& values);
host::Result transform_rounds(host::Result result, const std::function<void(host::Round&)>& transform);

host::Run make_fake_run(std::vector<host::Result> results, const std::string& policy_yaml = "{}");
host::Run make_paired_run(std::vector<host::Result> base, std::vector<host::Result> results,
                          const std::string& policy_yaml = "{}");

/// The outcome, and the first result's changes.
struct TestComparison {
  host::Outcome outcome;
  std::vector<host::Change> changes;

  [[nodiscard]] const host::Change& get_change(const std::string& metric) const;
  [[nodiscard]] host::Verdict get_verdict(const std::string& metric = "time") const {
    return get_change(metric).verdict;
  }
};

TestComparison evaluate_comparison(const host::Run& paired);
TestComparison evaluate_comparison(const host::Run& base, const host::Run& run);

}  // namespace test
