#include <algorithm>

#include "profile/cause_analysis.hpp"
#include "profile/code_comparison.hpp"

namespace host {
namespace {

/// Returns the line of the call in the innermost function outside the run-time library; 0 if it is unknown.
int find_call_line(const StackSample& sample, const StackRecording& recording, const StackTable& table,
                   ModuleCache& cache) {
  for (const CodeAddress& address : sample.frames) {
    CodeModule& module = cache.open_module(recording.modules[address.module]);
    const Frame& frame = module.resolve_address(address.address, table.get_detail(module)).back();
    if (!frame.is_runtime) return frame.function.current_line;
  }
  return 0;
}

}  // namespace

// An edit moves lines, so sites are matched by function, and a function's location is its line that allocates most.
std::vector<AllocationSite> find_added_allocations(std::span<const StackRecording> recordings, ModuleCache& cache,
                                                   const Names& source_roots) {
  constexpr double min_relative_increase = 0.01;
  struct SiteTotals {
    AllocationSite site;
    std::map<int, double> line_bytes;
    std::map<StackId, double> added_stack_bytes;
  };
  StackTable table(recordings, cache);
  std::map<FunctionId, SiteTotals> totals;
  for (const std::size_t variant : {candidate_profile_index, base_profile_index}) {
    const StackRecording& recording = recordings[variant];
    const bool is_base = variant == base_profile_index;
    for (const SampleBlock& block : recording.blocks) {
      for (const StackSample& sample : block.samples) {
        const auto stack = table.add_sample(variant, sample);
        if (!stack) continue;
        SiteTotals& total = totals[table.get_stacks()[*stack].owner];
        const double bytes = sample.weight / recording.operation_count;
        (is_base ? total.site.base_count : total.site.new_count) += 1 / recording.operation_count;
        (is_base ? total.site.base_bytes : total.site.new_bytes) += bytes;
        total.added_stack_bytes[*stack] += is_base ? -bytes : bytes;
        if (!is_base) total.line_bytes[find_call_line(sample, recording, table, cache)] += bytes;
      }
    }
  }
  const auto find_largest = [](const auto& weights) {
    return std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; })->first;
  };
  std::vector<AllocationSite> sites;
  for (auto& [function, total] : totals) {
    AllocationSite& site = total.site;
    if (site.new_count <= (1 + min_relative_increase) * site.base_count &&
        site.new_bytes <= (1 + min_relative_increase) * site.base_bytes)
      continue;
    const SourceFunction& source = table.get_functions()[function].source;
    site.function = source.name;
    site.location = format_location(source.file, find_largest(total.line_bytes), source_roots);
    for (const FunctionId caller : table.get_stacks()[find_largest(total.added_stack_bytes)].functions) {
      if (caller == function) break;
      site.callers.push_back(table.get_functions()[caller].source.name);
    }
    for (double* value : {&site.base_count, &site.new_count, &site.base_bytes, &site.new_bytes})
      *value = round_to_significant_digits(*value);
    sites.push_back(std::move(site));
  }
  std::ranges::stable_sort(sites, std::greater(), [](const AllocationSite& site) {
    return std::pair(site.new_count - site.base_count, site.new_bytes - site.base_bytes);
  });
  return sites;
}

}  // namespace host
