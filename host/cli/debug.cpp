#include <boost/program_options/parsers.hpp>
#include <filesystem>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "experiment/inspect.hpp"

namespace host::cli {
namespace {

Names read_tool(const Invocation& invocation) {
  Names tool;
  try {
    tool = boost::program_options::split_unix(invocation.get_text("under"));
  } catch (const std::exception& error) {
    throw InputError(std::string("--under: ") + error.what());
  }
  if (tool.empty()) return {"env"};
  if (std::filesystem::path(tool.front()).filename() == "gdb" && !contains(tool, "--args")) tool.emplace_back("--args");
  return tool;
}

int execute_debug(const Invocation& invocation) {
  std::optional<std::uint64_t> iterations;
  constexpr std::int64_t max_iterations = std::int64_t{1} << 50;
  if (const auto count = invocation.get_value("iterations")) iterations = read_count(*count, 1, max_iterations);
  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, get_history_path(invocation));
  const Names failures = debug_scenario(read_selection_request(invocation), read_tool(invocation), iterations, context);
  for (const std::string& failure : failures)
    print_output("check failed: " + escape_control_characters(failure) + "\n");
  if (failures.empty()) print_output("The scenario ran to its end, and no check failed.\n");
  return failures.empty() ? 0 : 1;
}

}  // namespace

Command make_debug_command() {
  return {
      .name = "debug",
      .operands = "CONFIG.yaml|PLUGIN.so...",
      .min_operands = 1,
      .max_operands = unlimited_count,
      .summary = "Run one scenario once, under a debugger, valgrind or a sanitizer",
      .options = {make_single_scenario_options(),
                  {{"under", "COMMAND", "The tool, with its options; the worker's command is appended"},
                   {"iterations", "N", "The number of loop iterations (default: for 0.2 s)"}}},
      .examples = {{"lookup.so --filter index.lookup --under gdb", "Set breakpoints, then type `run`"},
                   {"lookup.so --filter index.lookup --under 'valgrind --error-exitcode=1'", "Look for memory errors"},
                   {"asan/lookup.so --filter index.lookup", "A sanitized build needs no tool"}},
      .action = execute_debug,
  };
}

}  // namespace host::cli
