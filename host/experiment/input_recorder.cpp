#include "experiment/input_recorder.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "json/json.hpp"
#include "platform/files.hpp"

namespace host {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t max_input_bytes = 32 << 20;
constexpr std::uint64_t max_total_input_bytes = 128 << 20;
constexpr std::size_t max_input_file_count = 1000;

std::string get_source_path(const std::string& root, const BuildFile& file) {
  return file.path.empty() ? root : (fs::path(root) / file.path).string();
}

/// Applies the rules for parameters, which recognise more than a scan of text does, to each JSON line.
bool has_credential_field(const std::string& content, const Redactor& redactor) try {
  for (std::size_t start = 0, end = 0; (start = content.find('{', end)) != std::string::npos;) {
    end = content.find_first_of("\r\n", start);
    const Value fields = parse_json(std::string_view(content).substr(start, end - start));
    if (to_json(redactor.tree(fields)) != to_json(fields)) return true;
  }
  return false;
} catch (const std::range_error&) {
  return false;  // Not JSON Lines.
}

/// Returns true if archiving the input could store a credential.
bool may_hold_credential(const InputReference& reference, const FileTree& tree, const Redactor& redactor) {
  const std::string key = to_lower_case(reference.value->key);
  const Names key_patterns{"*password*",  "*passwd*", "*secret*",  "*credential*", "*token",   "*token?file",
                           "*token?path", "*key",     "*key?file", "*keyfile",     "*key?path"};
  if (any_glob_matches(key_patterns, key) || reference.input.path != reference.value->text) return true;
  return std::ranges::any_of(tree.files, [&](const BuildFile& file) {
    const std::string path = get_source_path(reference.path, file);
    if (any_glob_matches({".env*", "*.env", ".netrc", ".pgpass", "*.key", "*.p12"}, get_base_name(path))) return true;
    const std::string content = read_input(path, max_input_bytes);
    if (key == "cases" && has_credential_field(content, redactor)) return true;
    return !is_elf(content) && (content.find("PRIVATE KEY-----") != std::string::npos || redactor(content) != content);
  });
}

}  // namespace

void archive_inputs(std::vector<Job> jobs, ScenarioRegistry& registry, ExperimentContext& context) {
  std::map<std::string, std::vector<InputCopy>> copies;
  std::set<std::pair<std::string, std::string>> visited;
  std::uint64_t total_bytes = 0;
  for (Job& job : jobs) {
    for (const InputReference& reference :
         context.get_input_scanner().list_named(job, registry.find_snapshot(job.descriptor).build)) {
      if (!reference.is_tracked || reference.input.source != InputFile::Source::parameter) continue;
      const FileTree& tree = context.get_input_scanner().get_tree(reference.path);
      const std::string root = get_input_directory(tree.digest) + "/" + get_base_name(reference.path);
      const bool fits = tree.size_bytes <= std::min(max_input_bytes, max_total_input_bytes - total_bytes) &&
                        tree.files.size() <= max_input_file_count;
      if (tree.digest.empty() || !tree.has_only_files || !fits ||
          !visited.emplace(job.descriptor.plugin, root).second ||
          may_hold_credential(reference, tree, context.get_redactor()))
        continue;
      total_bytes += tree.size_bytes;
      for (const BuildFile& file : tree.files) {
        copies[job.descriptor.plugin].push_back(
            {get_source_path(reference.path, file), {get_source_path(root, file), file.digest, file.executable}});
      }
    }
  }
  for (const auto& [plugin, plugin_copies] : copies) context.add_inputs(registry, plugin, plugin_copies);
}

void InputRecorder::add_input(TrackedResult& tracked, const InputReference& reference) {
  std::vector<InputFile>& inputs = *tracked.result->inputs;
  const auto is_known = [&](const InputFile& input) { return is_same_input(input, reference.input); };
  if (!reference.is_tracked || std::ranges::any_of(inputs, is_known)) return;
  inputs.emplace_back(reference.input).digest = scanner_.get_tree(reference.path).digest;
  tracked.paths.push_back(reference.path);
}

void InputRecorder::add_result(Result& result, Job job, const Build& build) {
  result.inputs.emplace();
  TrackedResult& tracked = results_[&result] = {&result};
  for (const InputReference& reference : scanner_.list_named(job, build)) add_input(tracked, reference);
  tracked.named_paths = tracked.paths;
}

void InputRecorder::record_round(const Result& result) {
  const auto tracked = results_.find(&result);
  if (tracked == results_.end()) return;
  for (const InputReference& reference : scanner_.take_used(*tracked->second.result, tracked->second.named_paths))
    add_input(tracked->second, reference);
}

void InputRecorder::mark_outputs() {
  for (auto& [key, tracked] : results_) {
    for (std::size_t index = 0; index < tracked.paths.size(); ++index) {
      InputFile& input = (*tracked.result->inputs)[index];
      const std::string& path = tracked.paths[index];
      if (!scanner_.is_output(path)) continue;
      // A directory that has only gained files, such as a cache, is still an input.
      const std::vector<BuildFile>& files = scanner_.get_tree(path).files;
      const auto is_modified = [&](const BuildFile& file) { return scanner_.is_output(get_source_path(path, file)); };
      input.is_output =
          input.source != InputFile::Source::parameter || files.empty() || std::ranges::any_of(files, is_modified);
    }
  }
}

}  // namespace host
