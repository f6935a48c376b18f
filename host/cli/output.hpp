#pragma once

#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/command.hpp"
#include "report/report.hpp"

namespace host::cli {

[[nodiscard]] Options make_output_options();
/// The same with `--all`, for a command that prints an evaluation.
[[nodiscard]] Options make_evaluation_output_options();
[[nodiscard]] PageOptions read_page_options(const Invocation& invocation);

/// Throws an InputError if the file cannot be written, or is the history or another input.
void check_output_file(const std::string& path, const Invocation& invocation);

/// Where a command's report goes: stdout, the files that `--output` names and, for a verdict, those that CI names.
class Output {
 public:
  /// Throws an InputError for an unknown format or a file that cannot be written, so construct it before measuring.
  explicit Output(const Invocation& invocation);

  void write(const Report& unredacted) const;
  [[nodiscard]] const PageOptions& get_page_options() const { return page_options_; }

 private:
  PageOptions page_options_;
  const Format* stdout_format_;
  std::vector<std::pair<std::string, const Format*>> files_;
  std::string json_path_;     ///< $BENCH_JSON
  std::string summary_path_;  ///< $GITHUB_STEP_SUMMARY
};

/// Writes the report, then rethrows `interruption` if it is set, or returns the exit status. If an InputError left the
/// run incomplete, it is rethrown without a report.
int write_outcome(const Output& output, Evaluation evaluation, Scope scope, const std::exception_ptr& interruption);

/// Throws std::system_error if the write to stdout fails.
void print_output(std::string_view text);

/// Prints an error or a warning to stderr, with credentials hidden.
void print_error(const std::string& message);

/// Whether a descriptor is a terminal that can move its cursor.
[[nodiscard]] bool is_terminal(int descriptor);

/// Returns the number of columns of the terminal, or std::nullopt if `descriptor` is none or reports no size.
[[nodiscard]] std::optional<std::size_t> get_terminal_width(int descriptor);

}  // namespace host::cli
