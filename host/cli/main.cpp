#include <fmt/format.h>

#include <csignal>
#include <cstdio>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "platform/warnings.hpp"

namespace host::cli {
namespace {

constexpr int input_error_status = 2;
constexpr int measurement_error_status = 3;
constexpr int signal_status_base = 128;

int dispatch_command(const Names& arguments, Redactor& redactor) {
  const bool is_help_request = arguments.size() > 1 && contains({"help", "--help", "-h"}, arguments[1]);
  if (arguments.size() == 1 || (is_help_request && arguments.size() == 2)) {
    std::fputs(format_program_help().c_str(), is_help_request ? stdout : stderr);
    return is_help_request ? 0 : input_error_status;
  }
  if (arguments[1] == "--version") {
    print_output(fmt::format("bench-host {}\n", get_host_version()));
    return 0;
  }
  const std::string& name = arguments[is_help_request ? 2 : 1];
  const Command* command = find_named(get_commands(), name);
  if (command == nullptr) {
    Names names;
    for (const Command& each : get_commands()) names.push_back(each.name);
    throw InputError(fmt::format("there is no command \"{}\"{}", name, format_suggestion(name, names)));
  }
  if (!is_help_request) {
    const Invocation invocation = parse_arguments(*command, arguments, redactor);
    if (!invocation.has_option("help")) return command->action(invocation);
  }
  print_output(format_command_help(*command));
  return 0;
}

int report_error(const std::string& message, int status) {
  print_error(message);
  return status;
}

}  // namespace
}  // namespace host::cli

int main(int argc, char** argv) {
  using namespace host;
  Names arguments(argv, argv + argc);
  arguments.at(0) = "bench-host";
  Redactor& redactor = get_process_redactor();
  set_warning_handler(cli::print_error);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the file size limit must fail like any other, and clean up.
  try {
    return cli::dispatch_command(arguments, redactor);
  } catch (const Interrupted& interrupted) {
    return cli::report_error("interrupted", cli::signal_status_base + interrupted.signal);
  } catch (const InputError& error) {
    return cli::report_error(error.what(), cli::input_error_status);
  } catch (const std::exception& error) {
    return cli::report_error(error.what(), cli::measurement_error_status);
  }
}
