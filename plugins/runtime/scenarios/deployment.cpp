#include "runtime/scenarios/deployment.hpp"

#include <sys/random.h>

#include <cstdlib>
#include <stdexcept>

namespace runtime {
namespace {

using namespace std::chrono_literals;

constexpr const char* worker_program = "runtime-worker";

/// Names a schema or a scope of containers, on a server that other runs may share.
std::string unique_name() {
  std::uint64_t number = 0;
  if (getrandom(&number, sizeof number, 0) != sizeof number) throw std::runtime_error("cannot get random bytes");
  return "bench_host_" + std::to_string(number);
}

/// Whether a parameter with two values has the one that is not its default.
bool chooses(bench::Trial& trial, const char* name, const std::string& fallback, const std::string& other) {
  const std::string value = trial.param(name, fallback);
  if (value != fallback && value != other) trial.param(name).reject("must be " + fallback + " or " + other);
  return value == other;
}

std::string variable_or_skip(bench::Trial& trial, const char* name, const char* purpose) {
  std::string value = process::get_environment_variable(name);
  if (value.empty()) trial.skip(std::string("set ") + name + " to " + purpose);
  return value;
}

std::vector<std::string> container_options(bench::Trial& trial) {
  const std::string image = variable_or_skip(trial, "TEST_DOCKER_IMAGE", "an image that has sh and tar");
  std::string engine = process::get_environment_variable("TEST_DOCKER_COMMAND");
  if (engine.empty()) engine = "docker";
  // A killed podman leaves its temporary files behind. The scratch directory is removed however the process ends.
  setenv("TMPDIR", trial.scratch_dir().c_str(), 1);
  try {
    const std::string version = process::run_command({{engine, "--version"}});
    trial.fact("engine", version.substr(0, version.find(' ')));
    trial.environment("engine_version", version.substr(0, version.find('\n')));
    // Running an absent image would download it while the clock runs.
    process::run_command({{engine, "image", "inspect", "--", image}});
  } catch (const std::exception& error) {
    throw std::runtime_error("cannot use the image " + image + " (pull it first; TEST_DOCKER_COMMAND names docker or " +
                             "podman): " + error.what());
  }
  trial.fact("image", image);
  const std::string scope = unique_name();
  trial.cleanup({trial.file(worker_program), "remove-containers", "--engine", engine, "--scope", scope});
  return {"--engine", engine, "--image", image, "--scope", scope};
}

process::Command named(std::vector<std::string> command, const std::string& name,
                       const std::vector<std::string>& options) {
  command.insert(command.end(), {"--name", name});
  command.insert(command.end(), options.begin(), options.end());
  return {std::move(command)};
}

}  // namespace

TrialStore create_store(bench::Trial& trial) {
  StoreAddress address{trial.scratch_dir() + "/sessions.sqlite"};
  if (chooses(trial, "store", "sqlite", "postgres")) {
    address = {unique_name(), variable_or_skip(trial, "TEST_POSTGRES_URL", "a disposable PostgreSQL database")};
  }
  auto initialization = trial.span("store_initialization");
  auto store = open_store(address);
  if (!address.postgres_url.empty())
    trial.cleanup({trial.file(worker_program), "drop-schema", "--schema", address.name});
  store->create();
  initialization.end();
  trial.environment("store_version", store->version());
  return {address, std::move(store)};
}

std::vector<std::string> worker_command(bench::Trial& trial, const StoreAddress& address) {
  const auto lease = trial.param("lease", 1000ms);
  const auto heartbeat = trial.param("heartbeat", 200ms);
  if (lease < 2ms || lease > 1h) trial.param("lease").reject("must be from 2ms to 1h");
  if (heartbeat < 1ms || heartbeat >= lease) {
    trial.param(trial.param("heartbeat") ? "heartbeat" : "lease")
        .reject("must leave a heartbeat of at least 1ms that is shorter than the lease");
  }
  std::vector<std::string> command{trial.file(worker_program), "work"};
  const auto add = [&](const char* option, const std::string& value) {
    command.insert(command.end(), {option, value});
  };
  add(address.postgres_url.empty() ? "--sqlite" : "--schema", address.name);
  add("--directory", trial.scratch_dir());
  add("--lease-ms", std::to_string(lease.count()));
  add("--heartbeat-ms", std::to_string(heartbeat.count()));
  if (chooses(trial, "host", "process", "container")) {
    for (auto& word : container_options(trial)) command.push_back(std::move(word));
  }
  return command;
}

WorkerProcess::WorkerProcess(std::vector<std::string> command, const std::string& name,
                             const std::vector<std::string>& options)
    : name_(name), child_(named(std::move(command), name, options)) {
  expect("ready");
}

std::optional<std::int64_t> WorkerProcess::await(const std::string& step) {
  while (const auto line = child_.read_line()) {
    if (line->starts_with(step + " ")) return std::stoll(line->substr(step.size()));
  }
  child_.collect_output();
  return std::nullopt;
}

std::int64_t WorkerProcess::expect(const std::string& step) {
  if (const auto time_ns = await(step)) return *time_ns;
  throw std::runtime_error("worker " + name_ + " ended before the step \"" + step + '"');
}

void WorkerProcess::await_fresh_heartbeat() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  while (std::chrono::nanoseconds(expect("heartbeat")) < now) {
  }
}

}  // namespace runtime
