#include "cli/command.hpp"

#include <fmt/format.h>

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "sample/observation.hpp"

namespace host::cli {
namespace {

namespace po = boost::program_options;

po::options_description make_options_description(const Options& options) {
  constexpr unsigned line_length = 100;
  po::options_description description("Options", line_length);
  for (const Option& option : options) {
    if (option.value_name.empty()) {
      description.add_options()(option.name == "help" ? "help,h" : option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value_name),
                                option.help.c_str());
    }
  }
  return description;
}

}  // namespace

Options list_options(const Command& command) {
  Options combined;
  for (const Options& group : command.options) combined.insert(combined.end(), group.begin(), group.end());
  combined.push_back({"help", "", "Show this help"});
  return combined;
}

const std::vector<Command>& get_commands() {
  static const std::vector<Command> commands{
      make_run_command(),    make_diff_command(),   make_compare_command(), make_rank_command(),
      make_list_command(),   make_runs_command(),   make_show_command(),    make_history_command(),
      make_bisect_command(), make_report_command(), make_import_command(),  make_export_command(),
      make_prune_command(),  make_new_command(),    make_explain_command(), make_profile_command(),
      make_debug_command(),  make_doctor_command(), make_generate_command()};
  return commands;
}

std::optional<Value> Invocation::get_value(const std::string& option) const {
  if (!has_option(option)) return std::nullopt;
  Value argument_value = get_text(option);
  argument_value.key = "--" + option;
  return argument_value;
}

Invocation parse_arguments(const Command& command, const Names& arguments, Redactor& redactor) {
  const Options known_options = list_options(command);
  const po::options_description description = make_options_description(known_options);
  std::vector<po::option> parsed;
  try {
    parsed = po::command_line_parser(Names(arguments.begin() + 2, arguments.end()))
                 .options(description)
                 .style(po::command_line_style::default_style & ~po::command_line_style::allow_guessing)
                 .run()
                 .options;
  } catch (const po::unknown_option& error) {
    Names names;
    for (const Option& option : known_options) names.push_back("--" + option.name);
    const std::string argument_value = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw InputError(
        fmt::format("{} has no option {}{}", command.name, argument_value, format_suggestion(argument_value, names)));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }

  Invocation invocation{.arguments = redactor.redact_arguments(arguments), .redactor = redactor};
  for (const po::option& item : parsed) {
    const std::string value = item.value.empty() ? "" : item.value.front();
    const Option* option = find_named(known_options, item.string_key);
    if (option == nullptr) {
      invocation.operands.push_back(value);
      continue;
    }
    // An empty value usually comes from an unset shell variable; treating it as absent would disable a gate.
    const bool took_next_option = item.original_tokens.size() == 2 && value.starts_with("--");
    if (!option->value_name.empty() && (value.empty() || took_next_option)) {
      throw InputError(fmt::format("--{} needs a value: --{} {}", option->name, option->name, option->value_name));
    }
    if (invocation.has_option(option->name) && !option->repeatable)
      throw InputError(fmt::format("--{} is given twice", option->name));
    invocation.options[option->name].push_back(value);
  }
  const std::size_t count = invocation.operands.size();
  if (!invocation.has_option("help") && (count < command.min_operands || count > command.max_operands)) {
    const std::string problem =
        count > command.max_operands
            ? fmt::format("unexpected operand \"{}\"", invocation.operands[command.max_operands])
            : fmt::format("{} requires {}{}; received {}", command.name,
                          command.min_operands < command.max_operands ? "at least " : "",
                          format_count(command.min_operands, "operand"), count);
    throw InputError(fmt::format("{}; usage: bench-host {} {}", problem, command.name, command.operands));
  }
  return invocation;
}

std::string format_program_help() {
  std::string help =
      "bench-host measures scenario plugins, records the runs and compares them.\n\n"
      "Usage: bench-host COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : get_commands()) help += fmt::format("  {:<10}{}\n", command.name, command.summary);
  return help + R"(
Examples:
  bench-host run configs/nightly.yaml                    measure and record a run
  bench-host run configs/nightly.yaml --against latest   measure it beside the last recorded build
  bench-host compare latest~1 latest                     compare two recorded runs

A RUN is a run's number, latest, latest~N, a label, a git revision or an exported file.
Exit status: 0 passed; 1 the gate failed; 2 bad usage or input; 3 could not measure or store.
`bench-host COMMAND --help` lists a command's options; `bench-host --version` prints the version.
)";
}

std::string format_command_help(const Command& command) {
  std::ostringstream help;
  help << fmt::format("{}.\n\nUsage: bench-host {} {}{}[OPTIONS]\n\n", command.summary, command.name, command.operands,
                      command.operands.empty() ? "" : " ")
       << make_options_description(list_options(command)) << "\nExamples:\n";
  for (const auto& [arguments, description] : command.examples) {
    help << fmt::format("  # {}\n  bench-host {} {}\n", description, command.name, arguments);
  }
  return help.str();
}

}  // namespace host::cli
