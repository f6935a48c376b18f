#include "experiment/run_writer.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "experiment/run_redaction.hpp"
#include "interchange/export.hpp"
#include "platform/files.hpp"
#include "platform/warnings.hpp"

namespace host {
namespace {

IntervalEstimate make_estimate(std::optional<double> value, const std::optional<Interval>& interval) {
  return interval ? IntervalEstimate{value, interval->low, interval->high} : IntervalEstimate{value};
}

/// A name cannot be redacted, because the config's patterns and later runs must match it.
void require_public_names(const Variant& variant, const Redactor& redactor) {
  for (const Result& result : variant.results) {
    const std::string redacted = redactor.redact_identifier(result.scenario);
    if (redacted == result.scenario) continue;
    throw InputError(fmt::format(
        "the scenario name \"{}\" holds a credential, and names are stored; pass the credential as a parameter",
        redacted));
  }
}

}  // namespace

RunWriter::RunWriter(History& history, Run& run, ContentSource source)
    : database_(history.database()), source_(std::move(source)) {
  const Redactor& redactor = get_process_redactor();
  for (const Variant& variant : run.variants) require_public_names(variant, redactor);
  redact_run_description(run, redactor);
  Transaction transaction(database_, Transaction::write);
  insert_run(database_, run, source_);
  lock_.emplace(database_.get_path(), run.id);
  transaction.commit();
}

void RunWriter::write_changes() {
  for (const Result* result : changed_) update_result(database_, *result);
}

void RunWriter::save_if_due() {
  using namespace std::chrono_literals;
  const auto started = Clock::now();
  if (changed_.empty() || started < due_) return;
  if (!database_.try_begin_write(50ms)) {
    constexpr int blocked_saves_before_warning = 3;
    if (++blocked_save_count_ == blocked_saves_before_warning) {
      emit_warning(fmt::format(
          "the history {} is locked by another program; measuring goes on, and the rounds are stored once it is free",
          database_.get_path()));
    }
    due_ = Clock::now() + 500ms;
    return;
  }
  Transaction transaction(database_, Transaction::begun);
  write_changes();
  transaction.commit();
  changed_.clear();
  blocked_save_count_ = 0;
  due_ = Clock::now() + std::min<Clock::duration>(9 * (Clock::now() - started), 1s);
}

std::string RunWriter::write_recovery_export(const Run& run) const try {
  const std::vector<Build> builds = list_all_builds(run);
  const auto read_by_digest = [&](const std::string& digest) {
    const auto has_file = [&](const Build& build) {
      return std::ranges::count(build.files, digest, &BuildFile::digest) > 0;
    };
    const Build& build = *std::ranges::find_if(builds, has_file);
    return source_(build, *std::ranges::find(build.files, digest, &BuildFile::digest));
  };
  const std::string path = fmt::format("{}.run-{}.json", database_.get_path(), run.id);
  write_file(path, export_run(run, read_by_digest));
  emit_warning(
      fmt::format("the history is locked, so run {} is saved in {} until it is stored. If this command ends "
                  "first, store it with: bench-host import {} --db {}",
                  run.id, path, quote_for_shell(path), quote_for_shell(database_.get_path())));
  return path;
} catch (const std::runtime_error& error) {
  emit_warning(fmt::format("the history is locked, and run {} cannot be saved beside it: {}", run.id, error.what()));
  return "";
}

void RunWriter::close(const Evaluation& evaluation) {
  std::string recovery_path;
  if (!database_.try_begin_write(std::chrono::seconds(1))) {
    recovery_path = write_recovery_export(*evaluation.run);
    database_.begin_write();
  }
  Transaction transaction(database_, Transaction::begun);
  write_changes();
  insert_figures(database_, evaluation);
  close_run(database_, *evaluation.run);
  transaction.commit();
  std::error_code absent;
  std::filesystem::remove(recovery_path, absent);
}

void insert_figures(Database& database, const Evaluation& evaluation) {
  for (const ResultAssessment& each : evaluation.results) {
    for (const Metric& metric : each.metrics) {
      if (each.result->is_screened && metric.kind != MetricKind::exact) continue;  // It is too rough for a trend.
      insert_summary(database, *each.result, metric.name, metric.unit, make_estimate(metric.value, metric.interval));
    }
  }
  if (!evaluation.comparison) return;
  for (const ComparedResult& compared : evaluation.comparison->results) {
    for (const Change& change : compared.changes) {
      // Relative trends multiply the changes, so the noise of a screening would accumulate.
      const auto estimate = change.is_same_code ? IntervalEstimate{0} : make_estimate(change.change, change.interval);
      insert_change(database, *compared.result, change.metric, change.base, change.current, estimate,
                    get_verdict_name(change.verdict));
    }
  }
}

}  // namespace host
