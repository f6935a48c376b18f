#include "experiment/experiment.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/rate_budgets.hpp"
#include "experiment/cause_profiling.hpp"
#include "experiment/config_validation.hpp"
#include "experiment/input_recorder.hpp"
#include "experiment/job_scheduler.hpp"
#include "experiment/run_writer.hpp"
#include "experiment/settings_fingerprint.hpp"
#include "platform/machine.hpp"
#include "store/pruning.hpp"

namespace host {
namespace {

class Experiment final : private SchedulerListener {
 public:
  Experiment(ExperimentPlan plan, ExperimentContext& context)
      : plan_(std::move(plan)),
        context_(context),
        run_(plan_.run),
        recorder_(context.get_input_scanner()),
        restorer_(context.get_input_scanner()) {}
  Experiment(const Experiment&) = delete;
  Experiment& operator=(const Experiment&) = delete;
  ~Experiment() override { context_.on_waiting = nullptr; }

  ExperimentResult run() {
    if (!plan_.run_instrumented) raise_scheduling_priority();
    run_.environment = with_members(describe_machine(), run_.environment);
    if (plan_.history_path) history_.emplace(*plan_.history_path, History::Access::create);
    std::vector<std::vector<JobVariant>> jobs = bind_jobs(add_results());
    if (history_) {
      writer_.emplace(*history_, run_, [this](const Build& build, const BuildFile& file) {
        return context_.read_file_content(build, file);
      });
    }
    std::exception_ptr interruption;
    try {
      plan_.run_instrumented ? run_instrumented(jobs) : sample(jobs);
      run_.status = RunStatus::complete;
      if (history_) check_metrics_reported(evaluate(run_, run_.policy));
      if (!plan_.run_instrumented && plan_.profiles_regressions) profile_regressions(run_, jobs, context_);
    } catch (const InputError&) {
      if (history_) delete_runs(*history_, {run_});
      throw;
    } catch (const std::exception&) {
      run_.status = RunStatus::interrupted;
      interruption = std::current_exception();
    }
    if (history_) close_record(interruption);
    return {std::move(run_), interruption};
  }

 private:
  /// Gives the run its variants, and an empty result for each variant of each job. Returns the results' indices.
  std::vector<std::vector<std::size_t>> add_results() {
    run_.variants.clear();
    for (VariantPlan& planned : plan_.variants) {
      Variant& variant = run_.variants.emplace_back(std::move(planned.variant));
      variant.builds = context_.describe_builds(planned.registry);
    }
    std::vector<std::vector<std::size_t>> result_indices;
    std::set<std::pair<std::size_t, std::string>> labels;
    for (const PlannedJob& job : plan_.jobs) {
      result_indices.emplace_back();
      for (const PlannedJobVariant& planned : job) {
        std::vector<Result>& results = run_.variants[planned.variant].results;
        result_indices.back().push_back(results.size());
        const std::string label = results.emplace_back(context_.make_empty_result(planned.job)).get_label();
        if (labels.emplace(planned.variant, label).second) continue;
        throw InputError(fmt::format(
            "two results would be \"{}\", because credentials are hidden; sweep over something else", label));
      }
    }
    return result_indices;
  }

  /// Resolves the indices, now that no more results are added, and gives each variant its own inputs.
  std::vector<std::vector<JobVariant>> bind_jobs(const std::vector<std::vector<std::size_t>>& result_indices) {
    std::vector<std::vector<JobVariant>> jobs(plan_.jobs.size());
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const Shape shape = plan_.jobs[job].front().job.descriptor.shape;
      for (std::size_t member = 0; member < plan_.jobs[job].size(); ++member) {
        PlannedJobVariant& planned = plan_.jobs[job][member];
        Variant& variant = run_.variants[planned.variant];
        Result& result = variant.results[result_indices[job][member]];
        if (result.shape != shape) {
          result.message = "its shape differs from the other variants'";
          continue;
        }
        JobVariant& bound = jobs[job].emplace_back(JobVariant{
            .result = &result, .variant_index = planned.variant, .is_baseline = variant.role == VariantRole::baseline});
        bound.snapshot = &plan_.variants[planned.variant].registry.find_snapshot(planned.job.descriptor);
        if (history_ && variant.role == VariantRole::candidate) {
          recorder_.add_result(result, planned.job, bound.snapshot->build);
          bound.job = std::move(planned.job);
        } else {
          bound.job = restorer_.add_result(result, std::move(planned.job), *bound.snapshot, std::move(planned.inputs));
        }
      }
    }
    Names& notes = run_.variants.back().notes;
    notes.insert(notes.end(), restorer_.get_notes().begin(), restorer_.get_notes().end());
    for (std::string& note : notes) note = context_.get_redactor()(note);
    return jobs;
  }

