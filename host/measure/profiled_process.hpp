#pragma once
// One worker whose call stacks are recorded.

#include <stdexcept>

#include "measure/context.hpp"
#include "profile/sample_file.hpp"

namespace host {

/// The scenario could not be profiled. The message continues "the scenario ...".
struct ProfileError : std::runtime_error {
  using runtime_error::runtime_error;
};

struct ProfiledProcessOptions {
  std::uint64_t round = 0;
  Nanoseconds period{};  ///< The mean time between samples; 0 to record allocations instead.
  Nanoseconds timeout{};
  protocol::LoadPlan load;
  std::vector<std::int32_t> cpus;
};

/// Its functions throw a ProfileError if the scenario fails, an InputError if it rejects a parameter, and Interrupted.
class ProfiledProcess {
 public:
  /// A trial or a load runs to its end here.
  ProfiledProcess(MeasurementPlatform& platform, const Workspace& workspace, const JobVariant& variant,
                  const ProfiledProcessOptions& options);

  /// A counted slice adds to the current block.
  protocol::SliceDone run_slice(const protocol::Slice& slice);
  void end_block();

  /// Ends the process, appends its blocks to `recording`, and returns the scenario's metadata. A trial or a load is one
  /// block.
  ScenarioMetadata finish(StackRecording& recording);

 private:
  struct BlockTotals {
    double operation_count = 0;
    double timed_ns = 0;  ///< Per thread.
    std::int64_t end_ns = INT64_MAX;
  };

  protocol::Message send_request(const protocol::Message& request);
  [[nodiscard]] std::vector<StackSample> read_samples(StackRecording& recording) const;

  const JobVariant& variant_;
  std::uint32_t layout_;
  SampleFile file_;
  std::unique_ptr<WorkerConnection> worker_;
  protocol::Message first_response_;
  std::vector<BlockTotals> blocks_{1};
};

}  // namespace host
