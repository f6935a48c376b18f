#include "config/recipe.hpp"

#include <utility>

#include "config/config.hpp"
#include "config/variables.hpp"
#include "config/yaml.hpp"

namespace host {

Recipe make_recipe(const Job& job) {
  return {job.name == job.descriptor.name ? "" : job.descriptor.name, job.params, job.sampling_source};
}

// A list or map from the command line has its text too, which YAML cannot represent; `spellings` keeps that.
Value write_recipe(const Recipe& recipe) {
  Value params = Value::map();
  Value spellings = Value::map();
  Value directories = Value::map();
  for (const Param& param : recipe.params) {
    Value value = param.value;
    if (!value.is_scalar() && !value.text.empty()) spellings.set(param.name, std::exchange(value.text, ""));
    params.set(param.name, std::move(value));
    directories.set(param.name, param.directory);
  }
  Value tree = Value::map();
  if (!recipe.scenario.empty()) tree.set("scenario", recipe.scenario);
  if (!params.items.empty()) tree.set("params", std::move(params)).set("directories", std::move(directories));
  if (!spellings.items.empty()) tree.set("spellings", std::move(spellings));
  if (!recipe.sampling_source.sampling.is_null()) tree.set("sampling", recipe.sampling_source.sampling);
  if (!recipe.sampling_source.load.is_null()) tree.set("load", recipe.sampling_source.load);
  return tree;
}

Recipe read_recipe(const Value& tree) {
  Recipe recipe{.scenario = tree["scenario"].get_text_or_empty(), .sampling_source = {tree["sampling"], tree["load"]}};
  for (const Value& value : tree["params"].items) {
    Param& param =
        recipe.params.emplace_back(Param{value.key, value, tree["directories"][value.key].get_text_or_empty()});
    if (!value.is_scalar()) param.value.text = tree["spellings"][value.key].get_text_or_empty();
  }
  return recipe;
}

Job restore_job(const std::string& name, const Value& swept, const std::string& recipe, Redactor& redactor) {
  Variables variables(redactor);
  const SourceLocation stored{"the recorded settings of " + name};
  const auto restore = [&](const std::string& text, const SourceLocation& /*location*/) {
    return variables.expand_secrets(text, stored);
  };
  Recipe restored = read_recipe(parse_yaml(recipe, stored.origin, restore));
  for (const Param& param : restored.params) {
    if ((param.value.text + to_yaml(param.value)).find(Redactor::hidden) == std::string::npos) continue;
    throw InputError(stored, "they held a credential, which was not stored; use `bench-host run CONFIG --against RUN`");
  }
  return {.name = name,
          .descriptor = {restored.scenario.empty() ? name : restored.scenario},
          .swept = swept,
          .params = std::move(restored.params),
          .sampling = read_sampling(restored.sampling_source.sampling),
          .load = read_load(restored.sampling_source.load),
          .sampling_source = restored.sampling_source};
}

}  // namespace host
