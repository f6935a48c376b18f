#include "model/result_redaction.hpp"

#include <map>

namespace host {
namespace {

void redact_item_names(auto& items, const Redactor& redactor) {
  for (auto& item : items) item.name = redactor.redact_identifier(item.name);
}

void redact_notes(std::vector<Note>& notes, const Redactor& redactor) {
  for (Note& note : notes) {
    if (note.value != "null") note.value = redactor.redact_named(note.name, note.value);
  }
  redact_item_names(notes, redactor);
}

void redact_result(Result& result, const Redactor& redactor) {
  result.swept = redactor.tree(result.swept);
  result.scenario = redactor.redact_identifier(result.scenario);
  result.message = redactor(result.message);
  for (std::string& warning : result.warnings) warning = redactor(warning);
  redact_metadata(result.metadata, redactor);
  for (Round& round : result.rounds) redact_observation(round, redactor);
  if (result.cause) result.cause = std::make_shared<const Cause>(redact_cause(*result.cause, redactor));
}

bool has_credential(const Value& value) {
  return (value.is_scalar() && is_credential(value.key, value.spelling(), NameContext::parameter) &&
          !is_redacted(value.text)) ||
         std::ranges::any_of(value.items, has_credential);
}

/// Another tool's name for a result can be a command line, or hold parameters: `Login/password=x`.
void redact_imported_name(Result& result) {
  Redactor redactor;
  redactor.learn(result.swept);
  // hyperfine substitutes parameters in the command, so there even a short one is the credential.
  for (const Value& param : result.swept.items) {
    if (result.plugin == "hyperfine" && param.is_scalar() && has_credential(param)) redactor.add(param.spelling());
  }
  result.scenario = redactor(result.scenario);
}

}  // namespace

void redact_metadata(ScenarioMetadata& metadata, const Redactor& redactor) {
  redact_item_names(metadata.metrics, redactor);
  for (Check& check : metadata.checks) check = {redactor(check.name), check.passed, redactor(check.detail)};
  for (auto* notes : {&metadata.params, &metadata.facts, &metadata.environment}) redact_notes(*notes, redactor);
  for (Note& warning : metadata.warnings) warning.value = redactor(warning.value);
}

// A function such as `token::parse` is no credential, so names and instructions are redacted as identifiers.
Cause redact_cause(Cause cause, const Redactor& redactor) {
  const auto redact_identifier = [&redactor](std::string& text) { text = redactor.redact_identifier(text); };
  for (FunctionCost& function : cause.functions) {
    redact_identifier(function.name);
    redact_identifier(function.location);
  }
  for (StackCost& stack : cause.stacks) std::ranges::for_each(stack.frames, redact_identifier);
  redact_identifier(cause.assembly.function);
  redact_identifier(cause.assembly.container);
  std::ranges::for_each(cause.assembly.lines, redact_identifier);
  cause.limitation = redactor(cause.limitation);
  for (std::string& note : cause.notes) note = redactor(note);
  return cause;
}

void redact_observation(Observation& observation, const Redactor& redactor) {
  redact_item_names(observation.readings, redactor);
  redact_item_names(observation.outcomes, redactor);
  redact_item_names(observation.spans, redactor);
  redact_item_names(observation.timeline, redactor);
  redact_notes(observation.receipt, redactor);
  redact_item_names(observation.case_readings, redactor);
  for (CaseReadings& metric : observation.case_readings) redact_item_names(metric.cases, redactor);
}

void redact_results(std::vector<Result>& results, const Redactor& redactor, bool is_from_other_tool) {
  // For each redacted label, the position of each original label that gave it.
  std::map<std::string, std::map<std::string, int>> ordinals;
  for (Result& result : results) {
    const std::string original_label = result.get_label();
    if (is_from_other_tool) redact_imported_name(result);
    if (has_credential(result.swept)) {
      Redactor extended_redactor = redactor;
      extended_redactor.learn(result.swept);
      redact_result(result, extended_redactor);
    } else {
      redact_result(result, redactor);
    }
    const std::string label = result.get_label();
    if (label == original_label) continue;
    auto& same_label = ordinals[label];
    const int ordinal = same_label.try_emplace(original_label, static_cast<int>(same_label.size()) + 1).first->second;
    if (ordinal == 1) continue;
    result.swept.set("#", ordinal);
    result.warnings.emplace_back("it differs from an earlier result only in a hidden credential; # numbers them");
  }
}

Names list_redacted_names(const Result& result) {
  Names names;
  const auto add_name = [&names](const std::string& name, std::string_view value) {
    if (is_redacted(value) && !contains(names, name)) names.push_back(name);
  };
  add_name("the name", result.scenario);
  for (const Value& param : result.swept.items) add_name(param.key, param.text);
  for (const Note& note : result.metadata.params) add_name(note.name, note.value);
  for (const Note& note : result.metadata.facts) add_name(note.name, note.value);
  return names;
}

}  // namespace host
