#include "cli/options.hpp"
#include "cli/output.hpp"
#include "experiment/run_order.hpp"
#include "experiment/trends.hpp"
#include "report/history_reports.hpp"

namespace host::cli {
namespace {

int execute_history(const Invocation& invocation) {
  TrendQuery query{.filters = invocation.get_all("filter"),
                   .metrics = invocation.get_all("metric"),
                   .relative = invocation.has_option("relative"),
                   .tip = resolve_branch(invocation.get_text("branch"))};
  query.filters.insert(query.filters.end(), invocation.operands.begin(), invocation.operands.end());
  if (const auto threshold = invocation.get_value("threshold")) query.threshold = read_percentage(*threshold);
  if (const auto limit = invocation.get_value("limit")) query.newest_runs = read_count(*limit, 1, INT32_MAX);
  const Output output(invocation);
  History recorded(get_history_path(invocation), History::Access::read);
  output.write(make_trends_report(read_trends(recorded, query)));
  return 0;
}

}  // namespace

Command make_history_command() {
  return {
      .name = "history",
      .operands = "[GLOB...]",
      .max_operands = unlimited_count,
      .summary = "Show each scenario's trend and its change points",
      .options = {{{"metric", "GLOB", "These metrics (default: time, and those that a scenario reports)", true},
                   {"relative", "", "Chart the stored paired ratios to an anchor run, on any machine"},
                   {"threshold", "PERCENT", "The smallest step to mark (default: 5%)"},
                   {"limit", "N", "Only the newest N runs"}},
                  make_branch_options(),
                  make_filter_options(),
                  make_output_options(),
                  make_history_options()},
      .examples = {{"'rule:*'", "The rules' trends, for each kind of machine"},
                   {"api.get --metric p95 --limit 90", "One percentile over the last 90 runs"},
                   {"--relative", "One trend across machines, from runs that were made with --against"}},
      .action = execute_history,
  };
}

}  // namespace host::cli
