#pragma once
// A baseline that is a build on disk, which has no record of what it was built with.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "measure/snapshot.hpp"

namespace host {

/// One plugin of `--against DIR` or `--against PLUGIN.so`, and today's plugin that it stands for.
class DirectoryBaseline {
 public:
  /// `root` is the absolute directory or plugin that the user named. `current` is null if no plugin corresponds.
  DirectoryBaseline(std::filesystem::path root, std::filesystem::path plugin, const PluginSource* current);

  /// Returns the build with the baseline's own libraries and declared files. The build refers to this object and to
  /// `notes`, to which it adds the libraries that both sides share. Throws an InputError if the baseline lacks a file.
  [[nodiscard]] LiveBuild describe_build(Names& notes) const;

  /// Returns the baseline's version of one of today's files: at the same trailing path below the root, or at the same
  /// position relative to the plugin. Returns nullopt if it has none.
  [[nodiscard]] std::optional<std::filesystem::path> find_counterpart(const std::filesystem::path& path) const;

  /// Returns true if `path` is the baseline's own: it is below the root, and today's plugin is not.
  [[nodiscard]] bool owns(const std::string& path) const;

  /// Throws an InputError if code that both sides would share may be part of today's build: it is below today's
  /// plugin's directory, or was modified after the baseline's plugin.
  void check_shared_code(const std::string& path) const;

  /// Returns true if the root is a directory whose build equals today's, and `path` was modified after it. Sharing that
  /// file would compare today's state with itself.
  [[nodiscard]] bool is_only_difference(const std::string& path) const;

  /// Returns true if the baseline's plugin is the very file that the new side loads.
  [[nodiscard]] bool is_current_build() const;
  [[nodiscard]] std::string get_name() const { return plugin_.stem(); }

 private:
  [[nodiscard]] std::optional<std::filesystem::path> find_by_name(const std::filesystem::path& path) const;
  [[nodiscard]] std::string locate_library(const Library& library, Names& notes) const;

  std::filesystem::path root_;
  std::filesystem::path plugin_;
  PluginSource current_;
};

/// Returns the plugin at `path`, or those in or below that directory that are named like the config's.
[[nodiscard]] std::vector<DirectoryBaseline> find_baseline_plugins(const std::string& path, const Config& config,
                                                                   Names& notes);

}  // namespace host
