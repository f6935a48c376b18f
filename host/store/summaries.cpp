#include "store/summaries.hpp"

#include "json/json.hpp"
#include "model/redactor.hpp"

namespace host {

// One step of the index for each name, where DISTINCT would read an entry for each result.
Names list_recorded_scenarios(Database& database) {
  Names names;
  for (;;) {
    Rows row = database.query("SELECT scenario FROM results WHERE scenario > ? ORDER BY scenario LIMIT 1",
                              names.empty() ? "" : names.back());
    if (!row.next()) return names;
    names.push_back(row.read_text());
  }
}

void for_each_result(Database& database, const std::string& scenario,
                     const std::function<void(const ResultEntry&)>& visit) {
  Rows row = database.query("SELECT id, run_id, params FROM results WHERE scenario = ? AND side = 'new'", scenario);
  while (row.next()) visit({row.read_integer(), row.read_integer(), row.read_bytes()});
}

Value read_params(const Database& database, std::string_view params) try {
  return get_process_redactor().tree(parse_json(params));  // An earlier release hid less.
} catch (const std::range_error& error) {
  database.throw_damaged("a result", error);
}

bool has_summaries(Database& database, std::int64_t result_id) {
  return database.query_integer("SELECT 1 FROM summaries WHERE result_id = ?", result_id) != 0;
}

std::optional<double> read_value(Database& database, std::int64_t result_id, const MetricInfo& metric) {
  Rows row =
      database.query("SELECT unit, value FROM summaries WHERE result_id = ? AND metric = ?", result_id, metric.name);
  return row.next() && row.read_bytes() == metric.unit ? row.read_optional_real() : std::nullopt;
}

std::optional<double> read_change(Database& database, std::int64_t result_id, const MetricInfo& metric) {
  Rows row = database.query("SELECT change FROM changes WHERE result_id = ? AND metric = ?", result_id, metric.name);
  return row.next() ? row.read_optional_real() : std::nullopt;
}

}  // namespace host
