#pragma once
// The settings that are stored with a result, from which its job can be measured again.

#include "model/plan.hpp"
#include "model/redactor.hpp"

namespace host {

struct Recipe {
  std::string scenario;  ///< The scenario that the job is a named copy of; otherwise empty.
  std::vector<Param> params;
  SamplingSource sampling_source;
};

[[nodiscard]] Recipe make_recipe(const Job& job);
[[nodiscard]] Value write_recipe(const Recipe& recipe);
[[nodiscard]] Recipe read_recipe(const Value& tree);

/// Returns the job that the YAML text `recipe` describes. Secrets in it are read from the environment again; one that
/// cannot be is an InputError.
[[nodiscard]] Job restore_job(const std::string& name, const Value& swept, const std::string& recipe,
                              Redactor& redactor);

}  // namespace host
