#include "experiment/run_planning.hpp"

#include "config/yaml.hpp"
#include "experiment/input_recorder.hpp"
#include "platform/git.hpp"
#include "platform/machine.hpp"
#include "store/references.hpp"

namespace host {
namespace {

/// A joined run keeps the builds of one shard, which must hold every shard's inputs.
std::vector<Job> list_jobs_of_all_shards(const PreparedConfig& prepared) {
  const Selection& selection = prepared.plan.selection;
  if (selection.shards == 1) return prepared.plan.jobs;
  return plan_jobs(prepared.config, prepared.registry.get_descriptors(), prepared.settings, {selection.filters}).jobs;
}

}  // namespace

void add_baseline(ExperimentPlan& plan, LoadedVariant loaded, const RunRequest& request, const PreparedConfig& prepared,
                  Redactor& redactor) {
  for (PlannedJob& job : plan.jobs) {
    auto base = make_variant_job(job.front().job, loaded, prepared, redactor);
    if (!base) continue;
    base->variant = plan.variants.size();
    job.push_back(std::move(*base));
  }
  Variant& baseline = loaded.plan.variant;
  baseline.role = VariantRole::baseline;
  for (const Value& setting : prepared.against_settings.items) baseline.varied_params.push_back(setting.key);
  if (!request.against_settings.empty())
    baseline.description += (request.against.empty() ? "" : " with ") + redactor(join(request.against_settings, " "));
  // In one shard, the scenario that reads a parameter may be elsewhere.
  if (prepared.plan.selection.shards == 1)
    loaded.plan.param_uses = list_setting_uses(prepared.against_settings, prepared.plan.jobs);
  plan.variants.push_back(std::move(loaded.plan));
}

ExperimentPlan make_empty_plan(const RunRequest& request, const Config& config, const Redactor& redactor) {
  check_label(request.label);
  Names arguments;
  for (const std::string& argument : request.command) arguments.push_back(quote_for_shell(redactor(argument)));
  Checkout checkout = describe_checkout(".");
  if (checkout.commit.empty()) checkout = describe_checkout(config.directory);
  Run run{{.uuid = make_random_uuid(),
           .name = config.name,
           .label = request.label,
           .started_ms = get_epoch_ms(),
           .command = join(arguments, " "),
           .commit = checkout.commit,
           .dirty = checkout.dirty,
           .version = std::string(get_host_version())}};
  run.config = to_yaml(redactor.tree(config.tree));
  run.policy = apply_gate_overrides(config.policy, request.gate.threshold, request.gate.strict);
  run.environment = Value::map().set("variables", redactor.tree(config.variables));
  return {.run = std::move(run), .scheduling = request.scheduling, .history_path = request.history_path};
}

std::vector<ParamUse> list_setting_uses(const Value& settings, const std::vector<Job>& jobs) {
  Names scenarios;
  for (const Job& job : jobs) {
    if (scenarios.empty() || scenarios.back() != job.name) scenarios.push_back(job.name);
  }
  std::vector<ParamUse> uses;
  for (const Value& setting : settings.items) uses.push_back({setting, scenarios});
  return uses;
}

ExperimentPlan plan_candidate(const RunRequest& request, PreparedConfig& prepared, ExperimentContext& context,
                              Recording recording) {
  ExperimentPlan plan = make_empty_plan(request, prepared.config, context.get_redactor());
  plan.run.selection = prepared.plan.selection;
  if (recording == Recording::on) {
    archive_inputs(list_jobs_of_all_shards(prepared), prepared.registry, context);
  } else {
    plan.history_path.reset();
  }
  VariantPlan candidate{.registry = prepared.registry, .param_uses = prepared.plan.param_uses};
  if (prepared.plan.selection.shards == 1)
    std::ranges::move(list_setting_uses(prepared.settings, prepared.plan.jobs),
                      std::back_inserter(candidate.param_uses));
  plan.variants.push_back(std::move(candidate));
  for (const Job& job : prepared.plan.jobs) plan.jobs.push_back({{.job = job}});
  return plan;
}

ExperimentPlan plan_run(const RunRequest& request, ExperimentContext& context, Recording recording) {
  PreparedConfig prepared(request, context);
  ExperimentPlan plan = plan_candidate(request, prepared, context, recording);
  if (request.against.empty() && request.against_settings.empty()) return plan;
  LoadedVariant baseline = request.against.empty()
                               ? LoadedVariant{.plan = {.registry = prepared.registry}}
                               : load_variant(request.against, request.history_path, prepared, context);
  add_baseline(plan, std::move(baseline), request, prepared, context.get_redactor());
  return plan;
}

std::vector<Job> list_jobs(const RunRequest& request, ExperimentContext& context) {
  std::vector<Job> jobs = std::move(PreparedConfig(request, context).plan.jobs);
  for (Job& job : jobs) job.swept = context.get_redactor().tree(job.swept);
  return jobs;
}

}  // namespace host