  void sample(const std::vector<std::vector<JobVariant>>& jobs) {
    MeasurementContext measurement = context_.get_measurement_context().split();
    measurement.meets_budgets = [this](const Result& probe) { return meets_rate_budgets(probe, run_.policy); };
    JobScheduler scheduler(measurement, run_, plan_.scheduling, *this);
    for (const std::vector<JobVariant>& variants : jobs) scheduler.add_job(variants);
    context_.on_waiting = [&] { on_progress(scheduler.get_progress()); };
    scheduler.run();
    context_.on_waiting = nullptr;
  }

  void run_instrumented(const std::vector<std::vector<JobVariant>>& jobs) {
    for (const std::vector<JobVariant>& variants : jobs) {
      std::vector<ScenarioMetadata> metadata = plan_.run_instrumented(variants);
      for (std::size_t index = 0; index < variants.size(); ++index) {
        variants[index].result->metadata = std::move(metadata[index]);
        on_result_changed(variants[index]);
      }
    }
  }

  void update_fingerprint(const JobVariant& variant) override {
    update_settings_fingerprint(variant, context_.get_input_scanner(), context_.get_redactor());
  }

  void on_result_changed(const JobVariant& variant) override {
    update_fingerprint(variant);
    recorder_.record_round(*variant.result);
    restorer_.check_round(*variant.result);
    // Different builds cannot differ in a subject that is outside them.
    const bool stands_for_code =
        variant.is_baseline ? run_.find_baseline()->varied_params.empty() : run_.kind == RunKind::build_ranking;
    if (stands_for_code) require_archived_subject(*variant.result);
    if (writer_) writer_->mark_changed(*variant.result);
  }

  void on_first_pass_finished() override {
    for (std::size_t variant = 0; variant < run_.variants.size(); ++variant)
      check_params_read(plan_.variants[variant].param_uses, run_.variants[variant].results);
  }

  void on_progress(const Progress& progress) override {
    if (writer_) writer_->save_if_due();
    context_.get_observer().progress(progress);
  }

  void on_job_finished(const Result& result, const Progress& progress) override {
    context_.get_observer().finished(result, progress);
  }

  void close_record(std::exception_ptr& interruption) {
    Names overlapping;
    for (const std::int64_t id : history_->list_overlapping_runs(run_)) overlapping.push_back(std::to_string(id));
    recorder_.mark_outputs();
    for (Result& result : run_.get_results()) {
      if (!overlapping.empty())
        result.warnings.push_back(fmt::format("it overlapped with run {} on this machine", join(overlapping)));
      writer_->mark_changed(result);
    }
    const Evaluation evaluation = evaluate(run_, run_.policy);
    run_.finished_ms = get_epoch_ms();
    if (run_.status == RunStatus::complete) run_.passed = evaluation.outcome == Outcome::passed;
    try {
      writer_->close(evaluation);
    } catch (const StorageError&) {
      run_.status = RunStatus::interrupted;
      run_.passed.reset();
      interruption = std::current_exception();
    }
  }

  ExperimentPlan plan_;
  ExperimentContext& context_;
  Run& run_;
  InputRecorder recorder_;
  InputRestorer restorer_;
  std::optional<History> history_;
  std::optional<RunWriter> writer_;
};

}  // namespace

ExperimentResult run_experiment(ExperimentPlan plan, ExperimentContext& context) {
  return Experiment(std::move(plan), context).run();
}

}  // namespace host
