#pragma once
// Sampled call stacks, and the time that they attribute to each function.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/names.hpp"

namespace host {

struct Profile {
  std::map<Names, std::uint64_t> stacks;  ///< The sample count of each stack, outermost function first.
  double sample_ns = 0;                   ///< The time per operation that one sample stands for.
  double operation_ns = 0;

  [[nodiscard]] std::uint64_t count_samples() const;
};

/// Time per operation.
struct Hotspot {
  std::string function;
  double self_ns = 0;
  double total_ns = 0;  ///< With the functions that it calls.
  double base_self_ns = 0;
};

/// Returns the functions by descending self time or, given `base`, by descending absolute change in self time.
[[nodiscard]] std::vector<Hotspot> compute_hotspots(const Profile& profile, const Profile* base);

/// A line of "outer;inner count" for each stack, which flame-graph tools read.
[[nodiscard]] std::string format_folded_stacks(const Profile& profile);

}  // namespace host
