#pragma once

#include <map>
#include <string>
#include <vector>

#include "replay/workflow/run.hpp"
#include "rules/engine/rule_set.hpp"

namespace workflow {

/// The JSON of the workflows and rule sets that come with the library.
[[nodiscard]] std::string_view seeded_definitions();

/// Compiled workflow definitions, and their interpreter. Threads may share it.
class Catalog {
 public:
  /// Throws rules::InvalidInput, whose message names `origin` and the place.
  explicit Catalog(std::string_view json = seeded_definitions(), const std::string& origin = "the seeded definitions",
                   const StepKinds& kinds = standard_step_kinds());

  [[nodiscard]] bool has_workflow(std::string_view name) const { return workflows_.contains(name); }
  /// Null if there is none of this name.
  [[nodiscard]] const rules::RuleSet* rule_set(std::string_view name) const;

  /// Runs the workflow from its start: through the history, and then with the world, if there is one, adding events.
  /// Returns whether the run has ended. Throws ReplayError if the code does not do what the history records.
  bool run(History& history, World* world = nullptr) const;

 private:
  struct Stage {
    std::string_view id;
    std::string_view next;
    Step step;
  };
  using Workflow = std::vector<Stage>;

  Workflow read_workflow(rules::Value steps, const std::string& place, const StepKinds& kinds);
  static Event interpret(const Workflow& workflow, Run& run);

  rules::Documents documents_;
  rules::Arena arena_;
  rules::Engine engine_;
  std::map<std::string, rules::RuleSet, std::less<>> rule_sets_;
  std::map<std::string, Workflow, std::less<>> workflows_;
};

}  // namespace workflow
