#include "cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "builder/build_cache.hpp"
#include "cli/output.hpp"

namespace host::cli {

Options make_history_options() {
  return {{"db", "PATH", "The history (default: $BENCH_HOST_DB, or results/history.sqlite)"}};
}

std::string get_history_path(const Invocation& invocation, HistoryUse use) {
  if (invocation.has_option("db")) return invocation.get_text("db");
  const char* from_environment = std::getenv("BENCH_HOST_DB");
  if (from_environment != nullptr && *from_environment != '\0') return from_environment;
  std::string local = "results/history.sqlite";
  std::error_code absent;
  if (std::filesystem::exists(local, absent)) return local;
  std::string external = get_external_history_path();
  if (use == HistoryUse::external) create_external_history_directory();
  if (use != HistoryUse::external && !std::filesystem::exists(external, absent)) return local;
  if (use != HistoryUse::local) return external;
  print_error(fmt::format("starting the history {}; for the earlier runs of diff, pass --db {}", local, external));
  return local;
}

Options make_branch_options() {
  return {{"branch", "REVISION", "Follow the ancestry of this revision (default: HEAD)"}};
}

Options make_filter_options() {
  return {{"filter", "GLOB", "Only the scenarios that match; * matches any text", true}};
}

Options make_single_scenario_options() {
  return {make_filter_options().front(), {"set", "NAME=VALUE", "Set a parameter, overriding the config", true}};
}

Options make_selection_options() {
  Options options = make_single_scenario_options();
  options.push_back({"shard", "K/N", "Only the Kth of N equal parts of the suite"});
  return options;
}

RunRequest read_selection_request(const Invocation& invocation) {
  RunRequest request{.sources = invocation.operands,
                     .selection = {invocation.get_all("filter")},
                     .settings = invocation.get_all("set")};
  request.against = invocation.get_text("against");
  request.against_settings = invocation.get_all("against-set");
  request.history_path = get_history_path(invocation);
  if (const auto shard = invocation.get_value("shard")) {
    constexpr std::int64_t max_shards = 10'000;
    const std::size_t slash = shard->text.find('/');
    const auto shard_number = parse_integer(shard->text.substr(0, slash));
    const auto shard_count = slash == std::string::npos ? std::nullopt : parse_integer(shard->text.substr(slash + 1));
    if (!shard_number || !shard_count || *shard_number < 1 || *shard_number > *shard_count || *shard_count > max_shards)
      reject(*shard, "must be K/N, with K from 1 to N");
    request.selection.shard = static_cast<int>(*shard_number);
    request.selection.shards = static_cast<int>(*shard_count);
    if (const char* batch = std::getenv("BENCH_BATCH")) request.selection.batch = batch;
  }
  return request;
}

RunRequest read_recording_request(const Invocation& invocation) {
  RunRequest request = read_selection_request(invocation);
  request.history_path = get_history_path(invocation, HistoryUse::local);
  request.label = invocation.get_text("label");
  request.command = invocation.arguments;
  request.scheduling = read_scheduling_options(invocation);
  request.gate = read_gate_options(invocation);
  return request;
}

void require_filter_match(const Invocation& invocation, const std::vector<Run*>& runs) {
  const Selection selection{invocation.get_all("filter")};
  if (selection.filters.empty()) return;
  Names names;
  for (const Run* run : runs) {
    for (const Variant& variant : run->variants) {
      for (const Result& result : variant.results) {
        if (!selection.is_filtered_out(result.scenario, result.get_label())) return;
        names.push_back(result.scenario);
      }
    }
  }
  throw InputError(fmt::format("--filter: \"{}\" matches no scenario{}", selection.filters.front(),
                               format_suggestion(selection.filters.front(), names)));
}

void apply_filters(const Invocation& invocation, const std::vector<Run*>& runs) {
  require_filter_match(invocation, runs);
  const Selection selection{invocation.get_all("filter")};
  if (selection.filters.empty()) return;
  const auto is_excluded = [&](const Result& result) {
    return selection.is_filtered_out(result.scenario, result.get_label());
  };
  for (Run* run : runs) {
    // These results were measured, so a requirement must not report them as missing.
    for (const Result& result : run->get_results()) {
      if (is_excluded(result)) run->selection.in_other_shards.push_back(result.get_label());
    }
    for (Variant& variant : run->variants) std::erase_if(variant.results, is_excluded);
  }
}

Options make_gate_options() {
  return {{"threshold", "PERCENT", "The smallest relative change in time that counts; 0% tests for any difference"},
          {"strict", "", "Fail on an inconclusive verdict too"},
          {"max-time", "DURATION", "Limit the measuring time; unused time goes to undecided scenarios"},
          {"measure-all", "", "Also measure the scenarios whose code is the same in both builds"},
          {"jobs", "N", "Measure up to N single-threaded scenarios at once (default: one for each core)"}};
}

GateOptions read_gate_options(const Invocation& invocation) {
  GateOptions gate{invocation.get_value("threshold"), invocation.has_option("strict")};
  if (gate.threshold && gate.threshold->text != "off") (void)read_percentage(*gate.threshold);
  return gate;
}

SchedulingOptions read_scheduling_options(const Invocation& invocation) {
  SchedulingOptions options{.measures_all = invocation.has_option("measure-all")};
  if (const auto limit = invocation.get_value("max-time")) options.max_time = read_duration(*limit);
  if (const auto jobs = invocation.get_value("jobs")) {
    const auto count = parse_integer(jobs->text);
    if (!count || *count < 1) reject(*jobs, "must be a whole number of at least 1");
    options.max_concurrency = *count;
  }
  return options;
}

}  // namespace host::cli
