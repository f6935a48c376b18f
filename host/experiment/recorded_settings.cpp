#include "experiment/recorded_settings.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "config/recipe.hpp"
#include "config/variables.hpp"
#include "config/yaml.hpp"
#include "json/json.hpp"
#include "platform/file_tree.hpp"

namespace host {
namespace {

std::string get_stored_form(const std::string& name, const Value& setting, const Redactor& redactor) {
  return to_json(redactor.tree(Value::map().set(name, setting)));
}

/// Returns true if the recorded and the current value are paths of the same content, as in a checkout that has moved.
bool names_same_content(const Result& recorded, const Value& recorded_value, const Param& param) {
  if (!recorded.inputs || param.value.kind != Value::Kind::text) return false;
  return std::ranges::any_of(*recorded.inputs, [&](const InputFile& input) {
    if (input.source != InputFile::Source::parameter || input.setting != param.name) return false;
    const auto path = std::filesystem::path(param.directory) / param.value.text;
    return input.path == recorded_value.text && path.filename() == std::filesystem::path(input.path).filename() &&
           !input.digest.empty() && read_file_tree(path).digest == input.digest;
  });
}

}  // namespace

LaunchSettings restore_launch(const Build& build, const LaunchSettings& current_launch, Redactor& redactor) {
  const SourceLocation location{"the recorded env of the plugin " + build.name};
  Variables secrets(redactor);
  LaunchSettings restored = build.launch;
  for (auto& [name, value] : restored.env) {
    if (value.kind != Value::Kind::text) continue;
    const LaunchVariable* current = current_launch.find_variable(name);
    if (current != nullptr &&
        get_stored_form(name, current->value, redactor) == get_stored_form(name, value, redactor)) {
      value = current->value;
    } else if (value.text.find(Redactor::hidden) != std::string::npos) {
      throw InputError(location, fmt::format("{} held a credential, which was not stored; write it as ${{secret:NAME}} "
                                             "and record a new baseline",
                                             name));
    } else {
      value.text = secrets.expand_secrets(value.text, location);
    }
  }
  return restored;
}

Job restore_params(Job job, const Result& recorded, const Value& overrides, Redactor& redactor) {
  const SourceLocation location{"the recorded settings of " + recorded.get_label()};
  const Recipe recipe = read_recipe(parse_yaml(recorded.recipe, location.origin));
  // A named copy of another scenario has other parameters.
  if (recipe.scenario != make_recipe(job).scenario) return job;
  const auto is_fixed = [&](const std::string& name) {
    return job.swept.find(name) != nullptr || overrides.find(name) != nullptr;
  };

  Recipe changes;
  for (const Param& recorded_param : recipe.params) {
    const auto& [name, value, directory, is_varied] = recorded_param;
    const Param* param = find_named(job.params, name);
    if (is_fixed(name)) continue;
    if (param != nullptr && (get_stored_form(name, param->value, redactor) == get_stored_form(name, value, redactor) ||
                             names_same_content(recorded, value, *param)))
      continue;
    if (to_json(value).find(Redactor::hidden) != std::string::npos) {
      throw InputError(location,
                       fmt::format("the parameter \"{0}\" differs from today's, and held a credential that was "
                                   "not stored; record a new baseline, or give both sides one with --set {0}=...",
                                   name));
    }
    changes.params.push_back(recorded_param);
  }

  std::erase_if(job.params, [&](const Param& param) {
    return !is_fixed(param.name) && find_named(recipe.params, param.name) == nullptr;
  });
  if (changes.params.empty()) return job;
  for (const Param& param : restore_job(job.name, job.swept, to_yaml(write_recipe(changes)), redactor).params)
    ensure_named(job.params, param.name) = param;
  return job;
}

}  // namespace host
