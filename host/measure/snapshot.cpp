#include "measure/snapshot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "binary/elf.hpp"
#include "binary/libraries.hpp"
#include "platform/files.hpp"
#include "platform/manifest.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = std::size_t{900} << 20;  // A history's rows hold at most 1 GB.

std::string get_snapshot_directory(const Workspace& workspace, const Build& build) {
  return workspace.directory() + "/" + compute_sha256_hex(build.digest).substr(0, 16);
}

Snapshot open_snapshot(Build build, const std::string& directory, const SourceLocation& location) {
  Linkage linkage = prepare_linkage(build, directory);
  return {std::move(build), directory, location, std::move(linkage)};
}

/// Fills a directory, then names it after its digest. Equal builds thereby share one directory, and one set of
/// fixtures.
class SnapshotBuilder {
 public:
  SnapshotBuilder(const Workspace& workspace, Build build) : workspace_(workspace), build_(std::move(build)) {
    build_.files.clear();
  }

  [[nodiscard]] bool has_file(const std::string& path) const {
    return std::ranges::find(build_.files, path, &BuildFile::path) != build_.files.end();
  }

  const BuildFile& add_file(const std::string& path, std::string_view content, bool executable) {
    write_file(get_staging_directory() + "/" + path, content, executable);
    return build_.files.emplace_back(BuildFile{path, compute_sha256_hex(content), executable});
  }

  Snapshot finish(const SourceLocation& location) {
    std::ranges::sort(build_.files, {}, &BuildFile::path);
    build_.digest = compute_manifest_digest(build_.files);
    const std::string directory = get_snapshot_directory(workspace_, build_);
    if (fs::exists(directory)) {
      fs::remove_all(get_staging_directory());
    } else {
      fs::rename(get_staging_directory(), directory);
    }
    return open_snapshot(std::move(build_), directory, location);
  }

 private:
  [[nodiscard]] std::string get_staging_directory() const { return workspace_.directory() + "/staging"; }

  const Workspace& workspace_;
  Build build_;
};

void add_libraries(SnapshotBuilder& builder, const std::string& path, std::vector<Library> libraries,
                   const LiveBuild& source) {
  for (std::size_t index = 0; index < libraries.size(); ++index) {
    const Library library = libraries[index];
    const std::string file = get_library_file(library.name);
    if (builder.has_file(file)) continue;
    const std::string location = source.locate_library ? source.locate_library(library) : library.path;
    if (location.empty()) {
      throw InputError(source.location,
                       fmt::format("{} needs the library {}, which cannot be found", path, library.name));
    }
    builder.add_file(file, read_input(location, max_file_bytes), false);
    // Another version of a library may have other dependencies.
    if (location != library.path)
      std::ranges::move(list_libraries_needed(location, source.launch.get_variables()), std::back_inserter(libraries));
  }
}

// The linker only prints a warning about a library that it cannot preload, and the wrong allocator would be measured.
void add_preloads(SnapshotBuilder& builder, const LiveBuild& source) {
  const LaunchSettings& launch = source.launch;
  for (const std::string& preload : launch.preload) {
    const auto libraries =
        list_libraries_with_preload(preload, get_installed_path("bench-worker"), launch.get_variables());
    if (find_named(libraries, preload) == nullptr) {
      throw InputError(source.location,
                       fmt::format("the library {}, to be preloaded for {}, cannot be loaded", preload, source.path));
    }
    add_libraries(builder, preload, libraries, source);
  }
}

}  // namespace

Snapshot take_snapshot(const Workspace& workspace, const LiveBuild& source) {
  const std::string& path = source.path;
  const LaunchSettings& launch = source.launch;
  const SourceLocation& location = source.location;
  if (!fs::is_regular_file(path)) {
    throw InputError(location, fmt::format("the plugin {} {}", path,
                                           fs::exists(path) ? "is not a file" : "does not exist; is it built?"));
  }
  const std::string plugin = read_input(path, max_file_bytes);
  if (!is_elf(plugin)) throw InputError(location, path + " is not a plugin: it is not a shared library");
  if (const ElfInfo info = parse_elf(plugin); info.is_program && !info.exports_plugin_entry)
    throw InputError(
        location, path + " is a program, not a plugin; `bench-host diff` builds Google Benchmark programs for itself");

  const std::string name = fs::path(path).stem();
  SnapshotBuilder builder(workspace, {.name = name, .source_path = path, .launch = launch});
  builder.add_file(name + ".so", plugin, parse_elf(plugin).is_program);
  const auto variables = launch.get_variables();
  add_libraries(builder, path, list_libraries_needed(path, variables), source);
  add_preloads(builder, source);

  const auto add_declared = [&](const fs::path& file, const fs::path& archive_path) {
    const std::string content = read_input(file, max_file_bytes);
    if (builder.has_file(archive_path))
      throw InputError(location, fmt::format("two of its files would be named {}", archive_path.string()));
    builder.add_file(archive_path, content,
                     (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none);
    if (is_elf(content)) add_libraries(builder, file, list_libraries_needed(file, variables), source);
  };
  const auto add_tree = [&](const fs::path& root, const fs::path& archive_path) {
    if (fs::is_regular_file(root)) add_declared(root, archive_path);
    if (!fs::is_directory(root)) return;
    for (const auto& entry : fs::recursive_directory_iterator(root, fs::directory_options::follow_directory_symlink)) {
      if (entry.is_regular_file()) add_declared(entry.path(), archive_path / entry.path().lexically_relative(root));
    }
  };
  const fs::path directory = name + ".files";
  add_tree(fs::path(path).replace_extension(".files"), directory);
  for (const fs::path file : source.files) add_tree(file, directory / file.filename());
  return builder.finish(location);
}

void extend_snapshot(const Workspace& workspace, Snapshot& snapshot, const std::vector<InputCopy>& copies) {
  Build& build = snapshot.build;
  for (const InputCopy& copy : copies) {
    const std::string content = read_input(copy.source_path, max_file_bytes);
    if (compute_sha256_hex(content) != copy.file.digest)
      throw InputError(fmt::format("{} was modified while it was being archived", copy.source_path));
    write_file(snapshot.directory + "/" + copy.file.path, content, copy.file.executable);
    build.files.push_back(copy.file);
  }
  std::ranges::sort(build.files, {}, &BuildFile::path);
  build.digest = compute_manifest_digest(build.files);
  const std::string directory = get_snapshot_directory(workspace, build);
  fs::rename(snapshot.directory, directory);
  snapshot.directory = directory;
}

Snapshot restore_snapshot(const Workspace& workspace, const Build& build,
                          const std::function<std::string(const std::string&)>& read_file_content) {
  const SourceLocation location{"the archived build of " + build.name};
  if (const std::string directory = get_snapshot_directory(workspace, build); fs::exists(directory)) {
    return open_snapshot(build, directory, location);
  }
  check_manifest(build, location);
  SnapshotBuilder builder(workspace, build);
  for (const BuildFile& file : build.files) {
    if (builder.add_file(file.path, read_file_content(file.digest), file.executable).digest != file.digest) {
      throw InputError(location, fmt::format("the file \"{}\" is damaged", file.path));
    }
  }
  return builder.finish(location);
}

}  // namespace host
