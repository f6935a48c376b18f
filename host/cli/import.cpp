#include "experiment/import.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "experiment/run_repository.hpp"
#include "interchange/file.hpp"
#include "platform/git.hpp"

namespace host::cli {
namespace {

ImportRequest read_request(const Invocation& invocation) {
  ImportRequest request{.paths = invocation.operands,
                        .history_path = get_history_path(invocation, HistoryUse::local),
                        .label = invocation.get_text("label")};
  for (const std::string& argument : invocation.arguments) request.command.push_back(quote_for_shell(argument));
  if (const char* batch = std::getenv("BENCH_BATCH")) request.batch = batch;
  if (const auto commit = invocation.get_value("commit")) {
    request.commit = resolve_revision(commit->text);
    if (request.commit.empty() && is_commit_hash(commit->text)) request.commit = commit->text;
    if (request.commit.empty()) reject(*commit, "must be a commit's hash, or a revision of this repository");
  }
  if (const auto date = invocation.get_value("date")) {
    request.started_ms = parse_date_ms(date->text);
    if (!request.started_ms) reject(*date, "must be a date, such as 2031-05-17 or 2031-05-17T09:30:00Z");
  }
  return request;
}

std::string make_headline(const ImportSummary& imported) {
  const std::size_t existing_count = imported.runs.size() - imported.added;
  if (imported.added == 0 && imported.updated > 0)
    return fmt::format("Updated {}:", format_count(imported.updated, "run"));
  if (imported.added == 0)
    return existing_count == 0 ? "There is no run to import." : "Nothing is new; the history already has:";
  return fmt::format("Imported {}{}:", format_count(imported.added, "run"),
                     existing_count > 0 ? fmt::format(", and already had {}", existing_count) : "");
}

int execute_import(const Invocation& invocation) {
  const ImportRequest request = read_request(invocation);
  const Output output(invocation);
  mallopt(M_MXFAST, 0);  // Merging millions of small freed blocks later costs more than merging each at once.
  const ImportSummary imported = import_files(request);
  for (const std::string& failure : imported.shard_failures) print_error(failure);

  RunRepository repository(request.history_path);
  Outcome outcome = imported.shard_failures.empty() ? Outcome::passed : Outcome::failed;
  for (const std::int64_t id : imported.joined) {
    const Run run = repository.load(std::to_string(id));
    Evaluation evaluation = repository.add_bisect_range(evaluate(run, run.policy));
    outcome = std::max(outcome, evaluation.outcome);
    if (imported.joined.size() == 1) {
      auto& unmet = evaluation.unmet_requirements;
      unmet.insert(unmet.end(), imported.shard_failures.begin(), imported.shard_failures.end());
      evaluation.outcome = outcome;
      return write_outcome(output, std::move(evaluation), Scope::run, nullptr);
    }
    for (const std::string& unmet : evaluation.unmet_requirements) print_error(fmt::format("run {}: {}", id, unmet));
  }
  if (!imported.joined.empty()) {
    fmt::print(
        stderr,
        "The shards make {} runs. Those of one run have the same config, policy, commit, plugins, baseline, label and "
        "BENCH_BATCH, and each number once.\n",
        imported.joined.size());
  }
  output.write(make_runs_report(imported.runs, make_headline(imported)));
  return static_cast<int>(outcome);
}

}  // namespace

Command make_import_command() {
  return {
      .name = "import",
      .operands = "FILE...",
      .min_operands = 1,
      .max_operands = unlimited_count,
      .summary = "Add exported runs, another history or other tools' results; join shards",
      .options = {{{"label", "TEXT", "Name the imported run"},
                   {"commit", "REVISION", "The commit that was measured"},
                   {"date", "DATE", "When it was measured (default: the file's own date, or now)"}},
                  make_evaluation_output_options(),
                  make_history_options()},
      .examples = {{"google.json --commit HEAD",
                    "Google Benchmark, Vitest, tinybench, k6, hyperfine, Go, pytest-benchmark, JMH or Catch2"},
                   {"other/history.sqlite", "Merge another history"},
                   {"shard-*.json", "Join the shards of a run, and apply its gate"}},
      .action = execute_import,
  };
}

}  // namespace host::cli
