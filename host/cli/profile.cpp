#include <fmt/format.h>

#include <filesystem>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "experiment/inspect.hpp"
#include "platform/files.hpp"

namespace host::cli {
namespace {

namespace fs = std::filesystem;

Page make_page(const Profiles& profiles, const std::vector<Hotspot>& hotspots, const Names& files) {
  const Profile& current = profiles.current;
  const auto make_time_cell = [](double ns) { return Cell{ns > 0 ? format_value(ns, "ns") : "-"}; };
  const double total_ns = static_cast<double>(current.count_samples()) * current.sample_ns;
  Table table{{{"share", true}, {"self", true}, {"with callees", true}}};
  if (profiles.base) table.columns.insert(table.columns.end(), {{"base self", true}, {"change", true}});
  table.columns.push_back({"function"});
  for (const Hotspot& hotspot : hotspots) {
    Row row{{{fmt::format("{:.1f}%", 100 * hotspot.self_ns / total_ns)},
             make_time_cell(hotspot.self_ns),
             make_time_cell(hotspot.total_ns)}};
    if (const double change = hotspot.self_ns - hotspot.base_self_ns; profiles.base) {
      row.cells.push_back(make_time_cell(hotspot.base_self_ns));
      row.cells.push_back({(change < 0 ? "-" : "+") + format_value(std::abs(change), "ns")});
    }
    row.cells.push_back({hotspot.function});
    table.rows.push_back(std::move(row));
  }
  const std::string base_suffix =
      profiles.base ? ", and " + format_value(profiles.base->operation_ns, "ns") + " in the base" : "";
  std::vector<Cell> notes;
  for (const std::string& note : profiles.notes) notes.push_back({note});
  notes.push_back({"Folded stacks: " + join(files)});
  return {.headline = {fmt::format("{}: {} per operation{}", profiles.label, format_value(current.operation_ns, "ns"),
                                   base_suffix)},
          .context = fmt::format("Time per operation, from {} of the timed part",
                                 format_count(current.count_samples(), "sample")),
          .tables = {table},
          .notes = std::move(notes)};
}

Value make_document(const Profiles& profiles, const std::vector<Hotspot>& hotspots, const Names& files) {
  Value functions = Value::list();
  for (const Hotspot& hotspot : hotspots) {
    functions.push(Value::map()
                       .set("function", hotspot.function)
                       .set("self", hotspot.self_ns)
                       .set("total", hotspot.total_ns)
                       .set("base_self", profiles.base ? Value(hotspot.base_self_ns) : Value()));
  }
  return make_json_document()
      .set("scenario", profiles.label)
      .set("time", profiles.current.operation_ns)
      .set("base_time", profiles.base ? Value(profiles.base->operation_ns) : Value())
      .set("samples", profiles.current.count_samples())
      .set("functions", std::move(functions))
      .set("folded", files)
      .set("notes", profiles.notes);
}

int execute_profile(const Invocation& invocation) {
  constexpr std::chrono::seconds default_duration{1};
  constexpr std::int64_t default_function_count = 15;
  constexpr std::int64_t max_function_count = 100'000;
  const RunRequest request = read_selection_request(invocation);
  const Nanoseconds duration =
      invocation.has_option("time") ? read_duration(*invocation.get_value("time")) : default_duration;
  if (duration.count() <= 0) reject(*invocation.get_value("time"), "must be longer than 0");
  const auto function_count = static_cast<std::size_t>(
      invocation.has_option("top") ? read_count(*invocation.get_value("top"), 1, max_function_count)
                                   : default_function_count);
  Names files{invocation.has_option("folded")
                  ? invocation.get_text("folded")
                  : fs::path(request.history_path).replace_filename("profile.folded").string()};
  require_writable(files.front());
  const Output output(invocation);

  ProgressDisplay display;
  ExperimentContext context(display, invocation.redactor, request.history_path);
  const Profiles profiles = profile_scenario(request, duration, context);
  write_file(files.front(), format_folded_stacks(profiles.current));
  if (profiles.base) {
    files.push_back(fs::path(files.front()).replace_extension(".base.folded"));
    write_file(files.back(), format_folded_stacks(*profiles.base));
  }
  std::vector<Hotspot> hotspots = compute_hotspots(profiles.current, profiles.base ? &*profiles.base : nullptr);
  hotspots.resize(std::min(hotspots.size(), function_count));
  output.write(
      {[&] { return make_page(profiles, hotspots, files); }, [&] { return make_document(profiles, hotspots, files); }});
  return 0;
}

}  // namespace

Command make_profile_command() {
  return {
      .name = "profile",
      .operands = "CONFIG.yaml|PLUGIN.so...",
      .min_operands = 1,
      .max_operands = unlimited_count,
      .summary = "Show the hottest functions in one scenario's timed part",
      .options = {make_single_scenario_options(),
                  {{"against", "RUN|PLUGIN.so|DIR", "Profile this baseline too, and show the differences"},
                   {"against-set", "NAME=VALUE", "The baseline is the same build with this parameter value", true},
                   {"time", "DURATION", "How long a loop or a load is sampled (default: 1s)"},
                   {"top", "N", "How many functions to show (default: 15)"},
                   {"folded", "FILE",
                    "The output file for folded stacks (default: profile.folded, beside the history)"}},
                  make_output_options(),
                  make_history_options()},
      .examples = {{"lookup.so --filter index.lookup", "Show its hottest functions"},
                   {"bench.yaml --filter index.lookup --against latest", "Which function got slower?"}},
      .action = execute_profile,
  };
}

}  // namespace host::cli
