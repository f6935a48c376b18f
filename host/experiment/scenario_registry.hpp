#pragma once

#include <deque>
#include <map>

#include "measure/snapshot.hpp"
#include "protocol/messages.hpp"

namespace host {

/// The plugins of one variant, loaded once to list their scenarios.
class ScenarioRegistry {
 public:
  [[nodiscard]] const std::vector<ScenarioDescriptor>& get_descriptors() const { return descriptors_; }
  /// Null if no plugin has this scenario.
  [[nodiscard]] const ScenarioDescriptor* find(const std::string& scenario) const;
  [[nodiscard]] const Snapshot& find_snapshot(const ScenarioDescriptor& descriptor) const;
  [[nodiscard]] Snapshot& get_snapshot(const std::string& plugin);
  [[nodiscard]] const std::deque<Snapshot>& get_snapshots() const { return snapshots_; }

  /// Throws an InputError if two plugins have one name, or two scenarios do.
  void add(Snapshot snapshot, const protocol::Catalog& catalog);

 private:
  std::deque<Snapshot> snapshots_;
  std::vector<ScenarioDescriptor> descriptors_;
  std::map<std::string, std::size_t> descriptor_indices_;
};

/// Returns `job` with the descriptor that `registry` has for its scenario; std::nullopt if it has none.
[[nodiscard]] std::optional<Job> bind_job(const ScenarioRegistry& registry, Job job);

}  // namespace host
