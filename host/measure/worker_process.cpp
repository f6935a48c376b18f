#include "measure/worker_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "measure/worker_environment.hpp"
#include "platform/files.hpp"
#include "platform/signals.hpp"
#include "protocol/child_variables.hpp"

namespace host {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t max_line_bytes = 64 << 10;
constexpr std::size_t quoted_output_bytes = 600;

/// A library that was archived but loaded from elsewhere would make a comparison measure the wrong code.
void require_archived_libraries(const Snapshot& snapshot, const protocol::Catalog& catalog) {
  const auto variables = build_worker_environment(snapshot, {});
  const std::string preloaded = variables.contains("LD_PRELOAD") ? variables.at("LD_PRELOAD") : "";
  for (const std::string& loaded : catalog.loaded_libraries) {
    const std::string name = std::filesystem::path(loaded).filename();
    if (loaded.starts_with(snapshot.directory) || preloaded.find(name) != std::string::npos) continue;
    const auto is_its_copy = [&](const BuildFile& file) {
      return file.path == "lib/" + name || file.path.ends_with("%" + name);
    };
    if (std::ranges::any_of(snapshot.build.files, is_its_copy)) {
      throw InputError(snapshot.location, fmt::format("{} loaded the live {} in place of its archived copy",
                                                      snapshot.build.source_path, loaded));
    }
  }
}

/// Preloads one of the installed modules into the programs that the worker starts.
void add_child_preload(LaunchOptions& launch, const Workspace& workspace, const std::string& module) {
  const std::string link = workspace.directory() + "/" + module;
  std::string& preload = launch.variables[protocol::child_variable_prefix + std::string("LD_PRELOAD")];
  preload += (preload.empty() ? "" : ":") + link;
  std::error_code exists;  // LD_PRELOAD cannot hold a space, which the installation's path may have.
  std::filesystem::create_symlink(get_installed_path(module), link, exists);
}

/// Returns the reason for which the credentials in `json` could not be added to the redactor, if any.
std::optional<std::string> learn_credentials(WorkerMonitor& monitor, const std::string& json) try {
  monitor.hide_credentials(json);
  return std::nullopt;
} catch (const std::range_error& error) {
  return error.what();
}

}  // namespace

