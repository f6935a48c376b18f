#include "platform/manifest.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "platform/files.hpp"

namespace host {

std::string compute_manifest_digest(const std::vector<BuildFile>& files) {
  std::string manifest;
  for (const BuildFile& file : files) manifest += fmt::format("{} {} {}\n", file.digest, file.executable, file.path);
  return compute_sha256_hex(manifest);
}

void check_manifest(const Build& build, const SourceLocation& location) {
  for (const BuildFile& file : build.files) {
    const std::filesystem::path path = file.path;
    const bool has_parent_component = std::find(path.begin(), path.end(), "..") != path.end();
    if (path.empty() || path.is_absolute() || has_parent_component || file.path.find('\0') != std::string::npos ||
        build.name.find('/') != std::string::npos) {
      throw InputError(location, fmt::format("the file \"{}\" is outside its build's directory", file.path));
    }
  }
  if (compute_manifest_digest(build.files) != build.digest)
    throw InputError(location, fmt::format("the list of {}'s files is damaged", build.name));
}

}  // namespace host
