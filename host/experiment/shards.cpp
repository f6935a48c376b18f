#include "experiment/shards.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "analysis/drift.hpp"
#include "interchange/file.hpp"
#include "json/json.hpp"

namespace host {
namespace {

std::set<std::string> collect_labels(const std::vector<Result>& results) {
  std::set<std::string> labels;
  for (const Result& result : results) labels.insert(result.get_label());
  return labels;
}

std::set<std::string> collect_suite_labels(const Run& run) {
  std::set<std::string> labels = collect_labels(run.get_results());
  labels.insert(run.selection.in_other_shards.begin(), run.selection.in_other_shards.end());
  return labels;
}

/// The plugins and their declared files. The system's libraries may differ from one machine to the next.
Names list_plugin_digests(const Variant& variant) {
  Names digests;
  for (const Build& build : variant.builds) {
    for (const BuildFile& file : build.files) {
      if (file.path == build.name + ".so" || file.path.starts_with(build.name + ".files/"))
        digests.push_back(file.digest);
    }
  }
  return digests;
}

/// Undoes the round-robin distribution of the suite: each shard's first result, then each one's second, and so on.
void restore_order(std::vector<Result>& results) {
  std::map<int, int> result_counts;
  std::map<std::pair<int, int>, Result> ordered;
  for (Result& result : results) {
    const int shard = result.shard;
    ordered.emplace(std::pair{result_counts[shard]++, shard}, std::move(result));
  }
  results.clear();
  for (auto& [position, result] : ordered) results.push_back(std::move(result));
}

/// Shards from different kinds of machine make a kind of their own, so that stored figures are never compared across.
void record_shard_machine(Value& environment, const Run& shard) {
  Value machines = environment["shards"];
  machines.push(Value::map()
                    .set("shard", shard.selection.shard)
                    .set("machine", describe_machine_kind(shard.get_machine_kind()))
                    .set("hostname", shard.environment["hostname"]));
  std::ranges::sort(machines.items, {}, [](const Value& each) { return each["shard"].get_number_or(0); });
  Names kinds;
  for (const Value& each : machines.items) kinds.push_back(each["machine"].get_text_or_empty());
  if (std::ranges::count(kinds, kinds.front()) != std::ssize(kinds)) {
    environment.set("cpu", join(kinds, " + "));
    for (const char* key : {"cpu_id", "cores", "architecture"}) environment.set(key, {});
  }
  environment.set("shards", std::move(machines));
}

}  // namespace

std::string compute_shard_group_key(const Run& run) {
  const std::set<std::string> suite = collect_suite_labels(run);
  Value key = Names{run.name, run.commit, run.label, run.selection.batch, to_json(run.policy.source)};
  key.push(run.selection.shards)
      .push(Names(suite.begin(), suite.end()))
      .push(list_plugin_digests(run.variants.front()));
  if (run.find_baseline()) key.push(list_plugin_digests(*run.find_baseline())).push(run.find_baseline()->varied_params);
  return to_json(key);
}

Run make_empty_join(const Run& shard) {
  const Selection& selection = shard.selection;
  if (selection.shard > selection.shards || selection.shards > 1'000'000)
    throw InputError(fmt::format("there can be no shard {} of {}", selection.shard, selection.shards));
  const std::set<std::string> suite = collect_suite_labels(shard);
  Run joined = shard;
  for (Variant& variant : joined.variants) variant.results.clear();
  joined.selection.shard = 1;
  joined.selection.in_other_shards.assign(suite.begin(), suite.end());
  joined.selection.joined.resize(static_cast<std::size_t>(selection.shards));
  return joined;
}

bool lacks_shard(const Run& joined, int number) {
  return number <= std::ssize(joined.selection.joined) &&
         joined.selection.joined[static_cast<std::size_t>(number - 1)].empty();
}

void join_shard(Run& joined, Run shard) {
  const int number = shard.selection.shard;
  joined.selection.joined.at(static_cast<std::size_t>(number - 1)) = shard.uuid;
  joined.uuid = derive_uuid(join(joined.selection.joined));
  joined.started_ms = std::min(joined.started_ms, shard.started_ms);
  joined.finished_ms = std::max(joined.finished_ms, shard.finished_ms);
  joined.dirty = joined.dirty || shard.dirty;
  record_shard_machine(joined.environment, shard);

  if (joined.find_baseline() && shard.find_baseline()) {
    // Each shard also lists, unmeasured, all of the baseline's results that it did not pair.
    std::set<std::string> excluded_labels = collect_labels(joined.find_baseline()->results);
    excluded_labels.insert(shard.selection.in_other_shards.begin(), shard.selection.in_other_shards.end());
    for (Result& result : shard.find_baseline()->results) {
      if (!excluded_labels.contains(result.get_label())) joined.find_baseline()->results.push_back(std::move(result));
    }
  }
  const std::set<std::string> added_labels = collect_labels(shard.get_results());
  std::erase_if(joined.selection.in_other_shards,
                [&](const std::string& label) { return added_labels.contains(label); });
  for (Result& result : shard.get_results()) {
    result.shard = number;
    joined.get_results().push_back(std::move(result));
  }
  restore_order(joined.get_results());
}

}  // namespace host
