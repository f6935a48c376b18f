#include "cli/options.hpp"
#include "cli/output.hpp"
#include "experiment/run_repository.hpp"

namespace host::cli {
namespace {

int execute_show(const Invocation& invocation) {
  const Output output(invocation);
  RunRepository repository(get_history_path(invocation));
  const Run run = repository.load(invocation.operands.empty() ? "latest" : invocation.operands.front());
  const Evaluation evaluation = repository.add_bisect_range(evaluate(run, run.policy));
  output.write(add_receipts(make_evaluation_report(evaluation, Scope::run, output.get_page_options())));
  return 0;
}

}  // namespace

Command make_show_command() {
  return {
      .name = "show",
      .operands = "[RUN]",
      .max_operands = 1,
      .summary = "Show a recorded run (default: latest)",
      .options = {make_evaluation_output_options(), make_history_options()},
      .examples = {{"12 --all", "As a table, with every result and metric"},
                   {"latest --format json", "With all its evidence"}},
      .action = execute_show,
  };
}

}  // namespace host::cli
