#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "cli/output.hpp"
#include "model/enum_names.hpp"

namespace host::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds terminal_update_interval = 200ms;
constexpr std::chrono::milliseconds log_update_interval = 10s;
constexpr std::size_t default_terminal_columns = 80;

void write_stderr(const std::string& text) {
  std::fputs(text.c_str(), stderr);
}

std::string format_remaining_time(const Progress& progress) {
  if (!progress.left) return "";
  const auto seconds = static_cast<long>(std::ceil(*progress.left / 1s));
  return fmt::format(", about {}:{:02} left", seconds / 60, seconds % 60);
}

}  // namespace

ProgressDisplay::ProgressDisplay()
    : is_terminal_(is_terminal(STDERR_FILENO)), next_update_time_(is_terminal_ ? 0ms : log_update_interval) {}

void ProgressDisplay::progress(const Progress& progress) {
  if (progress.elapsed < next_update_time_) return;
  next_update_time_ = progress.elapsed + (is_terminal_ ? terminal_update_interval : log_update_interval);
  const std::string state =
      fmt::format("{}/{} done{}", progress.finished, progress.total, format_remaining_time(progress));
  if (!is_terminal_) return write_stderr("Measuring: " + state + "\n");

  constexpr std::size_t bar_width = 24;
  if (progress.left)
    completed_fraction_ = std::max(completed_fraction_, progress.elapsed / (progress.elapsed + *progress.left + 1ms));
  const std::string filled(static_cast<std::size_t>(completed_fraction_ * bar_width), '#');
  show_status_line(fmt::format("[{:.<{}}] {}  {}", filled, bar_width, state, progress.current));
}

void ProgressDisplay::building(const std::string& revision, const std::string& line) {
  const auto now = std::chrono::steady_clock::now();
  const bool is_step = line.starts_with('[') || line.starts_with("-- ");
  if (!line.empty() &&
      (!is_step || now - last_build_update_ < (is_terminal_ ? terminal_update_interval : log_update_interval)))
    return;
  last_build_update_ = now;
  const std::string status = fmt::format("Building {}{}{}", revision, line.empty() ? "" : ": ", line);
  is_terminal_ ? show_status_line(status) : write_stderr(escape_control_characters(status) + "\n");
}

void ProgressDisplay::show_status_line(const std::string& line) {
  const std::size_t columns = get_terminal_width(STDERR_FILENO).value_or(default_terminal_columns);
  write_stderr(fmt::format("\r{:.{}}\033[K", escape_control_characters(line), columns - 1));
  is_bar_visible_ = true;
}

void ProgressDisplay::finished(const Result& result, const Progress& progress) {
  if (is_terminal_) return;
  const std::string outcome = result.status == Status::ok ? format_count(result.rounds.size(), "round")
                                                          : std::string(get_enum_name(result.status));
  write_stderr(fmt::format("[{}/{}] {}: {}\n", progress.finished, progress.total,
                           escape_control_characters(result.get_label()), outcome));
}

void ProgressDisplay::plugin_output(std::string_view lines) {
  clear();
  write_stderr(escape_control_characters(lines, true));
}

void ProgressDisplay::clear() {
  if (std::exchange(is_bar_visible_, false)) write_stderr("\r\033[K");
}

}  // namespace host::cli
