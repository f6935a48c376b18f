#include "measure/fake_platform.hpp"

#include <cmath>

#include "analysis/rate_budgets.hpp"
#include "config/yaml.hpp"

namespace test {
namespace {

using namespace host;

class FakeWorker final : public WorkerConnection {
 public:
  FakeWorker(FakePlatform& platform, const std::string& build, std::uint32_t layout)
      : platform_(platform),
        behavior_(platform.behaviors.at(build)),
        process_number_(static_cast<std::size_t>(std::ranges::count(platform.processes, build, &FakeProcess::build))),
        process_(platform.processes.emplace_back(FakeProcess{build})),
        slowdown_(std::exp(behavior_.process_noise * std::normal_distribution<double>()(platform.random)) *
                  behavior_.offset_slowdowns.at(layout % layout_offset_count)) {
    platform_.max_alive_count = std::max(platform_.max_alive_count, ++platform_.alive_count);
  }
  ~FakeWorker() override {
    const std::lock_guard lock(platform_.mutex);
    --platform_.alive_count;
  }

  WorkerResponse send_request(const protocol::Message& request) override {
    if (auto response = behavior_.intercept ? behavior_.intercept(request, process_number_) : std::nullopt)
      return *response;
    const std::lock_guard lock(platform_.mutex);
    if (const auto* slice = std::get_if<protocol::Slice>(&request)) return run_slice(*slice);
    if (std::holds_alternative<protocol::Probe>(request)) return behavior_.probe_result;
    const auto* start = std::get_if<protocol::Start>(&request);
    if (start == nullptr) return report_;
    process_.start = *start;
    platform_.clock += behavior_.setup_time;
    if (behavior_.is_exclusive && platform_.alive_count > 1) return WorkerFailure{"found its port in use"};
    if (start->scenario == "loop") return protocol::Ready{1};
    run_slice({.counted = true});
    return report_;
  }

  std::string finish() override { return ""; }

  [[nodiscard]] std::optional<ExecutedCode> read_executed_code() const override {
    return ExecutedCode{std::make_shared<const CodeGraph>()};
  }

 private:
  protocol::SliceDone run_slice(const protocol::Slice& slice) {
    const double extra_ns = behavior_.get_extra_ns ? behavior_.get_extra_ns(process_.operation_count, slice.count) : 0;
    const double time_ns = (behavior_.operation_ns * static_cast<double>(slice.count) + extra_ns) * slowdown_ *
                           platform_.get_machine_slowdown(platform_.clock);
    if (slice.counted) {
      if (report_.observation.operations == 0) process_.first_counted_operation = process_.operation_count;
      report_.observation.operations += slice.count;
      report_.observation.time_ns += time_ns;
      platform_.counted_slices.push_back(process_.build);
    }
    process_.operation_count += slice.count;
    platform_.clock += Nanoseconds(time_ns);
    return {time_ns, time_ns};
  }

  FakePlatform& platform_;
  const FakeBehavior& behavior_;
  std::size_t process_number_;
  FakeProcess& process_;
  double slowdown_;
  protocol::Report report_;
};

}  // namespace

std::unique_ptr<WorkerConnection> FakePlatform::start_worker(const Snapshot& snapshot, Nanoseconds /*timeout*/,
                                                             const WorkerOptions& options) {
  const std::lock_guard lock(mutex);
  return std::make_unique<FakeWorker>(*this, snapshot.build.name, options.layout);
}

Nanoseconds FakePlatform::read_clock() {
  const std::lock_guard lock(mutex);
  return clock;
}

void FakePlatform::sleep_for(Nanoseconds duration) {
  const std::lock_guard lock(mutex);
  clock += duration;
}

FakeExperiment::FakeExperiment(const std::vector<FakeBehavior>& behaviors, RunKind kind,
                               const std::string& policy_yaml) {
  run.kind = kind;
  run.status = RunStatus::complete;
  run.policy = read_policy(parse_yaml(policy_yaml, "policy"));
  run.variants.resize(behaviors.size());
  for (std::size_t index = 0; index < behaviors.size(); ++index) {
    Variant& variant = run.variants[index];
    variant.description = std::string(1, static_cast<char>('a' + index));
    variant.role = run.is_ranking() ? VariantRole::entry : index == 0 ? VariantRole::candidate : VariantRole::baseline;
    platform.behaviors[variant.description] = behaviors[index];
  }
}

Evaluation FakeExperiment::measure(std::uint64_t seed) {
  platform.random.seed(seed);
  job.descriptor.name = job.descriptor.shape == Shape::loop ? "loop" : "whole_process";
  const Redactor redactor;
  MeasurementContext context{platform, redactor, std::mt19937_64(seed)};
  context.meets_budgets = [this](const Result& probe) { return meets_rate_budgets(probe, run.policy); };
  for (Variant& variant : run.variants) {
    for (const std::string& scenario : scenarios)
      variant.results.push_back({.scenario = scenario, .shape = job.descriptor.shape});
  }
  JobScheduler scheduler(context, run, {.max_time = max_time, .measures_all = true}, *this);
  std::deque<Snapshot> snapshots;
  for (std::size_t scenario = 0; scenario < scenarios.size(); ++scenario) {
    std::vector<JobVariant> variants;
    for (Variant& variant : run.variants) {
      const Snapshot& snapshot = snapshots.emplace_back(Snapshot{
          .build = {variant.description}, .directory = scenarios[scenario], .linkage = {.has_layouts = has_layouts}});
      variants.push_back(
          {&snapshot, job, &variant.results[scenario], variants.size(), variant.role == VariantRole::baseline});
    }
    scheduler.add_job(std::move(variants));
  }
  scheduler.run();
  return evaluate(run, run.policy);
}

}  // namespace test
