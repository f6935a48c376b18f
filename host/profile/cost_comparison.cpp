#include "profile/cost_comparison.hpp"

#include <algorithm>

#include "stats/intervals.hpp"

namespace host {
namespace {

struct GroupSeries {
  CostChange change;
  std::vector<double> differences_ns;  ///< By block.
  double sampling_variance = 0;        ///< Of their mean.
};

// With enough blocks this is a paired t-test, whose variance includes the machine's noise. With few, the variance is
// that of a Poisson count, plus the known spread between processes.
bool has_increased(const GroupSeries& series, double alpha, double process_spread) {
  constexpr double min_block_count = 8;
  constexpr double large_count = 1000;  // For which Student's distribution is the normal one.
  Moments moments = compute_moments(series.differences_ns);
  if (moments.count < min_block_count) {
    const double spread_ns = process_spread * (series.change.base_ns + series.change.new_ns) / 2;
    const double variance = std::max(series.sampling_variance + spread_ns * spread_ns / moments.count,
                                     moments.count > 1 ? moments.variance / moments.count : 0);
    moments = {large_count, moments.mean, variance * large_count};
  }
  const auto interval = compute_mean_interval(moments, 2 * alpha);
  return interval && interval->low > 0;
}

}  // namespace

std::vector<CostChange> compare_costs(const CostProfile& base, const CostProfile& current,
                                      const StackGrouping& grouping, const CostTest& test) {
  const std::size_t block_count = current.blocks.size();
  const auto divisor = static_cast<double>(block_count);
  std::map<std::uint32_t, GroupSeries> groups;
  for (const CostProfile* profile : {&base, &current}) {
    const bool is_base = profile == &base;
    for (std::size_t block = 0; block < block_count; ++block) {
      for (const auto& [stack, cost] : profile->blocks.at(block)) {
        const auto group = grouping(stack);
        if (!group) continue;
        GroupSeries& series = groups[*group];
        series.differences_ns.resize(block_count);
        series.differences_ns[block] += is_base ? -cost.mean : cost.mean;
        (is_base ? series.change.base_ns : series.change.new_ns) += cost.mean / divisor;
        series.sampling_variance += cost.variance / (divisor * divisor);
      }
    }
  }
  std::vector<CostChange> changes;
  for (auto& [group, series] : groups) {
    series.change.group = group;
    series.change.is_significant =
        has_increased(series, test.alpha / static_cast<double>(groups.size()), test.process_spread);
    changes.push_back(series.change);
  }
  std::ranges::stable_sort(changes, std::greater(), &CostChange::get_added_ns);
  return changes;
}

}  // namespace host
