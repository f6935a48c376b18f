#pragma once
// A command of the program: its options, its help and its action. Each has a file of its own.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/redactor.hpp"
#include "model/value.hpp"

namespace host::cli {

struct Option {
  std::string name;
  std::string value_name;  ///< Empty for a flag.
  std::string help;
  bool repeatable = false;
};

using Options = std::vector<Option>;

/// The parsed command line.
struct Invocation {
  Names arguments;  ///< Including the program name, with credentials redacted.
  Names operands;
  std::map<std::string, Names> options;
  Redactor& redactor;  ///< Error messages pass through it.

  [[nodiscard]] bool has_option(const std::string& option) const { return options.contains(option); }
  [[nodiscard]] Names get_all(const std::string& option) const {
    return has_option(option) ? options.at(option) : Names{};
  }
  [[nodiscard]] std::string get_text(const std::string& option) const {
    return has_option(option) ? options.at(option).back() : "";
  }
  /// For the readers in model/value.hpp, whose errors then name the option.
  [[nodiscard]] std::optional<Value> get_value(const std::string& option) const;
};

struct Command {
  std::string name;
  std::string operands;  ///< As the usage line shows them.
  std::size_t min_operands = 0;
  std::size_t max_operands = 0;
  std::string summary;
  std::vector<Options> options;
  std::vector<std::pair<std::string, std::string>> examples;  ///< Arguments, and what they do.
  int (*action)(const Invocation&) = nullptr;                 ///< Returns the exit status.
};

inline constexpr std::size_t unlimited_count = SIZE_MAX;

[[nodiscard]] const std::vector<Command>& get_commands();
[[nodiscard]] Options list_options(const Command& command);

/// Throws an InputError on bad usage. With `--help`, the operands are not checked.
[[nodiscard]] Invocation parse_arguments(const Command& command, const Names& arguments, Redactor& redactor);

[[nodiscard]] std::string format_program_help();
[[nodiscard]] std::string format_command_help(const Command& command);

Command make_run_command();
Command make_diff_command();
Command make_compare_command();
Command make_rank_command();
Command make_list_command();
Command make_runs_command();
Command make_show_command();
Command make_history_command();
Command make_bisect_command();
Command make_report_command();
Command make_import_command();
Command make_export_command();
Command make_prune_command();
Command make_new_command();
Command make_explain_command();
Command make_profile_command();
Command make_debug_command();
Command make_doctor_command();
Command make_generate_command();

}  // namespace host::cli
