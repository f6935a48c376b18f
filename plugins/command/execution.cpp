#include "command/execution.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "spawn/spawn.hpp"

namespace command {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::nanoseconds;

/// The run time and run-queue time of a process's main thread.
struct SchedulerTimes {
  long long running_ns = 0;
  long long queued_ns = 0;
};

SchedulerTimes read_scheduler_times(const char* schedstat_path) {
  std::array<char, 96> line{};
  const int file = open(schedstat_path, O_RDONLY | O_CLOEXEC);
  const bool was_read = read(file, line.data(), line.size() - 1) > 0;
  close(file);
  char* rest = line.data();
  return was_read ? SchedulerTimes{std::strtoll(rest, &rest, 10), std::strtoll(rest, nullptr, 10)} : SchedulerTimes{};
}

/// Written by the child to shared memory immediately before exec.
struct ExecState {
  Clock::time_point time;
  SchedulerTimes before;
  int error = 0;
};

class OutputFile {
 public:
  explicit OutputFile(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { close(descriptor_); }
  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

nanoseconds to_duration(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

/// Returns the number of runnable tasks other than the calling thread.
int count_other_runnable_tasks() {
  double load_average = 0;
  int runnable_count = 1;
  std::ifstream("/proc/loadavg") >> load_average >> load_average >> load_average >> runnable_count;
  return runnable_count - 1;
}

/// Waits until the process has exited. Meanwhile it deallocates all but the tail of a large output.
void wait_for_exit(pid_t pid, const OutputFile& output) {
  constexpr std::chrono::milliseconds poll_interval{100};
  constexpr off_t max_retained_bytes = 256 << 20;
  constexpr off_t tail_bytes = 1 << 20;
  pollfd process{static_cast<int>(syscall(SYS_pidfd_open, pid, 0)), POLLIN, 0};
  if (process.fd < 0) return;
  for (off_t freed_bytes = 0; poll(&process, 1, poll_interval.count()) == 0;) {
    const off_t size_bytes = lseek(output.get(), 0, SEEK_CUR);
    if (size_bytes - freed_bytes < max_retained_bytes) continue;
    freed_bytes = size_bytes - tail_bytes;
    fallocate(output.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, freed_bytes);
  }
  close(process.fd);
}

}  // namespace

// A fork, not posix_spawn: a child that shared our memory would inherit its size as its own peak. The child reads the
// clock itself, so the fork's cost stays out of the time.
ExecutionResult execute_command(const process::Command& command, const std::string& scratch_directory) {
  // Never /dev/null: programs such as grep detect it, and skip their work.
  const OutputFile output(scratch_directory + "/stdout");
  const OutputFile errors(scratch_directory + "/stderr");
  const std::vector<char*> arguments = spawn::make_exec_array(command.arguments);
  const std::vector<char*> environment = spawn::make_exec_array(command.environment);
  const bool was_busy = count_other_runnable_tasks() > 0;
  void* shared =
      mmap(nullptr, sizeof(ExecState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  const pid_t pid = shared == MAP_FAILED ? -1 : fork();
  if (pid < 0) throw std::system_error(errno, std::generic_category(), "cannot run " + command.arguments.front());
  auto* exec_state = static_cast<ExecState*>(shared);
  if (pid == 0) {
    if (dup2(output.get(), STDOUT_FILENO) >= 0 && dup2(errors.get(), STDERR_FILENO) >= 0 &&
        chdir(command.working_directory.c_str()) == 0) {
      exec_state->before = read_scheduler_times("/proc/self/schedstat");
      exec_state->time = Clock::now();
      execve(arguments.front(), arguments.data(), environment.data());
    }
    exec_state->error = errno;
    _exit(127);
  }

  wait_for_exit(pid, output);
  siginfo_t exit_info{};
  while (waitid(P_PID, static_cast<id_t>(pid), &exit_info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  const auto end_time = Clock::now();
  const SchedulerTimes after = read_scheduler_times(("/proc/" + std::to_string(pid) + "/schedstat").c_str());
  rusage usage{};
  wait4(pid, nullptr, 0, &usage);
  const ExecState start = *exec_state;
  munmap(shared, sizeof(ExecState));
  if (start.error != 0)
    throw std::system_error(start.error, std::generic_category(), "cannot run " + command.arguments.front());

  const nanoseconds cpu = to_duration(usage.ru_utime) + to_duration(usage.ru_stime);
  constexpr std::chrono::microseconds accounting_tolerance{100};
  const bool is_single_threaded = cpu < nanoseconds(after.running_ns) + accounting_tolerance;
  // A client may wait for the very server whose work belongs to its time. Exiting counts as one voluntary switch.
  constexpr std::chrono::microseconds min_time_slice{250};
  const bool may_use_server = !was_busy || usage.ru_nvcsw > 1 || (usage.ru_nivcsw - 1) * min_time_slice > cpu;
  const nanoseconds queued(is_single_threaded && !may_use_server ? after.queued_ns - start.before.queued_ns : 0);
  return {.status = exit_info.si_code == CLD_EXITED ? exit_info.si_status : 128 + exit_info.si_status,
          .started_ns = nanoseconds(start.time.time_since_epoch()).count(),
          .wall_time = std::max(end_time - start.time - queued, nanoseconds(1)),
          .cpu_time = cpu - nanoseconds(start.before.running_ns),
          .peak_memory_bytes = usage.ru_maxrss * 1024,
          .output_tail = process::read_file_tail(output.get()),
          .error_tail = process::read_file_tail(errors.get())};
}

}  // namespace command
