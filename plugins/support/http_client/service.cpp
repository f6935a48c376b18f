#include "http_client/service.hpp"

#include <csignal>
#include <thread>

#include "http_client/client_state.hpp"
#include "http_client/connection.hpp"
#include "launch/command_line.hpp"
#include "launch/settings.hpp"
#include "process/process_tree.hpp"

namespace http {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto probe_timeout = 1s;
constexpr auto probe_interval = 2ms;
constexpr auto default_startup_timeout = 30'000ms;
constexpr auto shutdown_timeout = 2s;

/// Returns `requested_port` if it is free on loopback, or any free port if it is 0. Returns 0 on failure.
std::uint16_t find_free_port(std::uint16_t requested_port) {
  asio::io_context loop;
  const auto bind_port = [&loop](const asio::ip::address& address, std::uint16_t& port) {
    asio::basic_socket_acceptor<asio::ip::tcp, Executor> acceptor(loop);
    const asio::ip::tcp::endpoint endpoint(address, port);
    boost::system::error_code error;
    error = acceptor.open(endpoint.protocol(), error);
    if (!error) error = acceptor.set_option(asio::socket_base::reuse_address(true), error);
    if (!error) error = acceptor.bind(endpoint, error);
    if (!error) port = acceptor.local_endpoint().port();
    return error;
  };
  const bool is_free = !bind_port(asio::ip::address_v4::loopback(), requested_port) &&
                       bind_port(asio::ip::address_v6::loopback(), requested_port) != asio::error::address_in_use;
  return is_free ? requested_port : 0;
}

/// Returns the reason why the service is not ready on either loopback address, or an empty string if it is.
std::string probe_readiness(const std::string& port, const std::string& path) {
  std::string reason;
  for (const std::string host : {"127.0.0.1", "[::1]"}) {
    const Origin origin = parse_url("http://" + host + ":" + port).origin;
    try {
      if (path.empty()) {
        probe_port(origin, probe_timeout);
        return "";
      }
      const Client client(probe_timeout);
      const int status = Connection(client, origin).exchange({"GET", origin, encode_target(path)}).status;
      return status / 100 == 2 ? "" : path + " returned status " + std::to_string(status);
    } catch (const TransportError& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  return reason;
}

}  // namespace

Service::Service(bench::Context& context) : placeholder_values_{{"files", context.files_dir()}} {
  const bench::Value setting = context.param("service");
  if (!setting) {
    context.unarchived("a server that the config does not start");
    return;
  }
  launch::reject_unknown_keys(setting, {"run", "prepare", "shell", "env", "port", "ready", "timeout"});
  if (!setting["run"]) setting.reject("needs `run`, the command that starts it");
  launch::LaunchEnvironment launch_environment{.placeholder_values = placeholder_values_,
                                               .uses_shell = setting["shell"].value_or(false)};
  if (const bench::Value prepare = setting["prepare"]) {
    launch_environment.placeholder_values["data"] =
        context.fixture("service " + prepare.json() + prepare.directory(), [&](const std::string& directory) {
          launch_environment.placeholder_values["data"] = directory;
          process::run_command(launch::read_command(prepare, launch_environment).command);
        });
  }

  const std::uint16_t port = find_free_port(setting["port"].value_or(std::uint16_t{0}));
  if (port == 0) setting["port"].reject("is in use, so another server would be measured");
  launch_environment.placeholder_values.insert({{"port", std::to_string(port)}, {"scratch", context.scratch_dir()}});
  placeholder_values_ = launch_environment.placeholder_values;
  launch_environment.variables["PORT"] = std::to_string(port);
  for (const bench::Value variable : setting["env"])
    launch_environment.variables[variable.key()] = launch::expand_setting(variable, placeholder_values_);

  launch::CommandLine line = launch::read_command(setting["run"], launch_environment);
  if (!line.is_archived) context.unarchived("the service " + line.command.arguments.front());
  line.command.output_file = "/dev/null";
  command_ = std::move(line.command);
  child_.emplace(command_);
  wait_until_ready(context, setting);
}

void Service::wait_until_ready(bench::Context& context, const bench::Value& setting) {
  const std::string path = setting["ready"].value_or("");
  if (!path.empty() && !path.starts_with('/')) setting["ready"].reject("must be a path, such as /health");
  const auto deadline = Clock::now() + setting["timeout"].value_or(default_startup_timeout);
  for (std::string reason; !(reason = probe_readiness(placeholder_values_.at("port"), path)).empty();
       std::this_thread::sleep_for(probe_interval)) {
    if (!child_->is_running())
      context.error("its service exited with status " + std::to_string(child_->wait()) + ": " +
                    child_->read_error_tail());
    if (Clock::now() > deadline)
      context.error("its service was not ready within service.timeout: " + reason + ". " + child_->read_error_tail());
  }
}

void Service::check_running(bench::Context& context, const std::function<std::string(const std::string&)>& redact) {
  if (!child_) return;
  const bool is_running = child_->is_running();
  const std::string detail = is_running ? "" : redact ? redact(child_->read_error_tail()) : child_->read_error_tail();
  context.check(is_running, "the service is still running", detail);
}

Service::Usage Service::sample_usage() {
  const std::lock_guard lock(mutex_);
  Usage current{earlier_cpu_time_};
  for (const pid_t pid : process::list_process_tree(child_->get_pid())) {
    current.cpu_time += process::read_cpu_time(pid);
    current.peak_memory_bytes += process::read_peak_memory_bytes(pid);
  }
  usage_ = {std::max(usage_.cpu_time, current.cpu_time), std::max(usage_.peak_memory_bytes, current.peak_memory_bytes)};
  return usage_;
}

std::vector<pid_t> Service::list_processes() {
  const std::lock_guard lock(mutex_);
  return process::list_process_tree(child_->get_pid());
}

bool Service::is_running() {
  const std::lock_guard lock(mutex_);
  return child_->is_running();
}

void Service::restart() {
  const std::lock_guard lock(mutex_);
  earlier_cpu_time_ = usage_.cpu_time;
  child_.emplace(command_);
}

Service::~Service() {
  if (!child_) return;
  child_->send_signal(SIGTERM);
  for (const auto deadline = Clock::now() + shutdown_timeout; child_->is_running() && Clock::now() < deadline;)
    std::this_thread::sleep_for(probe_interval);
}

}  // namespace http
