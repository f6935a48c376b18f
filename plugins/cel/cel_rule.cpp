#include "cel/cel_rule.hpp"

#include <fmt/format.h>

#include <list>

#include "cel/language/program.hpp"

namespace cel {
namespace {

/// `subject` names the source in a message.
Program compile_source(std::string_view source, const Environment& environment, const rules::Definition& definition,
                       std::string_view subject = "") {
  try {
    return {source, environment};
  } catch (const rules::InvalidInput& fault) {
    definition.reject("expression", fmt::format("does not compile: {}{}", subject, fault.what()));
  }
}

/// One of the engine's variables. It sees `data` and the variables before it.
struct CompiledVariable {
  CompiledVariable(const rules::NamedExpression& variable, const Environment& environment,
                   const rules::Definition& rule)
      : name(variable.name),
        slot(environment.variables.size()),
        program(compile_source(variable.source, environment, rule, fmt::format("variable {}: ", name))) {}

  std::string name;
  std::size_t slot;
  Program program;
};

/// Compiles the engine's variables into `variables`, and then the rule's expression.
Program compile_rule(rules::Definition& rule, const rules::Engine& engine, std::list<CompiledVariable>& variables) {
  Environment environment = rule_environment(engine);
  for (const rules::NamedExpression& variable : engine.get_variables()) {
    const Kind kind = variables.emplace_back(variable, environment, rule).program.result_kind();
    environment.variables.push_back({variable.name, {kind}});
  }
  return compile_source(rule.text("expression"), environment, rule);
}

/// A branch on `has_variables` would add 3% to the instructions of the simplest rule.
template <bool has_variables>
class CelRule final : public rules::Rule {
 public:
  CelRule(rules::Definition& definition, const rules::Engine& engine)
      : Rule(definition), program_(compile_rule(definition, engine, variables_)), slot_count_(1 + variables_.size()) {
    remove_unused_variables();
    if (program_.result_kind() != Kind::boolean && program_.result_kind() != dyn) {
      definition.reject("expression", fmt::format("must give a bool, not {}", name_of(program_.result_kind())));
    }
    state_claim(definition.text("expression"));
  }

  rules::Result evaluate(Value document, rules::Scratch& scratch) const override {
    // What the expression built is given back, so that each rule of a set has the same memory to use.
    const auto mark = scratch.mark();
    const Value verdict =
        has_variables ? evaluate_with_variables(document, scratch) : program_.evaluate({&document, 1}, scratch);
    if (verdict.is(Kind::boolean)) [[likely]] {
      scratch.rewind(mark);
      return decide(verdict.as_bool());
    }
    const std::string reason = verdict.is(Kind::error)
                                   ? program_.explain(verdict)
                                   : fmt::format("expression gave {}, not a bool", describe(verdict));
    scratch.rewind(mark);
    return error(scratch.copy(reason));
  }

 private:
  void remove_unused_variables() {
    for (auto variable = variables_.end(); variable != variables_.begin();) {
      const std::size_t slot = std::prev(variable)->slot;
      const auto uses_slot = [slot](const CompiledVariable& later) { return later.program.may_use_variable(slot); };
      const bool is_used = program_.may_use_variable(slot) || std::any_of(variable, variables_.end(), uses_slot);
      variable = is_used ? std::prev(variable) : variables_.erase(std::prev(variable));
    }
  }

  /// A variable that fails holds the error, which arises only where the variable is used.
  [[gnu::noinline]] Value evaluate_with_variables(Value document, rules::Scratch& scratch) const try {
    const std::span values(scratch.allocate<Value>(slot_count_), slot_count_);
    values[0] = document;
    for (const CompiledVariable& variable : variables_) {
      Value& value = values[variable.slot] = variable.program.evaluate(values.first(variable.slot), scratch);
      if (value.is(Kind::error))
        value = Value::error(
            scratch.c_string(fmt::format("variable {}: {}", variable.name, variable.program.explain(value))));
    }
    return program_.evaluate(values, scratch);
  } catch (const rules::ArenaFull&) {
    return Value::error("the variables exceed the memory limit");
  }

  std::list<CompiledVariable> variables_;  ///< Those that the expression needs.
  Program program_;
  std::size_t slot_count_;
};

}  // namespace

Environment rule_environment(const rules::Engine& engine) {
  return {.variables = {{"data"}}, .lists = &engine.lists()};
}

void add_rule_type(rules::Engine& engine) {
  engine.add_type("cel", [&engine](rules::Definition& rule) -> std::unique_ptr<rules::Rule> {
    if (engine.get_variables().empty()) return std::make_unique<CelRule<false>>(rule, engine);
    return std::make_unique<CelRule<true>>(rule, engine);
  });
}

}  // namespace cel
