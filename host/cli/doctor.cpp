#include <fmt/format.h>

#include <algorithm>

#include "analysis/resolution.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "experiment/run_planning.hpp"
#include "platform/files.hpp"
#include "platform/noise.hpp"

namespace host::cli {
namespace {

std::vector<Resolution> compare_with_itself(const Invocation& invocation) {
  const std::string plugin =
      invocation.operands.empty() ? get_installed_path("bench-doctor.so") : invocation.operands.front();
  RunRequest request = read_selection_request(invocation);
  request.sources = {plugin};
  request.against = plugin;
  constexpr std::chrono::seconds default_max_time{15};
  request.scheduling = {read_scheduling_options(invocation).max_time.value_or(default_max_time), true, 1};
  request.gate.threshold.emplace("0%");  // No verdict settles, so all the time goes to narrowing the intervals.
  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, request.history_path);
  const auto [run, interruption] = run_experiment(plan_run(request, context, Recording::off), context);
  if (interruption) std::rethrow_exception(interruption);
  std::vector<Resolution> resolutions = compute_resolutions(run);
  if (resolutions.empty())
    throw std::runtime_error("no scenario was measured often enough to bound its noise; raise --max-time");
  return resolutions;
}

Page make_page(const std::vector<Finding>& findings, const std::vector<Resolution>& resolutions) {
  const auto format_rounded_percent = [](double fraction) { return fmt::format("{:.2g}%", 100 * fraction); };
  Page page;
  Table machine{{{"machine"}, {"state"}, {""}}};
  for (const Finding& finding : findings) {
    machine.rows.push_back(
        {{{finding.subject}, {finding.state}, finding.remedy.empty() ? Cell{} : Cell{"noisy", TextStyle::warning}}});
    if (!finding.remedy.empty()) page.notes.push_back({finding.subject + ": " + finding.remedy});
  }
  Table measured{{{"workload"}, {"time", true}, {"against itself", true}, {"pairs", true}, {"smallest change", true}}};
  std::vector<double> smallest_changes;
  for (const Resolution& each : resolutions) {
    smallest_changes.push_back(each.smallest_change);
    measured.rows.push_back({{{each.workload},
                              {format_value(each.time_ns, "ns")},
                              {format_change(each.change)},
                              {std::to_string(each.pairs)},
                              {format_rounded_percent(smallest_changes.back())}}});
  }
  const auto [best, worst] = std::ranges::minmax(smallest_changes);
  page.headline = {best == worst
                       ? "This machine can detect a change of " + format_rounded_percent(best)
                       : fmt::format("This machine can detect a change of {} to {}, depending on the workload",
                                     format_rounded_percent(best), format_rounded_percent(worst))};
  page.context = "Measured by comparing a build with itself; more time (--max-time) resolves smaller changes";
  page.tables = {measured, machine};
  return page;
}

Value make_document(const std::vector<Finding>& findings, const std::vector<Resolution>& resolutions) {
  Value machine = Value::list();
  for (const Finding& each : findings)
    machine.push(
        Value::map().set("subject", each.subject).set("state", each.state).set("cure", Value::or_null(each.remedy)));
  Value measured = Value::list();
  for (const Resolution& each : resolutions) {
    measured.push(Value::map()
                      .set("workload", each.workload)
                      .set("time", each.time_ns)
                      .set("change", each.change)
                      .set("pairs", each.pairs)
                      .set("smallest_change", each.smallest_change));
  }
  return make_json_document().set("findings", std::move(machine)).set("resolution", std::move(measured));
}

int execute_doctor(const Invocation& invocation) {
  const Output output(invocation);
  const std::vector<Finding> findings = examine_machine();
  const std::vector<Resolution> resolutions = compare_with_itself(invocation);
  output.write(
      {[&] { return make_page(findings, resolutions); }, [&] { return make_document(findings, resolutions); }});
  return 0;
}

}  // namespace

Command make_doctor_command() {
  return {
      .name = "doctor",
      .operands = "[PLUGIN.so]",
      .max_operands = 1,
      .summary = "Report this machine's noise sources, and the smallest change that it can detect",
      .options = {{{"max-time", "DURATION", "How long to compare a build with itself (default: 15s)"}},
                  make_filter_options(),
                  make_output_options(),
                  make_history_options()},
      .examples = {{"", "On three built-in workloads"}, {"lookup.so --max-time 30s", "On your own scenarios"}},
      .action = execute_doctor,
  };
}

}  // namespace host::cli
