#include <algorithm>

#include "cli/options.hpp"
#include "cli/output.hpp"

namespace host::cli {
namespace {

int execute_runs(const Invocation& invocation) {
  const Output output(invocation);
  const auto limit = invocation.get_value("limit");
  const std::int64_t max_count = limit ? read_count(*limit, 1, INT32_MAX) : INT32_MAX;
  std::vector<RunHeader> headers = History(get_history_path(invocation), History::Access::read).load_headers();
  headers.erase(headers.begin(), headers.end() - std::min(max_count, std::ssize(headers)));
  output.write(make_runs_report(headers, headers.empty() ? "The history has no runs." : ""));
  return 0;
}

}  // namespace

Command make_runs_command() {
  return {
      .name = "runs",
      .summary = "List the recorded runs, oldest first",
      .options = {{{"limit", "N", "Only the newest N"}}, make_output_options(), make_history_options()},
      .examples = {{"--limit 10", "The last ten"}},
      .action = execute_runs,
  };
}

}  // namespace host::cli
