#include "measure/message_conversion.hpp"

#include <bench/abi.h>
#include <fmt/format.h>

#include "json/json.hpp"
#include "model/result_redaction.hpp"

namespace host {
namespace {

protocol::ParamNode make_param_node(const Value& value, const std::string& directory) {
  static_assert(static_cast<int>(Value::Kind::text) == BENCH_VALUE_TEXT &&
                static_cast<int>(Value::Kind::map) == BENCH_VALUE_MAP);
  protocol::ParamNode node{.kind = static_cast<std::uint32_t>(value.kind),
                           .text = value.spelling(),
                           .key = value.key,
                           .json = to_json(value),
                           .directory = directory};
  if (const auto boolean = parse_bool(node.text)) {
    node.readable |= BENCH_AS_BOOL;
    node.integer = *boolean ? 1 : 0;
  }
  const auto quantity = parse_quantity(node.text);
  if (const auto integer = parse_integer(node.text)) {
    node.readable |= BENCH_AS_INTEGER | BENCH_AS_NUMBER | (*integer == 0 ? BENCH_AS_DURATION : 0);
    node.readable |= *integer == 0 || *integer == 1 ? BENCH_AS_BOOL : 0;
    node.integer = *integer;
    node.number = static_cast<double>(*integer);
  } else if (quantity && quantity->dimension == Dimension::duration) {
    node.readable |= BENCH_AS_DURATION;
    node.duration_ns = quantity->value;
  } else if (quantity) {
    node.readable |= BENCH_AS_NUMBER;
    node.number = quantity->value;
    if (const auto bytes = parse_integer(Value(node.number).spelling());
        bytes && quantity->dimension == Dimension::size) {
      node.readable |= BENCH_AS_INTEGER;
      node.integer = *bytes;
    }
  }
  for (const Value& item : value.items) node.items.push_back(make_param_node(item, directory));
  return node;
}

/// A list or a map is redacted as a tree, in which keys and earlier items say what is a credential.
void redact_structured_params(std::vector<Note>& params, const Job& job, const Redactor& redactor) {
  for (Note& note : params) {
    const Param* param = find_named(job.params, note.name);
    if (param == nullptr || param->value.items.empty()) continue;
    Value named = param->value;
    named.key = note.name;
    note.value = to_json(redactor.tree(named));
  }
}

}  // namespace

std::vector<ScenarioDescriptor> make_descriptors(const protocol::Catalog& catalog, const std::string& plugin) {
  std::vector<ScenarioDescriptor> descriptors;
  for (const protocol::ScenarioInfo& scenario : catalog.scenarios) {
    ScenarioDescriptor& descriptor =
        descriptors.emplace_back(ScenarioDescriptor{scenario.name, plugin, scenario.description, scenario.shape});
    descriptor.iterations = scenario.shape == Shape::loop ? scenario.iterations : 0;
    if ((scenario.build_traits & BENCH_BUILT_UNOPTIMISED) != 0) {
      descriptor.warnings.emplace_back("built without optimisation; build the plugin with -O2, or as Release");
    }
    if ((scenario.build_traits & BENCH_BUILT_WITH_SANITIZER) != 0) {
      descriptor.warnings.emplace_back("built with a sanitizer, which slows it several times");
    }
  }
  return descriptors;
}

protocol::Start make_start_request(const Snapshot& snapshot, const Job& job, std::uint64_t round) {
  protocol::Start start{.plugin_path = snapshot.plugin_path(),
                        .files_directory = snapshot.files_directory(),
                        .fixtures_directory = snapshot.directory + "/fixtures",
                        .scenario = job.descriptor.name,
                        .round = round};
  for (const Param& param : job.params) start.params.push_back(make_param_node(param.value, param.directory));
  return start;
}

void add_warning(Result& result, const std::string& warning) {
  if (!contains(result.warnings, warning)) result.warnings.push_back(warning);
}

void merge_dependencies(const ScenarioMetadata& reported, const Redactor& redactor, Result& result) {
  ScenarioMetadata& metadata = result.metadata;
  metadata.has_started_programs = metadata.has_started_programs || reported.has_started_programs;
  for (const std::string& path : reported.dependencies) {
    if (std::string redacted = redactor(path); !contains(metadata.dependencies, redacted))
      metadata.dependencies.push_back(std::move(redacted));
  }
}

std::string merge_metadata(protocol::Report& report, const Job& job, const Redactor& redactor, Result& result) {
  ScenarioMetadata& metadata = result.metadata;
  std::string error;
  redact_metadata(report.metadata, redactor);
  redact_structured_params(report.metadata.params, job, redactor);
  redact_observation(report.observation, redactor);
  for (const Check& check : report.metadata.checks)
    merge_check(metadata.checks, check.name, check.passed, check.detail);
  for (const Note& note : report.metadata.warnings) add_warning(result, note.value);
  for (const Note& note : report.metadata.environment) ensure_named(metadata.environment, note.name) = note;
  merge_dependencies(report.metadata, redactor, result);
  for (const Note& note : report.metadata.params) ensure_named(metadata.params, note.name) = note;
  for (const Note& fact : report.metadata.facts) {
    if (const Note* earlier = find_named(metadata.facts, fact.name); earlier != nullptr && *earlier != fact) {
      error = fmt::format(
          "its fact \"{}\" was {} in one process and {} in another; a fact identifies the workload, "
          "and what varies belongs in environment()",
          fact.name, earlier->value, fact.value);
    }
    ensure_named(metadata.facts, fact.name) = fact;
  }
  for (const NamedValue& minimum : report.metadata.default_minimums)
    ensure_named(metadata.default_minimums, minimum.name) = minimum;
  for (MetricInfo metric : report.metadata.metrics) {
    if (NamedValue* reading = find_named(report.observation.readings, metric.name)) {
      reading->value *= get_unit_quantity(metric.unit).value;
    }
    metric.unit = get_base_unit(metric.unit);
    ensure_named(metadata.metrics, metric.name) = metric;
  }
  return error;
}

}  // namespace host
