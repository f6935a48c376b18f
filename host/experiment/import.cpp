#include "experiment/import.hpp"

#include <fmt/format.h>

#include <future>
#include <list>
#include <set>

#include "experiment/import_sources.hpp"
#include "experiment/run_writer.hpp"
#include "experiment/shards.hpp"
#include "interchange/export.hpp"
#include "platform/warnings.hpp"
#include "store/references.hpp"

namespace host {
namespace {

std::size_t count_rounds(const Run& run) {
  std::size_t round_count = 0;
  for (const Result& result : run.get_results()) round_count += result.rounds.size();
  return round_count;
}

class Importer {
 public:
  Importer(History& history, ImportSources& sources, const ImportRequest& request)
      : history_(history), sources_(sources), request_(request) {
    for (RunHeader& header : history.load_headers()) headers_.emplace(header.id, std::move(header));
    for (const Run& run : history.load_outlines()) {
      index_shards(run);
      if (contains(run.selection.joined, "")) unfinished_joins_.push_back(run.id);
    }
  }

  void add(const PendingImport& pending) {
    if (complete_uuids_.contains(pending.uuid)) return;
    Run run = pending.load();
    if (run.status == RunStatus::complete) complete_uuids_.insert(run.uuid);
    if (run.selection.is_shard() && !admit_shard(run)) return;
    if (run.status == RunStatus::running) {
      emit_warning(fmt::format("{} is still running, so it is not imported", pending.description));
    } else if (const auto joined_run = joined_run_ids_.find(run.uuid); joined_run != joined_run_ids_.end()) {
      joined_.insert(joined_run->second);
      update_known_run(joined_run->second, run);
    } else if (run.selection.is_shard() && run.status == RunStatus::complete) {
      delete_partial_copy(run);
      shards_.push_back(std::move(run));
    } else if (const auto reused_id = delete_partial_copy(run); reused_id || history_.find_run_id(run.uuid) == 0) {
      ids_.insert(store_run(run, reused_id));
    } else {
      ids_.insert(history_.find_run_id(run.uuid));
      update_known_run(history_.find_run_id(run.uuid), run);
    }
  }

  ImportSummary finish() {
    for (Run& joined : join_shards()) {
      extend_partial_join(joined);
      joined.passed.reset();
      joined_.insert(store_run(joined));
    }
    if (has_replaced_run_) drop_unused_builds(history_.database());
    for (const auto& [key, status] : newest_shards_) {
      if (status == RunStatus::complete) continue;
      imported_.shard_failures.push_back(
          fmt::format("shard {} of {} {}, so it joins no run", std::get<1>(key), std::get<2>(key),
                      status == RunStatus::running ? "is still running" : "was interrupted"));
    }
    if (has_other_batch_ && newest_shards_.empty())
      imported_.shard_failures.push_back(
          fmt::format("no shard is of the batch \"{}\", which BENCH_BATCH names", request_.batch));
    imported_.added = added_ids_.size();
    imported_.joined.assign(joined_.begin(), joined_.end());
    for (RunHeader& header : history_.load_headers()) {
      if (ids_.contains(header.id) || joined_.contains(header.id)) imported_.runs.push_back(std::move(header));
    }
    return std::move(imported_);
  }

 private:
  /// Returns false for a shard of another batch than the requested one.
  bool admit_shard(const Run& shard) {
    const Selection& selection = shard.selection;
    if (!request_.batch.empty() && selection.batch != request_.batch) {
      has_other_batch_ = true;
      emit_warning(fmt::format("shard {} of {} is not imported: its batch is \"{}\", and BENCH_BATCH is \"{}\"",
                               selection.shard, selection.shards, selection.batch, request_.batch));
      return false;
    }
    newest_shards_[{shard.name, selection.shard, selection.shards}] =
        joined_run_ids_.contains(shard.uuid) ? RunStatus::complete : shard.status;
    return true;
  }

  /// Deletes the history's copy of `run` if that is interrupted and holds less. Returns its id, which `run` takes.
  std::optional<std::int64_t> delete_partial_copy(Run& run) {
    const auto known = headers_.find(history_.find_run_id(run.uuid));
    if (known == headers_.end() || known->second.status != RunStatus::interrupted) return std::nullopt;
    const std::int64_t id = known->first;
    if (run.status != RunStatus::complete && count_rounds(run) <= count_rounds(history_.load(id))) return std::nullopt;
    if (run.label.empty() && !run.selection.is_shard()) run.label = known->second.label;
    remove_run(id);
    return id;
  }

  void remove_run(std::int64_t id) {
    delete_run(history_.database(), id);
    has_replaced_run_ = true;
    headers_.erase(id);
    for (auto* ids : {&ids_, &joined_, &added_ids_}) ids->erase(id);
  }

