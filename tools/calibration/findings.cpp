#include "findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "json/json.hpp"
#include "report/page.hpp"

namespace calibration {
namespace {

using host::Value;

host::Row make_row(const std::string& name, const std::string& suites, double planted,
                   const std::vector<Finding>& findings, double seconds) {
  const auto share = [&findings](const auto& counts) {
    return fmt::format("{:.1f}%", 100.0 * static_cast<double>(std::ranges::count_if(findings, counts)) /
                                      static_cast<double>(findings.size()));
  };
  std::vector<double> errors;
  std::vector<double> times;
  for (const Finding& finding : findings) {
    errors.push_back(finding.change - planted);
    times.push_back(finding.seconds);
  }
  const auto covers = [planted](const Finding& each) {
    return !each.interval || (each.interval->low <= planted && planted <= each.interval->high);
  };
  const bool has_intervals =
      std::ranges::any_of(findings, [](const Finding& each) { return each.interval.has_value(); });
  const auto [min_error, max_error] = std::ranges::minmax(errors);
  return {{{name},
           {suites},
           {std::to_string(findings.size())},
           {share([](auto& each) { return each.verdict == "regressed"; })},
           {share([](auto& each) { return each.verdict == "improved"; })},
           {share([](auto& each) { return each.worst_verdict == "unchanged"; })},
           {host::format_change(host::compute_moments(errors).mean)},
           {host::format_change(planted + min_error) + " .. " + host::format_change(planted + max_error)},
           {has_intervals ? share(covers) : "-"},
           {fmt::format("{:.2f}", seconds / static_cast<double>(findings.size()))},
           {host::compute_median(times) > 0 ? fmt::format("{:.2f}", host::compute_median(times)) : "-"}}};
}

}  // namespace

std::string to_line(const Suite& suite) {
  Value findings = Value::list();
  for (const Finding& each : suite.findings) {
    Value tree = Value::map()
                     .set("workload", each.workload)
                     .set("verdict", each.verdict)
                     .set("worst_verdict", each.worst_verdict);
    if (each.interval) tree.set("low", each.interval->low).set("high", each.interval->high);
    findings.push(tree.set("change", each.change).set("seconds", each.seconds));
  }
  return host::to_json(Value::map()
                           .set("method", suite.experiment.method)
                           .set("planted", suite.experiment.planted_percent)
                           .set("busy", suite.experiment.busy)
                           .set("failed", suite.failed)
                           .set("seconds", suite.seconds)
                           .set("findings", findings));
}

Suite from_line(const std::string& line) {
  const Value tree = host::parse_json(line);
  Suite suite{{tree["method"].text, static_cast<int>(tree["planted"].get_number()), tree["busy"].get_bool()},
              tree["failed"].get_bool(),
              tree["seconds"].get_number()};
  for (const Value& each : tree["findings"].items) {
    suite.findings.push_back({each["workload"].text, each["verdict"].text, each["worst_verdict"].text,
                              each["change"].get_number(), std::nullopt, each["seconds"].get_number()});
    if (!each["low"].is_null()) suite.findings.back().interval = {each["low"].get_number(), each["high"].get_number()};
  }
  return suite;
}

std::string summary(const std::vector<Suite>& suites, bool by_workload) {
  std::map<std::tuple<bool, std::string, int>, std::vector<const Suite*>> groups;
  for (const Suite& suite : suites) {
    groups[{suite.experiment.busy, suite.experiment.method, suite.experiment.planted_percent}].push_back(&suite);
  }
  host::Table table{{{"experiment"},
                     {"suites failed", true},
                     {"verdicts", true},
                     {"regressed", true},
                     {"improved", true},
                     {"unchanged", true},
                     {"bias", true},
                     {"reported change", true},
                     {"covered", true},
                     {"mean s", true},
                     {"median s", true}}};
  host::Table rankings{{{"experiment"}, {"correct", true}, {"mean s", true}}};
  for (const auto& [key, group] : groups) {
    const auto& [busy, method, percent] = key;
    std::vector<Finding> all;
    std::map<std::string, std::vector<Finding>> workloads;
    double seconds = 0;
    for (const Suite* suite : group) {
      seconds += suite->seconds;
      all.insert(all.end(), suite->findings.begin(), suite->findings.end());
      for (const Finding& finding : suite->findings) workloads[finding.workload].push_back(finding);
    }
    if (group.front()->experiment.is_ranking()) {
      rankings.rows.push_back(
          {{{fmt::format("{}, {}", busy ? "busy" : "quiet", method)},
            {fmt::format("{} of {}", std::ranges::count(all, "correct", &Finding::verdict), all.size())},
            {fmt::format("{:.2f}", seconds / static_cast<double>(all.size()))}}});
      continue;
    }
    table.rows.push_back(make_row(fmt::format("{}, {}, +{}%", busy ? "busy" : "quiet", method, percent),
                                  fmt::format("{} of {}", std::ranges::count_if(group, &Suite::failed), group.size()),
                                  percent / 100.0, all, seconds));
    if (!by_workload) continue;
    for (const auto& [name, findings] : workloads) {
      double own_seconds = 0;
      for (const Finding& finding : findings) own_seconds += finding.seconds;
      table.rows.push_back({make_row(name, "", percent / 100.0, findings, own_seconds).cells, true});
    }
  }
  return host::render_table({.tables = {table, rankings}}, false);
}

}  // namespace calibration
