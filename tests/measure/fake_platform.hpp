#pragma once
// Workers with exact timings on a simulated clock, and an experiment that schedules them.

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "analysis/evaluation.hpp"
#include "experiment/job_scheduler.hpp"

namespace test {

/// How one variant's workers behave.
struct FakeBehavior {
  double operation_ns = 1000;
  /// Extra time of the operations from `first` to `first + count`, counted from the start of a process.
  std::function<double(std::uint64_t first, std::uint64_t count)> get_extra_ns;
  double process_noise = 0;  ///< The standard deviation of the logarithm of a process's speed.
  /// Replaces a response. It gets the request, and the number of this variant's processes before this one.
  std::function<std::optional<host::WorkerResponse>(const host::protocol::Message&, std::size_t)> intercept;
  bool is_exclusive = false;  ///< It cannot start while another worker is alive.
  std::array<double, host::layout_offset_count> offset_slowdowns{1, 1, 1, 1};
  host::Nanoseconds setup_time = std::chrono::milliseconds(1);
  host::protocol::ProbeResult probe_result;
};

struct FakeProcess {
  std::string build;
  host::protocol::Start start;
  std::uint64_t operation_count = 0;
  std::uint64_t first_counted_operation = 0;
};

class FakePlatform final : public host::MeasurementPlatform {
 public:
  std::unique_ptr<host::WorkerConnection> start_worker(const host::Snapshot& snapshot, host::Nanoseconds timeout,
                                                       const host::WorkerOptions& options) override;
  std::unique_ptr<host::CpuAffinity> pin_to_current_cpu() override { return std::make_unique<host::CpuAffinity>(); }
  host::ProcessTree inspect_process_tree(int /*pid*/) override { return {1, 1}; }
  bool has_generated_code(int /*pid*/) override { return false; }
  std::vector<int> list_concurrent_cpus(std::optional<std::size_t> /*max_count*/) override { return cpus; }
  void assign_cpu(int /*cpu*/) override {}
  host::Nanoseconds read_clock() override;
  void sleep_for(host::Nanoseconds duration) override;
  double read_busy_share() override { return 0; }
  double time_reference_workload() override { return 1; }

  std::map<std::string, FakeBehavior> behaviors;  ///< By build name.
  std::function<double(host::Nanoseconds)> get_machine_slowdown = [](host::Nanoseconds) { return 1.0; };
  std::vector<int> cpus;
  std::mutex mutex;  ///< Guards the members below.
  std::mt19937_64 random{1};
  host::Nanoseconds clock{};
  std::deque<FakeProcess> processes;
  std::vector<std::string> counted_slices;  ///< The build of each, in time order.
  std::size_t alive_count = 0;
  std::size_t max_alive_count = 0;
};

/// The variants are named a, b, c... In a measurement, a is the candidate and b the baseline.
class FakeExperiment final : private host::SchedulerListener {
 public:
  explicit FakeExperiment(const std::vector<FakeBehavior>& behaviors, host::RunKind kind = host::RunKind::measurement,
                          const std::string& policy_yaml = "{}");

  /// Measures every scenario on every variant, and evaluates the run.
  host::Evaluation measure(std::uint64_t seed = 1);

  [[nodiscard]] const host::Result& get_result(std::size_t variant) const {
    return run.variants[variant].results.at(0);
  }

  FakePlatform platform;
  host::Run run;
  host::Job job{.sampling = {.counters = false}};
  host::Names scenarios{"work"};
  bool has_layouts = false;
  std::optional<host::Nanoseconds> max_time;

 private:
  void update_fingerprint(const host::JobVariant& /*variant*/) override {}
  void on_result_changed(const host::JobVariant& /*variant*/) override {}
  void on_first_pass_finished() override {}
  void on_progress(const host::Progress& /*progress*/) override {}
  void on_job_finished(const host::Result& /*result*/, const host::Progress& /*progress*/) override {}
};

}  // namespace test
