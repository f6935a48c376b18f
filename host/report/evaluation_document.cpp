#include "analysis/growth.hpp"
#include "model/cause.hpp"
#include "model/enum_names.hpp"
#include "model/serialization.hpp"
#include "report/cause_text.hpp"
#include "report/ranking_report.hpp"
#include "report/report.hpp"

namespace host {
namespace {

Value serialize_metrics(const Metrics& metrics) {
  Value serialized = Value::map();
  for (const Metric& metric : metrics) {
    Value object =
        Value::map().set("unit", metric.unit).set("better", get_enum_name(metric.better)).set("value", metric.value);
    set_interval(object, metric.interval);
    object.set("kind", get_enum_name(metric.kind)).set("samples", metric.samples);
    if (metric.upper_bound) object.set("upper_bound", true);
    Value rounds = Value::list();
    rounds.items.assign(metric.rounds.begin(), metric.rounds.end());
    serialized.set(metric.name, std::move(object.set("rounds", std::move(rounds))));
  }
  return serialized;
}

Value serialize_budgets(const std::vector<BudgetResult>& budgets) {
  Value list = Value::list();
  for (const BudgetResult& budget : budgets) {
    list.push(Value::map()
                  .set("metric", budget.metric)
                  .set("min", budget.min)
                  .set("max", budget.max)
                  .set("worst", budget.worst)
                  .set("value", budget.value)
                  .set("passed", budget.passed)
                  .set("reason", Value::or_null(budget.reason)));
  }
  return list;
}

Value serialize_receipts(const Result& result) {
  Value list = Value::list();
  for (std::size_t round_index = 0; round_index < result.rounds.size(); ++round_index) {
    const Round& round = result.rounds[round_index];
    if (round.receipt.empty()) continue;
    list.push(
        serialize_notes(round.receipt).set("round", round_index).set("spans", serialize_reported(round)["timeline"]));
  }
  return list;
}

Value serialize_result(const ResultAssessment& assessment) {
  const Result& result = *assessment.result;
  Value facts = serialize_notes(result.metadata.params);
  for (const Note& fact : result.metadata.facts) facts.set(fact.name, fact.value);
  const std::string message = result.message.empty() ? join(assessment.failures, "; ") : result.message;
  return Value::map()
      .set("scenario", result.scenario)
      .set("params", result.swept)
      .set("status", get_enum_name(assessment.status))
      .set("message", Value::or_null(message))
      .set("rounds", result.rounds.size())
      .set("metrics", serialize_metrics(assessment.metrics))
      .set("checks", serialize_checks(result.metadata.checks))
      .set("budgets", serialize_budgets(assessment.budgets))
      .set("facts", std::move(facts))
      .set("environment", serialize_notes(result.metadata.environment))
      .set("warnings", result.warnings)
      .set("receipts", serialize_receipts(result))
      .set("plugin", result.plugin)
      .set("shape", get_enum_name(result.shape))
      .set("gate", assessment.scenario_policy.gate);
}

/// Returns the results of a variant that no policy applies to.
Value serialize_results(const Variant& variant) {
  Value results = Value::list();
  for (const Result& result : variant.results) results.push(serialize_result(assess_result(result, {})));
  return results;
}

Value serialize_builds(const std::vector<Build>& builds) {
  Value list = Value::list();
  for (const Build& build : builds) {
    list.push(Value::map()
                  .set("name", build.name)
                  .set("path", build.source_path)
                  .set("compiler", Value::or_null(build.compiler))
                  .set("flags", Value::or_null(build.flags))
                  .set("build", build.digest));
  }
  return list;
}

Value serialize_growth(const Evaluation& evaluation) {
  Value list = Value::list();
  for (const Growth& growth : estimate_growth(evaluation.results)) {
    list.push(Value::map()
                  .set("series", growth.series)
                  .set("size", growth.size_name)
                  .set("sizes", growth.size_count)
                  .set("order", growth.order)
                  .set("coefficient", growth.coefficient_ns)
                  .set("misfit", growth.relative_residual)
                  .set("exponent", growth.exponent));
  }
  return list;
}

Value serialize_comparison(const Evaluation& evaluation) {
  const Comparison& comparison = *evaluation.comparison;
  Value changes = Value::list();
  for (const ComparedResult& compared : comparison.results) {
    for (const Change& change : compared.changes) changes.push(serialize_change(compared, change, evaluation.policy));
  }
  return Value::map()
      .set("method", comparison.method == Method::paired ? "paired" : "stored")
      .set("passed", evaluation.outcome == Outcome::passed)
      .set("base", Value::map()
                       .set("description", comparison.base.description)
                       .set("run", comparison.base.run_id != 0 ? Value(comparison.base.run_id) : Value())
                       .set("commit", Value::or_null(comparison.base.commit)))
      .set("changes", std::move(changes))
      .set("notes", comparison.notes);
}

}  // namespace

Value serialize_change(const ComparedResult& compared, const Change& change, const Policy& policy) {
  Value object = Value::map()
                     .set("scenario", compared.result->scenario)
                     .set("params", compared.result->swept)
                     .set("metric", change.metric)
                     .set("unit", change.unit)
                     .set("base", change.base)
                     .set("new", change.current)
                     .set("change", change.change);
  set_interval(object, change.interval);
  object.set("verdict", get_verdict_name(change.verdict))
      .set("threshold", change.threshold)
      .set("gated", change.gated)
      .set("fails", is_gate_failure(change, policy));
  if (!change.message.empty()) object.set("message", change.message);
  if (!change.accepted.empty()) object.set("accepted", change.accepted);
  if (const Cause* cause = find_cause(compared, change)) object.set("cause", serialize_cause_summary(*cause));
  if (change.is_moved) object.set("moved", true);
  if (compared.paired_run_id != 0) object.set("paired_run", compared.paired_run_id);
  object.set("same_code", change.is_same_code).set("layouts", compared.layouts);
  if (change.id == MetricId::time && compared.placement_effect > 0)
    object.set("placement_effect", compared.placement_effect);
  if (compared.pairs > 0)
    object.set("pairs", compared.pairs).set("operations_per_process", compared.operations_per_process);
  return object;
}

Value serialize_environment(const Run& run) {
  return Value(run.environment).set("plugins", serialize_builds(run.get_builds()));
}

Value make_evaluation_document(const Evaluation& evaluation, Scope scope) {
  const Run& run = *evaluation.run;
  Value document = make_json_document()
                       .set("run", serialize_header(run))
                       .set("environment", serialize_environment(run))
                       .set("policy", evaluation.policy.source)
                       .set("unmet_requirements", evaluation.unmet_requirements)
                       .set("evidence_gaps", evaluation.evidence_gaps);
  Value results = Value::list();
  for (const ResultAssessment& each : evaluation.results) {
    // A comparison's exit status also reflects the new run's own failures, so it shows those.
    if (scope == Scope::run || (each.status != Status::ok && each.status != Status::skipped))
      results.push(serialize_result(each));
  }
  document.set(scope == Scope::run ? "results" : "failed_results", std::move(results));
  if (scope == Scope::run) document.set("growth", serialize_growth(evaluation));
  if (run.is_ranking()) {
    Value variants = Value::list();
    for (const Variant& variant : run.variants) {
      variants.push(Value::map()
                        .set("name", variant.description)
                        .set("plugins", serialize_builds(variant.builds))
                        .set("results", serialize_results(variant)));
    }
    add_rankings(document.set("variants", std::move(variants)), evaluation);
  }
  if (!evaluation.comparison) return document;

  Value comparison = serialize_comparison(evaluation);
  if (evaluation.comparison->method == Method::paired) {
    const Variant& base = *evaluation.comparison->base.variant;
    comparison.set("base_plugins", serialize_builds(base.builds)).set("base_results", serialize_results(base));
  }
  return std::move(document.set("comparison", std::move(comparison)));
}

}  // namespace host
