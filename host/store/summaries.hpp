#pragma once
// Reads the stored summaries and changes of many runs, without their rounds.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "model/names.hpp"
#include "model/value.hpp"
#include "sample/observation.hpp"
#include "store/database.hpp"

namespace host {

/// Returns the names in sorted order.
[[nodiscard]] Names list_recorded_scenarios(Database& database);

struct ResultEntry {
  std::int64_t id = 0;
  std::int64_t run_id = 0;
  std::string_view params;  ///< As JSON.
};

/// Calls `visit` for each run's results of `scenario`, excluding those of baselines.
void for_each_result(Database& database, const std::string& scenario,
                     const std::function<void(const ResultEntry&)>& visit);

/// Decodes an entry's `params`.
[[nodiscard]] Value read_params(const Database& database, std::string_view params);

[[nodiscard]] bool has_summaries(Database& database, std::int64_t result_id);

/// Empty if the result has no value for the metric in this unit.
[[nodiscard]] std::optional<double> read_value(Database& database, std::int64_t result_id, const MetricInfo& metric);
/// Against its run's baseline; empty if it has none.
[[nodiscard]] std::optional<double> read_change(Database& database, std::int64_t result_id, const MetricInfo& metric);

}  // namespace host
