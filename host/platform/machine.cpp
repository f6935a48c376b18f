#include "platform/machine.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

namespace host {
namespace {

std::string read_first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// The value on the first line of `path` that reads `name <separator> value`.
std::string read_field(const char* path, std::string_view name, char separator) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t offset = line.find(separator);
    if (offset == std::string::npos || trim(std::string_view(line).substr(0, offset)) != name) continue;
    std::erase(line, '"');
    return std::string(trim(std::string_view(line).substr(offset + 1)));
  }
  return "";
}

// Virtual machines give one name to several generations of a CPU, and Arm gives none: the numbers tell them apart.
std::string read_cpu_id() {
  Names parts;
  for (const char* name : {"vendor_id", "cpu family", "model", "CPU implementer", "CPU part"}) {
    if (std::string value = read_field("/proc/cpuinfo", name, ':'); !value.empty()) parts.push_back(std::move(value));
  }
  return join(parts, "-");
}

std::string get_process_identity(const std::string& pid) {
  const std::string stat = read_first_line("/proc/" + pid + "/stat");
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string state;
  std::string start_time;
  fields >> state;
  constexpr int state_field = 3;  // Field numbers are those of proc(5).
  constexpr int start_time_field = 22;
  for (int number = state_field + 1; number <= start_time_field; ++number) fields >> start_time;
  return state == "Z" ? ""
                      : fmt::format("{} {} {}", pid, start_time, read_first_line("/proc/sys/kernel/random/boot_id"));
}

}  // namespace

Value describe_machine() {
  utsname system{};
  uname(&system);
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  double load = 0;
  std::ifstream("/proc/loadavg") >> load;
  const std::string cpu = read_field("/proc/cpuinfo", "model name", ':');
  return Value::map()
      .set("cpu", cpu.empty() ? read_cpu_id() : cpu)
      .set("cpu_id", read_cpu_id())
      .set("cores", CPU_COUNT(&allowed))
      .set("architecture", system.machine)
      .set("memory_bytes", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))
      .set("os", Value::or_null(read_field("/etc/os-release", "PRETTY_NAME", '=')))
      .set("kernel", fmt::format("{} {}", system.sysname, system.release))
      .set("hostname", system.nodename)
      .set("governor", Value::or_null(read_first_line("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")))
      .set("load", load)
      .set("nice", getpriority(PRIO_PROCESS, 0));
}

double read_busy_share() {
  static const auto cpus = static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  double average = 0;
  int runnable = 1;
  std::ifstream("/proc/loadavg") >> average >> average >> average >> runnable;
  return std::max(runnable - 1, 0) / cpus;
}

std::int64_t get_epoch_ms() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

std::string make_random_uuid() {
  return read_first_line("/proc/sys/kernel/random/uuid");
}

std::string get_own_process_identity() {
  return get_process_identity(std::to_string(getpid()));
}

bool is_process_alive(const std::string& identity) {
  const auto pid = parse_integer(identity.substr(0, identity.find(' ')));
  return pid && get_process_identity(std::to_string(*pid)) == identity;
}

void raise_scheduling_priority() {
  // The kernel's sched_attr, which glibc declares only from 2.41 on.
  struct {
    std::uint32_t size = sizeof *this;
    std::uint32_t policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    // From Linux 6.12 on, a thread that requests a short time slice preempts others when it wakes.
    std::uint64_t slice_ns = std::chrono::nanoseconds(std::chrono::microseconds(500)).count();
    std::uint64_t deadline_ns = 0;
    std::uint64_t period_ns = 0;
  } attributes;
  if (sched_getscheduler(0) != SCHED_OTHER) return;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
  constexpr int raised_nice = -15;
  if (attributes.nice == 0) setpriority(PRIO_PROCESS, 0, raised_nice);
}

CpuPinGuard::CpuPinGuard(int cpu) {
  if (cpu < 0 || sched_getaffinity(0, sizeof mask_, &mask_) != 0) return;
  cpu_set_t current_cpu;
  CPU_ZERO(&current_cpu);
  CPU_SET(cpu, &current_cpu);
  if (sched_setaffinity(0, sizeof current_cpu, &current_cpu) == 0) cpu_ = cpu;
}

std::vector<std::int32_t> CpuPinGuard::get_allowed_cpus() const {
  std::vector<std::int32_t> cpus;
  for (std::int32_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask_)) cpus.push_back(cpu);
  }
  return cpus;
}

CpuPinGuard::~CpuPinGuard() {
  if (cpu_ >= 0) sched_setaffinity(0, sizeof mask_, &mask_);
}

}  // namespace host
