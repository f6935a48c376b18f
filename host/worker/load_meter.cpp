#include "worker/load_meter.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace host::worker {

LoadMeter::LoadMeter(Recorder& recorder, const protocol::LoadPlan& plan, double duration_ns)
    : recorder_(recorder),
      timeline_(duration_ns),
      users_(plan.users),
      start_ns_(read_clock_ns()),
      measurement_start_ns_(start_ns_ + static_cast<std::int64_t>(plan.warmup_ns)),
      end_ns_(measurement_start_ns_ + static_cast<std::int64_t>(duration_ns)) {
  if (plan.rate_per_s > 0) schedule_.emplace(plan, duration_ns);
}

std::optional<std::int64_t> LoadMeter::claim_operation(std::uint32_t user_index, std::int64_t now_ns) {
  if (recorder_.has_ended()) return std::nullopt;
  if (schedule_) {
    const auto due_ns = schedule_->get_due_ns(next_operation_index_++);
    return due_ns ? std::optional(measurement_start_ns_ + *due_ns) : std::nullopt;
  }
  // Each user measures an operation even if its warm-up outlasted the whole duration.
  return now_ns < end_ns_ || users_[user_index].last_end_ns == 0 ? std::optional(now_ns) : std::nullopt;
}

void LoadMeter::add_operation(std::uint32_t user_index, const Completion& completion, TimelineCollector::Batch& batch,
                              Observation& work) {
  const auto latency_ns = static_cast<std::uint64_t>(completion.latency_ns);
  timeline_.add_operation(batch, completion.end_ns - measurement_start_ns_, latency_ns, completion.succeeded);
  if (completion.due_ns < measurement_start_ns_) return;
  User& user = users_[user_index];
  if (user.last_end_ns == 0) user.first_due_ns = completion.due_ns;
  user.last_end_ns = completion.end_ns;
  if (!completion.succeeded) return;
  ++user.success_count;
  ++work.operations;
  work.time_ns += completion.latency_ns;
  work.latency.add(latency_ns);
}

void LoadMeter::report_load(const GeneratorUsage& usage) {
  constexpr double max_backlog_fraction = 0.25;
  if (recorder_.has_ended()) return;
  if (std::ranges::all_of(users_, [](const User& user) { return user.success_count == 0; }))
    return recorder_.end_with_usage_error("had no operation that succeeded");
  recorder_.set_load_timeline(timeline_.make_timeline());
  if (usage.is_cpu_limited) {
    recorder_.record_note(
        &ScenarioMetadata::warnings, "generator",
        "the load generator was the limit, or near it: it kept its CPUs busy, or much of the latency is "
        "its own waiting for one; give it more cores, or another machine");
  } else if (usage.backlog_ns > max_backlog_fraction * usage.time_ns) {
    recorder_.record_note(
        &ScenarioMetadata::warnings, "generator",
        "operations fell due while every user was busy, and that wait is in their latency; if the service "
        "did not stall, raise load.users");
  }
}

double LoadMeter::compute_concurrency(double time_ns) const {
  if (schedule_) {
    const std::int64_t last_end_ns = std::ranges::max(users_, {}, &User::last_end_ns).last_end_ns;
    return time_ns / std::max(static_cast<double>(last_end_ns - measurement_start_ns_), schedule_->get_length_ns());
  }
  // Each user's counted operations cover an interval of their own.
  double rate_per_ns = 0;
  double success_count = 0;
  for (const User& user : users_) {
    if (user.last_end_ns <= user.first_due_ns) continue;
    rate_per_ns += user.success_count / static_cast<double>(user.last_end_ns - user.first_due_ns);
    success_count += user.success_count;
  }
  return success_count > 0 ? rate_per_ns * time_ns / success_count : 0;
}

void reserve_descriptors(std::uint32_t user_count) {
  constexpr rlim_t spare_count = 64;
  rlimit file_limit{};
  getrlimit(RLIMIT_NOFILE, &file_limit);
  file_limit.rlim_cur = file_limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &file_limit);
  // Once a process has threads, each doubling of the table waits for an RCU grace period, which would read as latency.
  const auto highest = static_cast<int>(std::min(2 * rlim_t{user_count} + spare_count, file_limit.rlim_max - 1));
  close(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, highest));
}

}  // namespace host::worker
