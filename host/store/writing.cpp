#include "store/writing.hpp"

#include <cmath>
#include <future>

#include "json/json.hpp"
#include "model/cause.hpp"
#include "model/enum_names.hpp"
#include "model/serialization.hpp"
#include "platform/machine.hpp"

namespace host {
namespace {

// SQLite stores an integer in fewer bytes than a fraction, and these are not known to a fraction of a nanosecond.
double round_nanoseconds(double ns) {
  constexpr double min_rounded_ns = 1000;
  return ns >= min_rounded_ns ? std::round(ns) : ns;
}

/// A result's JSON columns.
struct JsonColumns {
  std::string params;
  std::string details;
  Names reported;  ///< For each round from the first that is to be stored.
};

JsonColumns serialize_columns(const Result& result, std::size_t first_round) {
  JsonColumns columns{result.swept.items.empty() ? "{}" : to_json(result.swept), to_json(serialize_details(result))};
  for (std::size_t number = first_round; number < result.rounds.size(); ++number) {
    const Value reported = serialize_reported(result.rounds[number]);
    columns.reported.push_back(reported.items.empty() ? "" : to_json(reported));
  }
  return columns;
}

void insert_rounds(Database& database, const Result& result, const JsonColumns& columns) {
  std::size_t number = result.rounds.size() - columns.reported.size();
  for (const std::string& reported : columns.reported) {
    const Round& round = result.rounds[number];
    database.run_statement(
        "INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", result.id, number++,
        round.started_ms, round.operations, round.time_ns, round.concurrency, round_nanoseconds(round.wait_ns),
        round.wait_discounted, round.clock_ns, round.peak_memory_bytes, round_nanoseconds(round.reference_ns),
        round.busy_share, sqlite::make_blob(round.latency.to_bytes()), null_if_empty(reported), round.layout,
        null_if_empty(round.slice_times_ns.empty() ? "" : to_json(serialize_numbers(round.slice_times_ns))));
  }
}

void write_cause(Database& database, const Result& result) {
  if (result.cause)
    database.run_statement("INSERT OR REPLACE INTO causes VALUES (?, ?)", result.id,
                           to_json(serialize_cause(*result.cause)));
}

/// In a large import, writing the JSON costs as much as storing it, so another thread keeps a batch ahead.
void insert_variant(Database& database, std::int64_t run_id, std::size_t number, Variant& variant,
                    const ContentSource& source) {
  constexpr std::size_t batch_size = 4096;
  const std::string_view role = get_enum_name(variant.role);
  database.run_statement("INSERT INTO variants VALUES (?, ?, ?, ?)", run_id, number, role,
                         to_json(serialize_variant_source(variant)));
  write_builds(database, run_id, number, variant.builds, source);
  const auto serialize_batch = [&variant](std::size_t first) {
    std::vector<JsonColumns> batch;
    for (std::size_t i = first; i < std::min(first + batch_size, variant.results.size()); ++i)
      batch.push_back(serialize_columns(variant.results[i], 0));
    return batch;
  };
  std::vector<JsonColumns> batch = serialize_batch(0);
  for (std::size_t index = 0; !batch.empty();) {
    const std::size_t end = index + batch.size();
    auto next =
        std::async(end < variant.results.size() ? std::launch::async : std::launch::deferred, serialize_batch, end);
    for (const JsonColumns& columns : batch) {
      Result& result = variant.results[index++];
      result.id = database.insert_row("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", run_id,
                                      role, result.scenario, columns.params, result.plugin, get_enum_name(result.shape),
                                      get_enum_name(result.status), null_if_empty(result.message), columns.details,
                                      result.recipe, number);
      insert_rounds(database, result, columns);
      write_cause(database, result);
    }
    batch = next.get();
  }
}

}  // namespace

void insert_run(Database& database, Run& run, const ContentSource& source, std::optional<std::int64_t> id) {
  run.id = database.insert_row(
      "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", id, run.uuid, run.name,
      null_if_empty(run.label), get_enum_name(run.status), run.passed, run.started_ms, run.finished_ms, run.command,
      null_if_empty(run.commit), run.dirty, run.version,
      null_if_empty(run.status == RunStatus::running ? get_own_process_identity() : ""), to_json(run.environment),
      to_json(serialize_selection(run.selection)), to_json(run.policy.source), run.config, get_enum_name(run.kind));
  for (std::size_t number = 0; number < run.variants.size(); ++number)
    insert_variant(database, run.id, number, run.variants[number], source);
}

void update_result(Database& database, const Result& result) {
  const std::int64_t stored_round_count =
      database.query_integer("SELECT max(number) + 1 FROM rounds WHERE result_id = ?", result.id);
  const JsonColumns columns = serialize_columns(result, static_cast<std::size_t>(stored_round_count));
  database.run_statement("UPDATE results SET status = ?, message = ?, details = ? WHERE id = ?",
                         get_enum_name(result.status), null_if_empty(result.message), columns.details, result.id);
  insert_rounds(database, result, columns);
  write_cause(database, result);
}

void close_run(Database& database, const RunHeader& run) {
  database.run_statement("UPDATE runs SET status = ?, passed = ?, finished_ms = ?, process = NULL WHERE id = ?",
                         get_enum_name(run.status), run.passed, run.finished_ms, run.id);
}

void update_header(Database& database, const RunHeader& run) {
  database.run_statement("UPDATE runs SET label = ?, git_commit = ?, started_ms = ? WHERE id = ?",
                         null_if_empty(run.label), null_if_empty(run.commit), run.started_ms, run.id);
}

void delete_run(Database& database, std::int64_t id) {
  database.run_statement("DELETE FROM runs WHERE id = ?", id);
}

void insert_summary(Database& database, const Result& result, std::string_view metric, std::string_view unit,
                    const IntervalEstimate& estimate) {
  database.run_statement("INSERT INTO summaries VALUES (?, ?, ?, ?, ?, ?)", result.id, metric, unit, estimate.value,
                         estimate.low, estimate.high);
}

void insert_change(Database& database, const Result& result, std::string_view metric, std::optional<double> base,
                   std::optional<double> current, const IntervalEstimate& change, std::string_view verdict) {
  database.run_statement("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", result.id, metric, base, current,
                         change.value, change.low, change.high, verdict);
}

}  // namespace host