  /// Applies the request's label, commit and date to a run that the history has, and repairs its archived files.
  void update_known_run(std::int64_t id, const Run& copy) {
    for (const Build& build : copy.selection.is_shard() ? std::vector<Build>{} : list_all_builds(copy))
      archive_files(history_.database(), build, get_content_source());
    RunHeader& header = headers_.at(id);
    const RunHeader before = header;
    if (!request_.label.empty() || header.label.empty()) header.label = copy.label;
    if (!request_.commit.empty()) header.commit = request_.commit;
    header.started_ms = request_.started_ms.value_or(header.started_ms);
    if (header.label == before.label && header.commit == before.commit && header.started_ms == before.started_ms)
      return;
    if (!before.label.empty() && header.label != before.label)
      emit_warning(fmt::format("the label of run {} was \"{}\", and is now \"{}\"", id, before.label, header.label));
    update_header(history_.database(), header);
    ++imported_.updated;
  }

  ContentSource get_content_source() {
    return [this](const Build&, const BuildFile& file) { return sources_.read_archived_file(file); };
  }

  void index_shards(const Run& run) {
    for (const std::string& uuid : run.selection.joined) joined_run_ids_[uuid] = run.id;
  }

  /// A shard whose number its group already has begins that group's next run.
  std::list<Run> join_shards() {
    std::list<Run> runs;
    std::map<std::string, Run*> newest;
    for (const Run& shard : shards_) {
      if (joined_run_ids_.contains(shard.uuid)) continue;  // It came with the run that it is part of.
      Run*& run = newest[compute_shard_group_key(shard)];
      if (run == nullptr || !lacks_shard(*run, shard.selection.shard)) run = &runs.emplace_back(make_empty_join(shard));
      join_shard(*run, shard);
    }
    return runs;
  }

  /// Where the history has a run that lacks all of these shards, they join that one, which they then replace.
  void extend_partial_join(Run& joined) {
    std::vector<const Run*> shards;
    for (const Run& shard : shards_) {
      if (contains(joined.selection.joined, shard.uuid)) shards.push_back(&shard);
    }
    for (auto id = unfinished_joins_.rbegin(); id != unfinished_joins_.rend(); ++id) {
      Run earlier = history_.load(*id);
      const auto is_missing = [&](const Run* part) { return lacks_shard(earlier, part->selection.shard); };
      if (compute_shard_group_key(earlier) != compute_shard_group_key(joined) ||
          !std::ranges::all_of(shards, is_missing))
        continue;
      for (const Run* part : shards) join_shard(earlier, *part);
      joined = std::move(earlier);
      remove_run(*id);
      unfinished_joins_.erase(std::next(id).base());
      return;
    }
  }

  std::int64_t store_run(Run& run, std::optional<std::int64_t> reused_id = {}) {
    if (Variant* base = run.find_baseline(); base && !base->uuid.empty()) {
      const std::string old_name = fmt::format("run {}", base->run_id);
      base->run_id = history_.find_run_id(base->uuid);
      if (base->run_id != 0 && base->description.starts_with(old_name))
        base->description.replace(0, old_name.size(), fmt::format("run {}", base->run_id));
    }
    // Evaluation reads nothing that storing sets, which is only the ids.
    auto pending_evaluation = std::async(std::launch::async, [&run] { return evaluate(run, run.policy); });
    insert_run(history_.database(), run, get_content_source(), reused_id);
    const Evaluation evaluation = pending_evaluation.get();
    if (run.status == RunStatus::complete && !run.passed) run.passed = evaluation.outcome == Outcome::passed;
    insert_figures(history_.database(), evaluation);
    close_run(history_.database(), run);
    index_shards(run);
    added_ids_.insert(run.id);
    headers_[run.id] = static_cast<const RunHeader&>(run);
    return run.id;
  }

  History& history_;
  ImportSources& sources_;
  const ImportRequest& request_;
  ImportSummary imported_;
  std::map<std::int64_t, RunHeader> headers_;
  std::set<std::string> complete_uuids_;
  /// By config name, shard number and shard count. An earlier complete shard does not excuse an unfinished one.
  std::map<std::tuple<std::string, int, int>, RunStatus> newest_shards_;
  bool has_other_batch_ = false;
  bool has_replaced_run_ = false;
  std::set<std::int64_t> added_ids_;
  std::map<std::string, std::int64_t> joined_run_ids_;  ///< The run that each shard is part of, by the shard's uuid.
  std::vector<std::int64_t> unfinished_joins_;
  std::vector<Run> shards_;
  std::set<std::int64_t> ids_;
  std::set<std::int64_t> joined_;
};

}  // namespace

ImportSummary import_files(const ImportRequest& request) {
  check_label(request.label);
  ImportSources sources(request);
  History history(request.history_path, History::Access::create);
  history.database().run_script("PRAGMA cache_size = -65536");  // In KiB. An index is filled in no order.
  Transaction transaction(history.database(), Transaction::write);
  Importer importer(history, sources, request);
  for (const PendingImport& pending : sources.get_pending_imports()) importer.add(pending);
  ImportSummary imported = importer.finish();
  transaction.commit();
  return imported;
}

}  // namespace host
