#include "worker/scenario_runtime.hpp"

#include <dirent.h>
#include <sys/file.h>

#include <cstring>
#include <filesystem>
#include <functional>

#include "worker/async_load_driver.hpp"
#include "worker/driver.hpp"
#include "worker/ipc_endpoints.hpp"
#include "worker/layout.hpp"
#include "worker/plugin.hpp"

namespace host::worker {
namespace {

namespace fs = std::filesystem;
using protocol::CompletionStatus;
using LoopState = bench_context::LoopState;

void enter_loop(bench_context* context, int prepares_inputs) {
  if (context->loop_state != LoopState::not_entered) {
    context->runtime->recorder.end(CompletionStatus::error,
                                   "has a second timed loop; a scenario has exactly one, and a trial none");
  }
  context->loop_state = LoopState::entered;
  context->prepares_inputs = prepares_inputs != 0;
}

std::uint64_t next_batch(bench_context* context) {
  if (context->loop_state == LoopState::finished) return 0;
  context->counted = false;
  context->batch = context->driver->advance_batch(*context);
  if (context->batch == 0) context->counted = false;  // An adapter may still run the operations that it announced.
  context->loop_state = context->batch == 0 ? LoopState::finished : LoopState::entered;
  return context->batch;
}

void handle_note(bench_context* context, std::uint32_t kind, const char* name, const char* value) {
  if (kind == BENCH_NOTE_RECEIPT) return context->runtime->recorder.record_receipt(name, value);
  if (kind == BENCH_NOTE_UNARCHIVED) name = unarchived_note.data();
  const auto notes = kind == BENCH_NOTE_FACT      ? &ScenarioMetadata::facts
                     : kind == BENCH_NOTE_PARAM   ? &ScenarioMetadata::params
                     : kind == BENCH_NOTE_WARNING ? &ScenarioMetadata::warnings
                                                  : &ScenarioMetadata::environment;
  context->runtime->recorder.record_note(notes, name, value);
}

const bench_value* find_param(bench_context* context, const char* name) {
  for (const bench_value* value : context->runtime->params) {
    if (std::strcmp(value->key, name) != 0) continue;
    handle_note(context, BENCH_NOTE_PARAM, name, value->kind == BENCH_VALUE_TEXT ? value->text : value->json);
    return value;
  }
  handle_note(context, BENCH_NOTE_PARAM, name, "null");
  return nullptr;
}

void handle_metric(bench_context* context, const char* name, double value, const char* unit, std::uint32_t better,
                   std::uint32_t kind) {
  static_assert(static_cast<int>(MetricKind::exact) == BENCH_METRIC_EXACT &&
                static_cast<int>(MetricKind::info) == BENCH_METRIC_INFO &&
                static_cast<int>(MetricKind::rate) == BENCH_METRIC_RATE);
  // Only a trial, which may run its subject in another process, can know the peak memory better than the worker.
  const bool is_reserved = name != nullptr && name == std::string_view("peak_memory") && !context->driver->is_trial();
  context->runtime->recorder.record_metric(
      {std::string(is_reserved ? reported_name_prefix : "") + (name != nullptr ? name : ""),
       unit != nullptr ? unit : "", better == BENCH_HIGHER_IS_BETTER ? Better::higher : Better::lower,
       kind <= BENCH_METRIC_RATE ? static_cast<MetricKind>(kind) : MetricKind::info},
      value);
}

void abort_scenario(bench_context* context, std::uint32_t kind, const char* reason, const char* bad_param) {
  const CompletionStatus status = kind == BENCH_STOP_SKIP        ? CompletionStatus::skipped
                                  : kind == BENCH_STOP_BAD_PARAM ? CompletionStatus::bad_param
                                                                 : CompletionStatus::error;
  context->runtime->recorder.end(status, reason != nullptr ? reason : "", bad_param != nullptr ? bad_param : "");
}

bool make_directory(bench_context* context, const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    context->runtime->recorder.end(CompletionStatus::error,
                                   "cannot create the directory " + path + ": " + error.message());
  return !error;
}

const char* get_scratch_directory(bench_context* context) {
  make_directory(context, context->runtime->scratch_directory);
  return context->runtime->scratch_directory.c_str();
}

// A run starts one worker at a time, so only this process's own threads can race here.
const char* get_or_build_fixture(bench_context* context, const char* name, int (*build)(void*, const char*),
                                 void* data) {
  ScenarioRuntime& runtime = *context->runtime;
  const std::lock_guard lock(runtime.mutex);
  const std::string& directory = runtime.fixture_directories.emplace_back(
      runtime.start.fixtures_directory + "/" + std::to_string(std::hash<std::string_view>()(name)));
  const std::string completion_marker = directory + ".built";
  std::error_code ignored_error;
  if (fs::exists(completion_marker, ignored_error)) return directory.c_str();
  // Another scenario, on another CPU, may be building it.
  fs::create_directories(runtime.start.fixtures_directory, ignored_error);
  const std::unique_ptr<DIR, int (*)(DIR*)> parent(opendir(runtime.start.fixtures_directory.c_str()), closedir);
  if (parent) flock(dirfd(parent.get()), LOCK_EX);
  if (fs::exists(completion_marker, ignored_error)) return directory.c_str();
  fs::remove_all(directory, ignored_error);  // A process that crashed may have left it incomplete.
  const std::uint64_t previous_peak_bytes = read_peak_memory_bytes();
  if (make_directory(context, directory) && build(data, directory.c_str()) == 0 &&
      make_directory(context, completion_marker)) {
    reset_peak_memory(previous_peak_bytes);  // Only one process builds it, possibly for several variants.
    return directory.c_str();
  }
  runtime.recorder.end_with_usage_error("could not build the fixture \"" + std::string(name) + "\"");
  return nullptr;
}

/// The first call precedes the plugin's start-up, also in a process that runs several scenarios.
const std::set<std::string>& get_initial_ipc_endpoints() {
  static const std::set<std::string> endpoints = list_ipc_endpoints();
  return endpoints;
}

void register_cleanup(bench_context* context, const char* const* argv) {
  protocol::Cleanup message;
  for (; *argv != nullptr; ++argv) message.command.emplace_back(*argv);
  const std::lock_guard lock(context->runtime->mutex);
  if (!message.command.empty()) context->runtime->supervisor.send(message);
}

// Sent at once, not with the report, because a clean-up command may print a credential after a crash.
void hide_credentials(bench_context* context, const char* json) {
  const std::lock_guard lock(context->runtime->mutex);
  protocol::Channel(protocol::worker_descriptor).send(protocol::SensitiveInput{json});
}

void start_instrumented(bench_context* context) {
  // A whole trial is instrumented, unless it calls `start`.
  if (context->driver->is_trial() && context->counted && !context->stopwatch.was_started())
    context->instrument->reset();
  const bool is_inner = context->instrument->excludes_stopwatch();
  if (is_inner) context->stopwatch.start();
  if (context->counted) context->instrument->open();
  if (!is_inner) context->stopwatch.start();
}

void stop_instrumented(bench_context* context) {
  const bool is_inner = context->instrument->excludes_stopwatch();
  if (!is_inner) context->stopwatch.stop();
  if (context->stopwatch.was_started()) context->instrument->close();
  if (is_inner) context->stopwatch.stop();
}

bench_host make_api(const protocol::Start& start_request, decltype(bench_host::offer) offer) {
  bench_host api{
      .size = sizeof(bench_host),
      .files_directory = start_request.files_directory.c_str(),
      .loop = enter_loop,
      .next = next_batch,
      .start = [](bench_context* context) { context->stopwatch.start(); },
      .stop = [](bench_context* context) { context->stopwatch.stop(); },
      .param = find_param,
      .note = handle_note,
      .check = [](bench_context* context, const char* name, int passed,
                  const char* detail) { context->runtime->recorder.record_check(name, passed != 0, detail); },
      .metric = handle_metric,
      .outcome =
          [](bench_context* context, const char* name, int succeeded) {
            if (!context->driver->is_warming_up(*context))
              context->runtime->recorder.record_outcome(name, succeeded != 0);
          },
      .record =
          [](bench_context* context, const char* series, std::int64_t start_ns, std::int64_t duration_ns) {
            if (!context->driver->is_warming_up(*context))
              context->runtime->recorder.record_span(series, start_ns, duration_ns);
          },
      .now_ns = [] { return read_clock_ns(); },
      .give_up = abort_scenario,
      .round = [](bench_context* context) { return context->runtime->start.round; },
      .scratch_directory = get_scratch_directory,
      .fixture = get_or_build_fixture,
      .cleanup = register_cleanup,
      .thread_index = [](bench_context* context) { return context->index; },
      .thread_count = [](bench_context* context) { return context->driver->get_thread_count(); },
      .manual_time = [](bench_context* context,
                        double duration_ns) { context->stopwatch.add_manual_time(duration_ns); },
      .ahead = [](bench_context* context) { return context->driver->get_remaining_operations(*context); },
      .aside = [](bench_context* context, int begins) { context->driver->set_excluded(*context, begins != 0); },
      .meet = [](bench_context* context) { context->driver->wait_at_barrier(); },
      .weigh = [](bench_context* context, std::uint64_t operations) { context->weight = operations; },
      .operation_ns =
          [](bench_context* context) { return context->work.time_ns / static_cast<double>(context->work.operations); },
      .offer = offer,
      .intended_start_ns = [](bench_context* context) { return context->intended_ns; },
      .is_counted = [](bench_context* context) { return context->counted ? 1 : 0; },
      .default_minimum = [](bench_context* context, const char* metric_name,
                            double minimum) { context->runtime->recorder.set_default_minimum(metric_name, minimum); },
      .hide_credentials = hide_credentials,
      .case_metric =
          [](bench_context* context, const char* metric_name, const char* case_name, double value,
             std::uint32_t better) {
            context->runtime->recorder.record_case_metric(
                metric_name, case_name, value, better == BENCH_HIGHER_IS_BETTER ? Better::higher : Better::lower);
          },
      .fail_operation = [](bench_context* context) { context->has_failed = true; },
  };
  add_async_load_functions(api);
  if (!start_request.scenario.empty() && !start_request.keeps_process)
    api.selected_scenario = skip_name_prefix(start_request.scenario);
  if (start_request.instrumentation_mode != protocol::InstrumentationMode::none) {
    api.start = start_instrumented;
    api.stop = stop_instrumented;
  }
  return api;
}

}  // namespace

ScenarioRuntime::ScenarioRuntime(protocol::Start start_request, std::string scratch_path, int supervisor_socket,
                                 decltype(bench_host::offer) offer)
    : start(std::move(start_request)),
      scratch_directory(std::move(scratch_path)),
      supervisor(supervisor_socket),
      api(make_api(start, offer)),
      inherited_ipc_endpoints(get_initial_ipc_endpoints()) {
  for (const protocol::ParamNode& node : start.params) params.push_back(convert_to_abi_value(node));
}

const bench_value* ScenarioRuntime::convert_to_abi_value(const protocol::ParamNode& node) {
  auto& items = item_lists_.emplace_back();
  for (const protocol::ParamNode& item : node.items) items.push_back(convert_to_abi_value(item));
  return &values_.emplace_back(bench_value{node.kind, node.readable, node.text.c_str(), node.text.size(), node.integer,
                                           node.number, node.duration_ns, items.size(), items.data(), node.key.c_str(),
                                           node.json.c_str(), node.directory.c_str()});
}

}  // namespace host::worker
