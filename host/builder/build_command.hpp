#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>

#include "builder/build_cache.hpp"

namespace host {

/// A build step failed. The message holds the relevant part of its output.
class BuildError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

struct BuildContext {
  const CacheEntry& cache;
  std::filesystem::path slot;  ///< Holds `source` and `build`.
  std::function<void(const std::string& line)> on_output;
};

/// Runs one step of a build, whose processes end when the host does. Throws a BuildError, or Interrupted.
void run_build_command(const BuildContext& context, const Names& command, const std::filesystem::path& directory,
                       std::map<std::string, std::string> variables = {});

/// Returns `directories` followed by the host's value of the search path `variable`.
[[nodiscard]] std::string prepend_to_search_path(const std::string& directories, const char* variable);

}  // namespace host
