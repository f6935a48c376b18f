#include "measure/profiled_process.hpp"

#include <fmt/format.h>

#include "measure/message_conversion.hpp"
#include "platform/files.hpp"
#include "platform/mapped_file.hpp"

namespace host {
namespace {

template <class Expected>
Expected expect_profile_response(protocol::Message message) {
  auto response = extract_response<Expected>(std::move(message));
  if (const auto* failure = std::get_if<WorkerFailure>(&response)) throw ProfileError(failure->message);
  return std::get<Expected>(std::move(response));
}

/// Returns the path within the snapshot of a loaded file that is in it or in one of its layouts, and which of the two.
std::optional<std::pair<std::string, bool>> locate_in_snapshot(const Snapshot& snapshot, const std::string& path) {
  if (!path.starts_with(snapshot.directory + '/')) return std::nullopt;
  const std::string relative = path.substr(snapshot.directory.size() + 1);
  const std::string within_layout = relative.substr(relative.find('/') + 1);
  if (!glob_matches("layout-*/*", relative)) return std::pair(relative, false);
  return std::pair(within_layout, snapshot.linkage.movable_files.contains(within_layout));
}

ModuleFile describe_loaded_file(const Snapshot& snapshot, std::string path) {
  if (path.empty()) return {"", "unknown code"};
  if (const auto location = locate_in_snapshot(snapshot, path)) path = snapshot.directory + '/' + location->first;
  if (path == snapshot.plugin_path()) return {path, plugin_module_name};
  for (const auto& [descriptor, name] :
       {std::pair{protocol::sampler_descriptor, "bench-sampler.so"}, {protocol::counter_descriptor, "bench-heap.so"}}) {
    if (path == fmt::format("/proc/self/fd/{}", descriptor) || path.ends_with(name))
      return {get_installed_path(name), name};
  }
  return {path, path.substr(path.find_last_of("/%") + 1)};
}

/// A load's time is its operations' latency, and an event loop also blocks while it has no operation.
void limit_blocking_to_latency(std::vector<StackSample>& samples, double latency_ns) {
  double blocked_ns = 0;
  for (const StackSample& sample : samples) {
    if (sample.kind == SampleKind::blocked) blocked_ns += sample.weight;
    if (sample.kind != SampleKind::blocked && sample.is_timed_thread) latency_ns -= sample.weight;
  }
  for (StackSample& sample : samples) {
    if (sample.kind == SampleKind::blocked) sample.weight *= std::clamp(latency_ns / blocked_ns, 0.0, 1.0);
  }
}

}  // namespace

ProfiledProcess::ProfiledProcess(MeasurementPlatform& platform, const Workspace& workspace, const JobVariant& variant,
                                 const ProfiledProcessOptions& options)
    : variant_(variant),
      layout_(variant.get_layout(options.round)),
      file_(workspace.directory() + '/' + workspace.make_unique_name("samples"), options.period) {
  const bool logs_allocations = options.period.count() == 0;
  worker_ = platform.start_worker(
      *variant.snapshot, options.timeout,
      {.counts_allocations = logs_allocations, .layout = layout_, .sample_file_path = file_.get_path()});
  protocol::Start start = make_start_request(*variant.snapshot, variant.job, options.round);
  start.instrumentation_mode =
      logs_allocations ? protocol::InstrumentationMode::allocation_stacks : protocol::InstrumentationMode::stacks;
  start.load = options.load;
  start.cpus = options.cpus;
  first_response_ = send_request(start);
}

protocol::Message ProfiledProcess::send_request(const protocol::Message& request) {
  WorkerResponse response = worker_->send_request(request);
  if (const auto* failure = std::get_if<WorkerFailure>(&response)) throw ProfileError(failure->message);
  auto& message = std::get<protocol::Message>(response);
  const auto* report = std::get_if<protocol::Report>(&message);
  if (report == nullptr || report->status == protocol::CompletionStatus::finished) return std::move(message);
  if (report->status == protocol::CompletionStatus::bad_param)
    throw InputError(fmt::format("the parameter \"{}\" of {} {}", report->param, variant_.job.name, report->reason));
  throw ProfileError(report->status == protocol::CompletionStatus::skipped ? "was skipped: " + report->reason
                     : report->status == protocol::CompletionStatus::error ? report->reason
                                                                           : "failed a check. " + report->reason);
}

protocol::SliceDone ProfiledProcess::run_slice(const protocol::Slice& slice) {
  const auto done = expect_profile_response<protocol::SliceDone>(send_request(slice));
  if (!slice.counted) return done;
  blocks_.back().operation_count += static_cast<double>(slice.count);
  blocks_.back().timed_ns += done.timed_ns;
  return done;
}

void ProfiledProcess::end_block() {
  blocks_.back().end_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  blocks_.emplace_back();
}

std::vector<StackSample> ProfiledProcess::read_samples(StackRecording& recording) const try {
  const Snapshot& snapshot = *variant_.snapshot;
  std::map<std::string, AddressTranslator> translators;
  const auto make_translator = [&](const std::string& path) -> AddressTranslator {
    if (const auto found = translators.find(path); found != translators.end()) return found->second;
    const ModuleFile file = describe_loaded_file(snapshot, path);
    const auto module = static_cast<std::uint32_t>(std::ranges::find(recording.modules, file.path, &ModuleFile::path) -
                                                   recording.modules.begin());
    if (module == recording.modules.size()) recording.modules.push_back(file);
    const auto location = locate_in_snapshot(snapshot, path);
    const auto moved_blocks = std::make_shared<const std::vector<MovedBlock>>(
        location && location->second ? snapshot.linkage.movable_files.at(location->first)->list_moved_blocks(layout_)
                                     : std::vector<MovedBlock>());
    return translators[path] = [module, moved_blocks](std::uint64_t address) {
      const MovedBlock* block = find_containing(*moved_blocks, address);
      return CodeAddress{module, block != nullptr ? address - block->address + block->linked_address : address};
    };
  };
  return parse_sample_file(MappedFile(file_.get_path()).get_content(), make_translator);
} catch (const std::range_error& error) {
  throw ProfileError(std::string("ran, but ") + error.what());
}

ScenarioMetadata ProfiledProcess::finish(StackRecording& recording) {
  const Shape shape = variant_.job.descriptor.shape;
  auto report = expect_profile_response<protocol::Report>(shape == Shape::loop ? send_request(protocol::Finish{})
                                                                               : std::move(first_response_));
  worker_->finish();
  const Observation& observation = report.observation;
  const auto operation_count = static_cast<double>(observation.operations);
  if (observation.operations == 0) throw ProfileError("timed no operation");
  recording.operation_count += operation_count;
  recording.time_ns += observation.time_ns;
  recording.peak_heap_bytes = std::max(recording.peak_heap_bytes, report.instrumentation.peak_heap_bytes);

  std::vector<StackSample> samples = read_samples(recording);
  const bool is_manual = report.instrumentation.timed_manually;
  if (shape == Shape::load) limit_blocking_to_latency(samples, observation.time_ns);
  if (shape != Shape::loop) blocks_ = {{operation_count, observation.time_ns}};
  std::erase_if(blocks_, [](const BlockTotals& block) { return block.operation_count == 0; });
  // Every thread runs each slice, and a scenario may count several operations for one.
  double requested_count = 0;
  for (const BlockTotals& block : blocks_) requested_count += block.operation_count;
  const double thread_count = shape == Shape::loop ? observation.concurrency : 1;
  auto sample = samples.begin();
  for (const BlockTotals& totals : blocks_) {
    SampleBlock& block = recording.blocks.emplace_back();
    block.operation_count = totals.operation_count * operation_count / requested_count;
    if (!is_manual && shape != Shape::load) block.timed_ns = totals.timed_ns * thread_count;
    for (; sample != samples.end() && sample->timestamp_ns <= totals.end_ns; ++sample) {
      // The function in which a scenario waits for the program that it times is no part of that program.
      if (is_manual && report.metadata.has_started_programs && sample->kind == SampleKind::blocked) {
        sample->frames.clear();
        sample->is_called_by_worker = false;
      }
      block.samples.push_back(std::move(*sample));
    }
  }
  return std::move(report.metadata);
}

}  // namespace host
