#pragma once
// Writes a run to the history incrementally. Each function works within its caller's transaction.

#include <optional>
#include <string_view>

#include "model/run.hpp"
#include "store/archive.hpp"

namespace host {

/// Stores the run with its builds and all that its results hold so far, and gives it and them their ids.
/// `id` is that of a deleted copy which it replaces.
void insert_run(Database& database, Run& run, const ContentSource& source, std::optional<std::int64_t> id = {});

/// Stores the result's status and metadata, and the rounds that the history lacks.
void update_result(Database& database, const Result& result);

/// Stores the run's status, verdict and end.
void close_run(Database& database, const RunHeader& run);

/// Stores the run's label, commit and start.
void update_header(Database& database, const RunHeader& run);

/// Leaves its archived code, which `drop_unused_builds` deletes.
void delete_run(Database& database, std::int64_t id);

/// A derived value with its interval, stored for SQL and for trends. Nothing else reads it.
struct IntervalEstimate {
  std::optional<double> value;
  std::optional<double> low;
  std::optional<double> high;
};
void insert_summary(Database& database, const Result& result, std::string_view metric, std::string_view unit,
                    const IntervalEstimate& estimate);
void insert_change(Database& database, const Result& result, std::string_view metric, std::optional<double> base,
                   std::optional<double> current, const IntervalEstimate& change, std::string_view verdict);

}  // namespace host
