#include "worker/serve.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <thread>
#include <utility>

#include "protocol/child_variables.hpp"
#include "worker/allocations.hpp"
#include "worker/child_environment.hpp"
#include "worker/driver.hpp"
#include "worker/file_log.h"
#include "worker/layout.hpp"
#include "worker/open_monitor.hpp"
#include "worker/plugin.hpp"
#include "worker/program.hpp"
#include "worker/scenario_runtime.hpp"
#include "worker/stack_instrument.hpp"

namespace host::worker {
namespace {

using protocol::CompletionStatus;

/// Returns the monotonic time, less the time for which this thread has been in a run queue.
std::int64_t read_active_time_ns() {
  return read_clock_ns() - WaitMeter().read_run_queue_ns();
}

/// The state of this process's round. Never destroyed: a plugin's threads and static destructors may use it.
struct WorkerState {
  protocol::Channel host{protocol::worker_descriptor};
  ScenarioRuntime* runtime = nullptr;  // Each is kept, because the plugin holds on to the first one's `api`.
  std::deque<ScenarioRuntime> runtimes;
  std::string scratch_directory;
  int supervisor_socket = -1;
  std::optional<protocol::Catalog> catalog;  // Yet to be sent.
  std::unique_ptr<Driver> driver;
  std::deque<bench_context> contexts;
  pid_t pid = getpid();
  std::uint32_t offer_count = 0;
  std::int64_t started_ns = read_active_time_ns();
  double startup_ns = 0;
  std::uint64_t overhead_memory_bytes = 0;  // Resident memory that `remap_code` added.
};

WorkerState& get_worker_state() {
  static auto* const instance = new WorkerState;
  return *instance;
}

void send_report() {
  WorkerState& state = get_worker_state();
  if (getpid() != state.pid) return;  // A child that the scenario forked has returned from the scenario's function.
  protocol::Report report = state.runtime->recorder.get_report();
  report.observation.peak_memory_bytes = read_peak_memory_bytes() - state.overhead_memory_bytes;
  if (state.driver) report.observation.concurrency = state.driver->compute_concurrency(report.observation.time_ns);
  report.empty_loop_ns = measure_empty_loop_ns();
  write_file_log();
  state.host.send(report);
}

void run_thread(const bench_scenario& scenario, bench_context& context) {
  const auto time_empty_interval = [](void* data) {
    auto* timed_context = static_cast<bench_context*>(data);
    timed_context->runtime->api.start(timed_context);
    timed_context->runtime->api.stop(timed_context);
  };
  Recorder& recorder = context.runtime->recorder;
  context.instrument =
      make_instrument(context.runtime->start.instrumentation_mode, context.driver->get_thread_count() == 1);
  context.stopwatch.calibrate(time_empty_interval, &context);
  context.work.clock_ns = context.stopwatch.cost_ns();
  context.driver->begin_thread(context);
  scenario.run(scenario.data, &context.runtime->api, &context);
  if (context.loop_state == bench_context::LoopState::not_entered) {
    recorder.end_with_usage_error("never entered its timed loop, `for (auto _ : state)`; to leave it out, call skip()");
  } else if (context.loop_state == bench_context::LoopState::entered) {
    recorder.end_with_usage_error("left its timed loop early, by break or return; the loop must run until it ends");
  }
  if (context.instrument) {
    context.instrument->close();
    protocol::InstrumentationData instrumentation = context.instrument->take_totals(context.stopwatch.is_manual());
    instrumentation.timed_manually = context.stopwatch.is_manual();
    recorder.add_instrumentation_data(instrumentation);
  }
  context.driver->end_thread(context);
  recorder.add_work(context.work);
}

std::unique_ptr<Driver> make_driver(const bench_scenario& scenario, WorkerState& state) {
  Recorder& recorder = state.runtime->recorder;
  if (scenario.shape == BENCH_SHAPE_TRIAL) return make_trial_driver(recorder);
  if (scenario.shape == BENCH_SHAPE_LOAD) return make_load_driver(recorder, state.runtime->start.load);
  if (scenario.shape == BENCH_SHAPE_ASYNC_LOAD) return make_async_load_driver(recorder, state.runtime->start.load);
  return make_loop_driver(recorder, state.host, std::max(scenario.threads, 1U),
                          state.runtime->start.remaining_operations);
}

void run_threads(const bench_scenario& scenario, WorkerState& state) {
  state.driver = make_driver(scenario, state);
  for (std::uint32_t index = 0; index < state.driver->get_thread_count(); ++index) {
    bench_context& context = state.contexts.emplace_back();
    context.runtime = state.runtime;
    context.driver = state.driver.get();
    context.index = index;
  }
  // A plugin built without exceptions ends a scenario early through quick_exit.
  (void)std::at_quick_exit([] {
    get_worker_state().runtime->recorder.end_with_usage_error("called quick_exit");
    send_report();
  });
  const std::string& plugin = state.runtime->start.plugin_path;
  if (state.runtime->start.instrumentation_mode == protocol::InstrumentationMode::none) {
    const char* trace_directory = std::getenv(protocol::trace_variable);
    if (trace_directory == nullptr || *trace_directory == '\0')  // Tracing has copied the code, and needs it writable.
      state.overhead_memory_bytes = remap_code(plugin.substr(0, plugin.rfind('/')));
    randomize_heap_offset(state.runtime->start.layout_seed);
  }
  std::vector<std::jthread> threads;
  try {
    for (std::size_t i = 1; i < state.contexts.size(); ++i) {
      threads.emplace_back([&scenario, &state, i] { run_thread(scenario, state.contexts[i]); });
    }
  } catch (const std::system_error& error) {
    state.runtime->recorder.end(CompletionStatus::error,
                                std::string("could not start all its threads: ") + error.what());
    std::quick_exit(0);
  }
  run_thread(scenario, state.contexts.front());
}

/// Runs the scenario that the host asked for, if this is the first table that has it. `plugin` lists no other.
void run_scenario(const Plugin& plugin) {
  WorkerState& state = get_worker_state();
  if (state.driver || plugin.scenarios.empty()) return;
  run_threads(plugin.scenarios.front(), state);
  send_report();
}

void send_catalog() {
  WorkerState& state = get_worker_state();
  if (!state.catalog || getpid() != state.pid) return;
  state.catalog->offer_count = state.offer_count;
  state.catalog->startup_ns = state.startup_ns;
  state.host.send(*std::exchange(state.catalog, std::nullopt));
}

void set_cpu_affinity(const std::vector<std::int32_t>& cpus) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  for (const std::int32_t cpu : cpus) CPU_SET(cpu, &mask);
  if (!cpus.empty()) sched_setaffinity(0, sizeof mask, &mask);
}

void handle_offered_table(const bench_plugin* table);

/// Returns false if the host's next message is no Start.
bool receive_next_start() {
  WorkerState& state = get_worker_state();
  auto request = state.host.receive();
  auto* start = request ? std::get_if<protocol::Start>(&*request) : nullptr;
  if (start == nullptr) return false;
  state.runtime = &state.runtimes.emplace_back(std::move(*start), state.scratch_directory, state.supervisor_socket,
                                               handle_offered_table);
  set_cpu_affinity(state.runtime->start.cpus);
  return true;
}

void handle_offered_table(const bench_plugin* table) {
  WorkerState& state = get_worker_state();
  Plugin plugin = read_plugin(*table, state.runtime->start.scenario);
  if (state.runtime->start.scenario.empty()) {
    // A program's `main` that has offered its scenarios may end with `exit`.
    if (++state.offer_count == 1) (void)std::atexit(send_catalog);
    state.startup_ns = static_cast<double>(read_active_time_ns() - state.started_ns);
    state.catalog = std::move(plugin.catalog);
    return;
  }
  run_scenario(plugin);
  while (state.driver && state.runtime->start.keeps_process && getpid() == state.pid && receive_next_start()) {
    state.contexts.clear();
    state.driver.reset();
    reset_peak_memory(0);
    run_scenario(read_plugin(*table, state.runtime->start.scenario));
  }
}

}  // namespace