WorkerProcess::WorkerProcess(const Workspace& workspace, const Snapshot& snapshot, Nanoseconds timeout,
                             WorkerMonitor& monitor, const WorkerOptions& options, const WorkerFiles& files)
    : monitor_(monitor), timeout_(timeout), dependency_log_(workspace, snapshot), layout_(files.layout) {
  DescriptorPair worker = make_socket_pair();
  DescriptorPair supervisor = make_socket_pair();
  DescriptorPair output = make_pipe();
  LaunchOptions launch{
      .argv = {get_installed_path("bench-worker"), "work", workspace.directory()},
      .variables = build_worker_environment(snapshot, {.counts_allocations = options.counts_allocations,
                                                       .uses_audit_module = !options.attached,
                                                       .preloads_sampler = !options.sample_file_path.empty()}),
      .descriptors = {{STDOUT_FILENO, output.child_end.get()},
                      {STDERR_FILENO, output.child_end.get()},
                      {protocol::worker_descriptor, worker.child_end.get()},
                      {protocol::supervisor_descriptor, supervisor.child_end.get()},
                      {protocol::guard_descriptor, workspace.hold()}}};
  launch.argv.insert(launch.argv.end(), options.tool.begin(), options.tool.end());
  launch.variables[DependencyLog::path_variable] = dependency_log_.get_path();
  launch.variables[protocol::open_monitor_variable] =
      options.child_file_logging == ChildFileLogging::all_programs ? "1" : "";
  if (options.child_file_logging != ChildFileLogging::none) add_child_preload(launch, workspace, "bench-file-log.so");
  const bool is_profiled = !options.sample_file_path.empty();
  const Descriptor sampler(is_profiled ? open(get_installed_path("bench-sampler.so").c_str(), O_RDONLY | O_CLOEXEC)
                                       : -1);
  if (is_profiled) {
    launch.variables[protocol::sample_file_variable] = options.sample_file_path;
    launch.descriptors[protocol::sampler_descriptor] = sampler.get();
    if (!options.counts_allocations) add_child_preload(launch, workspace, "bench-sampler.so");
  }
  if (layout_) launch.variables[protocol::layout_variable] = layout_->get_path();
  if (files.graph)
    launch.variables[protocol::trace_variable] =
        trace_.emplace(workspace, snapshot, layout_.get(), files.graph).get_path();
  const Descriptor preloaded_worker(
      snapshot.linkage.is_program ? open(get_installed_path("bench-preload.so").c_str(), O_RDONLY | O_CLOEXEC) : -1);
  if (snapshot.linkage.is_program) {
    launch.variables[protocol::program_variable] = snapshot.plugin_path();
    launch.descriptors[protocol::preload_descriptor] = preloaded_worker.get();
  }
  const Descriptor counter(
      options.counts_allocations
          ? open(get_installed_path(is_profiled ? "bench-heap.so" : "bench-count.so").c_str(), O_RDONLY | O_CLOEXEC)
          : -1);
  if (counter.get() >= 0) launch.descriptors[protocol::counter_descriptor] = counter.get();
  if (options.attached) launch.descriptors[STDIN_FILENO] = STDIN_FILENO;
  if (options.shares_output) {
    for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) launch.descriptors[standard] = standard;
  }
  supervisor_.emplace(launch);
  socket_ = std::move(worker.parent_end);
  supervisor_socket_ = std::move(supervisor.parent_end);
  output_ = std::move(output.parent_end);
  channel_ = protocol::Channel(socket_.get());
}

WorkerProcess::~WorkerProcess() {
  if (supervisor_socket_.get() >= 0) terminate(0ns);
}

WorkerResponse WorkerProcess::send_request(const protocol::Message& request) {
  check_signals();
  const auto sent_time = Clock::now();
  channel_.send(request);
  try {
    for (auto notified_time = sent_time;;) {
      if (auto response = channel_.pop_message()) {
        if (const auto* input = std::get_if<protocol::SensitiveInput>(&*response)) {
          if (const auto error = learn_credentials(monitor_, input->json)) {
            return WorkerFailure{"has an input that cannot be searched for credentials: " + *error};
          }
          continue;
        }
        total_wait_ += Clock::now() - sent_time;
        if (auto* report = std::get_if<protocol::Report>(&*response)) dependency_log_.read_into(report->metadata);
        return std::move(*response);
      }
      const Nanoseconds remaining = timeout_ - total_wait_ - (Clock::now() - sent_time);
      if (remaining <= 0ns) {
        terminate(0ns);
        return make_failure(
            fmt::format("timed out after {}; sampling.timeout sets the limit", format_value(timeout_.count(), "ns")));
      }
      if (wait_until_readable(socket_.get(), std::min<Nanoseconds>(remaining, 100ms))) {
        if (!channel_.read_available())
          return make_failure(describe_wait_status(terminate(1s).wait_status) + " before it had finished");
      } else if (Clock::now() - notified_time >= 100ms) {
        notified_time = Clock::now();
        monitor_.waiting();
      }
      check_signals();
    }
  } catch (const std::range_error&) {
    terminate(0ns);
    return make_failure(
        fmt::format("wrote to descriptor {}, which belongs to the worker", protocol::worker_descriptor));
  }
}

std::string WorkerProcess::finish() {
  return terminate(2s).failed_cleanup;
}

std::string WorkerProcess::dismiss() {
  channel_.send(protocol::Finish{});
  return finish();
}

void WorkerProcess::restart_timeout(Nanoseconds timeout) {
  timeout_ = timeout;
  total_wait_ = {};
}

int WorkerProcess::wait_for_tool() {
  return terminate(timeout_).wait_status;
}

