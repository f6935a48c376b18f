#include "experiment/settings_fingerprint.hpp"

#include <filesystem>

#include "config/recipe.hpp"
#include "json/json.hpp"
#include "protocol/child_variables.hpp"

namespace host {
namespace {

const std::string unknown_part = "unknown";

/// The digest is stored, so credentials are left out. So are directories, since the files' contents count instead.
std::string describe_job_settings(const JobVariant& variant, const Redactor& redactor) {
  Value recipe = redactor.tree(write_recipe(make_recipe(variant.job)));
  std::erase_if(recipe.items, [](const Value& item) { return item.key == "directories"; });
  const LaunchSettings& launch = variant.snapshot->build.launch;
  std::string text = variant.job.descriptor.name + to_json(recipe) +
                     to_json(serialize_launch_settings(redact_launch_settings(launch, redactor)));
  const std::string directory = launch.get_value(protocol::revision_variable);
  for (std::size_t at = 0; !directory.empty() && (at = text.find(directory, at)) != std::string::npos;)
    text.erase(at, directory.size());
  return text;
}

}  // namespace

void update_settings_fingerprint(const JobVariant& variant, InputScanner& scanner, const Redactor& redactor) {
  Result& result = *variant.result;
  Fingerprint& fingerprint = result.fingerprint;
  Names& parts = fingerprint.setting_parts;
  Names paths = result.metadata.dependencies;
  if (parts.empty()) {
    parts.push_back(compute_short_digest(describe_job_settings(variant, redactor)));
    fingerprint.build = compute_build_fingerprint(variant.snapshot->build);
    Job job = variant.job;
    std::ranges::move(list_tracked_paths(scanner.list_named(job, variant.snapshot->build)), std::back_inserter(paths));
  }
  for (const std::string& path : paths) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(path, absent) && !std::filesystem::is_directory(path, absent)) continue;
    const std::string& digest = scanner.get_tree(path).digest;
    parts.push_back(digest.empty() ? unknown_part : compute_short_digest(get_base_name(path) + digest));
  }
  std::ranges::sort(parts);
  parts.erase(std::ranges::unique(parts).begin(), parts.end());
  const bool is_known =
      !contains(parts, unknown_part) && find_named(result.metadata.environment, unarchived_note) == nullptr;
  fingerprint.settings = is_known ? compute_short_digest(join(parts)) : "";
}

}  // namespace host
