#include "experiment/baseline_directory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "platform/file_tree.hpp"
#include "platform/files.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

const SourceLocation against_location{"--against"};

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code absent;
  return fs::equivalent(first, second, absent);
}

/// Returns the entry of this name and type in the directory or, as in a build tree, once below it.
std::optional<fs::path> find_below(const fs::path& directory, const fs::path& name, bool is_directory) {
  const auto has_type = [&](const fs::path& path) {
    return is_directory ? fs::is_directory(path) : fs::is_regular_file(path);
  };
  if (has_type(directory / name)) return directory / name;
  std::optional<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator(directory, fs::directory_options::skip_permission_denied)) {
    if (entry.path().filename() != name || !has_type(entry.path())) continue;
    if (found && !is_same_file(*found, entry.path())) {
      throw InputError(against_location,
                       fmt::format("both {} and {} could be meant; name the directory that holds the right one",
                                   found->string(), entry.path().string()));
    }
    found = entry.path();
  }
  return found;
}

}  // namespace

DirectoryBaseline::DirectoryBaseline(fs::path root, fs::path plugin, const PluginSource* current)
    : root_(std::move(root)), plugin_(std::move(plugin)), current_(current != nullptr ? *current : PluginSource{}) {}

bool DirectoryBaseline::is_current_build() const {
  return is_same_file(plugin_, current_.path);
}

bool DirectoryBaseline::owns(const std::string& path) const {
  const fs::path directory = fs::is_directory(root_) ? root_ : root_.parent_path();
  return is_within(path, directory) && !is_within(current_.path, directory);
}

std::optional<fs::path> DirectoryBaseline::find_counterpart(const fs::path& path) const {
  const fs::path absolute = fs::absolute(path).lexically_normal();
  const fs::path file = absolute.has_filename() ? absolute : absolute.parent_path();
  const fs::path directory = fs::is_directory(root_) ? root_ : root_.parent_path();
  std::vector<fs::path> candidates;
  for (fs::path suffix = file.relative_path(); !suffix.empty();) {
    candidates.push_back(directory / suffix);
    const std::size_t slash = suffix.native().find('/');
    suffix = slash == std::string::npos ? "" : suffix.native().substr(slash + 1);
  }
  const fs::path relative = file.lexically_relative(fs::path(current_.path).parent_path());
  candidates.push_back((plugin_.parent_path() / relative).lexically_normal());
  for (const fs::path& candidate : candidates) {
    if (fs::exists(candidate) && fs::is_directory(candidate) == fs::is_directory(file) &&
        !is_same_file(candidate, file))
      return candidate;
  }
  return std::nullopt;
}

std::optional<fs::path> DirectoryBaseline::find_by_name(const fs::path& path) const {
  if (auto counterpart = find_counterpart(path)) return counterpart;
  const auto found =
      fs::is_directory(root_) ? find_below(root_, path.filename(), fs::is_directory(path)) : std::nullopt;
  return found && !is_same_file(*found, path) ? found : std::nullopt;
}

bool DirectoryBaseline::is_only_difference(const std::string& path) const {
  if (!fs::is_directory(root_) || get_modification_ms(path) <= get_modification_ms(plugin_)) return false;
  const auto compute_digests = [](fs::path plugin) {
    const std::string digest = compute_sha256_hex(read_file(plugin));
    return std::pair(digest, read_file_tree(plugin.replace_extension(".files")).digest);
  };
  const auto is_system_library = [](const Library& library) { return is_system_path(library.path); };
  return current_.files.empty() && compute_digests(plugin_) == compute_digests(current_.path) &&
         std::ranges::all_of(list_libraries_needed(current_.path, current_.launch.get_variables()), is_system_library);
}

void DirectoryBaseline::check_shared_code(const std::string& path) const {
  const fs::path current_directory = fs::path(current_.path).parent_path();
  const bool is_in_current_build =
      is_within(path, current_directory) && !is_same_file(current_directory, plugin_.parent_path());
  if (!is_in_current_build && get_modification_ms(path) <= get_modification_ms(plugin_)) return;
  throw InputError(against_location,
                   fmt::format("{} uses {}, which {}, so both sides would run today's code; put the baseline's "
                               "version in {}",
                               plugin_.string(), path,
                               is_in_current_build ? "is in today's build" : "was modified after that plugin",
                               plugin_.parent_path().string()));
}

std::string DirectoryBaseline::locate_library(const Library& library, Names& notes) const {
  const bool is_found = !library.path.empty();
  if (is_found && (is_system_path(library.path) || owns(library.path))) return library.path;
  if (const auto own = find_by_name(is_found ? library.path : library.name)) return *own;
  if (!is_found) return "";
  // A library that today's plugin does not load is the baseline's own, wherever it is.
  const auto is_this_library = [&](const Library& other) { return is_same_file(other.path, library.path); };
  const bool is_beside_baseline = is_within(library.path, plugin_.parent_path());
  if (is_beside_baseline && !current_.path.empty() &&
      std::ranges::none_of(list_libraries_needed(current_.path, current_.launch.get_variables()), is_this_library))
    return library.path;
  check_shared_code(library.path);
  notes.push_back(fmt::format("The baseline loads {} from outside its own build.", library.path));
  return library.path;
}

LiveBuild DirectoryBaseline::describe_build(Names& notes) const {
  LiveBuild build{plugin_, current_.launch, against_location};
  if (is_current_build()) {
    notes.push_back(fmt::format("Both sides load the same file, {}.", plugin_.string()));
    build.files = current_.files;
    return build;
  }
  build.locate_library = [this, &notes](const Library& library) { return locate_library(library, notes); };
  for (const fs::path file : current_.files) {
    if (fs::exists(fs::path(plugin_).replace_extension(".files") / file.filename())) continue;
    const auto own = is_system_path(file) ? file : find_by_name(file);
    if (!own) {
      throw InputError(against_location,
                       fmt::format("the config declares {} under `files`, and the baseline has no {}; "
                                   "put the baseline's version in {}",
                                   file.string(), file.filename().string(), plugin_.parent_path().string()));
    }
    build.files.push_back(*own);
  }
  return build;
}

std::vector<DirectoryBaseline> find_baseline_plugins(const std::string& path, const Config& config, Names& notes) {
  const fs::path root = fs::absolute(path).lexically_normal();
  if (!fs::is_directory(root)) {
    for (const PluginSource& current : config.plugins) {
      if (fs::path(current.path).filename() == root.filename() || config.plugins.size() == 1)
        return {{root, root, &current}};
    }
    return {{root, root, nullptr}};
  }
  std::vector<DirectoryBaseline> plugins;
  Names missing;
  for (const PluginSource& current : config.plugins) {
    const fs::path name = fs::path(current.path).filename();
    if (const auto found = find_below(root, name, false)) {
      plugins.emplace_back(root, *found, &current);
    } else {
      missing.push_back(name);
    }
  }
  if (plugins.empty())
    throw InputError(against_location, fmt::format("{} holds none of the plugins: {}", path, join(missing)));
  if (!missing.empty()) notes.push_back(fmt::format("The baseline {} has no {}.", path, join(missing)));
  return plugins;
}

}  // namespace host
