#include "measure/worker_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "measure/dependencies.hpp"
#include "measure/message_conversion.hpp"
#include "platform/machine.hpp"

namespace host {

WorkerGroup::WorkerGroup(MeasurementContext& context, std::span<const JobVariant> variants,
                         std::span<const std::size_t> variant_indices, const RoundParameters& parameters,
                         const CpuAffinity& affinity)
    : context_(context),
      variants_(variants),
      started_ms_(get_epoch_ms()),
      initial_busy_share_(context.platform.read_busy_share()),
      home_cpu_(affinity.home_cpu) {
  // An idle process must not exist beside a variant that has to run alone.
  const bool shares_process = parameters.may_share_process && variant_indices.size() == variants.size() &&
                              get_shared_startup_time(variants).count() > 0;
  while (size() < variant_indices.size() && !failure_) {
    std::vector<protocol::Start> requests;
    while (size() < variant_indices.size() && requests.size() < parameters.setup_concurrency)
      requests.emplace_back(add_member(variant_indices[size()], parameters, shares_process)).cpus =
          affinity.allowed_cpus;
    start_scenarios(requests);
  }
}

protocol::Start WorkerGroup::add_member(std::size_t variant_index, const RoundParameters& parameters,
                                        bool shares_process) {
  const JobVariant& variant = variants_[variant_index];
  const Nanoseconds timeout =
      variant.job.sampling.timeout + Nanoseconds(parameters.load.warmup_ns + parameters.load.total_duration_ns);
  const Snapshot& snapshot = *variant.snapshot;
  WorkerOptions options{.layout = variant.get_layout(parameters.number),
                        .traces_code = parameters.traces_code && !shares_process};
  if (parameters.logs_child_files)
    options.child_file_logging = select_child_file_logging(snapshot, variant.result->metadata);
  if (shares_process) options.shared_process = {variant.variant_index, parameters.number};
  Member& member =
      members_.emplace_back(Member{variant_index, context_.platform.start_worker(snapshot, timeout, options)});
  if (const auto scale = parameters.operation_scales.find(variant.variant_index);
      scale != parameters.operation_scales.end()) {
    member.operation_scale = scale->second;
  }
  protocol::Start start = make_start_request(snapshot, variant.job, parameters.number);
  start.layout_seed = parameters.layout_seed;
  start.load = parameters.load;
  start.remaining_operations = parameters.planned_operations * member.operation_scale;
  return start;
}

void WorkerGroup::start_scenarios(const std::vector<protocol::Start>& requests) {
  const std::span<Member> members = std::span(members_).last(requests.size());
  const Nanoseconds started = context_.platform.read_clock();
  std::vector<std::future<WorkerResponse>> responses;
  for (std::size_t index = 0; index < members.size(); ++index) {
    responses.push_back(std::async(index == 0 ? std::launch::deferred : std::launch::async, [&, index] {
      WorkerResponse response = members[index].connection->send_request(requests[index]);
      members[index].start_time = context_.platform.read_clock() - started;
      return response;
    }));
  }
  for (std::size_t index = 0; index < members.size() && !failure_; ++index) {
    Member& member = members[index];
    auto response = handle_response(member, responses[index].get());
    if (variants_[member.variant].job.descriptor.shape == Shape::loop) {
      member.pid = expect_response<protocol::Ready>(member, std::move(response)).pid;
      member.charged_setup_time = member.start_time / static_cast<double>(members.size());
    } else {
      process_report(member, expect_response<protocol::Report>(member, std::move(response)));
    }
  }
}

protocol::SliceDone WorkerGroup::run_slice(std::size_t member, protocol::Slice slice) {
  slice.home_cpu = home_cpu_;
  return expect_response<protocol::SliceDone>(members_[member], send_request(members_[member], slice));
}

protocol::ProbeResult WorkerGroup::probe(std::size_t member) {
  return expect_response<protocol::ProbeResult>(members_[member], send_request(members_[member], protocol::Probe{}));
}

std::vector<WorkerGroup::MemberReport> WorkerGroup::finish() {
  for (Member& member : members_) {
    if (!member.report)
      process_report(member, expect_response<protocol::Report>(member, send_request(member, protocol::Finish{})));
  }
  std::vector<MemberReport> reports;
  if (failure_) return reports;
  const double reference_ns = context_.platform.time_reference_workload();
  const double busy_share = std::min(initial_busy_share_, context_.platform.read_busy_share());
  for (Member& member : members_) {
    Round& round = reports.emplace_back(std::move(*member.report)).round;
    round.started_ms = started_ms_;
    round.reference_ns = reference_ns;
    round.busy_share = busy_share;
  }
  return reports;
}

std::optional<protocol::Message> WorkerGroup::send_request(Member& member, const protocol::Message& request) {
  return failure_ ? std::nullopt : handle_response(member, member.connection->send_request(request));
}

// Returns std::nullopt, and sets the failure, unless the scenario is still running or has finished normally.
std::optional<protocol::Message> WorkerGroup::handle_response(Member& member, WorkerResponse response) {
  if (auto* lost = std::get_if<WorkerFailure>(&response)) {
    failure_ = {member.variant, Status::error, std::move(lost->message)};
    return std::nullopt;
  }
  auto& message = std::get<protocol::Message>(response);
  const auto* report = std::get_if<protocol::Report>(&message);
  if (report == nullptr || report->status == protocol::CompletionStatus::finished) return std::move(message);

  process_report(member, *report);
  if (failure_) return std::nullopt;
  if (report->status == protocol::CompletionStatus::bad_param) {
    reject_parameter(member, *report);
  } else {
    // A failed check is derived from the result's metadata, and is never a stored status.
    failure_ = {member.variant,
                report->status == protocol::CompletionStatus::check_failed ? Status::ok
                : report->status == protocol::CompletionStatus::skipped    ? Status::skipped
                                                                           : Status::error,
                report->reason};
  }
  return std::nullopt;
}

template <class Response>
Response WorkerGroup::expect_response(Member& member, std::optional<protocol::Message> response) {
  if (!response) return {};
  if (auto* expected = std::get_if<Response>(&*response)) return std::move(*expected);
  failure_ = {member.variant, Status::error, protocol::describe_unexpected(Response{}, *response)};
  return {};
}

void WorkerGroup::process_report(Member& member, protocol::Report report) {
  if (failure_) return;
  const JobVariant& variant = variants_[member.variant];
  const std::string program = member.connection->finish();
  const std::lock_guard lock(*context_.mutex);
  variant.result->setup_time += member.charged_setup_time;
  if (!program.empty()) {
    add_warning(*variant.result,
                fmt::format("its clean-up command {} failed, so resources may not have been released", program));
  }
  std::string problem = merge_metadata(report, variant.job, context_.redactor, *variant.result);
  if (!problem.empty()) failure_ = {member.variant, Status::error, std::move(problem)};
  member.report = {{std::move(report.observation)}, report.empty_loop_ns};
}

void WorkerGroup::reject_parameter(const Member& member, const protocol::Report& report) {
  const Job& job = variants_[member.variant].job;
  const Param* param = find_named(job.params, report.param);
  const std::string message =
      fmt::format("{} of {} {}",
                  param != nullptr ? fmt::format("the parameter \"{}\"", param->name) : "a parameter that is not set",
                  job.name, report.reason);
  const SourceLocation location = param != nullptr ? param->value.location : SourceLocation{};
  if (!variants_[member.variant].is_baseline || (param != nullptr && param->is_varied))
    throw InputError(location, message);
  failure_ = {member.variant, Status::error, message};
}

}  // namespace host
