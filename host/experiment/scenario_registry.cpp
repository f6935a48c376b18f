#include "experiment/scenario_registry.hpp"

#include <fmt/format.h>

#include "measure/message_conversion.hpp"

namespace host {

const ScenarioDescriptor* ScenarioRegistry::find(const std::string& scenario) const {
  const auto found = descriptor_indices_.find(scenario);
  return found == descriptor_indices_.end() ? nullptr : &descriptors_[found->second];
}

const Snapshot& ScenarioRegistry::find_snapshot(const ScenarioDescriptor& descriptor) const {
  return *std::ranges::find(snapshots_, descriptor.plugin, [](const Snapshot& each) { return each.build.name; });
}

Snapshot& ScenarioRegistry::get_snapshot(const std::string& plugin) {
  return *std::ranges::find(snapshots_, plugin, [](const Snapshot& each) { return each.build.name; });
}

void ScenarioRegistry::add(Snapshot snapshot, const protocol::Catalog& catalog) {
  for (const Snapshot& other : snapshots_) {
    if (other.build.name != snapshot.build.name) continue;
    throw InputError(snapshot.location,
                     fmt::format("{} and {} have the same file name; to compare them, pass one to --against",
                                 other.build.source_path, snapshot.build.source_path));
  }
  constexpr std::chrono::milliseconds min_costly_startup{300};
  if (catalog.offer_count == 1 && Nanoseconds(catalog.startup_ns) >= min_costly_startup)
    snapshot.shared_startup_time = Nanoseconds(catalog.startup_ns);
  snapshot.build.compiler = catalog.compiler;
  snapshot.build.flags = trim(catalog.flags);
  for (ScenarioDescriptor& descriptor : make_descriptors(catalog, snapshot.build.name)) {
    if (const ScenarioDescriptor* other = find(descriptor.name)) {
      throw InputError(snapshot.location, fmt::format("two scenarios are named \"{}\": one in {} and one in {}",
                                                      descriptor.name, other->plugin, descriptor.plugin));
    }
    if (snapshot.linkage.defines_malloc) {
      descriptor.warnings.emplace_back(
          "its plugin defines malloc, which does not replace the process's; link the allocator as a shared library");
    }
    descriptor_indices_[descriptor.name] = descriptors_.size();
    descriptors_.push_back(std::move(descriptor));
  }
  snapshots_.push_back(std::move(snapshot));
}

std::optional<Job> bind_job(const ScenarioRegistry& registry, Job job) {
  const ScenarioDescriptor* descriptor = registry.find(job.descriptor.name);
  if (descriptor == nullptr) return std::nullopt;
  job.descriptor = *descriptor;
  return job;
}

}  // namespace host
