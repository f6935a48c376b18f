#include "model/launch_settings.hpp"

#include <algorithm>

#include "model/redactor.hpp"

namespace host {

const LaunchVariable* LaunchSettings::find_variable(std::string_view name) const {
  const auto found = std::ranges::find(env, name, &LaunchVariable::name);
  return found != env.end() ? &*found : nullptr;
}

std::map<std::string, std::string> LaunchSettings::get_variables() const {
  std::map<std::string, std::string> variables;
  for (const LaunchVariable& variable : env) variables[variable.name] = variable.value.spelling();
  return variables;
}

Value serialize_launch_settings(const LaunchSettings& settings) {
  Value env = Value::map();
  // Not `set`, which would merge two names that redaction has made equal.
  for (const LaunchVariable& variable : settings.env) env.items.emplace_back(variable.value).key = variable.name;
  Value tree = Value::map();
  if (settings.has_env_key || !settings.env.empty()) tree.set("env", std::move(env));
  if (!settings.preload.empty()) tree.set("preload", settings.preload);
  return tree;
}

LaunchSettings read_launch_settings(const Value& tree) {
  LaunchSettings settings{.has_env_key = !tree["env"].is_null()};
  for (const Value& variable : tree["env"].items) settings.env.push_back({variable.key, variable});
  for (const Value& library : tree["preload"].items) settings.preload.push_back(library.get_text());
  return settings;
}

LaunchSettings redact_launch_settings(const LaunchSettings& settings, const Redactor& redactor) {
  return read_launch_settings(redactor.tree(serialize_launch_settings(settings)));
}

}  // namespace host
