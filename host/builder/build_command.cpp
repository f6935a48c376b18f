#include "builder/build_command.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>

#include "platform/files.hpp"
#include "platform/signals.hpp"
#include "protocol/child_variables.hpp"
#include "protocol/messages.hpp"

namespace host {
namespace {

/// Keeps the lines around the first error or, if no line looks like one, the last lines.
class OutputExcerpt {
 public:
  void add_line(const std::string& line) {
    constexpr std::size_t max_line_bytes = 400;
    if (has_error_ && lines_.size() == max_line_count) return;
    lines_.push_back(line.substr(0, max_line_bytes));
    if (has_error_) return;
    has_error_ = any_glob_matches({"*: error*", "*: fatal error*", "CMake Error*", "*undefined reference*"}, line);
    while (lines_.size() > (has_error_ ? context_line_count : max_line_count)) lines_.pop_front();
  }

  [[nodiscard]] std::string get_text() const { return join({lines_.begin(), lines_.end()}, "\n"); }

 private:
  static constexpr std::size_t max_line_count = 30;
  static constexpr std::size_t context_line_count = 4;

  std::deque<std::string> lines_;
  bool has_error_ = false;
};

}  // namespace

std::string prepend_to_search_path(const std::string& directories, const char* variable) {
  const char* inherited = std::getenv(variable);
  return inherited != nullptr && *inherited != '\0' ? directories + ":" + inherited : directories;
}

void run_build_command(const BuildContext& context, const Names& command, const std::filesystem::path& directory,
                       std::map<std::string, std::string> variables) {
  constexpr int poll_interval_ms = 100;
  const std::string shim = get_installed_path("google");
  variables["GIT_CEILING_DIRECTORIES"] = context.slot;
  variables["BENCH_DEBUG_PREFIX_MAP"] = context.slot.string() + "=" + protocol::revision_debug_directory;
  variables["PKG_CONFIG_PATH"] = prepend_to_search_path(shim + "/lib/pkgconfig", "PKG_CONFIG_PATH");
  variables["CMAKE_PREFIX_PATH"] = prepend_to_search_path(
      shim + ":" + std::filesystem::path(get_programs_directory()).parent_path().string(), "CMAKE_PREFIX_PATH");
  Names argv{get_installed_path("bench-worker"), "run"};
  argv.insert(argv.end(), command.begin(), command.end());
  std::optional<Child> child;  // Destroyed after `connection`, whose closing ends it.
  DescriptorPair connection = make_socket_pair();
  DescriptorPair output = make_pipe();
  child.emplace(LaunchOptions{argv,
                              variables,
                              {{STDOUT_FILENO, output.child_end.get()},
                               {STDERR_FILENO, output.child_end.get()},
                               {protocol::supervisor_descriptor, connection.child_end.get()},
                               {protocol::guard_descriptor, context.cache.get_lock_descriptor()}},
                              directory});
  output.child_end.close();

  OutputExcerpt excerpt;
  std::string pending;
  std::array<char, 1 << 16> buffer;
  for (bool has_ended = false; !has_ended;) {
    check_signals();
    pollfd readable{output.parent_end.get(), POLLIN, 0};
    if (poll(&readable, 1, poll_interval_ms) <= 0) continue;
    const ssize_t count = read(readable.fd, buffer.data(), buffer.size());
    has_ended = count <= 0;
    pending += has_ended ? "\n" : std::string_view(buffer.data(), static_cast<std::size_t>(count));
    for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos; pending.erase(0, end + 1)) {
      if (end == 0) continue;
      excerpt.add_line(pending.substr(0, end));
      context.on_output(pending.substr(0, end));
    }
  }
  if (child->wait() != 0) throw BuildError(command.front() + " failed:\n" + excerpt.get_text());
}

}  // namespace host
