#include "experiment/run_redaction.hpp"

#include <utility>

#include "config/config.hpp"
#include "config/yaml.hpp"
#include "json/json.hpp"
#include "model/result_redaction.hpp"

namespace host {
namespace {

/// Redacts YAML as a tree, so that it stays valid, and learns its credentials. Returns whether it changed.
bool redact_yaml(std::string& yaml, Redactor& redactor) {
  if (yaml.empty()) return false;
  std::string redacted;
  try {
    const Value tree = parse_yaml(yaml, "a stored config");
    redactor.learn(tree);
    redacted = to_yaml(redactor.tree(tree));
    if (redacted == to_yaml(tree)) return false;
  } catch (const InputError&) {
    redacted = redactor(yaml);
  }
  return std::exchange(yaml, redacted) != redacted;
}

}  // namespace

void redact_run_description(Run& run, const Redactor& redactor) {
  const auto redact_identifier = [&redactor](std::string& text) { text = redactor.redact_identifier(text); };
  redact_identifier(run.name);
  redact_identifier(run.label);
  run.command = redactor(run.command);
  for (Value& entry : run.environment.items) {
    // These identify the machine, so a password that happens to equal one must not alter it.
    if (!contains({"cpu", "cpu_id", "architecture", "hostname", "shards"}, entry.key)) entry = redactor.tree(entry);
  }
  Selection& selection = run.selection;
  for (Names* names : {&selection.filters, &selection.in_other_shards, &selection.required_but_filtered})
    std::ranges::for_each(*names, redact_identifier);
  redact_identifier(selection.among);
  for (Variant& variant : run.variants) {
    redact_identifier(variant.description);
    redact_identifier(variant.label);
    std::ranges::for_each(variant.notes, redact_identifier);
    for (Build& build : variant.builds) {
      redact_identifier(build.source_path);
      build.flags = redactor(build.flags);
      build.launch = redact_launch_settings(build.launch, redactor);
    }
  }
}

Run redact_run(Run run) {
  Redactor redactor = get_process_redactor();
  const bool had_credentials = redact_yaml(run.config, redactor);
  for (Variant& variant : run.variants) {
    for (Result& result : variant.results) {
      // Parsing every recipe would dominate the loading of a large run.
      if (had_credentials || redactor(result.recipe) != result.recipe) redact_yaml(result.recipe, redactor);
    }
    redact_results(variant.results, redactor, run.is_imported());
  }
  redact_run_description(run, redactor);
  const Value policy = redact_policy(run.policy.source, redactor);
  if (to_json(policy) != to_json(run.policy.source)) run.policy = read_policy(policy);
  return run;
}

}  // namespace host
