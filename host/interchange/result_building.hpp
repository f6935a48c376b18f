#pragma once
// Builds results from another tool's metrics. One process is one round, regardless of its sample count.

#include <string>
#include <vector>

#include "model/run.hpp"

namespace host {

/// Returns a figure that the tool wrote in `unit`, converted to that unit's base unit; NaN if it is absent or not
/// finite. It may be text, such as "1.5" or "1.5ms". Other text throws a std::range_error that names `benchmark`.
[[nodiscard]] double read_figure(const Value& figure, std::string_view unit, std::string_view benchmark);

/// Throws a std::range_error unless `version` is empty or matches one of the patterns `supported`.
void require_schema_version(std::string_view tool, std::string_view field, const std::string& version,
                            const Names& supported);

/// A result with the tool's mean time per operation, as one round. It is an error if that is no duration. A time of 0
/// is below the tool's resolution, and becomes unknown.
[[nodiscard]] Result make_timed_result(std::string name, double mean_ns, double operations = 1);

/// A result that has no metrics: an error or a skip.
[[nodiscard]] Result make_unmeasured_result(std::string name, Status status, const std::string& message);

/// Gives a timed result a round for each process, scaled so that their mean stays the tool's own. Does nothing unless
/// there are several and all are positive.
void split_into_processes(Result& result, const std::vector<double>& times);

/// Adds a metric of the whole benchmark, in the base unit of `info.unit`. One that is NaN stays without a value.
void add_metric(Result& result, MetricInfo info, double value);
/// Adds a duration, if the tool gave it, that is shown and not compared.
void add_duration(Result& result, const std::string& name, const Value& value, std::string_view unit);

/// Parameters that the tool wrote as text, with the types that a config would give them.
[[nodiscard]] Value parse_params(const Value& params);

/// The mean of the values that it is given.
struct RunningMean {
  std::string name;
  double sum = 0;
  double count = 0;

  void add(double value) {
    sum += value;
    ++count;
  }
  [[nodiscard]] double get_mean() const { return sum / count; }
};

}  // namespace host
