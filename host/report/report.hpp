#pragma once
// What each command shows, and the formats that it can be written in.

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "analysis/evaluation.hpp"
#include "report/page.hpp"

namespace host {

/// Receives a table's rows, which are maps with the same keys.
using RecordSink = std::function<void(const Value& record)>;

/// One command's output. Each representation is built on demand.
struct Report {
  std::function<Page()> page;
  std::function<Value()> document;
  /// For CSV. Without it, the rows are the document's last member.
  std::function<void(const RecordSink&)> records;
  const Evaluation* evaluation = nullptr;  ///< Null unless it is the report of a gate.
  bool is_verdict = false;                 ///< Whether it is also written to $BENCH_JSON and the CI summary.
};

struct TerminalSettings {
  bool use_color = false;
  std::size_t width = unlimited_size;
};

struct Format {
  std::string name;
  Names extensions;
  std::string (*render)(const Report& report, const TerminalSettings& terminal);
};

[[nodiscard]] const std::vector<Format>& get_formats();

inline constexpr std::size_t short_commit_length = 7;

enum class Scope : std::uint8_t { run, comparison_only };

struct PageOptions {
  bool lists_all = false;    ///< Unchanged results and reported metrics get rows of their own.
  std::string history_path;  ///< The `--db` that suggested commands need; empty for the default.
};

// Each report refers to its first argument, which must outlive it.
[[nodiscard]] Report make_evaluation_report(const Evaluation& evaluation, Scope scope, const PageOptions& options = {});
[[nodiscard]] Report make_jobs_report(const std::vector<Job>& jobs);
[[nodiscard]] Report make_runs_report(const std::vector<RunHeader>& runs, std::string headline = "");

/// An evaluation's report, with each round's receipt added to its page.
[[nodiscard]] Report add_receipts(Report report);

[[nodiscard]] Page make_evaluation_page(const Evaluation& evaluation, Scope scope, const PageOptions& options);
[[nodiscard]] Value make_evaluation_document(const Evaluation& evaluation, Scope scope);
/// A record for each metric of each result, with its change if it was compared.
void emit_evaluation_records(const Evaluation& evaluation, Scope scope, const RecordSink& sink);

[[nodiscard]] std::string render_csv(const Report& report);
[[nodiscard]] std::string render_junit(const Report& report);

/// Returns `summary`, preceded by the run's outcome.
[[nodiscard]] Cell make_outcome_headline(const Evaluation& evaluation, const std::string& summary);

/// Returns the run's outcome, with the number of results in each category.
[[nodiscard]] Cell make_evaluation_headline(const Evaluation& evaluation);

/// Returns the line that identifies the run, its base and the machine.
[[nodiscard]] std::string describe_context(const Evaluation& evaluation);

/// Returns a JSON document that holds only its schema version.
[[nodiscard]] Value make_json_document();
[[nodiscard]] Value serialize_header(const RunHeader& run);
/// Returns the machine's facts, with the run's builds under `plugins`.
[[nodiscard]] Value serialize_environment(const Run& run);
[[nodiscard]] Value serialize_change(const ComparedResult& compared, const Change& change, const Policy& policy);
/// Sets `low` and `high`.
void set_interval(Value& object, const std::optional<Interval>& interval);
/// Returns the base value, the new value and their relative difference, with enough digits to show a difference that
/// has a verdict.
[[nodiscard]] std::array<std::string, 3> format_change_values(const Change& change);

/// "-0.3% .. +1.4%", or empty. An upper bound that says nothing reads ">+1000%".
[[nodiscard]] std::string format_interval(const Change& change);
/// "2031-05-17T09:30:00Z"
[[nodiscard]] std::string format_utc_time(std::int64_t epoch_ms);
/// "3f9c2ab", with "+" for uncommitted changes; empty outside git.
[[nodiscard]] std::string format_short_commit(const RunHeader& run);

}  // namespace host
