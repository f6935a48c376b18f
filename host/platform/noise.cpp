#include "platform/noise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>

#include "model/names.hpp"
#include "platform/files.hpp"

namespace host {
namespace {

/// A file in /proc or /sys whose first line should match one of `recommended_patterns`.
struct KernelSetting {
  const char* subject;
  const char* path;
  Names recommended_patterns;
  const char* remedy;
};

const std::vector<KernelSetting>& get_kernel_settings() {
  static const std::vector<KernelSetting> settings{
      {"frequency governor",
       "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor",
       {"performance"},
       "The clock speed follows the load: cpupower frequency-set --governor performance"},
      {"frequency boost",
       "/sys/devices/system/cpu/cpufreq/boost",
       {"0"},
       "The clock speed follows the temperature: echo 0 > /sys/devices/system/cpu/cpufreq/boost"},
      {"turbo disabled",
       "/sys/devices/system/cpu/intel_pstate/no_turbo",
       {"1"},
       "The clock speed follows the temperature: echo 1 > /sys/devices/system/cpu/intel_pstate/no_turbo"},
      {"hyper-threading",
       "/sys/devices/system/cpu/smt/active",
       {"0"},
       "Two threads share each core: echo off > /sys/devices/system/cpu/smt/control"},
      {"clock source",
       "/sys/devices/system/clocksource/clocksource0/current_clocksource",
       {"tsc", "kvm-clock", "arch_sys_counter", "hyperv_clocksource_tsc_page"},
       "Reading this clock is slow: boot with clocksource=tsc"},
      {"address randomisation",
       "/proc/sys/kernel/randomize_va_space",
       {"1", "2"},
       "Every process has the same layout, whose luck never averages out: sysctl kernel.randomize_va_space=2"},
      {"huge pages",
       "/sys/kernel/mm/transparent_hugepage/enabled",
       {"*[madvise]*", "*[never]*"},
       "Some processes get huge pages and some do not: echo madvise > /sys/kernel/mm/transparent_hugepage/enabled"},
      {"CPU quota",
       "/sys/fs/cgroup/cpu.max",
       {"max *"},
       "A container that reaches its quota is paused: give it whole CPUs (--cpuset-cpus), not a share (--cpus)"},
      {"mains power",
       "/sys/class/power_supply/AC/online",
       {"1"},
       "A battery limits the clock speed: plug the machine in"},
      {"perf_event_paranoid",
       "/proc/sys/kernel/perf_event_paranoid",
       {"-1", "0", "1", "2"},
       "Only root can read hardware counters: sysctl kernel.perf_event_paranoid=2"},
  };
  return settings;
}

/// Of all CPUs: user, nice, system, idle, I/O wait, interrupts, soft interrupts, stolen.
std::array<double, 8> read_cpu_ticks(const std::string& root) {
  std::ifstream stat(root + "/proc/stat");
  std::string name;
  stat >> name;
  std::array<double, 8> ticks{};
  for (double& each : ticks) stat >> each;
  return ticks;
}

void add_activity(std::vector<Finding>& findings, const std::string& root) {
  constexpr std::chrono::milliseconds sampling_interval{500};
  constexpr double max_busy_share = 0.1;
  constexpr double max_stolen_share = 0.02;
  constexpr std::size_t idle_index = 3;
  constexpr std::size_t io_wait_index = 4;
  constexpr std::size_t stolen_index = 7;
  const auto before = read_cpu_ticks(root);
  std::this_thread::sleep_for(sampling_interval);
  auto ticks = read_cpu_ticks(root);
  std::ranges::transform(ticks, before, ticks.begin(), std::minus());
  const double total_ticks = std::accumulate(ticks.begin(), ticks.end(), 0.0);
  if (total_ticks <= 0) return;
  const double stolen = ticks[stolen_index] / total_ticks;
  const double busy = 1 - (ticks[idle_index] + ticks[io_wait_index]) / total_ticks - stolen;
  findings.push_back({"other work", fmt::format("{:.0f}% of the CPUs", 100 * busy),
                      busy > max_busy_share
                          ? "Other programs share the CPUs and caches: stop them, or measure when they are idle"
                          : ""});
  findings.push_back({"stolen time", fmt::format("{:.0f}%", 100 * stolen),
                      stolen > max_stolen_share
                          ? "The hypervisor gives these CPUs to other guests: use an instance with dedicated cores"
                          : ""});
}

}  // namespace

std::vector<Finding> examine_machine(const std::string& root) {
  std::vector<Finding> findings;
  add_activity(findings, root);
  for (const KernelSetting& setting : get_kernel_settings()) {
    std::string line;
    if (!std::getline(std::ifstream(root + setting.path), line)) continue;
    findings.push_back(
        {setting.subject, line, any_glob_matches(setting.recommended_patterns, line) ? "" : setting.remedy});
  }
  const std::string cpuinfo_path = root + "/proc/cpuinfo";
  if (std::filesystem::exists(cpuinfo_path) && read_file(cpuinfo_path).find(" hypervisor") != std::string::npos) {
    findings.push_back(
        {"virtual machine", "yes",
         "Its speed drifts with its neighbours: gate with --against, which measures both builds side by side"});
  }
  const auto has_pmu = [&](const char* pmu) {
    return std::filesystem::exists(root + "/sys/bus/event_source/devices/" + pmu);
  };
  findings.push_back({"hardware counters",
                      has_pmu("cpu") || has_pmu("cpu_core") || has_pmu("armv8_pmuv3_0") ? "available" : "unavailable"});
  return findings;
}

}  // namespace host