// Returns true if `descriptor` is readable. Forwards what the plugin prints meanwhile.
bool WorkerProcess::wait_until_readable(int descriptor, Nanoseconds timeout) {
  std::array<pollfd, 2> descriptors{{{descriptor, POLLIN, 0}, {output_.get(), POLLIN, 0}}};
  poll(descriptors.data(), descriptors.size(),
       static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(timeout).count()));
  if (descriptors[1].revents != 0) forward_output(false);
  return descriptors[0].revents != 0;
}

void WorkerProcess::forward_output(bool is_final) {
  std::array<char, max_line_bytes> buffer;
  pollfd readable{output_.get(), POLLIN, 0};
  const ssize_t count = poll(&readable, 1, 0) > 0 ? read(output_.get(), buffer.data(), buffer.size()) : -1;
  if (count == 0) output_.close();
  if (count > 0) partial_line_.append(buffer.data(), static_cast<std::size_t>(count));
  const bool must_flush = is_final || partial_line_.size() > 2 * max_line_bytes;
  if (must_flush && !partial_line_.empty() && !partial_line_.ends_with('\n')) partial_line_ += '\n';

  const std::size_t complete_length = partial_line_.rfind('\n') + 1;
  if (complete_length == 0) return;
  const std::string_view lines = std::string_view(partial_line_).substr(0, complete_length);
  monitor_.plugin_output(lines);
  last_lines_ += lines;
  // Only whole lines are kept: half of one could hold half a secret, which would no longer be recognised.
  if (last_lines_.size() > quoted_output_bytes) {
    last_lines_.erase(0, last_lines_.find('\n', last_lines_.size() - quoted_output_bytes) + 1);
  }
  partial_line_.erase(0, complete_length);
}

// Gives the worker `timeout` to exit, then has its supervisor kill it; waits for the supervisor's clean-up in any case.
protocol::WorkerExit WorkerProcess::terminate(Nanoseconds timeout) {
  const auto deadline = Clock::now() + timeout;
  for (bool is_kill_requested = false;;) {
    if (!is_kill_requested && Clock::now() >= deadline)
      is_kill_requested = shutdown(supervisor_socket_.get(), SHUT_WR) == 0;
    if (wait_until_readable(supervisor_socket_.get(), 100ms)) break;
  }
  const auto message = protocol::Channel(supervisor_socket_.get()).receive();
  supervisor_socket_.close();
  const int supervisor_status = supervisor_->wait();
  forward_output(true);
  return message ? std::get<protocol::WorkerExit>(*message) : protocol::WorkerExit{supervisor_status};
}

WorkerFailure WorkerProcess::make_failure(const std::string& cause) const {
  const std::string_view printed = trim(last_lines_);
  return {printed.empty() ? cause : fmt::format("{}. It last printed: {}", cause, printed)};
}

protocol::Catalog describe_plugin(const Workspace& workspace, const Snapshot& snapshot, WorkerMonitor& monitor) {
  WorkerProcess worker(workspace, snapshot, Sampling{}.timeout, monitor);
  auto response = extract_response<protocol::Catalog>(
      worker.send_request(protocol::Start{snapshot.plugin_path(), snapshot.files_directory()}));
  protocol::Catalog catalog;
  if (const auto* failure = std::get_if<WorkerFailure>(&response)) {
    catalog.error = "could not be loaded: it " + failure->message;
  } else {
    catalog = std::get<protocol::Catalog>(std::move(response));
    worker.finish();
  }
  if (catalog.error.empty() && catalog.scenarios.empty()) catalog.error = "has no scenarios";
  if (!catalog.error.empty()) {
    if (const auto at = catalog.error.find(snapshot.plugin_path() + ": "); at != std::string::npos) {
      catalog.error.erase(at, snapshot.plugin_path().size() + 2);
    }
    throw InputError(snapshot.location, snapshot.build.source_path + " " + catalog.error);
  }
  require_archived_libraries(snapshot, catalog);
  return catalog;
}

}  // namespace host
