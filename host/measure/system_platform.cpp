#include "measure/system_platform.hpp"

#include <mutex>
#include <thread>

#include "hardware_counters/hardware_counter.hpp"
#include "measure/reference.hpp"
#include "measure/shared_workers.hpp"
#include "platform/machine.hpp"
#include "platform/resource_limits.hpp"
#include "protocol/child_variables.hpp"

namespace host {
namespace {

thread_local int assigned_cpu = -1;

class SystemCpuAffinity final : public CpuAffinity {
 public:
  explicit SystemCpuAffinity(int cpu) : guard_(cpu) {
    home_cpu = guard_.get_cpu();
    allowed_cpus = guard_.get_allowed_cpus();
  }

 private:
  CpuPinGuard guard_;
};

class SystemPlatform final : public MeasurementPlatform {
 public:
  SystemPlatform(const Workspace& workspace, WorkerMonitor& monitor) : workspace_(workspace), monitor_(monitor) {}

  std::unique_ptr<WorkerConnection> start_worker(const Snapshot& snapshot, Nanoseconds timeout,
                                                 const WorkerOptions& options) override {
    // A process that one thread starts would inherit the file that another is writing, which could then not be
    // executed.
    const std::lock_guard lock(start_mutex_);
    const auto start_process = [&] {
      const WorkerFiles files{options.layout != 0 ? get_layout(snapshot, options.layout) : nullptr,
                              options.traces_code ? get_graph(snapshot) : nullptr};
      return std::make_unique<WorkerProcess>(workspace_, snapshot, timeout, monitor_, options, files);
    };
    if (options.shared_process)
      return shared_workers_.connect(snapshot, *options.shared_process, timeout, start_process);
    return start_process();
  }
  std::unique_ptr<CpuAffinity> pin_to_current_cpu() override {
    return std::make_unique<SystemCpuAffinity>(assigned_cpu >= 0 ? assigned_cpu : sched_getcpu());
  }
  ProcessTree inspect_process_tree(int pid) override { return read_process_tree(pid); }
  bool has_generated_code(int pid) override { return host::has_generated_code(pid); }

  // Two threads of one core would slow each other by up to half.
  std::vector<int> list_concurrent_cpus(std::optional<std::size_t> max_count) override {
    constexpr double max_default_count = 8;  // Jobs share the last cache level and the memory bandwidth.
    ResourceLimits limits = read_resource_limits();
    const double preferred_count = max_count ? static_cast<double>(std::min(*max_count, limits.cpus.size()))
                                             : std::min({static_cast<double>(limits.core_count), max_default_count,
                                                         limits.memory_bytes / max_concurrent_job_bytes});
    limits.cpus.resize(static_cast<std::size_t>(std::min(preferred_count, limits.cpu_quota)));
    return limits.cpus;
  }
  void assign_cpu(int cpu) override { assigned_cpu = cpu; }
  bool has_instruction_counter() override {
    const char* variable = std::getenv("BENCH_CALLGRIND");
    return (variable == nullptr || *variable == '\0') && hardware_counters::can_count_instructions();
  }
  Nanoseconds read_clock() override { return std::chrono::steady_clock::now() - created_; }
  void sleep_for(Nanoseconds duration) override { std::this_thread::sleep_for(duration); }
  double read_busy_share() override { return host::read_busy_share(); }
  double time_reference_workload() override { return time_reference_ns(); }

 private:
  /// All scenarios of a build go through the same layouts, so those are kept.
  std::shared_ptr<const LayoutDirectory> get_layout(const Snapshot& snapshot, std::uint32_t number) {
    constexpr std::uint64_t max_kept_bytes = 64 << 20;
    const std::pair key{snapshot.directory, number};
    if (const auto kept = layouts_.find(key); kept != layouts_.end()) return kept->second;
    auto layout = std::make_shared<const LayoutDirectory>(workspace_, snapshot, number);
    if (kept_layout_bytes_ + layout->get_size_bytes() > max_kept_bytes) return layout;
    kept_layout_bytes_ += layout->get_size_bytes();
    return layouts_[key] = layout;
  }

  std::shared_ptr<const CodeGraph> get_graph(const Snapshot& snapshot) {
    auto& graph = graphs_[{snapshot.directory, snapshot.build.launch.get_value(protocol::revision_variable)}];
    if (!graph) graph = std::make_shared<const CodeGraph>(build_snapshot_graph(snapshot));
    return graph;
  }

  const Workspace& workspace_;
  WorkerMonitor& monitor_;
  std::mutex start_mutex_;  // It also guards the layouts and graphs.
  std::map<std::pair<std::string, std::uint32_t>, std::shared_ptr<const LayoutDirectory>> layouts_;
  std::uint64_t kept_layout_bytes_ = 0;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const CodeGraph>> graphs_;
  SharedWorkers shared_workers_;  // Only jobs that run alone use it.
  std::chrono::steady_clock::time_point created_ = std::chrono::steady_clock::now();
};

}  // namespace

std::unique_ptr<MeasurementPlatform> make_system_platform(const Workspace& workspace, WorkerMonitor& monitor) {
  return std::make_unique<SystemPlatform>(workspace, monitor);
}

}  // namespace host
