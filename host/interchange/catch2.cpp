// The output of Catch2's XML reporter.

#include <fmt/format.h>

#include <cmath>
#include <pugixml.hpp>
#include <span>

#include "interchange/result_building.hpp"
#include "interchange/result_identity.hpp"
#include "interchange/tool_readers.hpp"

namespace host {
namespace {

bool contains_character(const pugi::xml_attribute& attribute, char character) {
  return std::string_view(attribute.value()).find(character) != std::string_view::npos;
}

/// Catch2 formats numbers in the program's global locale. Returns '\0' if the benchmark does not show which it was.
char find_decimal_separator(const pugi::xml_node& benchmark) {
  const pugi::xml_attribute confidence = benchmark.child("mean").attribute("ci");  // Below 1, so it has no grouping.
  const pugi::xml_attribute resample_count = benchmark.attribute("resamples");     // An integer.
  if (contains_character(confidence, ',') || contains_character(resample_count, '.')) return ',';
  return contains_character(confidence, '.') || contains_character(resample_count, ',') ? '.' : '\0';
}

double read_localized_number(const pugi::xml_attribute& attribute, char decimal_separator, const std::string& name) {
  if (attribute.empty()) return NAN;
  std::string text = attribute.value();
  if (decimal_separator != '\0') {
    std::erase_if(text, [&](char c) {
      const bool is_separator = c == '.' || c == ',' || c == '\'' || c == ' ' || static_cast<unsigned char>(c) > 0x7F;
      return is_separator && c != decimal_separator;
    });
    std::ranges::replace(text, ',', '.');
  }
  Value figure(std::move(text));
  figure.key = attribute.name();
  return read_figure(figure, "", name);
}

/// Returns the text of the first failure within `node`; empty if there is none.
std::string describe_catch2_failure(const pugi::xml_node& node) {
  const pugi::xml_node failure = node.find_node([](const pugi::xml_node& each) {
    const std::string_view kind = each.name();
    return kind == "FatalErrorCondition" || kind == "Exception" || kind == "Failure" ||
           (kind == "Expression" && !each.attribute("success").as_bool(true));
  });
  if (failure.empty()) return "";
  if (failure.child("Original").empty()) return fmt::format("{}: {}", failure.name(), trim(failure.child_value()));
  return fmt::format("{}({}) failed", failure.attribute("type").value(), trim(failure.child_value("Original")));
}

Result read_benchmark_result(const std::string& name, const pugi::xml_node& node) {
  if (const auto failed = node.child("failed"))
    return make_unmeasured_result(name, Status::error, failed.attribute("message").value());
  for (const char* error_element : {"FatalErrorCondition", "Exception"}) {
    if (const auto found = node.child(error_element))
      return make_unmeasured_result(name, Status::error, found.child_value());
  }
  const char separator = find_decimal_separator(node);
  return make_timed_result(name, read_localized_number(node.child("mean").attribute("value"), separator, name),
                           read_localized_number(node.attribute("samples"), separator, name) *
                               read_localized_number(node.attribute("iterations"), separator, name));
}

struct Catch2Results {
  std::vector<Result> results;
  std::vector<Value> tags;  ///< Of each result's test case.
  std::vector<Value> files;
};

void finish_test_case(Catch2Results& found, const pugi::xml_node& test_case, std::size_t first_index) {
  const pugi::xml_attribute success = test_case.child("OverallResult").attribute("success");
  const std::string failure = success.as_bool(false) ? "" : describe_catch2_failure(test_case);
  const std::span added = std::span(found.results).subspan(first_index);
  // A benchmark that throws fails its test case too, which says nothing about the others in it.
  if (!success.as_bool(failure.empty()) && std::ranges::count(added, Status::error, &Result::status) == 0) {
    for (Result& result : added) result.metadata.checks.push_back({"its test case passes", false, failure});
    if (added.empty()) {
      found.results.push_back(make_unmeasured_result(test_case.attribute("name").value(), Status::error,
                                                     failure.empty() ? "the test case failed" : failure));
    }
  }
  const std::string path = test_case.attribute("filename").value();
  found.tags.resize(found.results.size(), Value::or_null(test_case.attribute("tags").value()));
  found.files.resize(found.results.size(), Value::or_null(path.substr(path.find_last_of("/\\") + 1)));
}

/// Adds the benchmarks below `parent`, each named by the test case and the sections that lead to it.
void add_benchmarks(Catch2Results& found, const pugi::xml_node& parent, const std::string& path, int depth) {
  constexpr int max_depth = 100;
  if (depth > max_depth)
    throw std::range_error(fmt::format("it is nested deeper than the limit of {} levels", max_depth));
  for (const pugi::xml_node& node : parent.children()) {
    const std::string_view kind = node.name();
    const std::string name = path + (path.empty() ? "" : "/") + node.attribute("name").value();
    const std::size_t first_index = found.results.size();
    if (kind == "BenchmarkResults") found.results.push_back(read_benchmark_result(name, node));
    if (kind == "TestCase" || kind == "Section") add_benchmarks(found, node, name, depth + 1);
    if (kind == "TestCase") finish_test_case(found, node, first_index);
    if (kind == "Group") add_benchmarks(found, node, path, depth + 1);
  }
}

}  // namespace

std::optional<Run> read_catch2(std::string_view xml) {
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed) {
    const auto line = std::ranges::count(xml.substr(0, static_cast<std::size_t>(parsed.offset)), '\n') + 1;
    throw std::range_error(
        fmt::format("it is truncated or damaged (invalid XML at line {}: {})", line, parsed.description()));
  }
  const pugi::xml_node root = document.document_element();
  if (!contains({"Catch", "Catch2TestRun"}, root.name())) return std::nullopt;
  require_schema_version("Catch2", "xml-format-version", root.attribute("xml-format-version").value(), {"2", "3"});
  Catch2Results found;
  add_benchmarks(found, root, "", 0);
  found.tags.resize(found.results.size());
  found.files.resize(found.results.size());
  distinguish_results(found.results, "tags", found.tags);
  distinguish_results(found.results, "file", found.files);
  Run run{{.name = "catch2"}};
  run.environment.set("tool_version", Value::or_null(root.attribute("catch2-version").value()));
  run.get_results() = std::move(found.results);
  return run;
}

}  // namespace host
