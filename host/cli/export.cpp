#include "interchange/export.hpp"

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "experiment/run_repository.hpp"
#include "platform/files.hpp"

namespace host::cli {
namespace {

int execute_export(const Invocation& invocation) {
  if (const auto format = invocation.get_value("format"); format && format->text != "json")
    reject(*format, "must be json; `bench-host show` writes a run in the other formats");
  for (const std::string& path : invocation.get_all("output")) check_output_file(path, invocation);
  RunRepository repository(get_history_path(invocation));
  const Run run = repository.load(invocation.operands.empty() ? "latest" : invocation.operands.front());
  const std::string text =
      export_run(run, [&repository](const std::string& digest) { return repository.content(digest); });
  for (const std::string& path : invocation.get_all("output")) write_file(path, text);
  if (!invocation.has_option("output")) print_output(text);
  return 0;
}

}  // namespace

Command make_export_command() {
  return {
      .name = "export",
      .operands = "[RUN]",
      .max_operands = 1,
      .summary = "Write a run (default: latest), with its rounds and its code, as one file",
      .options = {{{"output", "FILE", "Write to this file instead of stdout", true}, {"format", "FORMAT", "Only json"}},
                  make_history_options()},
      .examples = {{"v1.2 --output v1.2.json", "Write a file for import, show, compare or --against"}},
      .action = execute_export,
  };
}

}  // namespace host::cli
