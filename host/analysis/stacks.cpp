#include "analysis/stacks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace host {

std::uint64_t Profile::count_samples() const {
  std::uint64_t total = 0;
  for (const auto& [stack, count] : stacks) total += count;
  return total;
}

std::vector<Hotspot> compute_hotspots(const Profile& profile, const Profile* base) {
  std::map<std::string, Hotspot> by_name;
  for (const auto& [stack, count] : profile.stacks) {
    const double stack_ns = static_cast<double>(count) * profile.sample_ns;
    by_name[stack.back()].self_ns += stack_ns;
    for (const std::string& function : std::set(stack.begin(), stack.end())) by_name[function].total_ns += stack_ns;
  }
  if (base != nullptr) {
    for (const auto& [stack, count] : base->stacks)
      by_name[stack.back()].base_self_ns += static_cast<double>(count) * base->sample_ns;
  }
  std::vector<Hotspot> hotspots;
  for (auto& [name, hotspot] : by_name) {
    hotspot.function = name;
    if (hotspot.self_ns > 0 || hotspot.base_self_ns > 0) hotspots.push_back(hotspot);
  }
  std::ranges::sort(hotspots, std::greater(),
                    [](const Hotspot& hotspot) { return std::abs(hotspot.self_ns - hotspot.base_self_ns); });
  return hotspots;
}

std::string format_folded_stacks(const Profile& profile) {
  std::string text;
  for (const auto& [stack, count] : profile.stacks) text += fmt::format("{} {}\n", join(stack, ";"), count);
  return text;
}

}  // namespace host