void serve(const std::string& scratch_directory, int supervisor_socket) {
  if (const char* program = std::getenv(protocol::program_variable))
    exec_program(find_plugin_layout(program), scratch_directory, supervisor_socket);
  receive_start_request(scratch_directory, supervisor_socket);
  run_plugin(PluginKind::library);
}

void receive_start_request(const std::string& scratch_directory, int supervisor_socket) {
  WorkerState& state = get_worker_state();
  state.scratch_directory = scratch_directory;
  state.supervisor_socket = supervisor_socket;
  if (!receive_next_start()) std::_Exit(1);
  apply_child_environment(state.runtime->start.params);
  if (const char* monitors = std::getenv(protocol::open_monitor_variable);
      monitors != nullptr && *monitors != '\0' && !start_open_monitor()) {
    state.runtime->recorder.record_note(
        &ScenarioMetadata::warnings, "open_monitor",
        "seccomp notifications are not available, so the files that its statically linked programs open are unknown; "
        "declare them under `files`");
  }
  if (const auto mode = state.runtime->start.instrumentation_mode;
      mode == protocol::InstrumentationMode::stacks || mode == protocol::InstrumentationMode::allocation_stacks)
    start_stack_sampler();
  if (const char* directory = std::getenv(protocol::directory_variable);
      directory != nullptr && *directory != '\0' && chdir(directory) != 0) {
    std::perror(directory);
    std::_Exit(1);
  }
}

void run_plugin(PluginKind kind) {
  WorkerState& state = get_worker_state();
  ScenarioRuntime& runtime = *state.runtime;
  const protocol::InstrumentationMode mode = runtime.start.instrumentation_mode;
  if (mode == protocol::InstrumentationMode::counters) hook_allocations(runtime.start.plugin_path);
  if (mode == protocol::InstrumentationMode::allocation_stacks) track_heap(runtime.start.plugin_path);
  const Plugin plugin = load_plugin(kind == PluginKind::program ? "" : find_plugin_layout(runtime.start.plugin_path),
                                    runtime.api, runtime.start.scenario);
  if (runtime.start.scenario.empty()) {
    state.catalog = plugin.catalog;
    send_catalog();
    std::exit(0);
  }
  run_scenario(plugin);
  if (!state.driver) {
    state.runtime->recorder.end(CompletionStatus::error, plugin.catalog.error.empty()
                                                             ? "is not registered each time that its plugin loads"
                                                             : "its plugin " + plugin.catalog.error);
    send_report();
  }
  std::exit(0);
}

}  // namespace host::worker
