#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "rules/engine/definition.hpp"
#include "rules/engine/list.hpp"
#include "rules/engine/rule.hpp"

namespace rules {

/// An outside check that a rule calls. Its answer lies in `scratch` or outlives the evaluation; Value::error reports
/// that it failed.
using App = std::function<Value(Value input, Scratch& scratch)>;

/// A name for an expression over the subject, which rules that have expressions can use.
struct NamedExpression {
  std::string name;
  std::string source;
};

/// Knows the rule types, lists and apps, and compiles rules that refer to them. The engine, and the JSON that it was
/// given, must outlive those rules.
class Engine {
 public:
  using Factory = std::function<std::unique_ptr<Rule>(Definition&)>;

  /// With the types comparison, list_lookup, score_threshold and app.
  Engine();

  /// Each replaces an earlier one of the same name, for rules already compiled too.
  void add_type(const std::string& name, Factory factory) { types_.insert_or_assign(name, std::move(factory)); }
  void add_app(const std::string& name, App app) { apps_.insert_or_assign(name, std::move(app)); }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved
  void add_list(const std::string& name, List list) { lists_.insert_or_assign(name, std::move(list)); }
  /// `lists` is an object whose values are arrays of strings or whole numbers. Throws InvalidInput.
  void add_lists(Value lists, const std::string& place);

  /// Applies to rules that are compiled later. It may use earlier variables, and removes an earlier one of its name.
  void add_variable(NamedExpression variable);

  /// Throws InvalidInput, whose message starts with `place`.
  [[nodiscard]] std::unique_ptr<Rule> compile(Value definition, const std::string& place = "rule");

  [[nodiscard]] const Lists& lists() const { return lists_; }
  [[nodiscard]] const std::vector<NamedExpression>& get_variables() const { return variables_; }

 private:
  Arena arena_;
  std::map<std::string, Factory, std::less<>> types_;
  std::map<std::string, App, std::less<>> apps_;
  Lists lists_;
  std::vector<NamedExpression> variables_;
};

}  // namespace rules
