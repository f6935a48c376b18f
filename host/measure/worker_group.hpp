#pragma once

#include <algorithm>
#include <map>
#include <span>

#include "measure/context.hpp"

namespace host {

/// Why a variant takes no further part in a job.
struct VariantFailure {
  std::size_t variant = 0;  ///< An index into the job's active variants.
  Status status = Status::error;
  std::string message;
};

/// What every worker of a round is started with.
struct RoundParameters {
  std::uint64_t number = 0;
  std::uint64_t layout_seed = 0;
  std::uint64_t planned_operations = 0;  ///< Of a loop, warm-up included; 0 if unknown.
  protocol::LoadPlan load;
  /// By `JobVariant::variant_index`: how many operations a loop runs for each one that is requested; 1 if absent.
  std::map<std::size_t, std::uint64_t> operation_scales;
  bool traces_code = false;
  bool logs_child_files = false;
  bool may_share_process = false;     ///< With the same round of the suite's other jobs, if its start-up is costly.
  std::size_t setup_concurrency = 1;  ///< How many of a loop's workers run their set-up at the same time.
};

/// The worker processes that are alive at the same time. A member is an index into `variant_indices`.
/// The first failure ends the group: later requests are not sent, and return zero values.
class WorkerGroup {
 public:
  /// Starts a worker for each of `variant_indices`, in that order. A trial or a load runs to its end here.
  /// Throws an InputError if a scenario rejects a parameter that the user set, and Interrupted.
  WorkerGroup(MeasurementContext& context, std::span<const JobVariant> variants,
              std::span<const std::size_t> variant_indices, const RoundParameters& parameters,
              const CpuAffinity& affinity);

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] const std::optional<VariantFailure>& get_failure() const { return failure_; }
  [[nodiscard]] std::size_t get_variant_index(std::size_t member) const { return members_[member].variant; }
  [[nodiscard]] int get_pid(std::size_t member) const { return members_[member].pid; }
  [[nodiscard]] std::uint64_t get_operation_scale(std::size_t member) const { return members_[member].operation_scale; }

  /// Returns the shortest time from a member's start to its first response.
  [[nodiscard]] Nanoseconds get_min_start_time() const {
    return std::ranges::min_element(members_, {}, &Member::start_time)->start_time;
  }

  [[nodiscard]] std::optional<ExecutedCode> read_executed_code(std::size_t member) const {
    return members_[member].connection->read_executed_code();
  }

  protocol::SliceDone run_slice(std::size_t member, protocol::Slice slice);
  protocol::ProbeResult probe(std::size_t member);

  /// From here on, metadata goes to the results of `variants`, which must match the group's by index.
  void redirect_results(std::span<const JobVariant> variants) { variants_ = variants; }
  void clear_failure() { failure_.reset(); }

  struct MemberReport {
    Round round;
    double empty_loop_ns = 0;
  };

  /// Ends the workers, adds their metadata to the results, and returns each member's report. Empty after a failure.
  std::vector<MemberReport> finish();

 private:
  struct Member {
    std::size_t variant = 0;
    std::unique_ptr<WorkerConnection> connection;
    std::uint64_t operation_scale = 1;
    int pid = 0;
    Nanoseconds start_time{};
    Nanoseconds charged_setup_time{};  ///< Its share of the wall time, where set-ups overlap.
    std::optional<MemberReport> report;
  };

  /// Adds a member, and returns the request that starts its scenario.
  protocol::Start add_member(std::size_t variant_index, const RoundParameters& parameters, bool shares_process);
  /// Sends `requests` to the last members, all at once, and waits for their responses.
  void start_scenarios(const std::vector<protocol::Start>& requests);
  std::optional<protocol::Message> send_request(Member& member, const protocol::Message& request);
  std::optional<protocol::Message> handle_response(Member& member, WorkerResponse response);
  template <class Response>
  Response expect_response(Member& member, std::optional<protocol::Message> response);
  void process_report(Member& member, protocol::Report report);
  void reject_parameter(const Member& member, const protocol::Report& report);

  MeasurementContext& context_;
  std::span<const JobVariant> variants_;
  std::int64_t started_ms_;
  double initial_busy_share_;
  int home_cpu_;
  std::vector<Member> members_;
  std::optional<VariantFailure> failure_;
};

}  // namespace host
