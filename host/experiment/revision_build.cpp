#include "experiment/revision_build.hpp"

#include <fmt/format.h>

#include "binary/elf.hpp"
#include "builder/project_build.hpp"
#include "builder/source_tree.hpp"
#include "platform/file_tree.hpp"
#include "platform/files.hpp"
#include "platform/mapped_file.hpp"
#include "protocol/child_variables.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

bool is_bundled_plugin(const std::string& path) {
  return path.starts_with(get_installed_path("plugins/"));
}

const BuildTarget* find_target_by_stem(const std::vector<BuildTarget>& targets, const fs::path& path) {
  const auto found =
      std::ranges::find(targets, path.stem(), [](const BuildTarget& target) { return target.path.stem(); });
  return found != targets.end() ? &*found : nullptr;
}

/// Returns the stems of the config's plugins and declared files that are no sources, and so must be built.
Names list_required_stems(const Config& config, const RevisionBuild& build) {
  Names stems;
  for (const PluginSource& plugin : config.plugins) {
    if (!is_bundled_plugin(plugin.path)) stems.push_back(fs::path(plugin.path).stem());
    for (const fs::path file : plugin.files) {
      if (!fs::exists(build.map_path(file))) stems.push_back(file.stem());
    }
  }
  return stems;
}

/// The settings of the target by name come first, then those of all targets, then those of the project's own test.
void apply_target_settings(PluginSource& plugin, const BuildTarget& target, const BuildSettings& settings,
                           const RevisionBuild& build) {
  for (const TargetSettings* each : {find_named(settings.targets, target.name), &settings.target_defaults,
                                     static_cast<const TargetSettings*>(&target)}) {
    if (each == nullptr) continue;
    if (each->arguments && !each->arguments->empty()) set_default_variable(plugin, "BENCH_ARGS", *each->arguments);
    if (each->working_directory)
      set_default_variable(plugin, protocol::directory_variable, build.source_directory / *each->working_directory);
  }
  set_default_variable(plugin, protocol::directory_variable, build.source_directory / settings.source_directory);
  set_default_variable(plugin, protocol::revision_variable, build.source_directory.parent_path());
}

void add_plugins(RevisionBuild& build, const std::vector<BuildTarget>& targets, const Config& config) {
  const BuildTarget no_target;
  for (PluginSource plugin : config.plugins) {
    const BuildTarget* target = is_bundled_plugin(plugin.path) ? &no_target : find_target_by_stem(targets, plugin.path);
    if (target == nullptr) continue;
    if (target != &no_target) plugin.path = target->path;
    for (std::string& file : plugin.files) {
      const BuildTarget* built = fs::exists(build.map_path(file)) ? nullptr : find_target_by_stem(targets, file);
      file = built != nullptr ? built->path : build.map_path(file);
      if (!fs::exists(file))
        throw BuildError(fmt::format("it has no file or target for {}, which the config declares",
                                     fs::path(file).filename().string()));
    }
    apply_target_settings(plugin, *target, config.build, build);
    build.plugins.push_back(std::move(plugin));
  }
  if (!config.plugins.empty()) return;
  for (const BuildTarget& target : targets) {
    // A test may link the benchmark library and not use it.
    const bool is_named = find_named(config.build.targets, target.name) != nullptr;
    if (!is_named && !parse_elf(MappedFile(target.path).get_content()).exports_plugin_entry) continue;
    if (!is_named && !config.build.targets.empty()) continue;
    apply_target_settings(build.plugins.emplace_back(PluginSource{target.path}), target, config.build, build);
  }
  if (build.plugins.empty())
    throw BuildError("it has no benchmark target: no program that it builds includes Google Benchmark's header");
}

}  // namespace

fs::path RevisionBuild::map_path(const fs::path& path) const {
  if (!is_within(path, repository_root)) return path;
  return (source_directory / fs::weakly_canonical(fs::absolute(path)).lexically_relative(repository_root))
      .lexically_normal();
}

void set_default_variable(PluginSource& plugin, const std::string& name, const std::string& value) {
  if (plugin.launch.find_variable(name) == nullptr) plugin.launch.env.push_back({name, value});
}

RevisionBuild build_revision(const fs::path& repository_root, const Revision& revision, const CacheEntry& cache,
                             const std::string& slot, const Config& config, ExperimentContext& context) {
  const auto report_output = [&](const std::string& line) {
    context.get_observer().building(revision.description, context.get_redactor()(line));
  };
  const BuildContext build_context{cache, cache.get_directory() / slot, report_output};
  report_output("");
  const SourceUpdate update = update_source_tree(repository_root, revision, build_context.slot);
  RevisionBuild build{repository_root, build_context.slot / "source"};
  try {
    add_plugins(build,
                config.build.command.empty() ? build_with_cmake(build_context, config.build,
                                                                list_required_stems(config, build), update.has_changed)
                                             : build_with_command(build_context, config.build),
                config);
  } catch (const BuildError& error) {
    const std::string hint =
        update.missing_submodules.empty()
            ? ""
            : fmt::format("\nThese submodules are not initialised; run `git submodule update --init --recursive`: {}",
                          join(update.missing_submodules));
    throw InputError(fmt::format("cannot build {}: {}{}", revision.description, error.what(), hint));
  }
  return build;
}

}  // namespace host
