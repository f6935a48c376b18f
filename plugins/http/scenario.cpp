#include <bench/bench.hpp>
#include <filesystem>
#include <future>

#include "http/audit.hpp"
#include "http/faults.hpp"
#include "http/gauges.hpp"
#include "http/tally.hpp"

namespace http {
namespace {

using namespace std::chrono_literals;

ClientOptions read_client_options(bench::Context& context) {
  const bench::Value tls = context.param("tls");
  launch::reject_unknown_keys(tls, {"verify", "ca_file"});
  const std::string ca_file = tls["ca_file"] ? tls["ca_file"].path() : "";
  if (!ca_file.empty() && !std::filesystem::is_regular_file(ca_file)) tls["ca_file"].reject("must name a file");
  return {std::max(context.param("timeout", 10'000ms), 1ms), tls["verify"].value_or(true), ca_file};
}

/// Returns null if the parameter `gauges` is not set.
std::unique_ptr<Gauges> start_gauges(bench::Context& context, const ClientOptions& options, const Origin& origin,
                                     const launch::StringMap& constants) {
  const bench::Value gauges = context.param("gauges");
  if (!gauges) return nullptr;
  launch::reject_unknown_keys(gauges, {"url", "names", "every", "headers"});
  const Url url = gauges["url"] ? read_url(gauges["url"], Url{origin}, constants) : Url{origin, "/metrics"};
  std::vector<std::string> names;
  for (const bench::Value& name : launch::list_items(gauges["names"])) names.push_back(name.as<std::string>());
  Headers headers;
  for (const bench::Value header : gauges["headers"]) headers.emplace_back(header.key(), header.as<std::string>());
  return launch::attribute_errors(
      gauges, [&] { return std::make_unique<Gauges>(options, url, headers, names, gauges["every"].value_or(250ms)); });
}

/// Returns null if the parameter `relevance` is not set.
std::unique_ptr<Relevance> read_relevance(bench::Context& context, const std::vector<Case>& cases,
                                          std::vector<Flow>& flows) {
  if (context.param("relevance")) return std::make_unique<Relevance>(context, cases, flows);
  if (std::ranges::any_of(cases, [](const Case& each) { return !each.required_ids.empty(); }))
    context.param("cases").reject("has a case with must_return, which needs the parameter relevance");
  return nullptr;
}

/// Another server, such as one that issues tokens, goes on answering during a fault. So where the flows use several,
/// only the steps to the managed service show a recovery; failing those, the steps to the scenario's `url`.
void mark_recovery_steps(bench::Context& context, const Service& service, std::vector<Flow>& flows) {
  std::vector<Step*> steps;
  for (Flow& flow : flows) {
    for (Step& step : flow.steps) steps.push_back(&step);
  }
  const launch::StringMap& constants = service.get_placeholder_values();
  const auto service_step = std::ranges::find_if(
      steps, [&](const Step* step) { return service.is_managed() && step->origin.port == constants.at("port"); });
  const bool uses_url = context.param("url") && (context.param("steps") || context.param("flows"));
  const Origin origin = service_step != steps.end() ? (*service_step)->origin
                        : uses_url                  ? read_url(context.param("url"), {}, constants).origin
                                                    : steps.front()->origin;
  for (Step* step : steps) step->shows_recovery = step->origin.is_same_server(origin);
  if (service_step == steps.end() && !uses_url && !std::ranges::all_of(steps, &Step::shows_recovery))
    context.param("fault").reject("needs the parameter url to name the affected server, because the steps use several");
}

/// Plays the cases that the load did not get a response for, so that the metrics cover all of them.
void complete_relevance(Generator& generator, PlayerContext& context, const std::vector<Flow>& flows) {
  const Flow& flow =
      *std::ranges::find_if(flows, [](const Flow& each) { return std::ranges::any_of(each.steps, &Step::is_scored); });
  std::vector<std::size_t> case_indices = context.relevance->list_unscored_cases();
  const auto prepare_case = [&](Player& player) -> std::optional<Generator::Task> {
    if (case_indices.empty()) return std::nullopt;
    const Generator::Task task{&flow, case_indices.back()};
    case_indices.pop_back();
    generator.set_variables(player, task);
    return task;
  };
  std::string first_failure;
  generator.run_untimed(prepare_case, [&](const FlowRecord& record) {
    if (first_failure.empty()) first_failure = record.failure;
  });
  if (!first_failure.empty())
    context.scenario.warn("a case that gets no response scores 0: " + context.redactor.redact(first_failure));
  context.relevance->report_quality(context.scenario);
}

/// Returns the service's usage at `time_ns`. It is read on another thread, so that no request waits for /proc.
std::future<Service::Usage> sample_usage_at(Service& service, std::int64_t time_ns) {
  return std::async(std::launch::async, [&service, time_ns] {
    std::this_thread::sleep_for(std::chrono::nanoseconds(time_ns - read_clock_ns()));
    return service.sample_usage();
  });
}

void report_service_usage(bench::Context& context, const Service::Usage& before, const Service::Usage& after,
                          std::uint64_t request_count) {
  context.metric("service_cpu_time",
                 static_cast<double>((after.cpu_time - before.cpu_time).count()) / static_cast<double>(request_count),
                 "ns");
  context.metric("service_peak_memory", after.peak_memory_bytes, "B");
}

void run_http_load(bench::AsyncLoad& load) {
  if (!load.param("url") && !load.param("steps") && !load.param("flows"))
    load.skip("set the parameter `url`; there is no default target");
  Service service(load);
  const ClientOptions options = read_client_options(load);
  std::vector<Flow> flows = read_flows(load, service.get_placeholder_values());
  const std::vector<Case> cases = read_cases(load, flows);
  const auto relevance = read_relevance(load, cases, flows);
  FaultInjector faults(load, service);
  if (faults.has_faults()) mark_recovery_steps(load, service, flows);
  const auto gauges = start_gauges(load, options, flows.front().steps.front().origin, service.get_placeholder_values());
  PlayerContext context{.scenario = load,
                        .client = Client(options),
                        .relevance = relevance.get(),
                        .outages = faults.has_faults() ? &faults.get_outages() : nullptr};
  Generator generator(load, context, flows, cases);
  Tally tally(load, context.outages);
  Auditor auditor(load.plan().users);

  const std::int64_t start_ns = load.start(faults.has_faults());
  auto initial_usage = service.is_managed() ? sample_usage_at(service, start_ns) : std::future<Service::Usage>();
  faults.start_faults(start_ns);
  generator.run_load([&](Player& player) {
    if (player.get_record().due_ns >= start_ns) tally.add_flow(player.get_record());
    if (player.get_record().failure.empty()) auditor.add_write(player);
  });
  load.stop();

  const bool has_recovered = faults.report_faults();
  context.outages = nullptr;
  tally.report_totals(context.redactor);
  if (gauges) gauges->report(load);
  if (tally.has_successful_flow() && has_recovered) {
    if (service.is_managed())
      report_service_usage(load, initial_usage.get(), service.sample_usage(), tally.get_successful_request_count());
    if (std::ranges::any_of(flows, [](const Flow& flow) { return flow.audit != nullptr; }))
      auditor.run_audits(generator, context);
    if (relevance) complete_relevance(generator, context, flows);
  }
  service.check_running(load, [&](const std::string& error_output) {
    return context.redactor.has_overflowed()
               ? "its standard error is withheld, because too many values were captured to redact it"
               : context.redactor.redact(error_output);
  });
}

}  // namespace
}  // namespace http

BENCH_ASYNC_LOAD("http", load, "Requests or flows against `url`; docs/systems.md lists its parameters") {
  http::run_http_load(load);
}
