#pragma once
// Builds one revision of the user's project, and maps a config's plugins and paths to that build.

#include "builder/build_cache.hpp"
#include "builder/repository.hpp"
#include "experiment/experiment_context.hpp"

namespace host {

struct RevisionBuild {
  std::filesystem::path repository_root;
  std::filesystem::path source_directory;  ///< The copy of the repository's root.
  std::vector<PluginSource> plugins;

  /// Returns the copy of a path within the repository, and any other path as it is.
  [[nodiscard]] std::filesystem::path map_path(const std::filesystem::path& path) const;
};

/// `slot` is the revision's directory in `cache`. Throws an InputError with the build's message if that fails.
[[nodiscard]] RevisionBuild build_revision(const std::filesystem::path& repository_root, const Revision& revision,
                                           const CacheEntry& cache, const std::string& slot, const Config& config,
                                           ExperimentContext& context);

/// Sets a variable of the plugin's `env`, unless the config has.
void set_default_variable(PluginSource& plugin, const std::string& name, const std::string& value);

}  // namespace host
