#include "command/report.hpp"

#include <simdjson.h>

#include <chrono>
#include <filesystem>

#include "textio/files.hpp"
#include "validation/json_error.hpp"

namespace command {
namespace {

namespace dom = simdjson::dom;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr std::size_t max_report_mib = 16;

void record_metric(const std::string& name, dom::element metric, bench::Context& context) {
  const dom::element value = metric.is_object() ? metric["value"].value() : metric;
  if (value.is_null()) return;  // Unknown, which is not zero.
  const auto get_text = [&](const char* key) {
    return metric[key].error() == simdjson::SUCCESS ? std::string_view(metric[key]) : "";
  };
  if (!get_text("better").empty() && get_text("better") != "lower" && get_text("better") != "higher") {
    throw textio::InvalidInput("\"better\" must be lower or higher");
  }
  const bool exact = metric["exact"].error() == simdjson::SUCCESS && static_cast<bool>(metric["exact"]);
  const bool is_reserved = name == "cpu_time" || name == "peak_memory";  // The scenario reports these itself.
  context.metric(is_reserved ? "counter." + name : name, static_cast<double>(value), get_text("unit"),
                 get_text("better") == "higher" ? bench::higher_is_better : bench::lower_is_better,
                 exact ? bench::exact : bench::noisy);
}

void record_span(dom::element span, std::int64_t started_ns, bench::Context& context) {
  const bool has_start = span["start_ms"].error() == simdjson::SUCCESS;
  Milliseconds start(has_start ? static_cast<double>(span["start_ms"]) : 0);
  const Milliseconds duration = span["end_ms"].error() == simdjson::SUCCESS
                                    ? Milliseconds(static_cast<double>(span["end_ms"])) - start
                                    : Milliseconds(static_cast<double>(span["duration_ms"]));
  if (duration.count() < 0 || duration > std::chrono::years(1))
    throw textio::InvalidInput("a span ends before it starts, or lasts years");
  if (start > std::chrono::years(1)) {  // Since the epoch, not since the command's start.
    start -=
        std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(context.now_ns() - started_ns);
  }
  const bool is_on_timeline = has_start && std::chrono::abs(start) < std::chrono::years(1);
  context.record(std::string_view(span["name"]), duration,
                 is_on_timeline ? started_ns + static_cast<std::int64_t>(start.count() * 1e6) : -1);
}

}  // namespace

void record_report(const std::string& path, std::int64_t started_ns, bench::Context& context) {
  const std::string text = std::filesystem::exists(path) ? textio::read_text(path, max_report_mib) : "";
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) return;
  dom::parser parser;
  dom::object report;
  if (const auto error = parser.parse(text).get(report))
    throw textio::InvalidInput(validation::describe_json_error(text, error));
  std::string current_element;
  try {
    for (const auto [key, part] : report) {
      current_element = "\"" + std::string(key) + "\"";
      if (key == "metrics") {
        for (const auto [name, metric] : dom::object(part)) {
          current_element = "the metric \"" + std::string(name) + "\"";
          record_metric(std::string(name), metric, context);
        }
      } else if (key == "spans") {
        for (const dom::element span : dom::array(part)) record_span(span, started_ns, context);
      } else {
        throw textio::InvalidInput("it has " + current_element + ", and may have only \"metrics\" and \"spans\"");
      }
    }
  } catch (const simdjson::simdjson_error& error) {
    throw textio::InvalidInput(current_element + " does not have the documented format: " + error.what());
  }
}

}  // namespace command
