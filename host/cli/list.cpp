#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "config/config.hpp"
#include "experiment/run_planning.hpp"

namespace host::cli {
namespace {

int execute_list(const Invocation& invocation) {
  RunRequest request = read_selection_request(invocation);
  if (request.sources.empty()) request.sources = list_bundled_plugins();
  if (request.sources.empty()) throw InputError("no plugins are bundled here; name a config or a plugin");
  const Output output(invocation);
  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, request.history_path);
  output.write(make_jobs_report(list_jobs(request, context)));
  return 0;
}

}  // namespace

Command make_list_command() {
  return {
      .name = "list",
      .operands = "[CONFIG.yaml|PLUGIN.so...]",
      .max_operands = unlimited_count,
      .summary = "List the scenarios that a run would measure",
      .options = {make_selection_options(), make_output_options(), make_history_options()},
      .examples = {{"", "List the scenarios of all bundled plugins"},
                   {"configs/nightly.yaml --filter 'rule:*'", "List a config's matching scenarios"}},
      .action = execute_list,
  };
}

}  // namespace host::cli
