#include "process/process_tree.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace process {
namespace {

std::string get_proc_path(pid_t pid, const char* name) {
  return "/proc/" + std::to_string(pid) + "/" + name;
}

}  // namespace

std::vector<pid_t> list_process_tree(pid_t root) {
  std::vector<pid_t> pids{root};
  for (std::size_t index = 0; index < pids.size(); ++index) {
    std::error_code ignored_error;
    for (std::filesystem::directory_iterator task(get_proc_path(pids[index], "task"), ignored_error), end; task != end;
         task.increment(ignored_error)) {
      std::ifstream children(task->path() / "children");
      for (pid_t child = 0; children >> child;) pids.push_back(child);
    }
  }
  return pids;
}

std::chrono::nanoseconds read_cpu_time(pid_t pid) {
  constexpr int fields_before_child_times = 13;  // After the command's name, in proc(5).
  clockid_t clock{};
  timespec own_time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &own_time) != 0) return {};
  std::string line;
  std::getline(std::ifstream(get_proc_path(pid, "stat")), line, '\0');
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int index = 0; index < fields_before_child_times; ++index) fields >> line;
  std::int64_t user_ticks = 0;
  std::int64_t system_ticks = 0;
  fields >> user_ticks >> system_ticks;
  const auto tick = std::chrono::nanoseconds(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK);
  return std::chrono::seconds(own_time.tv_sec) + std::chrono::nanoseconds(own_time.tv_nsec) +
         (user_ticks + system_ticks) * tick;
}

std::uint64_t read_peak_memory_bytes(pid_t pid) {
  std::uint64_t peak_kib = 0;
  std::ifstream status(get_proc_path(pid, "status"));
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> peak_kib;
  }
  return peak_kib << 10;
}

bool wait_for_exit(pid_t pid, std::chrono::milliseconds timeout) {
  pollfd process{static_cast<int>(syscall(SYS_pidfd_open, pid, 0)), POLLIN, 0};
  if (process.fd < 0 && errno == ESRCH) return true;
  if (process.fd < 0) throw std::system_error(errno, std::generic_category(), "pidfd_open");
  const long ready_count = TEMP_FAILURE_RETRY(poll(&process, 1, static_cast<int>(timeout.count())));
  close(process.fd);
  return ready_count > 0;
}

}  // namespace process
