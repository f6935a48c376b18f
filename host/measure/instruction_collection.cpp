#include "measure/instruction_collection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "measure/message_conversion.hpp"
#include "measure/worker_environment.hpp"
#include "model/instruction_counting.hpp"

namespace host {
namespace {

/// The message continues "the scenario ...".
struct CallgrindError : std::runtime_error {
  using runtime_error::runtime_error;
};

class CallgrindRun {
 public:
  CallgrindRun(MeasurementPlatform& platform, const JobVariant& variant) : variant_(variant) {
    constexpr double typical_slowdown = 10;
    static std::atomic<std::uint64_t> next_number = 1'000'000'000;
    const Snapshot& snapshot = *variant.snapshot;
    directory_ = fmt::format("{}/callgrind-{}", snapshot.directory, next_number++);
    std::filesystem::create_directory(directory_);
    // The worker hides LD_PRELOAD from a tool, and the plugin's allocator must be counted.
    EnvironmentVariables variables = build_worker_environment(snapshot, {});
    Names tool{"env",
               "LD_PRELOAD=" + variables["LD_PRELOAD"],
               "valgrind",
               "--quiet",
               "--command-line-only=yes",
               "--tool=callgrind",
               "--vgdb=no",
               "--instr-atstart=no",
               "--callgrind-out-file=" + directory_ + "/counts"};
    if (snapshot.linkage.is_program) tool.emplace_back("--trace-children=yes");
    // A layout has the same instructions, and no debug information that Valgrind could fail to read.
    worker_ = platform.start_worker(snapshot, typical_slowdown * variant.job.sampling.timeout,
                                    {.tool = tool, .layout = variant.get_layout(0)});
  }
  CallgrindRun(const CallgrindRun&) = delete;
  CallgrindRun& operator=(const CallgrindRun&) = delete;
  ~CallgrindRun() {
    worker_.reset();
    std::error_code ignored_error;
    std::filesystem::remove_all(directory_, ignored_error);
  }

  double count_per_operation(std::optional<std::uint64_t> exact_count) {
    protocol::Start start = make_start_request(*variant_.snapshot, variant_.job, 0);
    start.instrumentation_mode = protocol::InstrumentationMode::instructions;
    if (variant_.job.descriptor.shape != Shape::loop) {
      finish(start);
      return read_next_count();
    }
    send_request<protocol::Ready>(start);
    const SliceCount last = exact_count ? run_slice(*exact_count) : run_growing_slices();
    // Every thread runs each slice, and a scenario may count several operations for one.
    const double operations_per_request = finish(protocol::Finish{}) / static_cast<double>(requested_count_);
    return last.instruction_count / static_cast<double>(last.operation_count) / operations_per_request;
  }

 private:
  struct SliceCount {
    std::uint64_t operation_count = 0;
    double instruction_count = 0;
    Nanoseconds spent_time{};
  };

  template <class Expected>
  Expected send_request(const protocol::Message& request) {
    WorkerResponse response = worker_->send_request(request);
    const auto* report = std::get_if<protocol::Report>(std::get_if<protocol::Message>(&response));
    if (report != nullptr && report->status != protocol::CompletionStatus::finished)
      throw CallgrindError("ended early. " + report->reason);
    auto result = extract_response<Expected>(std::move(response));
    if (const auto* failure = std::get_if<WorkerFailure>(&result)) throw CallgrindError(failure->message);
    return std::get<Expected>(std::move(result));
  }

  /// Returns the number of operations.
  double finish(const protocol::Message& last_request) {
    const auto report = send_request<protocol::Report>(last_request);
    worker_->finish();
    if (report.observation.operations == 0) throw CallgrindError("timed no operation");
    return static_cast<double>(report.observation.operations);
  }

  double read_next_count() {
    constexpr std::string_view prefix = "totals: ";
    std::ifstream file(fmt::format("{}/counts.{}", directory_, ++dump_count_));
    for (std::string line; std::getline(file, line);) {
      const auto count = line.starts_with(prefix) ? parse_integer(trim(line.substr(prefix.size()))) : std::nullopt;
      if (count) return static_cast<double>(*count);
    }
    throw CallgrindError("left no count");
  }

  SliceCount run_slice(std::uint64_t count) {
    constexpr std::uint64_t fresh_input_count = 16;
    const auto done =
        send_request<protocol::SliceDone>(protocol::Slice{.count = count, .batch = fresh_input_count, .counted = true});
    requested_count_ += count;
    return {count, read_next_count(), Nanoseconds(done.spent_ns)};
  }

  /// The slices' sizes follow from the counts, so that every run counts the same operations; only a loop that mostly
  /// waits or prepares inputs is ended by the clock. All but the last slice are the warm-up.
  SliceCount run_growing_slices() {
    constexpr double min_instruction_count = 4e6;
    constexpr Nanoseconds max_slice_time = std::chrono::seconds(4);
    constexpr std::uint64_t growth_step = 4;
    constexpr std::uint64_t max_growth = 64;
    run_slice(1);
    for (SliceCount slice = run_slice(1);;) {
      std::uint64_t growth = 1;
      while (growth < max_growth && static_cast<double>(growth) * slice.instruction_count < min_instruction_count &&
             static_cast<double>(growth * growth_step) * slice.spent_time < max_slice_time)
        growth *= growth_step;
      if (growth == 1) return slice;
      slice = run_slice(growth * slice.operation_count);
    }
  }

  const JobVariant& variant_;
  std::string directory_;
  std::unique_ptr<WorkerConnection> worker_;
  int dump_count_ = 0;
  std::uint64_t requested_count_ = 0;
};

}  // namespace

void collect_callgrind_instructions(MeasurementContext& context, const JobVariant& variant,
                                    std::optional<std::uint64_t> exact_count) try {
  static const bool is_installed = capture_command({"valgrind", "--version"}).succeeded;
  if (!is_installed) throw CallgrindError("cannot run: install valgrind");
  if (variant.result->metadata.has_started_programs) throw CallgrindError("starts programs, which are not counted");
  const double count = CallgrindRun(context.platform, variant).count_per_operation(exact_count);
  const std::lock_guard lock(*context.mutex);
  ensure_named(variant.result->counters, instructions_metric).value = round_to_significant_digits(count);
  set_instruction_counter(*variant.result, InstructionCounter::callgrind);
} catch (const CallgrindError& error) {
  const std::lock_guard lock(*context.mutex);
  add_warning(*variant.result,
              "its instructions were not counted: without hardware counters that needs callgrind, under which it " +
                  context.redactor(error.what()));
}

}  // namespace host
