#include "rules/engine/engine.hpp"

#include <fmt/format.h>

#include "rules/engine/condition.hpp"

namespace rules {
namespace {

/// The entry of `named` that the definition's key names.
template <class Named>
const auto& chosen(Definition& definition, std::string_view key, const Named& named) {
  std::vector<std::string_view> names;
  for (const auto& entry : named) names.emplace_back(entry.first);
  return named.find(names[definition.choice(key, names)])->second;
}

/// A rule that ends in a Condition on the value at a path.
class ConditionRule : public Rule {
 protected:
  ConditionRule(Definition& definition, std::string_view path_key)
      : Rule(definition), field_(definition.field(path_key)), condition_(definition, field_.name) {
    state_claim(condition_.claim());
  }

  [[nodiscard]] Result judge(Value document, Scratch& scratch) const {
    const Value* found = field_.path.find_in(document);
    const std::optional<bool> holds = condition_.test(found);
    return holds ? decide(*holds) : error(condition_.problem(found, scratch));
  }

 private:
  Field field_;
  Condition condition_;
};

class ComparisonRule final : public ConditionRule {
 public:
  explicit ComparisonRule(Definition& definition) : ConditionRule(definition, "path") {}
  Result evaluate(Value document, Scratch& scratch) const override { return judge(document, scratch); }
};

class AppRule final : public ConditionRule {
 public:
  AppRule(Definition& definition, const App& app) : ConditionRule(definition, "result_path"), app_(app) {
    Definition input = definition.part("input");
    input_keys_ = &KeyIndex::build(input.keys(), definition.arena());
    for (const Value key : input.keys()) inputs_.push_back(input.field(key.text()));
  }

  Result evaluate(Value document, Scratch& scratch) const override {
    MapBuilder input(*input_keys_, scratch);
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const Value* found = inputs_[i].path.find_in(document);
      if (found == nullptr) return error(inputs_[i].missing);
      input[i] = *found;
    }
    const Value answer = app_(input.map(), scratch);
    return answer.is(Kind::error) ? error(answer.message()) : judge(answer, scratch);
  }

 private:
  const App& app_;
  const KeyIndex* input_keys_;
  std::vector<Field> inputs_;
};

class ListLookupRule final : public Rule {
 public:
  ListLookupRule(Definition& definition, const List& list)
      : Rule(definition),
        field_(definition.field("path")),
        list_(list),
        allows_(definition.choice("mode", {"block", "allow"}, 0) == 1),
        wrong_kind_(fmt::format("{} is not a string or a number", field_.name)) {
    state_claim(fmt::format("{} is {}on the list {}", field_.name, allows_ ? "" : "not ", definition.text("list")));
  }

  Result evaluate(Value document, Scratch& /*scratch*/) const override {
    const Value* found = field_.path.find_in(document);
    if (found == nullptr) return error(field_.missing);
    if (!found->is(Kind::string) && !found->is_number()) return error(wrong_kind_);
    return decide(list_.contains(*found) == allows_);
  }

 private:
  Field field_;
  const List& list_;
  bool allows_;
  std::string wrong_kind_;
};

class ScoreThresholdRule final : public ThresholdRule {
 public:
  explicit ScoreThresholdRule(Definition& definition)
      : ThresholdRule(definition, definition.text("path"), true),
        field_(definition.field("path")),
        wrong_kind_(fmt::format("{} is not a number", field_.name)) {}

  Result evaluate(Value document, Scratch& /*scratch*/) const override {
    const Value* found = field_.path.find_in(document);
    if (found == nullptr) return error(field_.missing);
    return found->is_number() ? judge(found->number()) : error(wrong_kind_);
  }

 private:
  Field field_;
  std::string wrong_kind_;
};

}  // namespace

Engine::Engine() {
  add_type("comparison", [](Definition& rule) { return std::make_unique<ComparisonRule>(rule); });
  add_type("score_threshold", [](Definition& rule) { return std::make_unique<ScoreThresholdRule>(rule); });
  add_type("list_lookup",
           [this](Definition& rule) { return std::make_unique<ListLookupRule>(rule, chosen(rule, "list", lists_)); });
  add_type("app", [this](Definition& rule) { return std::make_unique<AppRule>(rule, chosen(rule, "app", apps_)); });
}

void Engine::add_lists(Value lists, const std::string& place) {
  Definition definition(lists, place, arena_);
  for (const Value name : definition.keys()) {
    const Value entries = definition.value(name.text(), Kind::list);
    for (const Value entry : entries.items()) {
      if (entry.is(Kind::boolean) || Key::of(entry).size == Key::unusable) {
        definition.reject(name.text(), "may hold only strings and whole numbers, not " + describe(entry));
      }
    }
    add_list(std::string(name.text()), List(KeyIndex::build(entries.items(), arena_)));
  }
}

void Engine::add_variable(NamedExpression variable) {
  std::erase_if(variables_, [&](const NamedExpression& other) { return other.name == variable.name; });
  variables_.push_back(std::move(variable));
}

std::unique_ptr<Rule> Engine::compile(Value definition, const std::string& place) {
  Definition reader(definition, place, arena_);
  auto rule = chosen(reader, "type", types_)(reader);
  reader.finish();
  return rule;
}

}  // namespace rules
