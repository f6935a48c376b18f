#pragma once
// Private copies of builds. A run measures only these, so rebuilding in mid-run changes nothing.

#include <functional>
#include <string>
#include <vector>

#include "binary/libraries.hpp"
#include "measure/linkage.hpp"
#include "measure/workspace.hpp"
#include "model/run.hpp"

namespace host {

/// A build laid out in a directory: `<name>.so`, its declared files in `<name>.files/`, its libraries in `lib/`, and
/// the files that its parameters name in `inputs/`.
struct Snapshot {
  Build build;
  std::string directory;
  SourceLocation location;  ///< Where the user named it.
  Linkage linkage;
  /// Not 0 for a Google Benchmark suite whose start-up is costly. Such a suite expects its cases to share a process.
  Nanoseconds shared_startup_time{};

  [[nodiscard]] std::string plugin_path() const { return directory + "/" + build.name + ".so"; }
  [[nodiscard]] std::string files_directory() const { return directory + "/" + build.name + ".files"; }
};

/// A plugin in the user's file system.
struct LiveBuild {
  std::string path;
  LaunchSettings launch;
  SourceLocation location;
  Names files;  ///< To archive with it, besides those that it declares itself.
  /// Returns the file to archive for a library. If unset, it is the one that the run-time linker finds.
  std::function<std::string(const Library&)> locate_library;
};

/// Throws an InputError if the plugin is missing, is no shared library, or needs a library that is missing.
[[nodiscard]] Snapshot take_snapshot(const Workspace& workspace, const LiveBuild& source);

struct InputCopy {
  std::string source_path;
  BuildFile file;
};

/// Adds input files to a snapshot that no other shares. This changes its digest and its directory.
void extend_snapshot(const Workspace& workspace, Snapshot& snapshot, const std::vector<InputCopy>& copies);

/// Extracts an archived build; `read_file_content` returns a file's bytes by their digest.
[[nodiscard]] Snapshot restore_snapshot(const Workspace& workspace, const Build& build,
                                        const std::function<std::string(const std::string&)>& read_file_content);

}  // namespace host
