#include "cel/inputs/variables.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>

namespace cel {

std::vector<Variable> declare_variables(std::span<const rules::Documents::Line> maps) {
  std::vector<Variable> variables;
  std::set<std::string_view> names;
  for (const auto& line : maps) {
    if (!line.document.is(Kind::map)) continue;
    for (const Value key : line.document.keys().all()) {
      if (names.insert(key.text()).second) variables.push_back({std::string(key.text())});
    }
  }
  return variables;
}

std::span<const Value> bind_variables(const std::vector<Variable>& variables, Value map, rules::Arena& arena) {
  const std::span values(arena.allocate<Value>(variables.size()), variables.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Value* value = find(map, rules::Key(variables[i].name));
    values[i] = value != nullptr
                    ? *value
                    : Value::error(arena.c_string(fmt::format("the variable {} has no value", variables[i].name)));
  }
  return values;
}

void add_subject_variables(rules::Engine& engine, std::span<const rules::Documents::Line> subjects) {
  constexpr std::size_t max_variable_count = 1000;  // Beyond that, the keys are data and not a schema.
  const std::vector<Variable> variables = declare_variables(subjects);
  if (variables.size() > max_variable_count) return;
  std::set<std::string_view> reserved_names{"data"};
  for (int kind = 0; kind < static_cast<int>(Kind::error); ++kind)
    reserved_names.insert(name_of(static_cast<Kind>(kind)));
  for (const auto& [name, type] : variables) {
    const bool is_plain =
        std::ranges::all_of(name, [](unsigned char c) { return c == '_' || (c < 0x80 && std::isalnum(c) != 0); });
    if (is_plain && !reserved_names.contains(name)) engine.add_variable({name, fmt::format("data['{}']", name)});
  }
}

}  // namespace cel
