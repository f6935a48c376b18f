#include "worker/child_environment.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "protocol/child_variables.hpp"

namespace host::worker {
namespace {

void apply_child_variable(const char* name) {
  const std::string source = protocol::child_variable_prefix + std::string(name);
  const char* value = std::getenv(source.c_str());
  if (value == nullptr) return;
  if (*value == '\0') {
    unsetenv(name);
  } else {
    setenv(name, value, 1);
  }
  unsetenv(source.c_str());
}

}  // namespace

void apply_child_environment(const std::vector<protocol::ParamNode>& params) {
  apply_child_variable("LD_PRELOAD");
  const auto sets_library_path = [](const protocol::ParamNode& param) {
    return param.json.find("LD_LIBRARY_PATH") != std::string::npos;
  };
  if (std::ranges::any_of(params, sets_library_path)) return;
  for (const char* name : {"LD_AUDIT", "LD_LIBRARY_PATH", "GLIBC_TUNABLES"}) apply_child_variable(name);
}

}  // namespace host::worker
