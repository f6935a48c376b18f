#include <bench/bench.hpp>
#include <filesystem>

#include "browser/steps.hpp"
#include "http_client/service.hpp"
#include "launch/command_line.hpp"
#include "launch/settings.hpp"

namespace browser {
namespace {

using namespace std::chrono_literals;

/// Starts the first browser on PATH that does start. Ubuntu 24.04 denies `chromium` the user namespaces that its
/// sandbox needs, and grants them to `google-chrome`.
std::unique_ptr<Chromium> start_browser(bench::Trial& trial) {
  const std::string configured = process::get_environment_variable("CHROMIUM");
  const std::vector<std::string> default_names{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"};
  std::string failures;
  int attempt_count = 0;
  for (const std::string& name : configured.empty() ? default_names : std::vector{configured}) {
    const std::string program = name.find('/') != std::string::npos ? name : launch::find_on_path(name);
    if (program.empty()) continue;
    const std::string directory = trial.scratch_dir() + "/" + std::to_string(++attempt_count);
    std::filesystem::create_directory(directory);
    try {
      auto chromium = std::make_unique<Chromium>(program, directory);
      trial.environment("browser", chromium->get_version());
      trial.environment("browser_program", program);
      return chromium;
    } catch (const std::runtime_error& error) {
      failures += "\n" + program + ": " + error.what();
    }
  }
  trial.error(failures.empty() ? "found no Chromium on PATH; install it, or set CHROMIUM to its path"
                               : "found no Chromium that starts; set CHROMIUM to the path of one" + failures);
}

/// Calls `action`, and fails the result if it throws StepFailure.
template <class Action>
void require_success(bench::Trial& trial, const std::string& description, Action action) {
  std::string problem;
  try {
    action();
  } catch (const StepFailure& failure) {
    problem = description + ": " + failure.what();
  }
  trial.require(problem.empty(), "every step succeeds", problem);
}

void perform_all(const std::vector<bench::Value>& steps, const StepContext& context, bench::Trial& trial, bool timed) {
  const std::vector<launch::SpanRange> spans =
      timed ? launch::read_span_ranges(steps) : std::vector<launch::SpanRange>{};
  std::vector<std::int64_t> starts_ns;
  for (const bench::Value& step : steps) {
    starts_ns.push_back(trial.now_ns());
    require_success(trial, (timed ? "step " : "set-up step ") + std::to_string(starts_ns.size()),
                    [&] { perform_step(step, context); });
    for (const launch::SpanRange& span : spans) {
      if (span.last_step + 1 != starts_ns.size()) continue;
      trial.record(span.name, std::chrono::nanoseconds(trial.now_ns() - starts_ns[span.first_step]),
                   starts_ns[span.first_step]);
    }
  }
}

void measure(bench::Trial& trial) {
  const std::vector<bench::Value> steps = launch::list_items(trial.param("steps"));
  if (steps.empty()) trial.skip("set the parameter `steps`; there is no default page");
  const std::vector<bench::Value> setup = launch::list_items(trial.param("setup"));
  for (const auto* list : {&setup, &steps}) {
    for (const bench::Value& step : *list) check_step(step);
  }
  const bench::Value url = trial.param("url");
  const auto timeout = trial.param("timeout", 10'000ms);

  http::Service service(trial);
  const auto chromium = start_browser(trial);
  const StepContext context{*chromium, url ? launch::expand_setting(url, service.get_placeholder_values()) : "",
                            service.get_placeholder_values(), timeout};
  perform_all(setup, context, trial, false);
  trial.start();
  perform_all(steps, context, trial, true);
  trial.stop();
  require_success(trial, "after the last step", [&] { check_last_navigation(context); });
  trial.metric("peak_memory", chromium->read_peak_memory_bytes(), "B");
  service.check_running(trial);
}

}  // namespace
}  // namespace browser

BENCH_TRIAL("browser", trial, "Carries out `steps` in headless Chromium; docs/systems.md lists its parameters") {
  browser::measure(trial);
}
