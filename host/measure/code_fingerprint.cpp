#include "measure/code_fingerprint.hpp"

#include "platform/files.hpp"

namespace host {
namespace {

std::string describe_files(const Build& build, const Names& traced_files) {
  Names lines;
  for (const BuildFile& file : build.files) {
    const bool has_plugin_name = file.path == build.name + ".so" || file.path.starts_with(build.name + ".files/");
    if (!file.path.starts_with("inputs/"))
      lines.push_back(file.path.substr(has_plugin_name ? build.name.size() : 0) + '\0' +
                      (contains(traced_files, file.path) ? "" : file.digest));
  }
  std::ranges::sort(lines);
  return join(lines, "\n");
}

}  // namespace

std::string compute_short_digest(std::string_view text) {
  constexpr std::size_t digit_count = 16;
  return compute_sha256_hex(text).substr(0, digit_count);
}

std::string compute_build_fingerprint(const Build& build) {
  return compute_short_digest(describe_files(build, {}));
}

void set_code_fingerprint(Fingerprint& fingerprint, const Snapshot& snapshot, const ExecutedCode& executed) {
  fingerprint.code = fingerprint.placement = "";
  const auto digest = compute_code_digest(*executed.graph, executed.nodes);
  if (!digest) return;
  fingerprint.code = compute_short_digest(digest->content + describe_files(snapshot.build, executed.traced_files));
  std::string placements;
  for (std::size_t file = 0; file < digest->placements.size(); ++file) {
    if (!snapshot.linkage.has_layouts || !snapshot.linkage.movable_files.contains(executed.graph->files[file].path))
      placements += std::to_string(digest->placements[file]) + ' ';
  }
  if (!placements.empty()) fingerprint.placement = compute_short_digest(placements);
}

}  // namespace host
