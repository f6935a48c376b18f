#include "model/run.hpp"

#include <utility>

namespace host {

std::optional<std::uint64_t> Result::get_case_count() const {
  const Note* cases = find_named(metadata.facts, case_count_fact);
  if (cases == nullptr) return std::nullopt;
  return std::max<std::int64_t>(parse_integer(cases->value).value_or(1), 1);
}

const Variant* Run::find_baseline() const {
  const auto baseline = std::ranges::find(variants, VariantRole::baseline, &Variant::role);
  return baseline != variants.end() ? &*baseline : nullptr;
}

Variant* Run::find_baseline() {
  return const_cast<Variant*>(std::as_const(*this).find_baseline());
}

MachineKind Run::get_machine_kind() const {
  return {.cpu = environment["cpu"].spelling(),
          .cpu_id = environment["cpu_id"].spelling(),
          .core_count = environment["cores"].spelling(),
          .architecture = environment["architecture"].spelling()};
}

VariantSource describe_recorded_variant(const Run& run) {
  return {run.get_description(), run.id, run.uuid, run.label, run.commit, run.dirty, run.is_label_reused};
}

std::vector<Build> list_all_builds(const Run& run) {
  std::vector<Build> builds;
  for (const Variant& variant : run.variants) builds.insert(builds.end(), variant.builds.begin(), variant.builds.end());
  return builds;
}

std::string_view get_host_version() {
  return BENCH_HOST_VERSION;
}

}  // namespace host
