#pragma once
// The reports that span many runs. Each refers to its argument, which must outlive it.

#include <string>

#include "analysis/bisection.hpp"
#include "analysis/trend.hpp"
#include "report/report.hpp"

namespace host {

[[nodiscard]] Report make_trends_report(const Trends& trends);
[[nodiscard]] Report make_bisection_report(const BisectionResult& result);

/// A trend with its change points, but not its values.
[[nodiscard]] Value serialize_trend(const Trends& trend_set, const Trend& trend);

/// The commits that came after one run, up to another, as git takes them: "3f9c2ab..81d07e4". Empty if one is unknown,
/// or if they are the same.
[[nodiscard]] std::string format_commit_range(const RunHeader& before, const RunHeader& after);

}  // namespace host
