#include "interchange/file.hpp"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "interchange/google_benchmark.hpp"
#include "interchange/limits.hpp"
#include "interchange/result_identity.hpp"
#include "interchange/tool_readers.hpp"
#include "json/json.hpp"
#include "model/text.hpp"
#include "platform/files.hpp"
#include "platform/machine.hpp"
#include "platform/manifest.hpp"

namespace host {
namespace {

constexpr const char* too_many_values_message = "it exceeds the limit of 10 million values or lines";

[[noreturn]] void throw_unknown_format(std::string_view what) {
  throw std::range_error(fmt::format(
      "it is {} of no known format; bench-host reads its own exports and histories, Google Benchmark, Vitest, "
      "tinybench, k6 summaries, hyperfine, pytest-benchmark and JMH as JSON, Go's benchmark text, and Catch2's XML",
      what));
}

RunArchive read_json(std::string_view text) {
  GoogleBenchmarkReader google;
  const Value document = parse_lenient_json(
      text, "benchmarks", [&google](const Value& root, const Value& row) { return google.consume_row(root, row); });
  if (is_export(document)) return read_export(document);
  if (auto run = google.finish(document)) return {std::move(*run)};
  if (document.find("schema") != nullptr && document.find("run") != nullptr) {
    throw std::range_error("it is a report, which lacks the raw rounds; `bench-host export RUN` writes a whole run");
  }
  for (const auto read : {read_pytest_benchmark, read_jmh, read_hyperfine, read_k6, read_vitest}) {
    if (auto run = read(document)) return {std::move(*run)};
  }
  throw_unknown_format("JSON");
}

bool is_go_event(std::string_view text) {
  return text.starts_with("{\"Time\":") || text.starts_with("{\"Action\":") || text.starts_with("{\"ImportPath\":");
}

/// Returns true if `text` starts with a JSON object or a list of objects. A line of a log may start with a bracket too.
bool starts_with_json(std::string_view text) {
  if (!text.starts_with('[')) return text.starts_with('{');
  const std::string_view after_bracket = trim(text.substr(1));
  return after_bracket.empty() || after_bracket.starts_with('{') || after_bracket.starts_with(']');
}

/// Returns the offset of the first later line that starts a JSON object, or npos. A program may print before its
/// results.
std::size_t find_json_after_log(std::string_view text) {
  for (std::size_t offset = text.find("\n{"); offset != std::string_view::npos; offset = text.find("\n{", offset + 1)) {
    if (trim(text.substr(offset + 2)).starts_with('"')) return offset + 1;
  }
  return std::string_view::npos;
}

RunArchive read_any_format(std::string_view text) {
  const std::string_view body = trim(text);
  if (body.empty()) throw std::range_error("it is empty");
  if (has_too_many_values(body)) throw std::range_error(too_many_values_message);
  // A test program may print before Catch2 does.
  const bool is_xml =
      body.starts_with('<') || (!body.starts_with('{') && body.find("\n<Catch") != std::string_view::npos);
  if (is_xml) {
    if (auto run = read_catch2(body)) return {std::move(*run)};
    throw_unknown_format("XML");
  }
  const std::size_t json_offset = starts_with_json(body) ? body.data() - text.data() : find_json_after_log(text);
  const bool has_json = json_offset != std::string_view::npos;
  if (has_json && is_go_event(text.substr(json_offset))) {
    if (auto run = read_go(extract_go_output(text))) return {std::move(*run)};
    throw_unknown_format("JSON");
  }
  if (starts_with_json(body)) return read_json(text);
  if (auto run = read_go(text)) return {std::move(*run)};
  if (!has_json) throw_unknown_format("a file");
  // The log's line breaks stay, so that an error has the file's line number.
  const std::string document =
      std::string(std::ranges::count(text.substr(0, json_offset), '\n'), '\n').append(text.substr(json_offset));
  if (has_too_many_values(trim(document))) throw std::range_error(too_many_values_message);
  return read_json(document);
}

void complete_imported_run(Run& run, std::string_view text) {
  if (run.get_results().empty())
    throw std::range_error(fmt::format("it is a file of {} with no benchmark in it", run.name));
  for (Result& result : run.get_results()) {
    if (result.scenario.empty()) throw std::range_error("a benchmark in it has no name");
    result.plugin = run.name;
  }
  assign_unique_labels(run.get_results());
  run.uuid = derive_uuid(text);
  run.status = RunStatus::complete;
  if (run.started_ms <= 0) run.started_ms = get_epoch_ms();
  run.version = get_host_version();
  run.policy = read_policy(Value::map());
  run.environment.set("tool", run.name);
}

}  // namespace

RunArchive read_results(std::string_view text, const std::string& origin) try {
  text = require_utf8_text(text, origin);
  RunArchive archive = read_any_format(text);
  if (archive.run.version.empty() && archive.run.uuid.empty()) complete_imported_run(archive.run, trim(text));
  for (const Build& build : list_all_builds(archive.run)) check_manifest(build, {origin});
  archive.run.file = origin;
  return archive;
} catch (const std::range_error& error) {
  throw InputError(fmt::format("cannot read {}: {}", origin, error.what()));
}

RunArchive read_results_file(const std::string& path) {
  if (is_database(path)) throw InputError(path + " is a history, not one run; name it with --db");
  return read_results(read_input(path, max_results_bytes), path);
}

bool is_database(const std::string& path) try {
  return std::filesystem::is_regular_file(path) && read_file(path, 0).starts_with("SQLite format 3");
} catch (const std::system_error& error) {
  throw InputError(error.what());
}

std::optional<std::int64_t> parse_date_ms(const std::string& text) {
  for (const std::string layout :
       {"%E4Y-%m-%dT%H:%M:%E*S", "%E4Y-%m-%d %H:%M:%E*S", "%E4Y/%m/%d-%H:%M:%E*S", "%E4Y-%m-%d"}) {
    for (const char* offset : {"", " %Ez"}) {  // The space matches any white space, or none.
      cctz::time_point<std::chrono::milliseconds> time;
      if (cctz::parse(layout + offset, text, cctz::utc_time_zone(), &time) && time.time_since_epoch().count() > 0)
        return time.time_since_epoch().count();
    }
  }
  return std::nullopt;
}

std::string derive_uuid(std::string_view content) {
  const std::string hex = compute_sha256_hex(content);
  return fmt::format("{}-{}-8{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3), hex.substr(15, 3),
                     hex.substr(18, 12));
}

}  // namespace host
