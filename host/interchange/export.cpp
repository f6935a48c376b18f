#include "interchange/export.hpp"

#include <fmt/format.h>

#include <cmath>

#include "interchange/limits.hpp"
#include "json/json.hpp"
#include "model/cause.hpp"
#include "model/enum_names.hpp"
#include "model/serialization.hpp"
#include "platform/compression.hpp"

namespace host {
namespace {

constexpr std::string_view format_key = "bench_host_export";
constexpr int format_version = 2;

const Value& get_map_member(const Value& tree, std::string_view name) {
  const Value& member = tree.at(name);
  if (!member.is_map()) throw std::range_error(fmt::format("\"{}\" must be a map", name));
  return member;
}

std::int64_t read_timestamp_ms(const Value& value) {
  return static_cast<std::int64_t>(read_unsigned(value));
}

Value serialize_round(const Round& round) {
  return serialize_reported(round)
      .set("started_ms", round.started_ms)
      .set("operations", round.operations)
      .set("time_ns", round.time_ns)
      .set("concurrency", round.concurrency)
      .set("wait_ns", round.wait_ns)
      .set("wait_discounted", round.wait_discounted)
      .set("clock_ns", round.clock_ns)
      .set("peak_memory_bytes", round.peak_memory_bytes)
      .set("reference_ns", round.reference_ns)
      .set("busy_share", round.busy_share)
      .set("layout", round.layout)
      .set("slice_times", serialize_numbers(round.slice_times_ns))
      .set("latency", serialize_histogram(round.latency));
}

Round read_round(const Value& tree) {
  Round round;
  read_reported(tree, round);
  round.started_ms = read_timestamp_ms(tree.at("started_ms"));
  round.operations = read_unsigned(tree.at("operations"));
  round.time_ns = tree.at("time_ns").get_number();
  round.concurrency = tree.at("concurrency").get_number();
  round.wait_ns = tree.at("wait_ns").get_number();
  round.wait_discounted = tree.at("wait_discounted").get_bool();
  round.clock_ns = tree.at("clock_ns").get_number();
  round.peak_memory_bytes = read_unsigned(tree.at("peak_memory_bytes"));
  round.reference_ns = tree.at("reference_ns").get_number();
  round.busy_share = tree.at("busy_share").get_number();
  round.layout = static_cast<std::uint32_t>(read_unsigned_or(tree["layout"], 0));  // Absent in format 1.
  round.slice_times_ns = read_numbers(tree["slice_times"]);
  round.latency = read_histogram(tree.at("latency"));
  return round;
}

Value serialize_result(const Result& result) {
  Value rounds = Value::list();
  for (const Round& round : result.rounds) rounds.push(serialize_round(round));
  Value tree = Value::map()
                   .set("scenario", result.scenario)
                   .set("params", result.swept)
                   .set("plugin", result.plugin)
                   .set("shape", get_enum_name(result.shape))
                   .set("recipe", result.recipe)
                   .set("status", get_enum_name(result.status))
                   .set("message", result.message)
                   .set("details", serialize_details(result))
                   .set("rounds", std::move(rounds));
  if (result.cause) tree.set("cause", serialize_cause(*result.cause));
  return tree;
}

Result read_result(const Value& tree) {
  Result result{.scenario = tree.at("scenario").get_text(),
                .swept = get_map_member(tree, "params"),
                .plugin = tree.at("plugin").get_text(),
                .shape = parse_enum_name<Shape>(tree.at("shape").get_text()),
                .recipe = tree.at("recipe").get_text(),
                .status = parse_enum_name<Status>(tree.at("status").get_text()),
                .message = tree["message"].get_text_or_empty()};
  read_details(tree["details"], result);
  if (!tree["cause"].is_null()) result.cause = std::make_shared<const Cause>(read_cause(tree["cause"]));
  for (const Value& round : tree.at("rounds").get_list()) result.rounds.push_back(read_round(round));
  return result;
}

Value serialize_build(const Build& build) {
  Value files = Value::list();
  for (const BuildFile& file : build.files)
    files.push(Value::map().set("path", file.path).set("digest", file.digest).set("executable", file.executable));
  return Value::map()
      .set("name", build.name)
      .set("source_path", build.source_path)
      .set("compiler", build.compiler)
      .set("flags", build.flags)
      .set("digest", build.digest)
      .set("launch", serialize_launch_settings(build.launch))
      .set("files", std::move(files));
}

Build read_build(const Value& tree) {
  Build build{tree.at("name").get_text(),           tree["source_path"].get_text_or_empty(),
              tree["compiler"].get_text_or_empty(), tree["flags"].get_text_or_empty(),
              tree.at("digest").get_text(),         {},
              read_launch_settings(tree["launch"])};
  for (const Value& file : tree.at("files").get_list())
    build.files.push_back(
        {file.at("path").get_text(), file.at("digest").get_text(), file["executable"].get_bool_or(false)});
  return build;
}

Value serialize_variant(const Variant& variant) {
  Value builds = Value::list();
  for (const Build& build : variant.builds) builds.push(serialize_build(build));
  Value results = Value::list();
  for (const Result& result : variant.results) results.push(serialize_result(result));
  return serialize_variant_source(variant)
      .set("role", get_enum_name(variant.role))
      .set("builds", std::move(builds))
      .set("results", std::move(results));
}

Variant read_variant(const Value& tree, VariantRole role) {
  Variant variant{role == VariantRole::candidate ? VariantSource{} : read_variant_source(tree), role};
  for (const Value& build : tree.at("builds").get_list()) variant.builds.push_back(read_build(build));
  for (const Value& result : tree.at("results").get_list()) variant.results.push_back(read_result(result));
  return variant;
}

std::vector<Variant> read_variants(const Value& document) {
  std::vector<Variant> variants;
  for (const Value& tree : document.at("variants").get_list())
    variants.push_back(read_variant(tree, parse_enum_name<VariantRole>(tree.at("role").get_text())));
  if (variants.empty()) throw std::range_error("it has no variant");
  return variants;
}

/// Format 1 has a candidate and an optional baseline. Each ratio that it stored becomes one slice on each side.
std::vector<Variant> read_format_1_variants(const Value& document) {
  std::vector<Variant> variants{read_variant(document, VariantRole::candidate)};
  const Value* baseline = document.find("baseline");
  if (baseline == nullptr) return variants;
  variants.push_back(read_variant(*baseline, VariantRole::baseline));
  std::map<std::string, Result*> base_results;
  for (Result& result : variants.back().results) base_results.emplace(result.get_label(), &result);
  for (std::size_t index = 0; index < variants.front().results.size(); ++index) {
    Result& result = variants.front().results[index];
    Result* base = base_results[result.get_label()];
    const std::vector<Value>& rounds = document.at("results").get_list()[index].at("rounds").get_list();
    for (std::size_t number = 0; base != nullptr && number < std::min(rounds.size(), base->rounds.size()); ++number) {
      if (rounds[number]["slice_log_ratio"].is_null()) continue;
      Round& round = result.rounds[number];
      const double time_ns = round.time_ns / static_cast<double>(round.operations);
      round.slice_times_ns = {time_ns};
      base->rounds[number].slice_times_ns = {time_ns / std::exp(rounds[number].at("slice_log_ratio").get_number())};
    }
  }
  return variants;
}

RunHeader read_header(const Value& tree) {
  RunHeader header{.uuid = tree.at("uuid").get_text(),
                   .name = tree.at("name").get_text(),
                   .label = tree["label"].get_text_or_empty(),
                   .status = parse_enum_name<RunStatus>(tree.at("status").get_text()),
                   .started_ms = read_timestamp_ms(tree.at("started_ms")),
                   .command = tree["command"].get_text_or_empty(),
                   .commit = tree["commit"].get_text_or_empty(),
                   .dirty = tree["dirty"].get_bool_or(false),
                   .version = tree["version"].get_text_or_empty()};
  if (header.status == RunStatus::running) header.status = RunStatus::interrupted;  // No process will finish this copy.
  if (!tree["passed"].is_null()) header.passed = tree["passed"].get_bool();
  if (!tree["finished_ms"].is_null()) header.finished_ms = read_timestamp_ms(tree["finished_ms"]);
  return header;
}

/// Sums the sizes before decompressing, because a small frame can expand to a large file.
std::map<std::string, std::string> read_contents(const Value& tree, const Run& run) {
  const auto throw_damaged = [](const BuildFile& file) {
    throw std::range_error(fmt::format("the archived file \"{}\" is missing or damaged", file.path));
  };
  std::map<std::string, std::string_view> encoded;
  for (const Value& item : tree.items) encoded.emplace(item.key, item.get_text_or_empty());
  std::map<std::string, std::pair<BuildFile, std::string>> frames;
  std::size_t remaining_bytes = max_unpacked_bytes;
  for (const Build& build : list_all_builds(run)) {
    for (const BuildFile& file : build.files) {
      if (frames.contains(file.digest)) continue;
      std::string frame = from_base64(encoded[file.digest]).value_or("");
      const auto size = get_unpacked_size(frame);
      if (!size) throw_damaged(file);
      if (*size > remaining_bytes) throw std::range_error("its archived files are larger than the limit of 1 GB");
      remaining_bytes -= *size;
      frames.try_emplace(file.digest, file, std::move(frame));
    }
  }
  std::map<std::string, std::string> contents;
  for (const auto& [digest, frame] : frames) {
    auto content = decompress(frame.second);
    if (!content) throw_damaged(frame.first);
    contents.emplace(digest, std::move(*content));
  }
  return contents;
}

}  // namespace

std::string export_run(const Run& run, const ContentByDigest& read_file_content) {
  Value variants = Value::list();
  for (const Variant& variant : run.variants) variants.push(serialize_variant(variant));
  Value document = Value::map()
                       .set(format_key, format_version)
                       .set("uuid", run.uuid)
                       .set("name", run.name)
                       .set("label", Value::or_null(run.label))
                       .set("status", get_enum_name(run.status))
                       .set("passed", run.passed)
                       .set("started_ms", run.started_ms)
                       .set("finished_ms", run.finished_ms)
                       .set("command", run.command)
                       .set("commit", Value::or_null(run.commit))
                       .set("dirty", run.dirty)
                       .set("version", run.version)
                       .set("environment", run.environment)
                       .set("config", run.config)
                       .set("policy", run.policy.source)
                       .set("selection", serialize_selection(run.selection))
                       .set("kind", get_enum_name(run.kind))
                       .set("variants", std::move(variants));
  Value contents = Value::map();
  std::size_t unpacked_bytes = 0;
  for (const Build& build : list_all_builds(run)) {
    for (const BuildFile& file : build.files) {
      if (contents.find(file.digest) != nullptr) continue;
      const std::string content = read_file_content(file.digest);
      unpacked_bytes += content.size();
      contents.set(file.digest, to_base64(compress(content)));
    }
  }
  std::string text = to_json(document.set("contents", std::move(contents))) + "\n";
  if (unpacked_bytes > max_unpacked_bytes || text.size() > max_results_bytes || has_too_many_values(text)) {
    throw InputError("this run exceeds the limits of a file that can be imported; import its history instead");
  }
  return text;
}

bool is_export(const Value& document) {
  return document.find(format_key) != nullptr;
}

RunArchive read_export(const Value& document) {
  const double version = document[format_key].number_or_nan();
  const bool is_format_1 = version == 1;
  if (!is_format_1 && version != format_version) {
    throw std::range_error(
        fmt::format("it is an export of format {}, and this bench-host reads up to {}; upgrade bench-host",
                    document[format_key].spelling(), format_version));
  }
  RunArchive archive{Run{read_header(document)}};
  Run& run = archive.run;
  run.environment = get_map_member(document, "environment");
  run.config = document["config"].get_text_or_empty();
  run.policy = read_policy(document["policy"]);
  run.selection = read_selection(document["selection"]);
  if (!is_format_1) run.kind = parse_enum_name<RunKind>(document.at("kind").get_text());
  run.variants = is_format_1 ? read_format_1_variants(document) : read_variants(document);
  archive.contents = read_contents(document["contents"], run);
  return archive;
}

}  // namespace host
