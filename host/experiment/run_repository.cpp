#include "experiment/run_repository.hpp"

#include "experiment/run_redaction.hpp"
#include "interchange/file.hpp"
#include "store/archive.hpp"
#include "store/references.hpp"

namespace host {

namespace {

Run require_measurement(Run run) {
  if (run.is_ranking())
    throw InputError(run.get_description() + " is a ranking, which cannot be compared; `bench-host show` displays it");
  return run;
}

}  // namespace

Run RunRepository::load(const std::string& reference) {
  if (classify_reference(reference, path_, false) == ReferenceKind::results_file) return load_file(reference);
  return redact_run(history().load(find_run(history(), reference, "", RunScope::with_rankings)));
}

Run RunRepository::load_measurement(const std::string& reference, const std::string& config_name) {
  if (classify_reference(reference, path_, false) == ReferenceKind::results_file)
    return require_measurement(load_file(reference));
  return require_measurement(redact_run(history().load(find_run(history(), reference, config_name))));
}

ResolvedBaseline RunRepository::load_baseline(const std::string& reference, const BaselineQuery& query) {
  if (classify_reference(reference, path_, false) == ReferenceKind::results_file)
    return {require_measurement(load_file(reference))};
  ResolvedBaseline resolved = resolve_baseline(history(), reference, query);
  resolved.run = require_measurement(redact_run(std::move(resolved.run)));
  return resolved;
}

Run RunRepository::load_file(const std::string& path) {
  RunArchive archive = read_results_file(path);
  file_contents_.merge(archive.contents);
  for (Variant& variant : archive.run.variants) variant.run_id = 0;  // That number is another history's.
  return redact_run(std::move(archive.run));
}

std::string RunRepository::content(const std::string& digest) {
  const auto found = file_contents_.find(digest);
  return found != file_contents_.end() ? found->second : read_content(history().database(), digest);
}

History& RunRepository::history() {
  return history_ ? *history_ : history_.emplace(path_, History::Access::read);
}

std::vector<RunHeader> RunRepository::runs_between(std::int64_t first_id, std::int64_t last_id) {
  const std::vector<RunHeader> all = history().load_headers();
  const auto first = std::ranges::find(all, first_id, &RunHeader::id);
  const auto last = std::ranges::find(all, last_id, &RunHeader::id);
  std::vector<RunHeader> between;
  if (first >= last || last == all.end()) return between;
  std::copy_if(first + 1, last, std::back_inserter(between), [&](const RunHeader& run) {
    const bool related = first->name != last->name || run.name == last->name;
    return related && !run.is_ranking() && run.status == RunStatus::complete &&
           has_builds(history().database(), run.id);
  });
  return between;
}

Evaluation RunRepository::add_bisect_range(Evaluation evaluation) {
  auto& comparison = evaluation.comparison;
  const bool failed = evaluation.outcome != Outcome::passed && evaluation.run->status == RunStatus::complete;
  if (failed && comparison && comparison->base.run_id != 0 && evaluation.run->id != 0)
    comparison->runs_between = runs_between(comparison->base.run_id, evaluation.run->id).size();
  return evaluation;
}

}  // namespace host
