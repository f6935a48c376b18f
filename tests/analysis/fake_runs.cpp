#include "analysis/fake_runs.hpp"

#include "config/yaml.hpp"

namespace test {

using namespace host;

namespace {

TestComparison get_first_comparison(const Evaluation& evaluation) {
  const auto& results = evaluation.comparison->results;
  return {evaluation.outcome, results.empty() ? std::vector<Change>{} : results.front().changes};
}

}  // namespace

Result make_fake_result(const std::string& scenario, double operation_ns, double spread) {
  Result result{.scenario = scenario, .status = Status::ok};
  for (int round_index = 0; round_index < 12; ++round_index) {
    Round& round = result.rounds.emplace_back();
    round.operations = 10'000;
    round.time_ns = 10'000 * operation_ns * (1 + (round_index % 2 == 0 ? spread : -spread));
    round.wait_discounted = true;
    round.reference_ns = 20'000;
  }
  return result;
}

Result add_metric(Result result, const MetricInfo& info, const std::vector<double>& values) {
  result.metadata.metrics.push_back(info);
  for (std::size_t i = 0; i < result.rounds.size(); ++i)
    result.rounds[i].readings.push_back({info.name, values[i % values.size()]});
  return result;
}

Result transform_rounds(Result result, const std::function<void(Round&)>& transform) {
  for (Round& round : result.rounds) transform(round);
  return result;
}

Run make_fake_run(std::vector<Result> results, const std::string& policy_yaml) {
  Run run{{.uuid = results.front().scenario, .name = "suite", .status = RunStatus::complete}};
  run.get_results() = std::move(results);
  run.policy = read_policy(parse_yaml(policy_yaml, "policy"));
  return run;
}

Run make_paired_run(std::vector<Result> base, std::vector<Result> results, const std::string& policy_yaml) {
  Run run = make_fake_run(std::move(results), policy_yaml);
  run.variants.push_back({.role = VariantRole::baseline, .results = std::move(base)});
  run.find_baseline()->commit = "3f9c2ab0123";
  return run;
}

const Change& TestComparison::get_change(const std::string& metric) const {
  for (const Change& change : changes) {
    if (change.metric == metric) return change;
  }
  throw std::out_of_range("no change in " + metric);
}

TestComparison evaluate_comparison(const Run& paired) {
  return get_first_comparison(evaluate(paired, paired.policy));
}

TestComparison evaluate_comparison(const Run& base, const Run& run) {
  return get_first_comparison(evaluate_against(base, run, run.policy));
}

}  // namespace test
