#include "experiment/input_restorer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace host {
namespace {

namespace fs = std::filesystem;
using Source = InputFile::Source;

/// A bare word that names a directory may as well be a keyword, as in `mode: release`, so its text must stay.
bool is_bare_directory(const InputReference& reference, const std::string& copy) {
  return fs::is_directory(copy) && reference.value->text.find('/') == std::string::npos;
}

bool is_replaceable(const InputReference& reference, const std::string& copy) {
  return reference.input.source == Source::parameter && fs::exists(copy) &&
         (!is_bare_directory(reference, copy) || reference.value == &reference.param->value);
}

/// Returns what the run recorded for this reference. A process's paths are absolute and a checkout may have moved, so
/// those match by file name if none matches whole.
std::vector<InputFile> find_recorded(std::vector<InputFile> inputs, const InputFile& used) {
  const bool has_exact =
      std::ranges::any_of(inputs, [&](const InputFile& input) { return is_same_input(input, used); });
  std::erase_if(inputs, [&](const InputFile& input) {
    if (has_exact || used.source != Source::process) return !is_same_input(input, used);
    return input.source != Source::process || get_base_name(input.path) != get_base_name(used.path);
  });
  return inputs;
}

[[noreturn]] void refuse_input(const std::string& label, const InputReference& reference, const std::string& problem) {
  const bool is_parameter = reference.input.source == Source::parameter;
  throw InputError(fmt::format(
      "{} uses {}, which {}, so both sides would use today's. {}", label, reference.path, problem,
      is_parameter || is_system_path(reference.path)
          ? "Restore it, or record a new baseline"
          : "List it under the plugin's `files`, use that copy ({{files}} or file()), and record a new baseline"));
}

}  // namespace

void InputRestorer::add_note(std::string note) {
  if (!contains(notes_, note)) notes_.push_back(std::move(note));
}

std::string InputRestorer::find_recorded_copy(const RestoredVariant& variant, const InputReference& reference,
                                              const RecordedInputs& recorded) {
  const std::string run = recorded.run.get_description();
  const std::string& path = reference.path;
  const auto matches = find_recorded(recorded.inputs.value_or(std::vector<InputFile>{}), reference.input);
  if (matches.empty()) {
    // With no digest to compare, only a file that is older than the run is known to be the one that it had.
    const bool needs_check = reference.is_tracked && (!recorded.inputs || is_code_file(path)) && !is_system_path(path);
    if (needs_check && get_modification_ms(path) > recorded.run.finished_ms.value_or(recorded.run.started_ms) &&
        !scanner_.is_output(path))
      refuse_input(variant.label, reference, fmt::format("was modified after {} and is not archived with it", run));
    return "";
  }
  const std::string digest = reference.is_tracked ? scanner_.get_tree(path).digest : "";
  if (!digest.empty() && std::ranges::find(matches, digest, &InputFile::digest) != matches.end()) return "";
  const InputFile& input = matches.front();
  if (input.is_output) {
    add_note(
        fmt::format("{} was written during {}, so it counts as an output, which both sides share.", input.path, run));
    return "";
  }
  std::string copy =
      fmt::format("{}/{}/{}", variant.snapshot->directory, get_input_directory(input.digest), get_base_name(path));
  if (!input.digest.empty() && is_replaceable(reference, copy)) {
    add_note(fmt::format("{} has changed since {}, which is given its archived copy.", input.path, run));
    return copy;
  }
  if (reference.input.source == Source::argument && !fs::exists(path)) return "";  // Neither side can use it.
  refuse_input(variant.label, reference,
               input.digest.empty() ? fmt::format("{} could not read whole", run)
                                    : fmt::format("has changed since {} and is not archived with it", run));
}

std::string InputRestorer::find_directory_copy(const RestoredVariant& variant, const InputReference& reference,
                                               const DirectoryBaseline& directory) {
  const std::string& path = reference.path;
  if (!reference.is_tracked || directory.is_current_build() || is_system_path(path) || directory.owns(path) ||
      scanner_.is_output(path))
    return "";
  const auto copy = directory.find_counterpart(path);
  if (!copy) {
    const auto is_project_file = [&] { return is_within(path, fs::current_path()); };
    if (is_code_file(path) && is_project_file()) refuse_input(variant.label, reference, "the baseline has no copy of");
    if (is_code_file(path)) directory.check_shared_code(path);
    if (directory.is_only_difference(path))
      refuse_input(variant.label, reference, "is newer than the baseline's identical plugin and has no copy beside it");
    add_note(fmt::format("The baseline has no {}, so both sides use today's.", get_base_name(path)));
    return "";
  }
  const std::string& digest = scanner_.get_tree(path).digest;
  if (!digest.empty() && scanner_.get_tree(*copy).digest == digest) return "";
  if (!is_replaceable(reference, *copy))
    refuse_input(variant.label, reference, fmt::format("differs from the baseline's {}", copy->string()));
  add_note(fmt::format("The baseline is given its own {}.", copy->string()));
  return *copy;
}

std::string InputRestorer::find_own_copy(const RestoredVariant& variant, const InputReference& reference) {
  if (const auto* recorded = std::get_if<RecordedInputs>(&variant.origin))
    return find_recorded_copy(variant, reference, *recorded);
  const auto* directory = std::get_if<DirectoryBaseline>(&variant.origin);
  return directory != nullptr ? find_directory_copy(variant, reference, *directory) : "";
}

void InputRestorer::restore_variant_inputs(RestoredVariant& variant, Job& job) {
  if (std::holds_alternative<std::monostate>(variant.origin)) return;
  for (const InputReference& reference : scanner_.list_named(job, variant.snapshot->build)) {
    // --against-set names the very file that the baseline is to use.
    const Param* param = find_named(job.params, reference.input.setting);
    if (param != nullptr && param->is_varied) continue;
    const std::string copy = find_own_copy(variant, reference);
    if (copy.empty()) continue;
    if (is_bare_directory(reference, copy)) {
      reference.param->directory = fs::path(copy).parent_path();
    } else {
      variant.original_texts[copy] = std::exchange(reference.value->text, copy);
      reference.value->kind = Value::Kind::text;
    }
  }
  variant.named_paths = list_tracked_paths(scanner_.list_named(job, variant.snapshot->build));
}

Job InputRestorer::add_result(Result& result, Job job, const Snapshot& snapshot, InputOrigin origin) {
  restore_variant_inputs(variants_[&result] = {result.get_label(), &snapshot, std::move(origin), &result}, job);
  return job;
}

void InputRestorer::check_round(const Result& result) {
  const auto found = variants_.find(&result);
  if (found == variants_.end()) return;
  const RestoredVariant& variant = found->second;
  for (Note& param : variant.result->metadata.params) {
    for (const auto& [copy, text] : variant.original_texts) {
      for (std::size_t at = 0; (at = param.value.find(copy, at)) != std::string::npos; at += text.size())
        param.value.replace(at, copy.size(), text);
    }
  }
  const auto earlier_count = std::ssize(notes_);
  for (const InputReference& reference : scanner_.take_used(*variant.result, variant.named_paths))
    (void)find_own_copy(variant, reference);
  // The run's notes are stored before its first round.
  variant.result->warnings.insert(variant.result->warnings.end(), notes_.begin() + earlier_count, notes_.end());
}

}  // namespace host
