#include "replay/workflow/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace workflow {

std::string_view seeded_definitions() {
  return
#include "definitions.inc"
      ;
}

Catalog::Catalog(std::string_view json, const std::string& origin, const StepKinds& kinds) {
  rules::Definition root(documents_.parse(json, origin), origin, arena_);
  rules::Definition rule_sets = root.part("rule_sets");
  for (const rules::Value name : rule_sets.keys()) {
    rule_sets_.try_emplace(std::string(name.text()), engine_, rule_sets.value(name.text()),
                           fmt::format("{}: rule set {}", origin, name.text()));
  }
  rules::Definition workflows = root.part("workflows");
  for (const rules::Value name : workflows.keys()) {
    workflows_.emplace(name.text(), read_workflow(workflows.value(name.text(), rules::Kind::list),
                                                  fmt::format("{}: {}", origin, name.text()), kinds));
  }
  root.finish();
}

// A step can only lead to a later one, so every run ends.
Catalog::Workflow Catalog::read_workflow(rules::Value steps, const std::string& place, const StepKinds& kinds) {
  std::vector<std::string_view> kind_names;
  for (const auto& kind : kinds) kind_names.emplace_back(kind.first);
  Workflow workflow;
  for (std::size_t number = steps.size(); number > 0; --number) {
    rules::Definition step(steps.item(number - 1), fmt::format("{}, step {}", place, number), arena_);
    const auto comes_later = [&workflow](std::string_view id) {
      return id == end || std::ranges::find(workflow, id, &Stage::id) != workflow.end();
    };
    if (comes_later(step.text("id"))) step.reject("id", "is taken");
    Step work = kinds.find(kind_names[step.choice("kind", kind_names)])->second(step, engine_);
    const std::string_view next = step.find("next") != nullptr ? step.text("next") : "";
    step.finish();
    for (const char* key : {"next", "then", "else"}) {
      if (step.find(key) != nullptr && !comes_later(step.text(key))) step.reject(key, "must name a later step, or end");
    }
    workflow.push_back({step.text("id"), next, std::move(work)});
  }
  std::ranges::reverse(workflow);
  return workflow;
}

const rules::RuleSet* Catalog::rule_set(std::string_view name) const {
  const auto found = rule_sets_.find(name);
  return found != rule_sets_.end() ? &found->second : nullptr;
}

// Returns the command that ends the run.
Event Catalog::interpret(const Workflow& workflow, Run& run) {
  try {
    for (auto stage = workflow.begin(); stage != workflow.end();) {
      std::string_view next = stage->step(run);
      if (next.empty()) next = stage->next;
      stage = next.empty() ? stage + 1 : std::ranges::find(stage, workflow.end(), next, &Stage::id);
    }
    return {EventType::completed, "", run.context.json()};
  } catch (const Failure& failure) {
    return {EventType::failed, failure.what()};
  } catch (const rules::InvalidInput&) {
    return {EventType::failed, "InvalidPayload"};
  }
}

bool Catalog::run(History& history, World* world) const {
  const auto workflow = workflows_.find(history.at(0).name);
  if (workflow == workflows_.end())
    throw ReplayError(
        fmt::format("there is no definition of the workflow {}", textio::to_json_string(history[0].name)));
  try {
    Run run{Journal(history, world)};
    run.context.set("input", history[0].payload);
    run.journal.issue(interpret(workflow->second, run));
    run.journal.finish();
    return true;
  } catch (const Suspended&) {
    return false;
  }
}

}  // namespace workflow
