#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "json/json.hpp"
#include "report/cause_text.hpp"
#include "report/report.hpp"

namespace host {
namespace {

/// XML can hold neither control characters, U+FFFE and U+FFFF, nor bytes that are not UTF-8.
std::string sanitize_xml_text(const std::string& text) {
  std::string sanitized = parse_json(to_json(escape_control_characters(text, true))).text;
  for (const std::string_view noncharacter : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (auto position = sanitized.find(noncharacter); position != std::string::npos;
         position = sanitized.find(noncharacter, position))
      sanitized.replace(position, noncharacter.size(), "\uFFFD");
  }
  return sanitized;
}

struct TestCase {
  std::string name;
  std::string class_name;
  std::chrono::duration<double> duration{};
  std::string element_name;  ///< failure, error or skipped. Empty if it passed.
  Names reasons;
  Names output;
};

std::string describe_change(const Change& change) {
  std::string text = fmt::format("{} {}", change.metric, get_verdict_name(change.verdict));
  const auto [base, current, difference] = format_change_values(change);
  if (change.base && change.current) text += fmt::format(": {} to {}", base, current);
  if (change.change) text += ", " + difference;
  if (change.interval) text += " (" + format_interval(change) + ")";
  if (!change.accepted.empty()) text += "; accepted: " + change.accepted;
  return change.message.empty() ? text : text + "; " + change.message;
}

/// The test case fails if and only if the result fails the gate.
TestCase make_test_case(const ResultEvaluation& result_evaluation, const Policy& policy) {
  const Result& result = *result_evaluation.result;
  TestCase test{result.get_label(), result.plugin};
  if (result_evaluation.compared != nullptr) {
    for (const Change& change : result_evaluation.compared->changes) {
      Names& lines = is_gate_failure(change, policy) ? test.reasons : test.output;
      lines.push_back(describe_change(change));
      if (const Cause* cause = find_cause(*result_evaluation.compared, change))
        std::ranges::move(describe_cause(*cause, unlimited_size), std::back_inserter(lines));
    }
  }
  const ResultAssessment* assessment = result_evaluation.assessment;
  if (assessment != nullptr) {
    for (const Round& round : result.rounds)
      test.duration += Nanoseconds(round.time_ns / std::max(round.concurrency, 1.0));
    for (const Metric& metric : assessment->metrics) {
      if (metric.value)
        test.output.push_back(fmt::format("{} = {}{}", metric.name, metric.upper_bound ? "<" : "",
                                          format_value(*metric.value, metric.unit)));
    }
    for (const std::string& warning : result.warnings) test.output.push_back("warning: " + warning);
    Names& failures = assessment->scenario_policy.gate ? test.reasons : test.output;
    failures.insert(failures.end(), assessment->failures.begin(), assessment->failures.end());
  }
  if (!test.reasons.empty()) test.element_name = "failure";
  const auto lacks_evidence = [&](const Change& change) {
    return change.is_unmeasured && is_gate_failure(change, policy);
  };
  if (result_evaluation.compared != nullptr && std::ranges::any_of(result_evaluation.compared->changes, lacks_evidence))
    test.element_name = "error";
  if (assessment == nullptr || !assessment->metrics.empty()) return test;
  if (assessment->scenario_policy.gate && assessment->status != Status::skipped && assessment->status != Status::failed)
    test.element_name = "error";
  if (test.element_name.empty()) test.element_name = "skipped";
  test.reasons.insert(test.reasons.begin(), result.message.empty() ? "it was not measured" : result.message);
  return test;
}

std::vector<TestCase> make_test_cases(const Report& report) {
  if (report.evaluation == nullptr) {
    const Page page = report.page();
    return {{"bench-host",
             "bench-host",
             {},
             page.headline.style == TextStyle::bad ? "failure" : "",
             {page.headline.text},
             {render_table(page, false)}}};
  }
  const Evaluation& evaluation = *report.evaluation;
  std::vector<TestCase> cases;
  if (evaluation.run->status != RunStatus::complete)
    cases.push_back({"the run is complete", "bench-host", {}, "error", {"the run was interrupted"}});
  for (const std::string& gap : evaluation.evidence_gaps)
    cases.push_back({"the run measured enough", "bench-host", {}, "error", {gap}});
  for (const Ranking& ranking : evaluation.rankings) {
    const std::string label = format_result_label(ranking.scenario, ranking.swept);
    for (const RankedEntry& entry : ranking.entries)
      cases.push_back(
          {entry.name, label, {}, "", {}, {fmt::format("rank {}, {:.3g} times the best", entry.rank, entry.ratio)}});
    for (const UnrankedEntry& entry : ranking.unranked) {
      const char* element_name = entry.status == Status::skipped  ? "skipped"
                                 : entry.status == Status::failed ? "failure"
                                                                  : "error";
      cases.push_back({entry.name, label, {}, element_name, {entry.reason}});
    }
  }
  for (const std::string& unmet : evaluation.unmet_requirements)
    cases.push_back({unmet, "requirements", {}, "failure", {unmet}});
  for (const ResultEvaluation& result_evaluation : list_result_evaluations(evaluation))
    cases.push_back(make_test_case(result_evaluation, evaluation.policy));
  return cases;
}

}  // namespace

std::string render_junit(const Report& report) {
  const std::vector<TestCase> cases = make_test_cases(report);
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  pugi::xml_node suite = root.append_child("testsuite");
  const auto set = [](pugi::xml_node node, const char* name, const std::string& text) {
    node.append_attribute(name) = sanitize_xml_text(text).c_str();
  };
  const auto count = [&cases](const char* element_name) {
    return std::to_string(std::ranges::count(cases, element_name, &TestCase::element_name));
  };
  for (const pugi::xml_node node : {root, suite}) {
    set(node, "name", report.evaluation != nullptr ? report.evaluation->run->name : "bench-host");
    set(node, "tests", std::to_string(cases.size()));
    set(node, "failures", count("failure"));
    set(node, "errors", count("error"));
  }
  set(suite, "skipped", count("skipped"));
  for (const TestCase& test : cases) {
    pugi::xml_node node = suite.append_child("testcase");
    set(node, "name", test.name);
    set(node, "classname", test.class_name);
    set(node, "time", fmt::format("{:.3f}", test.duration.count()));
    if (!test.element_name.empty()) {
      pugi::xml_node element = node.append_child(test.element_name.c_str());
      set(element, "message", test.reasons.front());
      element.text() = sanitize_xml_text(join(test.reasons, "\n")).c_str();
    }
    if (!test.output.empty())
      node.append_child("system-out").text() = sanitize_xml_text(join(test.output, "\n")).c_str();
  }
  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace host
