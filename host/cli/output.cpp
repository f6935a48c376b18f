#include "cli/output.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "cli/options.hpp"
#include "cli/report_redaction.hpp"
#include "platform/file_roles.hpp"
#include "platform/files.hpp"

namespace host::cli {
namespace {

std::string get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Names list_format_names() {
  Names names;
  for (const Format& format : get_formats()) names.push_back(format.name);
  return names;
}

const Format& get_file_format(const std::string& path) {
  Names extensions;
  for (const Format& format : get_formats()) {
    if (contains(format.extensions, to_lower_case(std::filesystem::path(path).extension().string()))) return format;
    extensions.push_back(format.extensions.front());
  }
  throw InputError(
      fmt::format("--output: the name {} must end in one of {}, which chooses its format", path, join(extensions)));
}

// The user did not ask for this file, so it does not decide the exit status: a container often cannot reach it.
void append_summary(const std::string& path, const Report& report) {
  // GitHub discards a step's whole summary above 1 MiB. The margin is for what the step appends later.
  constexpr std::uintmax_t max_summary_bytes = 1'000'000;
  std::error_code size_error;
  const std::uintmax_t file_bytes = std::filesystem::file_size(path, size_error);
  const std::uintmax_t available_bytes = max_summary_bytes - (size_error ? 0 : std::min(file_bytes, max_summary_bytes));
  const std::string markdown = render_markdown(report.page(), available_bytes);
  if (markdown.size() > available_bytes)
    return print_error(
        fmt::format("cannot append to {}, which GITHUB_STEP_SUMMARY names: it would exceed 1 MiB", path));
  std::ofstream file(path, std::ios::app);
  file << markdown << '\n' << std::flush;
  if (!file) print_error(fmt::format("cannot append to {}, which GITHUB_STEP_SUMMARY names", path));
}

TerminalSettings detect_stdout_settings() {
  const auto columns = parse_integer(get_environment_variable("COLUMNS"));
  return {is_terminal(STDOUT_FILENO) && get_environment_variable("NO_COLOR").empty(),
          columns && *columns > 0 ? static_cast<std::size_t>(*columns)
                                  : get_terminal_width(STDOUT_FILENO).value_or(unlimited_size)};
}

}  // namespace

void check_output_file(const std::string& path, const Invocation& invocation) {
  register_input(get_history_path(invocation));
  require_writable(path);
}

Options make_output_options() {
  return {{"format", "FORMAT", fmt::format("The format of stdout: {} (default: table)", join(list_format_names()))},
          {"output", "FILE", "Also write this file, in the format that its extension names", true}};
}

Options make_evaluation_output_options() {
  Options options = make_output_options();
  options.push_back({"all", "", "List unchanged results and every metric in the table and in Markdown"});
  return options;
}

PageOptions read_page_options(const Invocation& invocation) {
  return {invocation.has_option("all"), invocation.get_text("db")};
}

Output::Output(const Invocation& invocation)
    : page_options_(read_page_options(invocation)),
      stdout_format_(
          find_named(get_formats(), invocation.has_option("format") ? invocation.get_text("format") : "table")),
      json_path_(get_environment_variable("BENCH_JSON")),
      summary_path_(get_environment_variable("GITHUB_STEP_SUMMARY")) {
  if (stdout_format_ == nullptr) {
    const std::string argument_value = invocation.get_text("format");
    throw InputError(fmt::format("--format: there is no format \"{}\"{}", argument_value,
                                 format_suggestion(argument_value, list_format_names())));
  }
  register_input(get_history_path(invocation));
  if (!summary_path_.empty()) register_output(summary_path_);
  for (const std::string& path : invocation.get_all("output")) {
    files_.emplace_back(path, &get_file_format(path));
    check_output_file(path, invocation);
  }
  if (!json_path_.empty()) check_output_file(json_path_, invocation);
}

void Output::write(const Report& unredacted) const {
  const Report report = redact_report(unredacted, get_process_redactor());
  auto files = files_;
  if (report.is_verdict && !json_path_.empty()) files.emplace_back(json_path_, find_named(get_formats(), "json"));
  // A failure to write one file must not prevent writing the others.
  std::exception_ptr failure;
  for (const auto& [path, format] : files) {
    try {
      write_file(path, format->render(report, {}));
    } catch (const std::system_error&) {
      failure = std::current_exception();
    }
  }
  if (report.is_verdict && !summary_path_.empty()) append_summary(summary_path_, report);
  print_output(stdout_format_->render(report, detect_stdout_settings()));
  if (failure) std::rethrow_exception(failure);
}

int write_outcome(const Output& output, Evaluation evaluation, Scope scope, const std::exception_ptr& interruption) {
  add_redaction_note(evaluation);
  try {
    if (interruption) std::rethrow_exception(interruption);
  } catch (const std::exception& error) {
    const bool is_input_error = dynamic_cast<const InputError*>(&error) != nullptr;
    if (!is_input_error || evaluation.run->status == RunStatus::complete)
      output.write(make_evaluation_report(evaluation, scope, output.get_page_options()));
    throw;
  }
  output.write(make_evaluation_report(evaluation, scope, output.get_page_options()));
  return static_cast<int>(evaluation.outcome);
}

void print_output(std::string_view text) {
  const bool is_written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!is_written && errno != EPIPE) throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
}

void print_error(const std::string& message) {
  std::fputs(("bench-host: " + escape_control_characters(get_process_redactor()(message), true) + "\n").c_str(),
             stderr);
}

bool is_terminal(int descriptor) {
  return isatty(descriptor) == 1 && get_environment_variable("TERM") != "dumb";
}

std::optional<std::size_t> get_terminal_width(int descriptor) {
  winsize window{};
  if (ioctl(descriptor, TIOCGWINSZ, &window) != 0 || window.ws_col == 0) return std::nullopt;
  return window.ws_col;
}

}  // namespace host::cli
